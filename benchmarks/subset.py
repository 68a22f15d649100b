"""Writes the seeded 20,000-paper subset of a workspace's corpus: python benchmarks/subset.py WORKSPACE FOLDER

It keeps every paper that is labelled relevant or is a query's own version, then 4,000 citing papers so that
there is a graph, and fills up uniformly. Scores on it are far higher than on the whole corpus.
"""

import sys
from pathlib import Path

import duckdb

N_PAPERS, N_CITING, SEED = 20_000, 4_000, "0"

SUBSET = f"""
    create temporary table subset as
    with labelled as (
        select doc_id from qrels where relevance > 0 union select doc_id from own_versions
    ), citing as (
        select distinct citing_id from citations where citing_id not in (from labelled)
        order by md5('{SEED}' || citing_id) limit {N_CITING}
    )
    from papers
    order by paper_id in (from labelled union from citing) desc, md5(paper_id || '{SEED}')
    limit {N_PAPERS}
"""


def write_subset(workspace: Path, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    with duckdb.connect(workspace / "ideation.duckdb", read_only=True) as connection:
        connection.execute(SUBSET)
        connection.table("subset").write_parquet(str(folder / "papers.parquet"))
        connection.sql(
            "from citations where citing_id in (select paper_id from subset) "
            "and cited_id in (select paper_id from subset)"
        ).write_parquet(str(folder / "citations.parquet"))


if __name__ == "__main__":
    write_subset(*map(Path, sys.argv[1:]))
