"""Submissions with their references and reviews, from tables or a BEIR folder's queries."""

import json
import re
from collections.abc import Sequence
from datetime import date
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from ideation_space_eval.sources import beir
from ideation_space_eval.sources.corpus import NO_CUTOFF
from ideation_space_eval.sources.id_lists import read_ids
from ideation_space_eval.sources.labels import read_labels
from ideation_space_eval.sources.tabular.files import read_table
from ideation_space_eval.sources.tabular.layout import Layout, Record
from ideation_space_eval.sources.tabular.sheet import Sheet
from ideation_space_eval.tables.sources import REVIEWS

SUBMISSIONS = Layout(
    required={
        "id": ("submission_id", "query_id", "qid", "forum"),
        "title": (),
        "abstract": ("text", "query"),
    },
    optional={
        "deadline": ("cutoff",),
        "decision": (),
        "body": (),
        "references": ("reference_list",),
        "reviews": (),
    },
    convert=beir.flatten,
)
NO_DEADLINE = f"Add one, set `deadline` in this [submissions.*] section, or {NO_CUTOFF}"
REVIEW_LIST = pa.list_(pa.struct([field for field in REVIEWS.schema if field.name != "submission_id"]))


def read_submissions(
    paths: Sequence[Path], default_deadline: date | None, needs_dates: bool
) -> tuple[pa.Table, pa.Table]:
    """The submissions and their reviews."""

    def parse(sheet: Sheet) -> dict[str, Any]:
        return {
            "submission_id": sheet.ids("id"),
            **sheet.title_and_abstract(),
            "deadline": sheet.dates("deadline", default_deadline, NO_DEADLINE if needs_dates else None),
            "decision": sheet.text("decision"),
            "body": sheet.text("body"),
            "reference_list": sheet.lists("references", r"\n"),
            "reviews": _reviews(sheet),
        }

    rows = read_table(beir.beir_files(paths, beir.QUERIES), SUBMISSIONS, parse, ["submission_id"])
    for folder in filter(Path.is_dir, paths):
        rows = rows.filter(pc.invert(pc.is_in(rows["submission_id"], _outside_test_split(folder))))
    reviews = pa.Table.from_struct_array(pc.list_flatten(rows["reviews"]))
    owners = rows["submission_id"].take(pc.list_parent_indices(rows["reviews"]))
    return rows.drop_columns("reviews"), reviews.add_column(0, "submission_id", owners)


def _outside_test_split(folder: Path) -> pa.Array:
    """BEIR keeps the queries of all splits in one file."""
    ids = pa.array(read_ids(*beir.beir_files([folder], beir.QUERIES)))
    return ids.filter(pc.invert(pc.is_in(ids, read_labels([folder])["query_id"])))


def _reviews(sheet: Sheet) -> pa.ChunkedArray:
    lists = []
    for at, cell in enumerate(sheet.text("reviews")):
        try:
            entries = json.loads(cell.as_py() or "[]")
            if not isinstance(entries, list):
                raise TypeError
            reviews = [_review(entry, number) for number, entry in enumerate(entries, 1)]
        except ValueError, TypeError, AttributeError, KeyError, RecursionError:
            problem = 'reviews cannot be read. Write a list like [{"id": "r1", "text": "...", "rating": 6}].'
            raise sheet.fault(at, problem) from None
        by_id: dict[str, Record] = {}
        for review in reviews:
            if by_id.setdefault(review["review_id"], review) != review:
                raise sheet.fault(at, f"two reviews have the id {review['review_id']!r}. Keep one of them.")
        lists.append(pa.array([list(by_id.values())], REVIEW_LIST))
    return pa.chunked_array(lists, REVIEW_LIST)


def _review(entry: Record | str, number: int) -> Record:
    review: Record = (
        {"text": entry} if isinstance(entry, str) else {key.lower(): value for key, value in entry.items()}
    )
    scores = review.get("scores") or {}
    return {
        "review_id": str(review.get("id") or number).encode(errors="replace").decode(),
        "text": (review["text"] or "").encode(errors="replace"),
        "rating": _score(review.get("rating")),
        "confidence": _score(review.get("confidence")),
        "novelty": _score(scores.get("technical_novelty_and_significance", review.get("novelty"))),
    }


def _score(value: object) -> float | None:
    """Review forms give 6, "6: marginally above the threshold" or "Not applicable"."""
    match = re.match(r"\s*-?\d{1,9}([.,]\d+)?", str(value))
    return float(match[0].replace(",", ".")) if match else None
