"""Evaluates an object from a notebook on the published build. Nothing in the workspace changes."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import duckdb
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from ideation_space_eval.encoding.encoder import TextEncoder, input_texts
from ideation_space_eval.encoding.spec import EncoderSpec
from ideation_space_eval.encoding.stored import StoredTexts
from ideation_space_eval.errors import IdeationError
from ideation_space_eval.plugins import Plugin, instantiated
from ideation_space_eval.progress import say
from ideation_space_eval.publishing.boards import USUAL_K
from ideation_space_eval.publishing.connection import connect
from ideation_space_eval.publishing.formats import as_table
from ideation_space_eval.publishing.scores import read_basis
from ideation_space_eval.retrieval.mapped import mapped
from ideation_space_eval.retrieval.outside import PAPER_COLUMNS, run_retriever
from ideation_space_eval.retrieval.search import Search, as_results
from ideation_space_eval.rules import PriorWork, fitted_queries, keep_prior_work
from ideation_space_eval.scoring.comparison import Scores
from ideation_space_eval.scoring.leaderboard import score_board
from ideation_space_eval.scoring.measures import rank_run
from ideation_space_eval.tables.retrieval import QUERY_SCORES, RETRIEVAL_LEADERBOARD, RUNS
from ideation_space_eval.tables.sources import PAPERS
from ideation_space_eval.workspace.artifacts import Artifact
from ideation_space_eval.workspace.build import Build
from ideation_space_eval.workspace.layout import Workspace

_QUERIES = """
from queries where kind = 'submission' and query_id in (select query_id from query_scores) order by query_id
"""
_LABELS = """
from qrels semi join (from query_scores where (dataset, label_set, relation) = (?, ?, ?))
using (label_set, relation, query_id)
"""


@dataclass(frozen=True, repr=False)
class Evaluation(Scores):
    leaderboard: pa.Table  # as `retrieval_leaderboard`, with the published systems' rows
    run: pa.Table  # as `runs`
    removed: pa.Table  # the results that the leak rules removed, each with its `reason`

    def __repr__(self) -> str:
        k = min(set(self.leaderboard["k"].to_pylist()), key=lambda k: (abs(k - USUAL_K), k))
        names = ["dataset", "label_set", "system", "value", "ci_low", "ci_high", "n_queries"]
        rows = self.leaderboard.filter(
            (pc.field("relation") == "any") & (pc.field("measure") == "recall") & (pc.field("k") == k)
        ).sort_by([("dataset", "ascending"), ("label_set", "ascending"), ("value", "descending")])
        cells = [list(row.values()) for row in rows.select(names).to_pylist()]
        return f"Recall@{k}, relation any\n{as_table(names, cells)}"


def evaluate(workspace: Workspace, system: Any, name: str, trained_on: Collection[str]) -> Evaluation:
    method = "encode" if hasattr(system, "encode") and not hasattr(system, "retrieve") else "retrieve"
    plugin = Plugin(name, "in memory", instantiated(name, system, method))
    with connect(workspace.database) as connection:
        corpus = _searched_corpus(workspace, connection)
        if connection.execute("from systems where system = ?", [name]).fetchall():
            raise IdeationError(f"A published system is named '{name}'. Give yours another name.")
        papers = corpus.read(PAPERS, PAPER_COLUMNS)
        own_versions = connection.sql("from own_versions where kind = 'submission'").to_arrow_table()
        queries = connection.sql(_QUERIES).to_arrow_table()
        fitted = fitted_queries(trained_on, queries["query_id"].to_pylist(), own_versions)
        asked = queries.filter(~pc.field("query_id").isin(pa.array(fitted, pa.string())))
        if not len(asked):
            raise IdeationError(f"{name} was fitted on every scored query. Evaluate it on another dataset.")
        ks = [k for (k,) in connection.sql("select distinct k from retrieval_leaderboard").fetchall()]

        rank = run_retriever if method == "retrieve" else partial(_rank_by_vectors, workspace)
        results = rank(plugin, papers, asked, PriorWork.of(papers, asked, own_versions), max(ks))
        kept, removed = keep_prior_work(results, papers, asked, own_versions)
        run = RUNS.of(rank_run(kept).filter(pc.field("rank") <= max(ks)), system=name, relation="any")
        n_full = len(run.filter(pc.field("rank") == max(ks)))
        counts = {
            "results were removed by the leak rules": len(removed),
            f"queries have fewer than {max(ks)} results": len(asked) - n_full,
            "queries that it was fitted on are left out for all systems": len(queries) - len(asked),
        }
        for fact, count in counts.items():
            if count:
                say(f"{name}: {count:,} {fact}.")
        scores, board = _score(connection, name, run, asked["query_id"], papers["paper_id"], ks)
        return Evaluation(name, scores, read_basis(connection, corpus.content_id), board, run, removed)


def _searched_corpus(workspace: Workspace, connection: duckdb.DuckDBPyConnection) -> Artifact:
    build = Build.last(workspace)
    searched = connection.sql("select distinct corpus_id from systems semi join query_scores using (system)")
    if not build or searched.fetchall() != [(build.ground_truth.corpus.content_id,)]:
        raise IdeationError(
            f"{workspace.folder} has no leaderboard on its present corpus, or its cache is gone. "
            "Call `.run()` first, with labels and at least one system in ideation.toml."
        )
    return build.ground_truth.corpus


def _rank_by_vectors(
    workspace: Workspace, plugin: Plugin, papers: pa.Table, queries: pa.Table, prior_work: PriorWork, k: int
) -> pa.Table:
    # Nothing shows whether an object in memory is as it was, so its vectors are not kept.
    with TemporaryDirectory(dir=workspace.cache, ignore_cleanup_errors=True) as scratch:
        views = []
        spec = EncoderSpec(plugin.name, plugin.revision, "", "", "\n", plugin=plugin)
        eligible = papers.slice(0, max(1, prior_work.ends.max()))
        for role, rows in {"query": queries, "document": eligible}.items():
            file, texts = Path(scratch, f"{role}.npy"), Path(scratch, f"{role}.parquet")
            pq.write_table(rows.select(["title", "abstract"]), texts)  # to be streamed
            for fact in TextEncoder(Workspace(scratch), spec, role).save(StoredTexts.of_input(texts), [file]):
                say(f"{plugin.name}: {fact}.")
            views.append({"whole": mapped(file)})
        found = Search(papers, prior_work, input_texts(queries), views[0], views[1]).top("whole", k)
    return as_results(found, queries["query_id"], papers["paper_id"])


def _score(
    connection: duckdb.DuckDBPyConnection,
    name: str,
    run: pa.Table,
    asked: pa.ChunkedArray,
    paper_ids: pa.ChunkedArray,
    ks: list[int],
) -> tuple[pa.Table, pa.Table]:
    """The run's per-query values, and every leaderboard with its rows added."""
    scores, boards = [], []
    places = (
        "select dataset, label_set, relation, list(distinct system) from retrieval_leaderboard group by all"
    )
    for *where, systems in connection.sql(places).fetchall():
        place = dict(zip(("dataset", "label_set", "relation"), where, strict=True))
        published = connection.sql(_LABELS, params=where).to_arrow_table()
        labels = published.filter(pc.is_in(published["query_id"], asked))
        if not len(labels):
            continue
        runs = {name: run}
        if len(labels) == len(published):
            same = "from retrieval_leaderboard where (dataset, label_set, relation) = (?, ?, ?)"
            boards.append(RETRIEVAL_LEADERBOARD.of(connection.sql(same, params=where).to_arrow_table()))
        else:  # the rows of a leaderboard share their queries, so the others are scored again
            for other in systems:
                runs[other] = connection.sql("from runs where system = ?", params=[other]).to_arrow_table()
        values, means = score_board(labels, runs, paper_ids, ks, place)
        scores.append(values.filter(pc.field("system") == name))
        boards.append(means)
    return QUERY_SCORES.of(pa.concat_tables(scores)), RETRIEVAL_LEADERBOARD.of(pa.concat_tables(boards))
