"""`[labels.*]`: who says which papers are relevant."""

from typing import Literal, Self

from pydantic import Field, PositiveInt, model_validator

from ideation_space_eval.config.section import Files, Section


class LabelSettings(Section):
    labeller: Literal["evidence", "llm"] | None = Field(None, description="Who labels the candidates.")
    files: Files = Field((), description="Finished labels: a table, TREC qrels or a BEIR folder.")
    made_by: str = Field("imported from files", description="Who made the files' labels; shown with results.")
    drop_missing: bool = Field(False, description="Leave out labelled papers that the corpus lacks.")
    pool: tuple[str, ...] = Field((), description="Systems whose top results the LLM judges as well.")
    pool_depth: PositiveInt = Field(10, description="How many results of each pooled system are judged.")

    @model_validator(mode="after")
    def _has_source(self) -> Self:
        self.require_one("labeller", "files")
        if self.pool and self.labeller != "llm":
            raise ValueError('Only an LLM can judge a pool. Set labeller = "llm", or remove `pool`.')
        return self
