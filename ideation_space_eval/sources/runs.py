"""Finished runs and novelty scores, made by a system outside the workspace."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import pyarrow as pa

from ideation_space_eval.sources.labels import KEY, PAIR, read_pairs
from ideation_space_eval.sources.tabular.delimited import RUN_NAME
from ideation_space_eval.sources.tabular.files import read_table
from ideation_space_eval.sources.tabular.layout import Layout
from ideation_space_eval.sources.tabular.sheet import Sheet

TREC = ("query_id", "Q0", "doc_id", "rank", "score", RUN_NAME)


def _name_cells(first_row: Sequence[str]) -> Sequence[str]:
    if len(first_row) >= 5 and (first_row[1].upper() == "Q0" or first_row[3].strip().isdigit()):
        return TREC[: len(first_row)]
    # A whole number in third place may be a rank, where lower is better. Only a header can tell.
    is_scored = len(first_row) == 3 and re.fullmatch(r"-?\d*[.,]\d+(e.*)?|nan", first_row[2].strip().lower())
    return ("query_id", "doc_id", "score") if is_scored else ()


RUN = Layout({**PAIR, "score": ("similarity", "sim")}, {"relation": ()}, headerless=_name_cells)
NOVELTY_SCORES = Layout({"idea_id": ("id",), "score": ("novelty_score", "novelty", "prediction")}, {})


def read_run(paths: Sequence[Path]) -> pa.Table:
    """`relation`, `query_id`, `doc_id` and `score`. Ranks in the file are ignored, as by trec_eval."""

    def parse(sheet: Sheet) -> dict[str, Any]:
        pairs = read_pairs(sheet)
        return pairs | {
            "score": _scores(sheet, "query {} and document {}", pairs["query_id"], pairs["doc_id"])
        }

    return read_table(paths, RUN, parse, KEY)


def read_novelty_scores(paths: Sequence[Path]) -> pa.Table:
    """`idea_id` and `score`."""

    def parse(sheet: Sheet) -> dict[str, Any]:
        ids = sheet.ids("idea_id")
        return {"idea_id": ids, "score": _scores(sheet, "idea {}", ids)}

    return read_table(paths, NOVELTY_SCORES, parse, ["idea_id"])


def _scores(sheet: Sheet, subject: str, *ids: pa.ChunkedArray) -> pa.ChunkedArray:
    scores = sheet.numbers("score")
    sheet.refuse(scores.is_null(), f"the score of {subject} is nan or blank. Give it a number.", *ids)
    return scores
