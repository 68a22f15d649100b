"""A user's own encoder, retriever or novelty scorer, named as `module:name`."""

import inspect
import re
from annotationlib import Format
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from operator import attrgetter
from pathlib import Path
from types import SimpleNamespace
from typing import Any, Protocol
from uuid import uuid4

import numpy as np
import pyarrow as pa

from ideation_space_eval.errors import IdeationError, unknown
from ideation_space_eval.user_code import import_current
from ideation_space_eval.workspace.files import digest

ROLES = ("query", "document")
# Other weights give these other vectors. The long one shows a change in where texts are cut.
PROBES = (
    "Sparse nets\nWe prune the weights of a neural network, and find that its accuracy holds.",
    "Retrieval for language models\n"
    + " ".join(f"Experiment {n} trains a model on data, and the method improves results." for n in range(40)),
)


class Encoder(Protocol):
    def encode(self, texts: Sequence[str]) -> np.ndarray:
        """One row per text. Rows are compared by cosine."""


class Retriever(Protocol):
    def retrieve(self, queries: pa.Table, corpus: pa.Table, k: int) -> Any:
        """Rows of `query_id`, `doc_id` and `score`, as an Arrow table, a data frame or a list of dicts.

        Called once per cut-off, with that cut-off's prior work as `corpus`.
        """


class NoveltyScorer(Protocol):
    def score(self, ideas: pa.Table, prior_work: pa.Table) -> Sequence[float]:
        """One number per idea; higher is more novel."""


@dataclass(frozen=True)
class Plugin:
    name: str
    revision: str
    instance: Any = field(compare=False)

    @classmethod
    def load(cls, name: str, folder: Path, method: str) -> Plugin:
        """`module:name` is an object, or a class that takes no arguments. The module may lie in `folder`."""
        if not re.fullmatch(r"\w+(\.\w+)*:\w+(\.\w+)*", name) or ".py:" in name:
            raise IdeationError(
                f"'{name}' is not module:name. For Mine in my_system.py, write my_system:Mine."
            )
        module_name, _, attribute = name.partition(":")
        module, code = import_current(module_name, folder)
        try:
            found = attrgetter(attribute)(module)
        except AttributeError:
            public = [known for known in vars(module) if not known.startswith("_")]
            raise unknown(f"name in {module_name}:", attribute, public) from None
        instance = instantiated(name, found, method)
        return cls(name, digest(code, attribute, _state(instance, method)), instance)

    def encoder(self, role: str, prefix: str) -> Encoder:
        """A prefix of the user's stands in place of the model's prompt, so that a text never gets both."""
        return self.instance if prefix else SimpleNamespace(encode=_encode_as(self.instance, role))


def instantiated(name: str, found: Any, method: str) -> Any:
    if not callable(getattr(found, method, None)):
        raise IdeationError(f"{name} has no `{method}` method. docs/your-system.md gives the protocol.")
    if not inspect.isclass(found):
        return found
    try:
        inspect.signature(found, annotation_format=Format.STRING).bind()  # they may name what is not imported
    except TypeError as error:
        raise IdeationError(f"{name} cannot be made: {error}. Make an instance, and name that.") from None
    return found()


def _encode_as(instance: Any, role: str) -> Callable[[Sequence[str]], np.ndarray]:
    """`encode_query` and `encode_document`, where a model has them, apply its prompts."""
    return getattr(instance, f"encode_{role}", instance.encode)


def _state(instance: Any, method: str) -> object:
    """Code cannot show that weights are unchanged. Where nothing else vouches for them, nothing is reused."""
    if (revision := getattr(instance, "revision", None)) is not None:
        return revision
    if method == "encode":
        probed = [np.asarray(_encode_as(instance, role)(list(PROBES)), np.float32) for role in ROLES]
        if all(map(_tells_probes_apart, probed)):
            return [vectors.tolist() for vectors in probed]
    return uuid4()


def _tells_probes_apart(vectors: np.ndarray) -> bool:
    return vectors.ndim == 2 and len(np.unique(vectors[vectors.any(axis=1)], axis=0)) == len(PROBES)
