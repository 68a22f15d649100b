"""CSFCube as a corpus with queries, and its runs' scores under its own protocol."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
import pyarrow.compute as pc

from ideation_space_eval.scoring.csfcube import leaderboard_rows, score_pool
from ideation_space_eval.scoring.leaderboard import run_for
from ideation_space_eval.sources.csfcube import Pool, read_csfcube
from ideation_space_eval.tables.accounting import NOTICES
from ideation_space_eval.tables.csfcube import CSFCUBE_LEADERBOARD, CSFCUBE_SCORES, MEASURES, RELATIONS
from ideation_space_eval.tables.queries import OWN_VERSIONS, QUERIES
from ideation_space_eval.tables.retrieval import RUNS
from ideation_space_eval.tables.sources import PAPERS
from ideation_space_eval.tasks.step import step
from ideation_space_eval.workspace.artifacts import Artifact, Output, read_all

NAME = "CSFCube"
POOL_DEPTH = 1000  # beyond the largest pool, since average precision reads the whole list
ASKED_FACET, RELEASED = "asked-facet", "specter-released"


@step("Read the papers of CSFCube")
def import_csfcube_papers(out: Output, folder: Path) -> None:
    papers = read_csfcube(folder).papers
    out.write(
        PAPERS, [{"paper_id": id, "title": text[0], "abstract": text[1]} for id, text in papers.items()]
    )


@step("Read the queries of CSFCube")
def import_csfcube_queries(out: Output, folder: Path) -> None:
    """Papers outside a query's pool are barred as its own versions are, so any system ranks just the pool."""
    collection = read_csfcube(folder)
    queries, barred = [], []
    for pool in collection.pools:
        title, abstract = collection.papers[pool.query_paper]
        queries.append({"query_id": pool.query_id, "title": title, "abstract": abstract})
        barred += [{"query_id": pool.query_id, "doc_id": id} for id in collection.papers.keys() - pool.grades]
    out.write(QUERIES, queries, kind="submission", dataset=NAME)
    out.write(OWN_VERSIONS, barred, kind="submission", dataset=NAME, reason="not in the query's pool")


@step("Score CSFCube")
def score_csfcube(
    out: Output,
    folder: Path,
    runs: Mapping[str, Mapping[str, Artifact]],
    provenance: Mapping[str, Mapping[str, object]],
    vectors: Sequence[Artifact],
) -> None:
    """`runs` has, for each system, the run that answers each facet. `vectors` may hold notices."""
    pools = read_csfcube(folder).pools
    values = {
        name: np.array([score_pool(pool.grades, _ranking(by_facet[pool.facet], pool)) for pool in pools])
        for name, by_facet in runs.items()
    }
    if all(pool.released for pool in pools):
        values[RELEASED] = np.array([score_pool(pool.grades, pool.released or ()) for pool in pools])
    scores, board = [], []
    for name, own in values.items():
        for pool, row in zip(pools, own, strict=True):
            place = {"system": name, "facet": pool.facet, "query_paper": pool.query_paper, "fold": pool.fold}
            scores += [place | {"measure": m, "value": value} for m, value in zip(MEASURES, row, strict=True)]
        baseline = None if name == RELEASED else values.get(RELEASED)
        about = {**provenance.get(name, {}), "system": name}
        board += [about | means for means in leaderboard_rows(pools, own, baseline)]
    out.write(CSFCUBE_SCORES, scores)
    out.write(CSFCUBE_LEADERBOARD, board)
    notices = read_all(vectors, NOTICES)["notice"].unique().to_pylist()
    out.write(NOTICES, [{"notice": f"{NAME}: {notice}"} for notice in notices])


def _ranking(run: Artifact, pool: Pool) -> list[str]:
    rows = run_for(run.read(RUNS), RELATIONS[pool.facet])
    return rows.filter(pc.field("query_id") == pool.query_id).sort_by("rank")["doc_id"].to_pylist()
