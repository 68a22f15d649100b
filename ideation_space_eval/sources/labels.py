"""Relevance labels, from tables, TREC qrels or a BEIR folder."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from ideation_space_eval.sources import beir
from ideation_space_eval.sources.tabular.files import read_table
from ideation_space_eval.sources.tabular.layout import Layout
from ideation_space_eval.sources.tabular.sheet import Sheet
from ideation_space_eval.tables.columns import RELATIONS
from ideation_space_eval.tables.declaration import INTEGER

PAIR = {
    "query_id": ("qid", "query", "topic", "topic_id", "submission_id"),
    "doc_id": ("corpus_id", "paper_id", "docno", "document_id", "doc", "document", "pid"),
}
KEY = ("relation", "query_id", "doc_id")


def _name_cells(first_row: Sequence[str]) -> Sequence[str]:
    if not re.fullmatch(r"[+-]?[\d.,]*", first_row[-1].strip()):
        return ()
    if len(first_row) == 4 and first_row[2].strip() in RELATIONS:
        return "query_id", "doc_id", "relation", "relevance"
    if len(first_row) == 4:
        return "query_id", "iteration", "doc_id", "relevance"
    return ("query_id", "doc_id", "relevance") if len(first_row) == 3 else ()


LABELS = Layout(
    required={**PAIR, "relevance": ("grade", "label", "rel", "judgment", "judgement", "score")},
    optional={"relation": ()},
    headerless=_name_cells,
)


def read_labels(paths: Sequence[Path]) -> pa.Table:
    """`relation`, `query_id`, `doc_id` and `relevance`. A blank grade is unjudged, and left out."""
    return read_table(beir.beir_files(paths, beir.QRELS), LABELS, _parse, KEY, needs="relevance")


def read_pairs(sheet: Sheet) -> dict[str, Any]:
    return {
        "relation": sheet.choices("relation", RELATIONS),
        "query_id": sheet.ids("query_id"),
        "doc_id": sheet.ids("doc_id", is_paper=True),
    }


def _parse(sheet: Sheet) -> dict[str, Any]:
    grades = sheet.numbers("relevance")
    is_wrong = pc.or_(pc.not_equal(pc.floor(grades), grades), pc.greater(pc.abs(grades), 1e9))
    problem = "relevance {} is not a grade. Write a whole number, where 1 or more is relevant."
    sheet.refuse(is_wrong, problem, sheet.text("relevance"))
    return read_pairs(sheet) | {"relevance": grades.cast(INTEGER)}
