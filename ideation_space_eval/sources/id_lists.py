"""Lists of ids: what a system was fitted on, or which submissions to fetch."""

import re
from collections.abc import Sequence
from pathlib import Path

import pyarrow as pa

from ideation_space_eval.sources.tabular.files import read_table
from ideation_space_eval.sources.tabular.layout import ROW, Layout
from ideation_space_eval.sources.tabular.sheet import Sheet

LARGEST_LIST = 100_000_000  # bytes
TABLE_MARK = re.compile(r"""[\s,;|"`\[{\x00\ufffd]|^'|^$""")
DOI = re.compile(r"(doi:)?10\.\d+/\S*\([^,\s]*$", re.IGNORECASE)  # those with brackets may hold a semicolon


def _is_one_id(text: str) -> bool:
    return bool(DOI.match(text)) or not TABLE_MARK.search(text)


def _name_cells(first_row: Sequence[str]) -> Sequence[str]:
    """Only a header can tell which of several cells or words is the id."""
    first, *others = (cell.strip() for cell in first_row)
    return ("id", *others) if _is_one_id(first) and not any(others) else ()


IDS = Layout(
    required={"id": ("submission_id", "idea_id", "query_id", "qid", "forum", "paper_id", "doc_id")},
    optional={},
    headerless=_name_cells,
)


def read_ids(path: Path) -> tuple[str, ...]:
    """Each id once, in the file's order. A file is a table only if it has a header or a table's marks."""
    if path.stat().st_size < LARGEST_LIST:
        text = path.read_text("utf-8-sig", "replace")
        words = text.split()
        if all(map(_is_one_id, words)) and not IDS.find(words[:1]):
            rows = [row for row, line in enumerate(text.split("\n"), 1) for _ in line.split()]
            return tuple(Sheet(path, pa.table({"id": words, ROW: rows})).ids("id").unique().to_pylist())
    return tuple(read_table([path], IDS, lambda sheet: {"id": sheet.ids("id")}, ["id"])["id"].to_pylist())
