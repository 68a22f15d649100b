"""The history of builds: one numbered, immutable folder of parquet each, published with every later build."""

from datetime import UTC, datetime
from importlib import import_module
from importlib.metadata import version
from pathlib import Path

import duckdb

from ideation_space_eval.hardware import open_duckdb
from ideation_space_eval.progress import say
from ideation_space_eval.publishing.database import load_tables
from ideation_space_eval.tables.history import BUILD_INPUTS, BUILDS, NOVELTY_HISTORY, RETRIEVAL_HISTORY
from ideation_space_eval.tables.sources import PAPERS
from ideation_space_eval.workspace.artifacts import Artifact, Output, make_artifact
from ideation_space_eval.workspace.build import GroundTruth, Results
from ideation_space_eval.workspace.files import content_digest, digest
from ideation_space_eval.workspace.layout import Workspace

DISTRIBUTION = "ideation-space-eval"

# Only what the database itself shows. The rest comes from the ground truth's artifacts.
INPUTS = """
select 'labels' as kind, dataset || '/' || label_set as name, made_by || ', ' || content_id as state
from label_sets
union all
select 'ideas', dataset,
    count(*) || ' ideas, ' || left(md5(string_agg(to_json(ideas), '' order by idea_id)), 20)
from ideas group by dataset
union all
select 'model', system, json_merge_patch('{}', to_json(described), '{"system": null}')::varchar
from (select * exclude (corpus_id) from systems) as described
"""


def draft_entry(
    draft: Path,
    workspace: Workspace,
    build_id: str,
    truth: GroundTruth,
    results: Results | None,
    notice: str | None,
) -> None:
    """Puts the build's own entry into `draft`, to be validated with all else.

    An entry is kept before its draft is published. After a crash between the two, the next run finds its own
    build id in the latest entry and adds none, so an entry is neither lost nor doubled.
    """
    if latest_build_id(workspace) == build_id:
        return
    build = {
        "build": max((int(folder.name) for folder in _folders(workspace)), default=0) + 1,
        "built_at": datetime.now(UTC).replace(tzinfo=None, microsecond=0),
        "build_id": build_id,
        "ground_truth_id": truth.content_id,
        "notice": notice,
    }
    if results and results.corpus.content_id != truth.corpus.content_id:
        build["n_papers_searched"] = len(results.corpus.read(PAPERS, ["paper_id"]))
    with open_duckdb(draft) as connection:
        [(n_papers,)] = connection.sql("select count(*) from papers").fetchall()
        entry = {
            BUILDS: [build | {"n_papers": n_papers}],
            BUILD_INPUTS: _inputs(connection, truth, n_papers),
            RETRIEVAL_HISTORY: connection.table("retrieval_leaderboard").to_arrow_table(),
            NOVELTY_HISTORY: connection.table("novelty_leaderboard").to_arrow_table(),
        }
        for table, rows in entry.items():
            connection.from_arrow(table.of(rows, **build)).insert_into(table.name)


def keep_history(draft: Path, workspace: Workspace) -> None:
    """Keeps the entry of the validated `draft`, then loads the earlier entries into it."""
    earlier = {folder: Artifact.open(folder) for folder in _folders(workspace)}
    for folder in (folder for folder, entry in earlier.items() if entry is None):
        say(f"{folder} is damaged, so that build is left out of the history. Restore or delete it.")
    with open_duckdb(draft) as connection:

        def write(out: Output) -> None:
            for table in (BUILDS, BUILD_INPUTS, RETRIEVAL_HISTORY, NOVELTY_HISTORY):
                out.write(table, connection.table(table.name).to_arrow_table())

        for (number,) in connection.sql("select build from builds").fetchall():
            make_artifact(workspace, workspace.history / f"{number:06}", write)
        load_tables(connection, [entry for entry in earlier.values() if entry])


def latest_build_id(workspace: Workspace) -> str | None:
    folders = _folders(workspace)
    entry = Artifact.open(folders[-1]) if folders else None
    return entry.read(BUILDS, ["build_id"])["build_id"][0].as_py() if entry else None


def _folders(workspace: Workspace) -> list[Path]:
    return sorted(workspace.history.glob("[0-9]" * 6))


def _inputs(connection: duckdb.DuckDBPyConnection, truth: GroundTruth, n_papers: int) -> list[dict[str, str]]:
    [(n_citations,)] = connection.sql("select count(*) from citations").fetchall()
    n_queries = dict(connection.sql("select dataset, count(*) from submissions group by dataset").fetchall())
    inputs = [
        ("corpus", "papers", f"{n_papers} papers, {truth.corpus.content_id}"),
        ("corpus", "citations", f"{n_citations} citations, {truth.citations.content_id}"),
        *(
            ("queries", name, f"{n_queries.get(name, 0)} queries, {data.queries.content_id}")
            for name, data in truth.datasets.items()
        ),
        *connection.sql(INPUTS).fetchall(),
        ("code", DISTRIBUTION, f"{version(DISTRIBUTION)}, {_code_digest()}"),
    ]
    return [{"kind": kind, "name": name, "state": state} for kind, name, state in inputs]


def _code_digest() -> str:
    """Of the source, prompts and weights, since an install from git keeps one version number for long."""
    packages = ("", ".flows", ".sql", ".tasks")  # in a checkout, the last three lie outside the first
    folders = [import_module(f"ideation_space_eval{name}").__path__[0] for name in packages]
    files = {path for folder in folders for path in Path(folder).rglob("*") if path.is_file()}
    return digest(sorted(content_digest(file) for file in files if "__pycache__" not in file.parts))
