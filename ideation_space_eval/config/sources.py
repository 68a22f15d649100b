"""`[corpus]`, `[submissions.*]` and `[services]`: where papers come from."""

from datetime import date
from typing import Annotated, Self

from pydantic import (
    AfterValidator,
    Field,
    HttpUrl,
    NonNegativeFloat,
    PositiveFloat,
    PositiveInt,
    model_validator,
)

from ideation_space_eval.config.section import ExistingPath, Files, Section
from ideation_space_eval.errors import IdeationError
from ideation_space_eval.sources.arxiv_categories import oai_set
from ideation_space_eval.sources.openreview.venues import find_venue


def _known_category(category: str) -> str:
    try:
        oai_set(category)
    except IdeationError as error:
        raise ValueError(str(error)) from None
    return category


Category = Annotated[str, AfterValidator(_known_category)]
Url = Annotated[str, AfterValidator(lambda url: str(HttpUrl(url)).rstrip("/"))]


class CorpusSettings(Section):
    files: Files = Field((), description="Files of papers, or a BEIR folder.")
    arxiv: tuple[Category, ...] = Field(
        (), description="Categories such as `cs.LG`: fetched from arXiv, or kept of its bulk file in `files`."
    )
    citations: Files = Field((), description="Files with the columns `citing_id` and `cited_id`.")
    semantic_scholar: bool = Field(False, description="Fetch citations for papers with an arXiv id or a DOI.")
    no_cutoff: bool = Field(False, description="The data has no dates, so every paper counts as prior work.")

    @model_validator(mode="after")
    def _has_source(self) -> Self:
        if not self.files and not self.arxiv:
            raise ValueError("Give files, or arXiv categories to fetch under arxiv.")
        return self


class SubmissionSettings(Section):
    files: Files = Field((), description="Files of submissions, or a BEIR folder.")
    openreview: str | None = Field(
        None,
        description="A venue to fetch in place of `files`: `ICLR 2022` to `ICLR 2027`, or any venue's id.",
    )
    sample: PositiveInt | None = Field(
        None, description="How many of the venue's submissions to draw; else all."
    )
    seed: int = Field(0, description="Decides which submissions are drawn.")
    ids: ExistingPath | None = Field(
        None, description="A file of OpenReview ids, one to a line, in place of `sample`."
    )
    deadline: date | None = Field(None, description="The cut-off of submissions that have none of their own.")

    @model_validator(mode="after")
    def _has_source(self) -> Self:
        self.require_one("files", "openreview")
        if self.sample and self.ids:
            raise ValueError("Give sample or ids, not both.")
        if self.openreview:
            try:
                find_venue(self.openreview, self.deadline)
            except IdeationError as error:
                raise ValueError(str(error)) from None
        elif self.sample or self.ids:
            raise ValueError(
                "sample and ids choose among a venue's submissions. Give openreview, or remove them."
            )
        return self


class ServiceSettings(Section):
    openreview_url: Url = Field("https://api2.openreview.net", description="OpenReview's API v2.")
    openreview_v1_url: Url = Field(
        "https://api.openreview.net", description="Its API v1, for venues up to 2023."
    )
    arxiv_url: Url = Field("https://oaipmh.arxiv.org/oai", description="arXiv's OAI-PMH endpoint.")
    semantic_scholar_url: Url = Field(
        "https://api.semanticscholar.org/graph/v1", description="Semantic Scholar's Graph API."
    )
    openreview_pause_s: NonNegativeFloat = Field(1, description="Seconds between requests to OpenReview.")
    arxiv_pause_s: NonNegativeFloat = Field(3, description="The same for arXiv, whose terms ask for 3.")
    semantic_scholar_pause_s: NonNegativeFloat = Field(1, description="The same for Semantic Scholar.")
    timeout_s: PositiveFloat = Field(120, description="How long a service may stay silent before a retry.")
    retry_pause_s: PositiveFloat = Field(
        2, description="The wait before a first retry; it doubles each time."
    )
    max_wait_s: NonNegativeFloat = Field(6 * 3600, description="How long one request waits out rate limits.")
