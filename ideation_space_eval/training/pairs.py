"""Mines training pairs from the citation graph."""

from collections.abc import Mapping, Sequence
from datetime import date

import pyarrow as pa

from ideation_space_eval.hardware import open_duckdb
from ideation_space_eval.tables.queries import QUERIES
from ideation_space_eval.training.cutoff import is_late, submissions_up_to

# Papers keep the corpus's order, which is by date. Submissions follow them, since none is ever cited.
_WORKS = """
    select paper_id as work_id, title, abstract, published, null::text as dataset, row
    from papers anti join own_versions on paper_id = doc_id
    where not is_late
    union all
    select query_id, title, abstract, cutoff, dataset, row from queries
    order by dataset nulls first, row
"""

# Where a cites b and both cite c, the pair (a, b) shares a reference and (b, c) has a co-citation.
_PAIRS = """
    with papers as (
        from works where dataset is null
    ), edges as materialized (
        select a.row as citing, b.row as cited, []::text[] as passages, a.published - b.published as days
        from citations join papers a on citing_id = a.work_id join papers b on cited_id = b.work_id
        where a.row <> b.row
        union all
        select a.row, b.row, passages, a.published - b.published
        from candidates join works a on query_id = a.work_id join papers b on doc_id = b.work_id
        where is_cited and a.dataset is not null
    ), triangles as materialized (
        select ab.citing as a, ab.cited as b, bc.cited as c
        from edges ab join edges bc on ab.cited = bc.citing
        semi join edges ac on ac.citing = ab.citing and ac.cited = bc.cited
    ), shared as (
        select a as citing, b as cited, count(*) as n_shared from triangles group by all
    ), cocited as (
        select b as citing, c as cited, count(*) as n_cocited from triangles group by all
    )
    select citing, cited, passages
    from edges left join shared using (citing, cited) left join cocited using (citing, cited)
    where greatest(n_shared, n_cocited, 0) >= $min_shared and (abs(days) > 365.25 * $max_years) is not true
    order by citing, cited
"""


def select_works(
    papers: pa.Table, queries: Sequence[pa.Table], own_versions: pa.Table, cutoff: date | None
) -> pa.Table:
    """All that training may see: these papers and submissions up to the cut-off, less the own versions.

    `dataset` is null for a paper, and `row` is a work's place in its own table.
    """
    submissions = pa.concat_tables(map(_numbered, [QUERIES.of(), *queries]))
    tables = {
        # Marked and not filtered, which would copy the corpus.
        "papers": _numbered(papers).append_column("is_late", [is_late(papers["published"], cutoff)]),
        "queries": submissions_up_to(submissions, cutoff),
        "own_versions": own_versions,
    }
    return _query(_WORKS, tables)


def mine_pairs(
    works: pa.Table, citations: pa.Table, candidates: pa.Table, min_shared: int, max_years: int
) -> pa.Table:
    """`citing` and `cited`, as places in `works`, with the `passages` in which a submission cites."""
    numbered = _numbered(works.select(["work_id", "published", "dataset"]))
    tables = {"works": numbered, "citations": citations, "candidates": candidates}
    return _query(_PAIRS, tables, min_shared=min_shared, max_years=max_years)


def _numbered(rows: pa.Table) -> pa.Table:
    return rows.append_column("row", pa.arange(0, len(rows)))


def _query(sql: str, tables: Mapping[str, pa.Table], **parameters: object) -> pa.Table:
    with open_duckdb() as connection:
        for name, rows in tables.items():
            connection.register(name, rows)
        return connection.sql(sql, params=parameters).to_arrow_table()
