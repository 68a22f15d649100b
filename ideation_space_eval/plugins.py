"""A user's own encoder, retriever or novelty scorer, named as `module:name`."""

import ast
import importlib
import inspect
import re
import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from importlib.util import cache_from_source, find_spec
from operator import attrgetter
from pathlib import Path
from types import ModuleType, SimpleNamespace
from typing import Any, Protocol
from uuid import uuid4

import numpy as np
import pyarrow as pa

from ideation_space_eval.errors import IdeationError, unknown
from ideation_space_eval.workspace.files import content_digest, digest

ROLES = ("query", "document")
# Other weights give these other vectors. The long one shows a change in where texts are cut.
PROBES = (
    "Sparse nets\nWe prune the weights of a neural network, and find that its accuracy holds.",
    "Retrieval for language models\n"
    + " ".join(f"Experiment {n} trains a model on data, and the method improves results." for n in range(40)),
)

_imported: dict[Path, str] = {}  # the workspace's modules in this process, with their code's hash
_appended: set[str] = set()  # to sys.path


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
    def load(cls, name: str, folder: Path, method: str) -> "Plugin":
        """`module:name` is an object, or a class that takes no arguments. The module may lie in `folder`."""
        if not re.fullmatch(r"\w+(\.\w+)*:\w+(\.\w+)*", name) or ".py:" in name:
            raise IdeationError(
                f"'{name}' is not module:name. For Mine in my_system.py, write my_system:Mine."
            )
        module_name, _, attribute = name.partition(":")
        module, code = _import(module_name, folder)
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
        inspect.signature(found).bind()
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


def _import(name: str, folder: Path) -> tuple[ModuleType, list[str]]:
    """The module as it is on disk now, and the hashes of its code."""
    if any(place.parent != folder or _code(place) != code for place, code in _imported.items()):
        _forget(list(_imported))
    sys.path[:] = [entry for entry in sys.path if entry not in _appended]
    _appended.clear()
    if str(folder) not in sys.path:
        sys.path.append(str(folder))  # last, so that it shadows nothing that is installed
        _appended.add(str(folder))
    importlib.invalidate_caches()

    top = name.partition(".")[0]
    place = _place(top)
    if place != (own := folder / f"{top}.py") and own.exists():
        raise IdeationError(f"{own} has the name of another module or package, which wins. Rename the file.")
    places = _with_imports(place, folder) if place else set()
    _forget([own for own in places if own.parent == folder and own not in _imported])
    _imported.update({own: _code(own) for own in places if own.parent == folder})
    try:
        return importlib.import_module(name), sorted(map(_code, places))
    except ModuleNotFoundError as error:
        if not f"{name}.".startswith(f"{error.name}."):
            raise  # the module's own import, whose place the traceback shows
        raise IdeationError(f"There is no module '{name}'. Install it, or put it in {folder}.") from None


def _place(top: str) -> Path | None:
    """The file or folder that Python takes a top-level name to mean."""
    spec = find_spec(top) if top != "__main__" else None
    places = spec and (spec.submodule_search_locations or [str(spec.origin)] * spec.has_location)
    return Path(next(iter(places))) if places else None


def _with_imports(start: Path, folder: Path) -> set[Path]:
    """`start`, and all in `folder` that it imports, even from inside a function."""
    places, waiting = {start}, [start]
    while waiting:
        for file in _files(waiting.pop()):
            for top in _imports(file):
                is_near = (folder / top).is_dir() or (folder / f"{top}.py").exists()
                place = _place(top) if is_near and top != __package__ else None
                if place and place.parent == folder and place not in places:
                    places.add(place)
                    waiting.append(place)
    return places


def _imports(file: Path) -> set[str]:
    try:
        nodes = list(ast.walk(ast.parse(file.read_bytes())))
    except (SyntaxError, ValueError):
        return set()  # importing it says what is wrong
    names = [alias.name for node in nodes if isinstance(node, ast.Import) for alias in node.names]
    names += [str(node.module) for node in nodes if isinstance(node, ast.ImportFrom) and not node.level]
    return {name.partition(".")[0] for name in names}


def _files(place: Path) -> list[Path]:
    return sorted(place.rglob("*.py")) if place.is_dir() else [place] * place.exists()


def _code(place: Path) -> str:
    return digest([content_digest(file) for file in _files(place)])


def _forget(places: Sequence[Path]) -> None:
    for place in places:
        _imported.pop(place, None)
        for name in [name for name in sys.modules if name.partition(".")[0] == place.stem]:
            del sys.modules[name]
        for file in _files(place):  # Python trusts bytecode after an edit of equal size in the same second
            Path(cache_from_source(str(file))).unlink(missing_ok=True)
