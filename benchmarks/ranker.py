"""Refits the first stage of `best` without each part: python benchmarks/ranker.py WORKSPACE DATASET

Trains as `ideation train --ranker` does, and compares recall on DATASET's `evidence` labels, less the
submissions that the label set `model` judges. Needs no vectors.
"""

import sys
from pathlib import Path

import numpy as np
import pyarrow.compute as pc

from ideation_space_eval.cli.run import orchestrated
from ideation_space_eval.config import load_config
from ideation_space_eval.retrieval.search import Search
from ideation_space_eval.retrieval.systems import System
from ideation_space_eval.scoring.paired import paired
from ideation_space_eval.tables.ground_truth import CANDIDATES, QRELS
from ideation_space_eval.tables.queries import OWN_VERSIONS, QUERIES
from ideation_space_eval.training import lessons as taught
from ideation_space_eval.training.lessons import Lesson
from ideation_space_eval.training.network import fit_network
from ideation_space_eval.workspace.artifacts import read_all
from ideation_space_eval.workspace.build import Build, GroundTruth
from ideation_space_eval.workspace.layout import Workspace

K = 30
GROUPS = {
    "all citations": ("cited", "co_cited", "time_to_be_cited"),
    "votes": ("cited_by",),
    "co-citation": ("co_cited",),
    "coined terms": ("coined",),
    "neighbours' words": ("feedback", "wide_feedback", "title_pairs_in_neighbours"),
    "titles": ("title", "query_title"),
    "age": ("age", "neighbours_age", "time_to_be_cited"),
}


def search_of(workspace: Workspace, truth: GroundTruth, name: str) -> Search:
    from ideation_space_eval.tasks.index import index

    system, data = System("best-lexical", "best-lexical"), truth.datasets[name]
    return index(workspace, system, truth, name, data.queries, data.own_versions).search()


def lessons(search: Search, truth: GroundTruth, name: str, is_test: bool) -> list[Lesson]:
    data, paper_ids = truth.datasets[name], search.papers["paper_id"]
    is_free = ~pc.field("query_id").isin(data.qrels["model"].read(QRELS)["query_id"].combine_chunks())
    grades = taught.submissions_grades(data.candidates.read(CANDIDATES).filter(is_free), paper_ids)
    if is_test:
        relevant = data.qrels["evidence"].read(QRELS).filter(is_free & (pc.field("relevance") > 0))
        grades = taught.by_query(relevant, np.ones(len(relevant)), paper_ids)
    return taught.submissions_lessons(search, data.queries.read(QUERIES)["query_id"].to_pylist(), grades)


def without(lessons: list[Lesson], prefixes: tuple[str, ...]) -> list[Lesson]:
    def blind(features: dict[str, np.ndarray]) -> dict[str, np.ndarray]:
        return {name: values for name, values in features.items() if not name.startswith(prefixes)}

    return [
        each._replace(variants=[found._replace(features=blind(found.features)) for found in each.variants])
        for each in lessons
    ]


def recalls(of_papers: list[Lesson], of_submissions: list[Lesson], test: list[Lesson]) -> np.ndarray:
    """Shape (queries, graphs): today's, last year's and none."""
    network = fit_network(of_papers, of_submissions, seed=0)
    return np.array(
        [
            [
                each.labels(found.papers[np.argsort(-network.scores(found))[:K]]).sum() / len(each.grades)
                for found in each.variants
            ]
            for each in test
        ]
    )


def show(part: str, values: np.ndarray, whole: np.ndarray) -> None:
    changes = (paired(values[:, graph], whole[:, graph]) for graph in (0, 1))
    cells = (f"{c.difference:+.3f} ({c.ci_low:+.3f} to {c.ci_high:+.3f})" for c in changes)
    print(f"| {part} |", " | ".join(cells), "|", flush=True)


if __name__ == "__main__":
    with orchestrated(Path(sys.argv[1]), verbose=False) as workspace:
        from ideation_space_eval.tasks.train import training_cutoff

        settings, truth = load_config(workspace.config).training, Build.last(workspace).ground_truth
        train = [
            lesson
            for name in settings.submissions
            for lesson in lessons(search_of(workspace, truth, name), truth, name, is_test=False)
        ]
        search = search_of(workspace, truth, sys.argv[2])
    test = lessons(search, truth, sys.argv[2], is_test=True)
    versions = read_all([data.own_versions for data in truth.datasets.values()], OWN_VERSIONS)["doc_id"]
    citing = taught.citing_papers(search, training_cutoff(truth, settings), versions, seed=0)
    papers = taught.papers_lessons(search, citing)
    whole = recalls(papers, train, test)
    print(f"Recall@{K} of {len(test)} queries, graph of today, of last year, none: {whole.mean(0).round(3)}")
    show("citing papers as queries", recalls([], train, test), whole)
    for group, prefixes in GROUPS.items():
        show(group, recalls(papers, without(train, prefixes), test), whole)
