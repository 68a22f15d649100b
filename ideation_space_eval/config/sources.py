"""`[corpus]`, `[submissions.*]` and `[services]`: where papers come from."""

from datetime import date
from typing import Self

from pydantic import Field, model_validator

from ideation_space_eval.config.section import Files, Section


class CorpusSettings(Section):
    files: Files = Field((), description="Files of papers, or a BEIR folder.")
    citations: Files = Field((), description="Files with the columns `citing_id` and `cited_id`.")
    no_cutoff: bool = Field(False, description="The data has no dates, so every paper counts as prior work.")

    @model_validator(mode="after")
    def _has_source(self) -> Self:
        self.require_one("files")
        return self


class SubmissionSettings(Section):
    files: Files = Field((), description="Files of submissions, or a BEIR folder.")
    deadline: date | None = Field(None, description="The cut-off of submissions that have none of their own.")

    @model_validator(mode="after")
    def _has_source(self) -> Self:
        self.require_one("files")
        return self


class ServiceSettings(Section):
    pass
