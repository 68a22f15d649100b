"""Ideas, each scorer's scores for them, and the leaderboard. Every score leaves through `_write_scores`."""

import json
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import date
from pathlib import Path
from statistics import fmean

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ideation_space_eval.errors import IdeationError
from ideation_space_eval.llm.prices import Estimate
from ideation_space_eval.novelty.asking import estimate
from ideation_space_eval.novelty.columns import column_values
from ideation_space_eval.novelty.outside import run_scorer
from ideation_space_eval.novelty.scorers import SCORERS
from ideation_space_eval.novelty.spec import Scorer
from ideation_space_eval.novelty.tools import NO_PRIOR_WORK, Scores, Tools
from ideation_space_eval.progress import counted
from ideation_space_eval.retrieval.indexes import Indexes
from ideation_space_eval.retrieval.outside import PAPER_COLUMNS
from ideation_space_eval.retrieval.search import Search
from ideation_space_eval.rules import fitted_queries
from ideation_space_eval.scoring.leaderboard import shared_queries
from ideation_space_eval.sources.ai_researcher import read_ai_researcher
from ideation_space_eval.sources.runs import read_novelty_scores
from ideation_space_eval.tables.accounting import DROPOUTS, NOTICES
from ideation_space_eval.tables.novelty import (
    IDEAS,
    NOVELTY_LEADERBOARD,
    NOVELTY_NODES,
    NOVELTY_SCORERS,
    NOVELTY_SCORES,
)
from ideation_space_eval.tables.queries import OWN_VERSIONS, QUERIES
from ideation_space_eval.tables.sources import PAPERS, REVIEWS, SUBMISSIONS
from ideation_space_eval.tasks.queries import query_ids
from ideation_space_eval.tasks.step import step
from ideation_space_eval.workspace.artifacts import Artifact, Output
from ideation_space_eval.workspace.layout import Workspace

SCORE_DECIMALS = 6  # beyond them, a cosine depends on which ideas shared its matrix product


@step("Read the ideas of {dataset}")
def import_ai_researcher(
    out: Output, dataset: str, folders: Sequence[Path], cutoff: date | None, no_cutoff: bool
) -> None:
    ideas = read_ai_researcher(folders, cutoff)
    if not cutoff and not no_cutoff:
        raise IdeationError(
            f"The study's ideas have no dates. Set `cutoff` in [ideas.{dataset}], such as 2024-08-31."
        )
    out.write(IDEAS, ideas, dataset=dataset)


@step("Take the ideas of {dataset} from its submissions")
def ideas_of_submissions(out: Output, dataset: str, submissions: Artifact) -> None:
    ratings = defaultdict(list)
    for review in submissions.read(REVIEWS, ["submission_id", "novelty"]).drop_null().to_pylist():
        ratings[review["submission_id"]].append(review["novelty"])
    columns = ["submission_id", "title", "abstract", "deadline", "decision"]
    ideas = []
    for row in submissions.read(SUBMISSIONS, columns).to_pylist():
        scores = ratings.get(row["submission_id"])
        row |= {"idea_id": row["submission_id"], "date": row["deadline"], "ratings": scores}
        attributes = json.dumps({"decision": row["decision"]}) if row["decision"] else None
        ideas.append(row | {"novelty": fmean(scores) if scores else None, "attributes": attributes})
    out.write(IDEAS, ideas, dataset=dataset)


@step("Describe the scorer {name}", is_quiet=True)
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
        tools = Tools(out.workspace, system, scorer.llm, ids)
        scores = SCORERS[str(scorer.method)].score(_search(scorer, indexes), tools)
        scores = scores._replace(values=scores.values.round(SCORE_DECIMALS))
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


@step("Correlate the novelty scores of {dataset}")
def correlate_scores(
    out: Output,
    dataset: str,
    ideas: Artifact,
    scored: Mapping[str, Artifact],
    baselines: Sequence[str],
    subsets: Mapping[str, str],
) -> None:
    # SciPy is slow to import.
    from ideation_space_eval.scoring.correlation import novelty_board, raters_ceiling

    rows = ideas.read(IDEAS, ["idea_id", "novelty", "ratings", "attributes"])
    ids = rows["idea_id"].to_pylist()
    rated = set(rows.filter(pc.field("novelty").is_valid())["idea_id"].to_pylist())
    if not rated:
        return
    tables = {name: artifact.read(NOVELTY_SCORES) for name, artifact in scored.items()}
    unscored = {name: rated.difference(table["idea_id"].to_pylist()) for name, table in tables.items()}
    shared, kept_off = shared_queries(rated, unscored)
    is_shared = np.array([idea in shared for idea in ids])
    parts = {dataset: is_shared} | {
        f"{dataset}/{name}": is_shared & (column_values(rows, expression, dataset) > 0)
        for name, expression in subsets.items()
    }
    boards = []
    for part, is_in in parts.items():
        chosen = rows.filter(is_in)
        scores = {
            name: table["score"].take(pc.index_in(chosen["idea_id"], table["idea_id"])).to_numpy()
            for name, table in tables.items()
            if name not in kept_off
        }
        board = novelty_board(scores, chosen["novelty"].to_numpy(), baselines)
        ceiling = raters_ceiling(chosen["ratings"].to_pylist())
        boards.append(NOVELTY_LEADERBOARD.of(board, dataset=part, ceiling=ceiling))
    out.write(NOVELTY_LEADERBOARD, pa.concat_tables(boards))

    reasons = {i: "a scorer gave it no score" if i in rated else "not rated" for i in set(ids) - shared}
    dropouts = [{"item_id": idea, "reason": reason} for idea, reason in reasons.items()]
    out.write(DROPOUTS, dropouts, dataset=dataset, stage="correlate", item="idea")
    notices = [f"{name} scored no rated idea, and is not on the leaderboard." for name in kept_off]
    if n_left := len(rated - shared):
        notices.append(
            f"All scorers are judged without {counted(n_left, 'rated idea')} that one of them missed."
        )
    out.write(NOTICES, [{"notice": f"{dataset}: {notice}"} for notice in notices])
