"""Ranks with `best` without each term of its second stage: python benchmarks/closeness.py WORKSPACE DATASET

The other weights are not refitted. Recall is on DATASET's `evidence` labels.
"""

import sys
from pathlib import Path

import numpy as np
import pyarrow.compute as pc

from ideation_space_eval.cli.run import orchestrated
from ideation_space_eval.config import load_config
from ideation_space_eval.retrieval.ranker import SHIPPED, Ranker
from ideation_space_eval.retrieval.systems import resolve_system
from ideation_space_eval.scoring.paired import paired
from ideation_space_eval.tables.ground_truth import QRELS
from ideation_space_eval.tables.queries import QUERIES
from ideation_space_eval.training.lessons import by_query
from ideation_space_eval.workspace.build import Build

K = 30
COLUMNS = {"the whole text's cosine": [0], "the facets' cosines": [1, 2, 3], "votes": [5], "company": [6]}

if __name__ == "__main__":
    with orchestrated(Path(sys.argv[1]), verbose=False) as workspace:
        from ideation_space_eval.tasks.index import index

        system = resolve_system("best", load_config(workspace.config), workspace.folder)
        truth = Build.last(workspace).ground_truth
        data = truth.datasets[sys.argv[2]]
        search = index(workspace, system, truth, sys.argv[2], data.queries, data.own_versions).search()
    labels = data.qrels["evidence"].read(QRELS).filter(pc.field("relevance") > 0)
    relevant = by_query(labels, np.ones(len(labels)), search.papers["paper_id"])
    query_ids = data.queries.read(QUERIES)["query_id"].to_pylist()

    def recalls(without: list[int]) -> np.ndarray:
        ranker = Ranker.load(SHIPPED)
        ranker.closeness_weights = tuple(
            w * (at not in without) for at, w in enumerate(ranker.closeness_weights)
        )
        found = zip(query_ids, ranker.rank(search, K), strict=True)
        return np.array(
            [np.isin(list(relevant[q]), hits.papers).mean() for q, hits in found if q in relevant]
        )

    whole = recalls([])
    print(f"Recall@{K} of {len(whole)} queries: {whole.mean():.3f}")
    for term, columns in COLUMNS.items():
        change = paired(recalls(columns), whole)
        print(
            f"| {term} | {change.difference:+.3f} ({change.ci_low:+.3f} to {change.ci_high:+.3f}) |",
            flush=True,
        )
