"""Ablates the heads on a workspace with a ground truth: python benchmarks/training.py WORKSPACE [ROW]...

Each row is fitted as `ideation train` would fit it, with one setting changed. A cell is Recall@30, its ratio
to that of `dense`, and the paired 95% interval of the difference: from `dense` in the rows `untrained` and
`shipped`, and from `shipped` in the others.
"""

from dataclasses import replace
from datetime import date
from pathlib import Path
from typing import Annotated

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
import typer

from ideation_space_eval.config import load_config
from ideation_space_eval.config.training import TrainingSettings
from ideation_space_eval.encoding.encoder import TextEncoder, input_texts
from ideation_space_eval.encoding.heads import SHIPPED, Heads
from ideation_space_eval.encoding.pooling import VIEWS
from ideation_space_eval.errors import unknown
from ideation_space_eval.retrieval.methods import METHODS
from ideation_space_eval.retrieval.search import Search
from ideation_space_eval.retrieval.systems import untrained_system
from ideation_space_eval.rules import PriorWork
from ideation_space_eval.scoring.measures import score_queries
from ideation_space_eval.scoring.paired import paired
from ideation_space_eval.tables.ground_truth import CANDIDATES, QRELS
from ideation_space_eval.tables.queries import OWN_VERSIONS, QUERIES
from ideation_space_eval.tables.sources import CITATIONS, PAPERS
from ideation_space_eval.training.contrastive import Examples
from ideation_space_eval.training.facet_labels import evidence_scores
from ideation_space_eval.training.heads import fit_heads, starting_weights
from ideation_space_eval.training.pairs import mine_pairs, select_works
from ideation_space_eval.workspace.artifacts import read_all
from ideation_space_eval.workspace.build import Build
from ideation_space_eval.workspace.layout import Workspace

K, CUTOFF = 30, date(2024, 10, 1)
CHANGES = {
    "min_shared=10, max_years=5": {"min_shared": 10, "max_years": 5},
    "min_shared=3": {"min_shared": 3},
    "hard_negative_weight=0": {"hard_negative_weight": 0},
}
ROWS = ("untrained", "shipped", "start", *CHANGES)
# Label set, relation, dataset (or all), and the systems to score.
CELLS = [
    ("evidence", "any", "iclr2025", ("facet-union", "trained")),
    ("evidence", "any", "iclr2026", ("facet-union", "trained")),
    ("model", "any", None, ("facet-union", "trained")),
    ("model", "problem_method", None, ("transitions",)),
    ("model", "method_findings", None, ("transitions",)),
]


class Ablation:
    def __init__(self, workspace: Workspace, pool: Path | None) -> None:
        build = Build.last(workspace)
        assert build, "Run `ideation rebuild-ground-truth` first."
        truth, self.workspace = build.ground_truth, workspace
        self.encoder = untrained_system(load_config(workspace.config), workspace.folder).encoder
        datasets = truth.datasets.values()
        self.papers, self.citations = truth.corpus.read(PAPERS), truth.citations.read(CITATIONS)
        self.pool = (pq.read_table(pool) if pool else self.papers)["paper_id"]
        self.own_versions = read_all([data.own_versions for data in datasets], OWN_VERSIONS)
        qrels = read_all([labels for data in datasets for labels in data.qrels.values()], QRELS)
        queries = read_all([data.queries for data in datasets], QUERIES)
        self.labels = [_labels(qrels, queries, *cell[:3]) for cell in CELLS]
        asked = pa.concat_tables(self.labels)["query_id"]
        self.queries = queries.filter(pc.is_in(queries["query_id"], asked))
        prior_work = PriorWork.of(self.papers, self.queries, self.own_versions)
        views = self._views(self.queries, "query"), self._views(self.papers, "document")
        self.search = Search(self.papers, prior_work, input_texts(self.queries), *views)

    def heads(self, row: str) -> Heads:
        if row == "shipped":
            return Heads.load(SHIPPED)
        settings = TrainingSettings(**CHANGES.get(row, {}))
        works = select_works(self.papers, [], self.own_versions, CUTOFF)
        works = works.filter(pc.is_in(works["work_id"], self.pool))
        pairs = mine_pairs(works, self.citations, CANDIDATES.of(), settings.min_shared, settings.max_years)
        views = {view: vectors[works["row"].to_numpy()] for view, vectors in self.search.paper_views.items()}
        if row == "start":
            weights = {n: w.astype(np.float32) for n, w in starting_weights(views["whole"], 0).items()}
        else:
            weights = fit_heads(Examples(works, pairs, evidence_scores(pairs, views)), views, settings)
        return Heads(weights, "", "", "", ())

    def recalls(self, row: str) -> list[np.ndarray]:
        """Per-query values for each cell and system, in the order of `CELLS`."""
        search, sides = self.search, (self.search.query_views, self.search.paper_views)
        if row in ("dense", "untrained"):
            queries, papers = ({**views, "trained": views["whole"]} for views in sides)
        else:
            queries, papers = map(self.heads(row).project, sides)
        search = replace(search, query_views=queries, paper_views=papers)
        methods = {system: "dense" if row == "dense" else system for *_, some in CELLS for system in some}
        runs = {method: self._run(search, method) for method in set(methods.values())}
        scores = (
            score_queries(labels, runs[methods[system]], [K])
            for labels, (*_, systems) in zip(self.labels, CELLS, strict=True)
            for system in systems
        )
        return [table.filter(pc.field("measure") == "recall")["value"].to_numpy() for table in scores]

    def _run(self, search: Search, method: str) -> pa.Table:
        found = METHODS[method].rank(search, K)
        papers, scores = map(np.concatenate, zip(*found, strict=True))
        rows = np.repeat(np.arange(len(found)), [len(hits.papers) for hits in found])
        columns = self.queries["query_id"].take(rows), self.papers["paper_id"].take(papers), scores
        return pa.table(columns, ["query_id", "doc_id", "score"])

    def _views(self, rows: pa.Table, role: str) -> dict[str, np.ndarray]:
        assert self.encoder
        vectors = TextEncoder(self.workspace, self.encoder, role, True).cached(input_texts(rows))
        return {view: vectors[:, column].copy() for column, view in enumerate(VIEWS)}


def _labels(
    qrels: pa.Table, queries: pa.Table, label_set: str, relation: str, dataset: str | None
) -> pa.Table:
    ids = (queries.filter(pc.field("dataset") == dataset) if dataset else queries)["query_id"]
    is_wanted = (pc.field("label_set") == label_set) & (pc.field("relation") == relation)
    return qrels.filter(is_wanted & (pc.field("relevance") > 0) & pc.field("query_id").isin(ids))


def main(
    folder: str,
    rows: Annotated[list[str] | None, typer.Argument()] = None,
    pool: Path | None = None,
) -> None:
    """`pool` is a parquet file of the papers that may be trained on."""
    ablation = Ablation(Workspace.open(folder), pool)
    for row in set(rows or ()).difference(ROWS):
        raise unknown("row", row, ROWS)
    names = [
        f"{system}, {labels} {where or relation}"
        for labels, relation, where, some in CELLS
        for system in some
    ]
    results = {row: ablation.recalls(row) for row in ("dense", "shipped")}
    print("| row |", " | ".join(names), "|")
    print(
        "| dense |", " | ".join(f"{values.mean():.3f}, n = {len(values)}" for values in results["dense"]), "|"
    )
    for row in rows or ROWS:
        baseline = results["dense" if row in ("untrained", "shipped") else "shipped"]
        cells = []
        for values, dense, base in zip(
            results.get(row) or ablation.recalls(row), results["dense"], baseline, strict=True
        ):
            gap = paired(values, base)
            ratio = values.mean() / dense.mean()
            cells.append(f"{values.mean():.3f}, {ratio:.2f}x ({gap.ci_low:+.3f} to {gap.ci_high:+.3f})")
        print(f"| {row} |", " | ".join(cells), "|", flush=True)


if __name__ == "__main__":
    typer.run(main)
