"""`[ideas.*]` and `[novelty]`: what is scored for novelty, and by what."""

from datetime import date
from typing import Self

from pydantic import Field, model_validator

from ideation_space_eval.config.section import Files, Section


class IdeaSettings(Section):
    files: Files = Field((), description="Files of ideas.")
    submissions: str | None = Field(
        None, description="A `[submissions.*]` section whose reviews score novelty, in place of `files`."
    )
    ai_researcher: Files = Field(
        (), description="Folders with the AI-Researcher study's reviews and idea texts, in place of `files`."
    )
    cutoff: date | None = Field(None, description="The cut-off of ideas that have no date of their own.")
    confounds: tuple[str, ...] = Field(
        (),
        description="Baselines from the ideas' other columns: `column`, `column=value` or `column!=value`.",
    )
    subsets: dict[str, str] = Field(
        {}, description="Ideas to report apart as well: each name with a `column=value` or `column!=value`."
    )

    @model_validator(mode="after")
    def _has_source(self) -> Self:
        self.require_one("files", "submissions", "ai_researcher")
        return self


class NoveltySettings(Section):
    scorers: tuple[str, ...] = Field(
        ("nearest", "graph", "best", "length"),
        description="Built-in novelty scorers to run beside your own.",
    )
