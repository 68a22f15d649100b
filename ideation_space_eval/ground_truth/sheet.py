"""A random sample of candidate pairs, as a spreadsheet for people to judge."""

import csv
import re
from collections.abc import Sequence
from pathlib import Path

import duckdb

# Ordered by a hash, so that a larger sample with the same seed begins with the smaller one.
SAMPLE = """
    with drawn as (
        select query_id, doc_id, passages, review_sentences,
            md5(concat_ws(' ', $seed, query_id, doc_id)) as lot
        from candidates order by lot limit $n
    )
    select
        query_id, doc_id, '' as relevance,
        submissions.title as submission_title, papers.title as paper_title,
        array_to_string(passages, chr(10)) as citing_passages,
        array_to_string(review_sentences, chr(10)) as review_sentences,
        submissions.abstract as submission_abstract, papers.abstract as paper_abstract
    from drawn
    join submissions on submission_id = query_id
    join papers on paper_id = doc_id
    order by lot
"""
MAX_CELL_CHARS = 16_000  # Excel holds 32,767, and counts some characters twice
MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}"
# What a spreadsheet would take for a formula, a number, a date or a truth value.
NOT_TEXT = re.compile(rf"[\s=+\-@'].*|(?:{MONTH}|[\W\de])++|true|false", re.IGNORECASE | re.DOTALL)
# Where decimals have a comma, Excel starts a new cell at each semicolon and line end, quoted or not.
INNER_FORMULA = re.compile(r"(?<=[;\r\n])(?=[=+\-@])")


def sample_pairs(connection: duckdb.DuckDBPyConnection, n: int, seed: int) -> list[Sequence[str]]:
    """The header, then the pairs. No label is read, so the sheet can betray none."""
    rows = connection.execute(SAMPLE, {"n": n, "seed": str(seed)}).fetchall()
    return [[column[0] for column in connection.description or ()], *rows]


def write_sheet(path: Path, rows: Sequence[Sequence[str]]) -> None:
    """Without the byte order mark, Excel would not read UTF-8."""
    with path.open("x", encoding="utf-8-sig", newline="") as file:
        writer = csv.writer(file, quoting=csv.QUOTE_ALL)
        for query_id, doc_id, *texts in rows:
            texts = [INNER_FORMULA.sub(" ", text or "") for text in texts]
            writer.writerow(map(_as_text, (query_id, doc_id, *texts)))


def _as_text(cell: str) -> str:
    """A no-break space keeps a cell text. Unlike an apostrophe, it is trimmed when the labels are read."""
    if len(cell) > MAX_CELL_CHARS:
        cell = f"{cell[:MAX_CELL_CHARS]} [cut]"
    return f"\N{NO-BREAK SPACE}{cell}" if NOT_TEXT.fullmatch(cell) else cell
