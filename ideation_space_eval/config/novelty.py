"""`[ideas.*]` and `[novelty]`: what is scored for novelty, and by what."""

from datetime import date

from pydantic import Field

from ideation_space_eval.config.section import Files, Section


class IdeaSettings(Section):
    files: Files = Field(description="Files of ideas.")
    cutoff: date | None = Field(None, description="The cut-off of ideas that have no date of their own.")


class NoveltySettings(Section):
    scorers: tuple[str, ...] = Field(("nearest",), description="The novelty scorers to run.")
