"""A user's own encoder, retriever or novelty scorer, named as `module:name`."""

import inspect
import pkgutil
import sys
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Protocol
from uuid import uuid4

import numpy as np
import pyarrow as pa

from ideation_space_eval.errors import IdeationError
from ideation_space_eval.workspace.files import content_digest, digest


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
    def of(cls, name: str, instance: Any, method: str) -> "Plugin":
        if not callable(getattr(instance, method, None)):
            raise IdeationError(f"{name} has no `{method}` method. docs/your-system.md gives the protocol.")
        # Its code alone cannot show that its weights are unchanged, so something else must vouch for them.
        state = getattr(instance, "revision", None)
        if state is None and method == "encode":
            state = np.asarray(
                instance.encode(["Sparse nets\nWe prune weights, and accuracy holds."])
            ).tolist()
        source = getattr(inspect.getmodule(type(instance)), "__file__", None)
        code = content_digest(Path(source)) if source else None
        return cls(name, digest(code, uuid4() if state is None else state), instance)

    @classmethod
    def load(cls, name: str, folder: Path, method: str) -> "Plugin":
        """`module:name` is an object, or a class that takes no arguments. The module may lie in `folder`."""
        if str(folder) not in sys.path:
            sys.path.append(str(folder))
        try:
            found = pkgutil.resolve_name(name)
        except (ImportError, AttributeError, ValueError) as error:
            raise IdeationError(
                f"Cannot load '{name}': {error}. Write it as module:name, and install the module or put it in {folder}."
            ) from None
        return cls.of(name, found() if inspect.isclass(found) else found, method)
