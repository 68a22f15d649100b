"""Writes a seeded subset of a corpus: python benchmarks/subset.py WORKSPACE FOLDER [--for-training]

It keeps every paper that is labelled relevant or is a query's own version, then 4,000 citing papers so that
there is a graph, and fills up uniformly to 20,000. Scores on it are far higher than on the whole corpus.
The one for training has 12,000 papers, and is chosen without a look at any submission that is tested on.
"""

from pathlib import Path

import duckdb
import typer

SUBSET = """
    create temporary table subset as
    with seen as (
        select query_id from queries where not $for_training or (
            cutoff < '2024-10-01' and query_id not in (select query_id from qrels where label_set = 'model')
        )
    ), labelled as (
        select doc_id from qrels semi join seen using (query_id) where relevance > 0
        union select doc_id from own_versions semi join seen using (query_id)
    ), citing as (
        select distinct citing_id from citations where citing_id not in (from labelled)
        order by md5('0' || citing_id) limit 4000
    )
    from papers
    order by paper_id in (from labelled union from citing) desc, md5(paper_id || '0')
    limit $size
"""
EDGES = """
    from citations semi join subset a on citing_id = a.paper_id semi join subset b on cited_id = b.paper_id
"""


def main(workspace: Path, folder: Path, for_training: bool = False) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    with duckdb.connect(workspace / "ideation.duckdb", read_only=True) as connection:
        connection.execute(SUBSET, {"for_training": for_training, "size": 12_000 if for_training else 20_000})
        connection.table("subset").write_parquet(str(folder / "papers.parquet"))
        connection.sql(EDGES).write_parquet(str(folder / "citations.parquet"))


if __name__ == "__main__":
    typer.run(main)
