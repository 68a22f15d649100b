"""`[encoder]`, `[facets]`, `[systems.*]` and `[retrieval]`: what is evaluated."""

from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, PositiveInt, ValidationInfo, model_validator

from ideation_space_eval.config.section import ExistingPath, Files, Section, base_folder

DEFAULT_MODEL = "sentence-transformers/all-MiniLM-L6-v2"


def _folder_or_name(model: Any, info: ValidationInfo) -> Any:
    folder = base_folder(info) / Path(str(model)).expanduser()
    return str(folder.resolve()) if folder.is_dir() else model


Model = Annotated[str, BeforeValidator(_folder_or_name)]


class EncoderSettings(Section):
    model: Model = Field(DEFAULT_MODEL, description="A sentence-transformers model, by name or folder.")
    revision: str | None = Field(None, description="The model's commit, branch or tag.")
    precision: Literal["int8", "fp32"] | None = Field(
        None, description="Unless told: int8 for the default model, or fp16 on a GPU; else the model's own."
    )
    max_tokens: PositiveInt | None = Field(
        None, description="Where texts are cut: 384 for the default model, any other's own limit."
    )
    query_prefix: str | None = Field(
        None, description="Put before each query, in place of the model's prompt."
    )
    document_prefix: str | None = Field(None, description="The same for each paper.")
    pooling: Literal["mean", "cls"] | None = Field(None, description="In place of the model's own pooling.")
    separator: str = Field("\n", description="Put between title and abstract.")
    base_url: str | None = Field(None, description="An OpenAI-compatible endpoint that serves `model`.")
    encoder: str | None = Field(None, description="A Python encoder, as `module:name`, in place of `model`.")


class SystemSettings(EncoderSettings):
    retriever: str | None = Field(None, description="A Python retriever, as `module:name`.")
    run: Files = Field((), description="A finished run, in TREC format or as a table.")
    scorer: str | None = Field(None, description="A Python novelty scorer, as `module:name`.")
    scores: Files = Field((), description="Finished novelty scores, with `idea_id` and `score`.")
    trained_on: ExistingPath | None = Field(None, description="The ids it was fitted on, one to a line.")
    uses_citations: bool = Field(False, description="Whether it reads a citation graph; shown with results.")

    @model_validator(mode="after")
    def _is_one_thing(self) -> Self:
        keys = ("model", "encoder", "retriever", "run", "scorer", "scores")
        if len(self.model_fields_set & set(keys)) != 1:
            raise ValueError(f"Give exactly one of {', '.join(keys)}.")
        return self


class FacetSettings(Section):
    decomposition: Literal["roles", "llm"] = Field(
        "roles", description="Split papers by sentence role, or have the LLM rewrite them as three sentences."
    )
    heads: Literal["default", "none"] | ExistingPath = Field(
        "default",
        union_mode="left_to_right",
        description="A file from `ideation train`. The default model has heads that ship with it.",
    )
    models: tuple[Model, Model, Model] | None = Field(
        None, description="Three encoders by name or folder, for problem, method and findings."
    )


class RetrievalSettings(Section):
    systems: tuple[str, ...] = Field(
        ("bm25", "dense", "hybrid", "facet-union", "best"),
        description="Built-in systems to run beside your own.",
    )
    ranker: ExistingPath | None = Field(
        None, description="A file from `ideation train --ranker`, in place of the shipped weights of `best`."
    )
    k: tuple[Annotated[int, Field(ge=1, le=10_000)], ...] = Field(
        (3, 9, 10, 30, 90), min_length=1, description="The depths at which runs are scored."
    )
