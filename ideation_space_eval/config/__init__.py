"""`ideation.toml`, read and checked."""

import tomllib
from pathlib import Path
from typing import Self

from pydantic import Field, ValidationError, model_validator
from pydantic_core import ErrorDetails

from ideation_space_eval.config.labels import LabelSettings
from ideation_space_eval.config.llm import LlmSettings
from ideation_space_eval.config.novelty import IdeaSettings, NoveltySettings
from ideation_space_eval.config.section import ExistingPath, Section
from ideation_space_eval.config.sources import CorpusSettings, ServiceSettings, SubmissionSettings
from ideation_space_eval.config.systems import (
    EncoderSettings,
    FacetSettings,
    RetrievalSettings,
    SystemSettings,
)
from ideation_space_eval.config.training import TrainingSettings
from ideation_space_eval.errors import IdeationError

# By the first word of pydantic's kinds of error, whose own messages speak of Python's types.
REMEDIES = {
    "tuple": "Write a list, in square brackets.",
    "date": "Write a day as YYYY-MM-DD.",
    **dict.fromkeys(("dict", "model"), "Write a section, as in [corpus] or [submissions.NAME]."),
}


class Config(Section):
    notice: str | None = Field(None, description="A sentence that is shown with all results.")
    frozen: str | None = Field(None, description="Evaluate against this frozen ground truth, not the latest.")
    csfcube: ExistingPath | None = Field(None, description="CSFCube's folder, to evaluate on it as well.")
    cluster: str | None = Field(None, description="A Dask scheduler's address, to encode and search there.")
    corpus: CorpusSettings = Field(description="The papers that can be retrieved.")
    submissions: dict[str, SubmissionSettings] = Field({}, description="A dataset of queries, by name.")
    labels: dict[str, LabelSettings] = Field({}, description="A label set: which papers are relevant.")
    ideas: dict[str, IdeaSettings] = Field({}, description="A dataset of ideas to score for novelty.")
    encoder: EncoderSettings = Field(EncoderSettings(), description="The built-in systems' encoder.")
    facets: FacetSettings = Field(FacetSettings(), description="How the facet vectors are made.")
    systems: dict[str, SystemSettings] = Field({}, description="Your own system or novelty scorer.")
    retrieval: RetrievalSettings = RetrievalSettings()
    novelty: NoveltySettings = NoveltySettings()
    training: TrainingSettings = TrainingSettings()
    llm: LlmSettings = LlmSettings()
    services: ServiceSettings = ServiceSettings()

    @model_validator(mode="after")
    def _has_one_rule_for_dates(self) -> Self:
        dated = [f"submissions.{name}.deadline" for name, own in self.submissions.items() if own.deadline]
        dated += [f"ideas.{name}.cutoff" for name, own in self.ideas.items() if own.cutoff]
        if self.corpus.no_cutoff and dated:
            raise ValueError(f"corpus.no_cutoff contradicts {dated[0]}. Remove one of them.")
        return self


def load_config(path: Path) -> Config:
    try:
        values = tomllib.loads(path.read_text(encoding="utf-8-sig"))
        return Config.model_validate(values, context={"folder": path.parent})
    except (tomllib.TOMLDecodeError, UnicodeDecodeError) as error:
        raise IdeationError(
            f"{path} is not TOML in UTF-8: {error}. Correct that place and run again."
        ) from None
    except ValidationError as error:
        raise IdeationError("\n".join(f"{path}, {_explain(fault)}" for fault in error.errors())) from None


def _explain(fault: ErrorDetails) -> str:
    place = ".".join(map(str, fault["loc"])) or "top level"
    remedy = REMEDIES.get(fault["type"].partition("_")[0], fault["msg"].removeprefix("Value error, "))
    return f"{place}: {remedy}"
