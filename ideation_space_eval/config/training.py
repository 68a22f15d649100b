"""`[training]`: what `ideation train` learns from, and how."""

from datetime import date
from typing import Literal

from pydantic import Field, NonNegativeInt, PositiveInt

from ideation_space_eval.config.section import Section


class TrainingSettings(Section):
    cutoff: date | None = Field(
        None, description="Nothing later is learnt from; else the earliest deadline that is not trained on."
    )
    submissions: tuple[str, ...] = Field(
        (), description="Datasets whose references are learnt from too, and which are then not scored."
    )
    min_shared: NonNegativeInt = Field(
        0, description="References or co-citations that a pair must share. The paper asks for 10."
    )
    max_years: PositiveInt = Field(10, description="The most years between a pair's papers. The paper has 5.")
    labeller: Literal["closeness", "llm"] = Field(
        "closeness", description="What scores a pair's facets: closeness and citation intent, or the LLM."
    )
    hard_negative_weight: float = Field(
        1.0, ge=0, le=1e6, description="How many ordinary negatives a cross-facet one counts for."
    )
    epochs: PositiveInt | None = Field(None, description="Passes over the citing papers.")
    batch_size: PositiveInt | None = Field(None, description="Citing papers per step.")
    learning_rate: float | None = Field(None, gt=0, le=1, description="Adam's highest step size.")
    seed: int = Field(0, ge=0, lt=2**32, description="Seeds the starting weights and the batches.")
