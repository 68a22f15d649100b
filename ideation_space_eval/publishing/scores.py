"""Systems' published scores, with what they were measured on, read for a comparison."""

from pathlib import Path

import duckdb

from ideation_space_eval.errors import IdeationError, unknown
from ideation_space_eval.publishing.boards import latest_build
from ideation_space_eval.publishing.connection import connect
from ideation_space_eval.scoring.comparison import Basis, Scores
from ideation_space_eval.workspace.layout import Workspace

_QUERY_IDS = """
select dataset, md5(string_agg(to_json((query_id, title, abstract, cutoff, own)), '' order by query_id))
from queries
left join (
    select kind, dataset, query_id, list(doc_id order by doc_id) as own from own_versions group by all
) using (kind, dataset, query_id)
where kind = 'submission'
group by dataset
"""


def published_scores(name: str, folder: Path | None = None) -> Scores:
    """`name` is a system of the workspace in `folder`, or `system@DIR` for one of another workspace."""
    system, _, elsewhere = name.partition("@")
    workspace = Workspace.open(elsewhere or folder)
    with connect(workspace.database) as connection:
        corpus_ids = dict(connection.sql("select system, corpus_id from systems").fetchall())
        if not corpus_ids:
            raise IdeationError(
                f"No system has run in {workspace.folder}. Run `ideation run`, with submissions and labels."
            )
        if system not in corpus_ids:
            raise IdeationError(
                f"{unknown('system', system, corpus_ids)} Those are the systems of {workspace.folder}. "
                "Name another workspace's like dense@../old."
            )
        rows = connection.sql("from query_scores where system = ?", params=[system]).to_arrow_table()
        return Scores(name, rows, read_basis(connection, corpus_ids[system]))


def other_systems(name: str, folder: Path | None = None) -> list[str]:
    with connect(Workspace.open(folder).database) as connection:
        scored = connection.sql("select distinct system from query_scores order by system").fetchall()
    return [system for (system,) in scored if system != name]


def read_basis(connection: duckdb.DuckDBPyConnection, corpus_id: str) -> Basis:
    labels = connection.sql("select dataset, label_set, content_id, made_by from label_sets").fetchall()
    titles = connection.sql("select query_id, title from queries where kind = 'submission'").fetchall()
    query_ids = dict(connection.sql(_QUERY_IDS).fetchall())
    label_sets = {row[:2]: row[2:] for row in labels}
    return Basis(corpus_id, query_ids, label_sets, dict(titles), latest_build(connection)["notice"])
