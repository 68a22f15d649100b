"""Writes a folder for each dataset: whole or not at all, and never over anything."""

import os
import shutil
from pathlib import Path
from urllib.parse import quote
from uuid import uuid4

import duckdb

from ideation_space_eval.errors import IdeationError, unknown
from ideation_space_eval.export import beir, trec
from ideation_space_eval.export.card import data_card
from ideation_space_eval.publishing.connection import records
from ideation_space_eval.sources.beir import QRELS

# The leaderboard's queries, so that any tool's mean is ours. With no leaderboard, all that could be scored.
_LABELS = """
create temporary table exported as
with answerable as (
    select distinct dataset, label_set, relation, query_id
    from qrels join queries using (query_id)
    where kind = 'submission' and relevance > 0
), scored as (
    select distinct dataset, label_set, relation, query_id from query_scores
), chosen as (
    from scored union all from answerable anti join scored using (dataset, label_set)
)
select dataset, label_set, relation, query_id, doc_id, relevance
from chosen join qrels using (label_set, relation, query_id)
"""

_SPLITS = """
select label_set, relation, made_by, count(distinct query_id) as n_queries, count(*) as n_judged,
    count(*) filter (relevance > 0) as n_relevant, content_id
from exported join label_sets using (dataset, label_set)
where dataset = $1 and label_set = coalesce($2, label_set)
group by label_set, relation, made_by, content_id
order by relation <> 'any', n_queries desc, label_set, relation
"""

_RUNS = """
create or replace temporary table results as
from runs semi join (from queries where kind = 'submission' and dataset = ?) using (query_id)
order by system, relation, query_id, rank
"""

_IDS = """
select distinct unnest([query_id, doc_id])
from (select query_id, doc_id from results union all select query_id, doc_id from exported where dataset = ?)
"""


def export_datasets(
    connection: duckdb.DuckDBPyConnection, target: Path, dataset: str | None, label_set: str | None
) -> list[Path]:
    connection.execute(_LABELS)
    places = connection.sql("select distinct dataset, label_set from exported order by all").fetchall()
    if not places:
        raise IdeationError(
            "No query has a relevant paper, so there is nothing to export. Add [labels.NAME]."
        )
    for at, (kind, choice) in enumerate({"dataset": dataset, "label set": label_set}.items()):
        known = {place[at] for place in places}
        if choice is not None and choice not in known:
            raise unknown(kind, choice, known)
        places = [place for place in places if choice in (None, place[at])]
    folders = {name: target / file_name(name) for name, _ in places}
    for folder in filter(os.path.lexists, folders.values()):
        raise IdeationError(f"{folder} exists already, and nothing was changed. Name another folder.")
    for name, folder in folders.items():
        partial = target.absolute() / f".export-{uuid4().hex}"
        partial.mkdir(parents=True)
        try:
            _write_dataset(connection, name, label_set, partial)
            partial.rename(folder)
        finally:
            shutil.rmtree(partial, ignore_errors=True)
    return list(folders.values())


def file_name(name: str) -> str:
    """Escaped as in a URL, since a name may hold a slash, or a colon as in `dense:title`."""
    escaped = quote(name, safe="")
    return f"%2E{escaped[1:]}" if name.startswith(".") else escaped


def _write_dataset(
    connection: duckdb.DuckDBPyConnection, dataset: str, label_set: str | None, folder: Path
) -> None:
    connection.execute(_RUNS, [dataset])
    spell = trec.spelling(text for (text,) in connection.execute(_IDS, [dataset]).fetchall())
    splits = [
        {"split": f"{file_name(row['label_set'])}.{row['relation']}"} | row
        for row in records(connection, _SPLITS, [dataset, label_set])
    ]
    for split in splits:
        qrels = connection.sql(
            "from exported where (dataset, label_set, relation) = (?, ?, ?) order by query_id, doc_id",
            params=[dataset, split["label_set"], split["relation"]],
        ).to_arrow_table()
        trec.write_qrels(folder / "trec" / "qrels" / f"{split['split']}.txt", qrels, spell)
        beir.write_split(folder / "qrels" / f"{split['split']}.tsv", qrels)
    shutil.copyfile(folder / "qrels" / f"{splits[0]['split']}.tsv", folder / QRELS)
    for system, relation in connection.sql("select distinct system, relation from results").fetchall():
        run = connection.sql(
            "from results where system = ? and relation = ? order by query_id, rank",
            params=[system, relation],
        ).to_arrow_table()
        trec.write_run(folder / "trec" / "runs" / relation / f"{file_name(system)}.txt", run, system, spell)
    n_papers, n_queries = beir.write_texts(connection, dataset, folder)
    card = data_card(connection, dataset, splits, n_papers, n_queries, spell is trec.escaped)
    (folder / "README.md").write_text(card, encoding="utf-8")
