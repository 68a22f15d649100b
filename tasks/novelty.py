"""Each scorer's scores for a dataset of ideas. Every score leaves through `_write_scores`."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ideation_space_eval.llm.prices import Estimate
from ideation_space_eval.novelty.asking import estimate
from ideation_space_eval.novelty.columns import column_values
from ideation_space_eval.novelty.outside import run_scorer
from ideation_space_eval.novelty.scorers import SCORERS
from ideation_space_eval.novelty.spec import Scorer
from ideation_space_eval.novelty.tools import NO_PRIOR_WORK, Scores, Tools
from ideation_space_eval.retrieval.indexes import Indexes
from ideation_space_eval.retrieval.outside import PAPER_COLUMNS
from ideation_space_eval.retrieval.search import Search
from ideation_space_eval.rules import fitted_queries
from ideation_space_eval.sources.runs import read_novelty_scores
from ideation_space_eval.tables.accounting import DROPOUTS, NOTICES
from ideation_space_eval.tables.novelty import (
    IDEAS,
    NOVELTY_NODES,
    NOVELTY_SCORERS,
    NOVELTY_SCORES,
)
from ideation_space_eval.tables.queries import OWN_VERSIONS, QUERIES
from ideation_space_eval.tables.sources import PAPERS
from ideation_space_eval.tasks.queries import query_ids
from ideation_space_eval.tasks.step import step
from ideation_space_eval.workspace.artifacts import Artifact, Output
from ideation_space_eval.workspace.layout import Workspace


@step("Describe the scorer {name}", version=2, is_quiet=True)
def record_scorer(out: Output, name: str, row: dict[str, object]) -> None:
    out.write(NOVELTY_SCORERS, [row])


@step("Score the novelty of {dataset} with {scorer.name}")
def score_ideas(out: Output, dataset: str, scorer: Scorer, indexes: Indexes) -> None:
    ids, system = query_ids(indexes.queries), scorer.system
    if system.run:
        table = read_novelty_scores(system.run).to_pydict()
        given = dict(zip(table["idea_id"], table["score"], strict=True))
        reasons = {row: "not in the file of scores" for row, idea in enumerate(ids) if idea not in given}
        scores = Scores(np.array([given.get(idea, np.nan) for idea in ids]), reasons)
    elif system.plugin:
        search = _search(scorer, indexes)
        scores = Scores(
            run_scorer(system.plugin, search.papers, indexes.queries.read(QUERIES), search.prior_work)
        )
    else:
        scores = scorer.score(_search(scorer, indexes), out.workspace)
    seen = fitted_queries(scorer.training_ids, ids, indexes.own_versions.read(OWN_VERSIONS))
    fitted = {row: "the scorer was fitted on it" for row, idea in enumerate(ids) if idea in seen}
    _write_scores(out, dataset, scorer.name, ids, scores._replace(reasons={**scores.reasons, **fitted}))


@step("Read {scorer.name} of {dataset}", is_quiet=True)
def read_confound(out: Output, dataset: str, scorer: Scorer, ideas: Artifact) -> None:
    rows = ideas.read(IDEAS, ["idea_id", "attributes"])
    values = column_values(rows, str(scorer.column), dataset)
    reasons = dict.fromkeys(np.flatnonzero(~np.isfinite(values)).tolist(), "the column is blank")
    _write_scores(out, dataset, scorer.name, rows["idea_id"].to_pylist(), Scores(values, reasons))


def price_scorer(workspace: Workspace, scorer: Scorer, indexes: Indexes) -> Estimate:
    prompt = SCORERS[str(scorer.method)].prompt
    assert prompt
    return estimate(prompt, _search(scorer, indexes), Tools(workspace, scorer.system, scorer.llm))


def _search(scorer: Scorer, indexes: Indexes) -> Search:
    search = indexes.search(scorer.system.input)
    reads_papers = scorer.system.plugin or (scorer.llm and search.lexical)
    return replace(search, papers=indexes.corpus.read(PAPERS, PAPER_COLUMNS)) if reads_papers else search


def _write_scores(out: Output, dataset: str, name: str, ids: Sequence[str], scores: Scores) -> None:
    reasons = dict.fromkeys(np.flatnonzero(np.isnan(scores.values)).tolist(), NO_PRIOR_WORK)
    reasons |= scores.reasons
    kept = [{"idea_id": ids[row], "score": v} for row, v in enumerate(scores.values) if row not in reasons]
    out.write(NOVELTY_SCORES, kept, dataset=dataset, scorer=name)
    nodes = [node | {"idea_id": ids[node["row"]]} for node in scores.nodes]
    out.write(NOVELTY_NODES, nodes, dataset=dataset, scorer=name)
    dropouts = [{"item_id": ids[row], "reason": reason} for row, reason in reasons.items()]
    out.write(DROPOUTS, dropouts, dataset=dataset, stage=f"novelty {name}", item="idea")
    notices = [
        {"notice": f"{name} on {dataset}: {count:,} of {len(ids):,} ideas have no score ({reason})."}
        for reason, count in Counter(reasons.values()).items()
    ]
    out.write(NOTICES, notices)
