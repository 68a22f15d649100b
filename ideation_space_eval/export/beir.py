"""One dataset as a BEIR folder, with what an outside system needs to keep the leak rules."""

import csv
import re
from pathlib import Path

import duckdb
import pyarrow as pa

from ideation_space_eval.errors import IdeationError
from ideation_space_eval.sources.beir import CORPUS, QUERIES

# Ids such as `-bdp_8Itjwp` and `@voss2020` can call nothing, and must stay exact.
_FORMULA = re.compile(r"=|[+\-@].*[(|!]", re.DOTALL)

_CORPUS = """
with last as (
    select max(coalesce(cutoff, 'infinity')) as cutoff
    from queries
    where kind = 'submission' and dataset = $dataset
)
select paper_id as _id, title, abstract as text, {published: published} as metadata
from papers, last
where published is null or published <= cutoff
order by published, paper_id
"""

# BEIR shows a system only a query's `text`.
_QUERIES = """
with exclusions as (
    select kind, dataset, query_id, list(doc_id order by doc_id) as doc_ids from own_versions group by all
)
select query_id as _id, trim(title || chr(10) || abstract, chr(10)) as text,
    {title: title, abstract: abstract, cutoff: cutoff, exclude: coalesce(doc_ids, [])} as metadata
from queries
left join exclusions using (kind, dataset, query_id)
where kind = 'submission' and dataset = $dataset
order by query_id
"""


def write_texts(connection: duckdb.DuckDBPyConnection, dataset: str, folder: Path) -> list[int]:
    """Returns the numbers of papers and of queries."""
    return [
        connection.execute(
            f"copy ({query}) to $file (format json)", {"dataset": dataset, "file": str(folder / name)}
        ).fetchall()[0][0]
        for name, query in {CORPUS: _CORPUS, QUERIES: _QUERIES}.items()
    ]


def write_split(path: Path, qrels: pa.Table) -> None:
    queries, docs, grades = qrels.select(["query_id", "doc_id", "relevance"]).to_pydict().values()
    for text in filter(_FORMULA.match, (*queries, *docs)):
        raise IdeationError(
            f"A spreadsheet that opens {path.name} would run the id {text[:80]!r} as a formula. "
            "Change that id in the input files, and run again."
        )
    path.parent.mkdir(exist_ok=True)
    with path.open("x", encoding="utf-8", newline="") as file:
        writer = csv.writer(file, delimiter="\t", lineterminator="\n")
        writer.writerow(["query-id", "corpus-id", "score"])
        writer.writerows(zip(queries, docs, grades, strict=True))
