"""Refits the trees of `best` without each group of signals: python benchmarks/ranker.py WORKSPACE DATASET

Trains on `[training] submissions`, and compares Recall@30 on DATASET's `evidence` labels. Needs no vectors.
"""

import sys
from pathlib import Path

import numpy as np
import pyarrow.compute as pc

from ideation_space_eval.cli.run import orchestrated
from ideation_space_eval.config import load_config
from ideation_space_eval.retrieval.candidates import Candidates
from ideation_space_eval.retrieval.systems import System
from ideation_space_eval.scoring.paired import paired
from ideation_space_eval.tables.ground_truth import CANDIDATES, QRELS
from ideation_space_eval.tables.queries import QUERIES
from ideation_space_eval.training.ranker import Lesson, fit_trees, grade, grades_by_query, lessons_of
from ideation_space_eval.workspace.build import Build
from ideation_space_eval.workspace.layout import Workspace

GROUPS = {
    "votes of similar citing papers": ("cited_by",),
    "co-citation": ("co_cited",),
    "all citations": ("cited", "co_cited", "time_to_be_cited"),
    "coined terms": ("coined",),
    "neighbours' words": ("feedback", "wide_feedback", "title_pairs_in_neighbours"),
    "titles": ("title", "query_title"),
    "age": ("age", "neighbours_age", "time_to_be_cited"),
}


def lessons(workspace: Workspace, name: str, is_test: bool) -> list[Lesson]:
    from ideation_space_eval.tasks.index import index

    build = Build.last(workspace)
    assert build
    truth, data = build.ground_truth, build.ground_truth.datasets[name]
    system = System("best-lexical", "best-lexical")
    search = index(workspace, system, truth, name, data.queries, data.own_versions).search()
    pairs = data.qrels["evidence"].read(QRELS).filter(pc.field("relevance") > 0)
    pairs = pairs if is_test else data.candidates.read(CANDIDATES)
    held_out = data.qrels["model"].read(QRELS)["query_id"]
    pairs = pairs.filter(pc.invert(pc.is_in(pairs["query_id"], held_out)))
    grades = grades_by_query(
        pairs, np.ones(len(pairs)) if is_test else grade(pairs), search.papers["paper_id"]
    )
    return lessons_of(search, data.queries.read(QUERIES)["query_id"].to_pylist(), grades)


def recalls(train: list[Lesson], test: list[Lesson], dropped: tuple[str, ...]) -> np.ndarray:
    def without(found: Candidates) -> Candidates:
        return found._replace(features={n: f for n, f in found.features.items() if not n.startswith(dropped)})

    trees = fit_trees([each._replace(variants=list(map(without, each.variants))) for each in train], seed=0)
    tops = (each.variants[0].papers[np.argsort(-trees.first_scores(each.variants[0]))[:30]] for each in test)
    return np.array([each.labels(top).sum() / len(each.grades) for each, top in zip(test, tops, strict=True)])


if __name__ == "__main__":
    with orchestrated(Path(sys.argv[1]), verbose=False) as workspace:
        names = load_config(workspace.config).training.submissions
        train = [lesson for name in names for lesson in lessons(workspace, name, is_test=False)]
        test = lessons(workspace, sys.argv[2], is_test=True)
    whole = recalls(train, test, ())
    print(f"all signals: {whole.mean():.3f} on {len(test)} queries")
    for group, prefixes in GROUPS.items():
        change = paired(recalls(train, test, prefixes), whole)
        print(
            f"without {group}: {change.difference:+.3f} ({change.ci_low:+.3f} to {change.ci_high:+.3f})",
            flush=True,
        )
