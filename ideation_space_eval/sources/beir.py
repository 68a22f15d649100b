"""Where a BEIR folder keeps its parts."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from ideation_space_eval.errors import IdeationError

CORPUS, QUERIES, QRELS = "corpus.jsonl", "queries.jsonl", "qrels/test.tsv"


def beir_files(paths: Sequence[Path], part: str) -> list[Path]:
    """`paths`, with each folder replaced by its file for `part`, which may be compressed."""
    return [_part(path, part) if path.is_dir() else path for path in paths]


def _part(folder: Path, part: str) -> Path:
    if found := min(folder.glob(f"{part}*"), default=None):
        return found
    raise IdeationError(f"{folder} has no {part}, so it is not a BEIR folder. Name the files themselves.")


def flatten(record: dict[str, Any]) -> dict[str, Any]:
    """BEIR may leave out the title, and keeps dates and authors under `metadata`."""
    if "_id" not in record:
        return record
    metadata = record.get("metadata")
    others = {"title": "", **(metadata if isinstance(metadata, dict) else {})}
    return record | {name: value for name, value in others.items() if name not in record}
