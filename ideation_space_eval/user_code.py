"""Imports a user's module as it is on disk now, and hashes its code, so that an edit is never missed."""

import ast
import importlib
import sys
from collections.abc import Sequence
from importlib.util import cache_from_source, find_spec
from pathlib import Path
from types import ModuleType

from ideation_space_eval.errors import IdeationError
from ideation_space_eval.workspace.files import content_digest, digest

_imported: dict[Path, str] = {}  # the workspace's modules in this process, with their code's hash
_appended: set[str] = set()  # to sys.path


def import_current(name: str, folder: Path) -> tuple[ModuleType, list[str]]:
    """The module as it is on disk now, and the hashes of its code."""
    if any(place.parent != folder or _code(place) != code for place, code in _imported.items()):
        _forget(list(_imported))
    _put_on_path(folder)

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


def _put_on_path(folder: Path) -> None:
    """In place of any earlier workspace."""
    sys.path[:] = [entry for entry in sys.path if entry not in _appended]
    _appended.clear()
    if str(folder) not in sys.path:
        sys.path.append(str(folder))  # last, so that it shadows nothing that is installed
        _appended.add(str(folder))
    importlib.invalidate_caches()


def _place(top: str) -> Path | None:
    """The file or folder that Python takes a top-level name to mean."""
    spec = find_spec(top) if top != "__main__" else None
    if spec and spec.submodule_search_locations:
        return Path(next(iter(spec.submodule_search_locations)))
    return Path(str(spec.origin)) if spec and spec.has_location else None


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
    except SyntaxError, ValueError:
        return set()  # importing it says what is wrong
    names = [alias.name for node in nodes if isinstance(node, ast.Import) for alias in node.names]
    names += [str(node.module) for node in nodes if isinstance(node, ast.ImportFrom) and not node.level]
    return {name.partition(".")[0] for name in names}


def _files(place: Path) -> list[Path]:
    if place.is_dir():
        return sorted(place.rglob("*.py"))
    return [place] if place.exists() else []


def _code(place: Path) -> str:
    return digest([content_digest(file) for file in _files(place)])


def _forget(places: Sequence[Path]) -> None:
    for place in places:
        _imported.pop(place, None)
        for name in [name for name in sys.modules if name.partition(".")[0] == place.stem]:
            del sys.modules[name]
        for file in _files(place):  # Python trusts bytecode after an edit of equal size in the same second
            Path(cache_from_source(str(file))).unlink(missing_ok=True)
