"""Qrels and runs as trec_eval reads them: cells divided by white space, scores in single precision."""

import re
from collections.abc import Callable, Iterable
from pathlib import Path
from urllib.parse import quote

import numpy as np
import pyarrow as pa

LARGEST_SCORE = 1e38  # leaves room below the largest float32 for the steps of `falling`

Spell = Callable[[str], str]


def escaped(text: str) -> str:
    """White space and `%` as in a URL, so that `urllib.parse.unquote` gives the text back."""
    return re.sub(r"[\s%]", lambda match: quote(match[0]), text)


def spelling(ids: Iterable[str]) -> Spell:
    """Ids stay as they are, unless one holds white space."""
    return escaped if any(re.search(r"\s", text) for text in ids) else str


def write_qrels(path: Path, qrels: pa.Table, spell: Spell) -> None:
    rows = zip(*(qrels[name].to_pylist() for name in ("query_id", "doc_id", "relevance")), strict=True)
    _write(path, (f"{spell(query)} 0 {spell(doc)} {grade}\n" for query, doc, grade in rows))


def write_run(path: Path, run: pa.Table, system: str, spell: Spell) -> None:
    """`run` is in order of query and rank."""
    scores = pa.array(falling(run["score"].to_numpy(), run["rank"].to_numpy())).cast(pa.string())
    columns = (run["query_id"], run["doc_id"], run["rank"], scores)
    rows, tag = zip(*(column.to_pylist() for column in columns), strict=True), escaped(system)
    _write(
        path, (f"{spell(query)} Q0 {spell(doc)} {rank} {score} {tag}\n" for query, doc, rank, score in rows)
    )


def falling(scores: np.ndarray, ranks: np.ndarray) -> np.ndarray:
    """The scores as float32, each lowered just enough to lie under the one ranked above it.

    Rounding then makes no tie, and a tool with another tie rule sees our order all the same.
    """
    single = scores.clip(-LARGEST_SCORE, LARGEST_SCORE).astype(np.float32)
    # A float's bits, read as an integer, count the floats between it and zero.
    steps = np.abs(single).view(np.int32) * np.sign(single).astype(np.int64)
    offsets = ranks - (np.cumsum(ranks == 1, dtype=np.int64) << 33)  # each list starts below all earlier ones
    steps = np.minimum.accumulate(steps + offsets) - offsets
    return np.copysign(np.abs(steps).astype(np.int32).view(np.float32), steps).astype(np.float32)


def _write(path: Path, lines: Iterable[str]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("x", encoding="utf-8", newline="") as file:
        file.writelines(lines)
