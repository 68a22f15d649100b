"""Lists of ids: what a system was fitted on, or which submissions to fetch."""

import re
from collections.abc import Sequence
from pathlib import Path

from ideation_space_eval.sources.tabular.files import read_table
from ideation_space_eval.sources.tabular.layout import Layout
from ideation_space_eval.sources.tabular.sheet import ERROR_CELLS

LARGEST_LIST = 100_000_000  # bytes
TABLE_MARK = re.compile(r"""[,;|"'`\[{\x00\ufffd]""")
DOI = re.compile(r"(doi:)?10\.\d+/\S*\([^,]*$", re.IGNORECASE)  # those with brackets may hold a semicolon


def _name_cells(first_row: Sequence[str]) -> Sequence[str]:
    """Only a header can tell which of several cells or words is the id."""
    first, *others = (cell.strip() for cell in first_row)
    is_one_id = re.fullmatch(r"[^\s,;|`\[]+", first) and not any(others)
    return ("id", *others) if is_one_id else ()


IDS = Layout(
    required={"id": ("submission_id", "idea_id", "query_id", "qid", "forum", "paper_id", "doc_id")},
    optional={},
    headerless=_name_cells,
)


def read_ids(path: Path) -> tuple[str, ...]:
    """Each id once, in the file's order. A file is a table only if it has a header or a table's marks."""
    if path.stat().st_size < LARGEST_LIST:
        words = path.read_text("utf-8-sig", "replace").split()
        has_marks = any(TABLE_MARK.search(w) or w in ERROR_CELLS for w in words if not DOI.match(w))
        if not (has_marks or IDS.find(words[:1])):
            return tuple(dict.fromkeys(words))
    return tuple(read_table([path], IDS, lambda sheet: {"id": sheet.ids("id")}, ["id"])["id"].to_pylist())
