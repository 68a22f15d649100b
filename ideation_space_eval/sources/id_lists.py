"""Lists of ids: what a system was fitted on, or which submissions to fetch."""

import re
from collections.abc import Sequence
from pathlib import Path

from ideation_space_eval.sources.tabular.files import read_table
from ideation_space_eval.sources.tabular.layout import Layout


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
    """Each id once, in the file's order."""
    return tuple(read_table([path], IDS, lambda sheet: {"id": sheet.ids("id")}, ["id"])["id"].to_pylist())
