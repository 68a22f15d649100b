"""What a step made: an immutable folder, named by a key over all that went into it."""

import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, fields, is_dataclass
from datetime import date
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq
from pydantic import BaseModel

from ideation_space_eval.tables.declaration import Table
from ideation_space_eval.workspace.files import atomic_folder, content_digest, digest
from ideation_space_eval.workspace.layout import Workspace

MANIFEST = ".manifest.json"


@dataclass(frozen=True)
class Artifact:
    folder: Path
    content_id: str

    def file(self, table: Table) -> Path:
        return self.folder / f"{table.name}.parquet"

    def read(self, table: Table, columns: Sequence[str] | None = None) -> pa.Table:
        """The table's rows; none if the step wrote none."""
        if not self.file(table).exists():
            return table.of().select(columns or table.schema.names)
        return pq.ParquetFile(self.file(table)).read(columns)

    @classmethod
    def open(cls, folder: Path) -> Artifact | None:
        """None if the folder is absent, or if a file of it was deleted or cut short."""
        try:
            manifest = json.loads((folder / MANIFEST).read_bytes())
        except FileNotFoundError, ValueError:
            return None
        return cls(folder, manifest["content_id"]) if manifest["sizes"] == _sizes(folder) else None


@dataclass(frozen=True)
class Output:
    """The artifact that a step is writing. Tables in it are published; other files in `folder` are not."""

    workspace: Workspace
    folder: Path

    def file(self, table: Table) -> Path:
        return self.folder / f"{table.name}.parquet"

    def write(self, table: Table, rows: Any, **constants: object) -> None:
        pq.write_table(table.of(rows, **constants), self.file(table), compression="zstd")


def make_artifact(workspace: Workspace, folder: Path, fill: Callable[[Output], None]) -> Artifact:
    with atomic_folder(folder) as partial:
        fill(Output(workspace, partial))
        content_id = content_digest(partial)
        (partial / MANIFEST).write_text(json.dumps({"content_id": content_id, "sizes": _sizes(partial)}))
    return Artifact(folder, content_id)


def read_all(artifacts: Sequence[Artifact], table: Table) -> pa.Table:
    return pa.concat_tables([table.of(), *(artifact.read(table) for artifact in artifacts)])


def key_of(value: object) -> str:
    """A hash of a step's inputs: artifacts and paths by their content, settings by their values."""
    return digest(_content(value))


def _content(value: object) -> object:
    if isinstance(value, Artifact):
        return value.content_id
    if isinstance(value, Path):
        return [value.suffixes, content_digest(value)]
    if isinstance(value, BaseModel):
        return _content({name: part for name, part in value if not type(value).model_fields[name].exclude})
    if is_dataclass(value):
        return _content({field.name: getattr(value, field.name) for field in fields(value) if field.compare})
    if isinstance(value, Mapping):
        return {name: _content(part) for name, part in value.items()}
    if isinstance(value, list | tuple):
        return [_content(part) for part in value]
    if value is None or isinstance(value, str | int | float | date):
        return value
    raise TypeError(f"No cache key can be made of a {type(value).__name__}.")


def _sizes(folder: Path) -> dict[str, int]:
    """Hidden files do not count, since a file manager leaves its own in any folder that it shows."""
    files = (path for path in folder.rglob("[!.]*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.stat().st_size for path in files}
