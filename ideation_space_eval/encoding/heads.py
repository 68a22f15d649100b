"""Trained heads: small networks that turn frozen vectors into the paper's three spaces.

A fourth head reads only the whole-text vector. It shows how much of the gain is training and not facets.
"""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save as serialise

from ideation_space_eval.config.systems import FacetSettings
from ideation_space_eval.encoding.pooling import VIEWS, unit
from ideation_space_eval.encoding.spec import EncoderSpec
from ideation_space_eval.encoding.vectors import new_matrix
from ideation_space_eval.errors import IdeationError
from ideation_space_eval.hardware import in_parallel

SHIPPED = Path(__file__).parents[1] / "weights" / "heads.safetensors"
# The untrained whole-text vector keeps its name, as `dense` and `best` still read it.
OUTPUTS = {view: "trained" if view == "whole" else view for view in VIEWS}
ROWS_PER_BLOCK = 8192


def forward(weights: Mapping[str, Any], head: str, views: Mapping[str, Any]) -> Any:
    """One head's vectors, not yet of unit length. Written so that it runs on NumPy arrays and on tensors."""
    # A facet's sentences alone often lack the paper's subject, so its head reads the whole text too.
    vectors = (views[head] + views["whole"]) / 2
    linear, up, bias, down = (weights[f"{head}.{name}"] for name in ("linear", "up", "bias", "down"))
    return vectors @ linear + (vectors @ up + bias).clip(0) @ down / len(bias) ** 0.5


@dataclass(frozen=True)
class Heads:
    weights: dict[str, np.ndarray]
    encoder: str
    fitted_for: str  # see `space_of`
    trained_on: str
    training_ids: tuple[str, ...]

    def project(self, views: Mapping[str, np.ndarray]) -> dict[str, np.ndarray]:
        vectors = in_parallel(lambda head: unit(forward(self.weights, head, views)), OUTPUTS)
        return dict(zip(OUTPUTS.values(), vectors, strict=True))

    def project_into(self, folder: Path, views: Mapping[str, np.ndarray]) -> None:
        """Writes a matrix per output, a block at a time, since a corpus's vectors may not fit in memory."""
        n_rows = len(views["whole"])
        matrices: dict[str, np.memmap] = {}
        for start in range(0, n_rows, ROWS_PER_BLOCK):
            rows = slice(start, start + ROWS_PER_BLOCK)
            for output, block in self.project({view: views[view][rows] for view in VIEWS}).items():
                if output not in matrices:
                    path, shape = folder / f"{output}.npy", (n_rows, block.shape[1])
                    matrices[output] = new_matrix(path, shape)
                matrices[output][rows] = block

    def save(self, path: Path) -> None:
        about = {name: value for name, value in vars(self).items() if name != "weights"}
        halved = {name: np.ascontiguousarray(weight, np.float16) for name, weight in self.weights.items()}
        path.write_bytes(serialise(halved, {"about": json.dumps(about)}))

    @classmethod
    def load(cls, path: Path) -> Heads:
        try:
            with safe_open(path, "numpy") as file:
                weights = {name: file.get_tensor(name).astype(np.float32) for name in file.keys()}  # noqa: SIM118 (not a dict)
                about = json.loads(file.metadata()["about"])
            return cls(weights, **about | {"training_ids": tuple(about["training_ids"])})
        except (SafetensorError, OSError, KeyError, TypeError) as error:
            raise IdeationError(f"{path} holds no heads ({error}). `ideation train` writes them.") from None


def space_of(encoder: EncoderSpec, is_rewritten: bool) -> str:
    """What heads depend on. Precision and length are left out, since they move vectors only a little."""
    prefixes = [encoder.query_prefix, encoder.document_prefix]
    split = "rewritten" if is_rewritten else "sentence roles"
    return f"revision {encoder.revision}, pooling {encoder.pooling}, prefixes {prefixes}, {split}"


def choose_heads(settings: FacetSettings, encoder: EncoderSpec) -> Path | None:
    """The shipped heads stand aside for another encoder. Heads that the user named are refused."""
    if settings.heads == "none":
        return None
    path = SHIPPED if settings.heads == "default" else settings.heads
    heads, space = Heads.load(path), space_of(encoder, settings.decomposition == "llm")
    if heads.fitted_for == space and not settings.models:
        return path
    if settings.heads == "default":
        return None
    source = ", ".join(settings.models) if settings.models else f"{encoder.model} ({space})"
    raise IdeationError(
        f"{path} was fitted for {heads.encoder} ({heads.fitted_for}), and the facets now come from {source}. "
        "Run `ideation train` again, or remove `heads` from [facets]."
    )
