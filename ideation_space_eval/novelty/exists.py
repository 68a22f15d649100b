"""The test of whether a scorer can tell that an idea exists already.

A submission whose own version is in the corpus is searched twice: with that version in its prior work, and
without. Text, cut-off and every other paper are the same, so only the version can tell the two apart.
"""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ideation_space_eval.ground_truth.versions import word_overlap
from ideation_space_eval.retrieval.search import Search
from ideation_space_eval.rules import PriorWork
from ideation_space_eval.scoring.intervals import RESAMPLES
from ideation_space_eval.tables.existence import ALL, THIRDS

OURS, BASELINE = "match", "bm25"  # the scorers that are always tested
COPY_OVERLAP = 0.95  # from here on two texts differ in little but spelling, and any scorer finds the one
FEWEST_PAIRS = 10  # below this, a bootstrap interval says nothing


def version_pairs(queries: pa.Table, own_versions: pa.Table, papers: pa.Table) -> list[dict[str, Any]]:
    """Each query with its closest version, unless that is a copy. `papers` holds at least the versions."""
    by_id = {paper["paper_id"]: paper for paper in papers.to_pylist()}
    asked = {query["query_id"]: query for query in queries.to_pylist()}
    pairs = []
    for version in own_versions.to_pylist():
        query, paper = asked[version["query_id"]], by_id[version["doc_id"]]
        overlap = word_overlap(*(f"{text['title']} {text['abstract']}" for text in (query, paper)))
        dates = (query["cutoff"], paper["published"])
        pairs.append(version | {"overlap": overlap, "cutoff": max(dates) if all(dates) else None})
    closest = {pair["query_id"]: pair for pair in sorted(pairs, key=lambda pair: pair["overlap"])}
    return [pair for pair in closest.values() if pair["overlap"] < COPY_OVERLAP]


def twin_search(search: Search, rows: np.ndarray, pairs: pa.Table) -> Search:
    """The queries at `rows`, one per pair: first each with its version in sight, then each without."""
    no_versions = pairs.slice(0, 0)
    ends = PriorWork.of(search.papers, pairs, no_versions).ends
    versions = pc.index_in(pairs["doc_id"], search.papers["paper_id"]).to_pylist()
    withheld = [search.prior_work.own[row] for row in rows]
    others = [own[own != version] for own, version in zip(withheld, versions, strict=True)]
    twice = np.tile(rows, 2)
    return replace(
        search,
        prior_work=PriorWork(np.tile(ends, 2), others + withheld),
        texts=[search.texts[row] for row in twice],
        query_views={view: vectors[twice] for view, vectors in search.query_views.items()},
    )


def aurocs(scores: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """The chance that a new idea scores above one that exists, ties counting half, for each row of `weights`.

    `scores` has a row per pair: its novelty with its version, and without. `weights` counts each pair.
    """
    existing, new = scores.T
    order = np.argsort(existing)
    at_most = np.pad(weights[:, order].cumsum(1), ((0, 0), (1, 0)))
    beaten = sum(at_most[:, existing[order].searchsorted(new, side)] for side in ("left", "right")) / 2
    return (beaten * weights).sum(1) / weights.sum(1) ** 2


def existence_board(pairs: pa.Table, scores: Mapping[str, np.ndarray]) -> list[dict[str, Any]]:
    """Rows for each dataset and all together, overall and by third of the overlap among all pairs."""
    overlaps, datasets = pairs["overlap"].to_numpy(), np.array(pairs["dataset"].to_pylist())
    thirds = np.array(THIRDS)[overlaps.argsort(kind="stable").argsort() * len(THIRDS) // len(pairs)]
    board = []
    for dataset in (ALL, *np.unique(datasets).tolist()):
        for third in (ALL, *THIRDS):
            is_in = ((datasets == dataset) | (dataset == ALL)) & ((thirds == third) | (third == ALL))
            if is_in.sum() >= FEWEST_PAIRS:
                part = {"dataset": dataset, "overlap": third, "highest_overlap": overlaps[is_in].max()}
                board += [part | row for row in _rows({name: s[is_in] for name, s in scores.items()})]
    return board


def _rows(scores: Mapping[str, np.ndarray]) -> list[dict[str, Any]]:
    """All scorers share the resamples, which draw whole pairs, so the differences are paired."""
    n = len(scores[BASELINE])
    resamples = np.random.default_rng(0).multinomial(n, np.full(n, 1 / n), RESAMPLES)
    weights = np.vstack([np.ones(n), resamples])
    areas = {name: aurocs(values, weights) for name, values in scores.items()}
    rows = []
    for name, area in areas.items():
        low, high = np.quantile(area[1:], [0.025, 0.975])
        gain_low, gain_high = np.quantile((area - areas[BASELINE])[1:], [0.025, 0.975])
        row = {"scorer": name, "auroc": area[0], "ci_low": low, "ci_high": high, "n_pairs": n}
        rows.append(row | {"bm25": areas[BASELINE][0], "gain_low": gain_low, "gain_high": gain_high})
    return rows
