"""One system against others, query by query, on a ground truth that they are shown to share."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ideation_space_eval.errors import IdeationError, unknown
from ideation_space_eval.publishing.boards import USUAL_K
from ideation_space_eval.scoring.paired import TOLERANCE, holm, paired

PLACE = ("dataset", "label_set", "relation", "measure", "k")
MOVED_SHOWN = 3  # in each direction


@dataclass(frozen=True)
class Basis:
    """What scores were measured on."""

    corpus_id: str
    query_ids: dict[str, str]  # by dataset: a hash of the texts, cut-offs and own versions
    label_sets: dict[tuple[str, str], tuple[str, str]]  # by dataset and label set: content id, and maker
    titles: dict[str, str]
    notice: str | None

    def ids(self, dataset: str, label_set: str) -> dict[str, str]:
        return {
            "the corpus": self.corpus_id,
            f"the queries of {dataset}": self.query_ids[dataset][:20],
            f"the {label_set} labels": self.label_sets[dataset, label_set][0],
        }


@dataclass(frozen=True, repr=False)
class Scores:
    name: str
    query_scores: pa.Table
    basis: Basis


def compare(system: Scores, others: Sequence[Scores], **choices: str | int | None) -> list[dict[str, Any]]:
    """A row for each other system and place. `choices`, named as in `PLACE`, narrow the places.

    Holm's correction runs over the systems of one place.
    """
    rows = []
    for place in _places(system, others, choices):
        values = _values(system, place)
        family: list[dict[str, Any]] = []
        for other in others:
            theirs = _values(other, place)
            if theirs:
                _refuse_another_basis(system, other, *place[:2])
            # Queries that a system was fitted on go unscored, so two workspaces may score different ones.
            if queries := sorted(values.keys() & theirs.keys()):
                pairs = np.array([(values[query], theirs[query]) for query in queries])
                family.append(
                    dict(zip(PLACE, place, strict=True))
                    | {"made_by": system.basis.label_sets[place[:2]][1], "system": system.name}
                    | {"baseline": other.name, "n_queries": len(queries)}
                    | {"value": float(pairs[:, 0].mean()), "baseline_value": float(pairs[:, 1].mean())}
                    | paired(pairs[:, 0], pairs[:, 1])._asdict()
                    | {"p_holm": None, "moved": _moved(queries, pairs, system.basis.titles)}
                )
        adjusted = holm([row["p_value"] for row in family])
        rows += [row | {"p_holm": p} for row, p in zip(family, adjusted, strict=True)]
    if not rows:
        raise IdeationError(
            f"{system.name} shares no scored query with the others, so they cannot be compared."
        )
    return rows


def _places(system: Scores, others: Sequence[Scores], choices: dict[str, Any]) -> list[tuple]:
    """Where `system` and another were both scored: by default Recall@30 on `any`, or the nearest to that."""
    if not others:
        raise IdeationError(f"There is no system to compare {system.name} with. Name another.")
    places = _scored(system)
    for other in others:
        if places.isdisjoint(_scored(other)):
            raise IdeationError(
                f"{system.name} and {other.name} have no dataset, label set and K in common. "
                f"{_extent(system)}; {_extent(other)}. Run both under one ideation.toml."
            )
    places &= set().union(*map(_scored, others))
    choices = choices | {"measure": choices.get("measure") or "recall"}
    for at, name in enumerate(PLACE):
        if (choice := choices.get(name)) is not None:
            known = {str(place[at]) for place in places}
            if str(choice) not in known:
                raise unknown(name.replace("_", " "), str(choice), known)
            places = {place for place in places if str(place[at]) == str(choice)}
    usual: dict[tuple, tuple] = {}
    for place in sorted(places, key=lambda place: (place[2] != "any", abs(place[4] - USUAL_K), place)):
        usual.setdefault(place[:2], place)
    return sorted(usual.values())


def _scored(system: Scores) -> set[tuple]:
    places = system.query_scores.group_by(list(PLACE)).aggregate([]).select(PLACE)
    return {tuple(row.values()) for row in places.to_pylist()}


def _extent(system: Scores) -> str:
    places = _scored(system)
    if not places:
        return f"{system.name} was scored on no query"
    boards = sorted({f"{dataset}/{label_set}" for dataset, label_set, *_ in places})
    return f"{system.name} was scored on {', '.join(boards)} at K = {sorted({place[4] for place in places})}"


def _values(system: Scores, place: tuple) -> dict[str, float]:
    rows = system.query_scores
    for name, choice in zip(PLACE, place, strict=True):
        rows = rows.filter(pc.field(name) == choice)
    return dict(zip(rows["query_id"].to_pylist(), rows["value"].to_pylist(), strict=True))


def _refuse_another_basis(system: Scores, other: Scores, dataset: str, label_set: str) -> None:
    ours, theirs = (scores.basis.ids(dataset, label_set) for scores in (system, other))
    if differing := [f"{part} ({ours[part]}, {theirs[part]})" for part in ours if ours[part] != theirs[part]]:
        raise IdeationError(
            f"{system.name} and {other.name} were scored on different ground truths. They differ in "
            f"{' and '.join(differing)}. Score both in one workspace: `ideation export` writes a system's "
            "run, and `run = ...` under [systems.NAME] reads it."
        )


def _moved(queries: list[str], pairs: np.ndarray, titles: dict[str, str]) -> list[dict[str, Any]]:
    """The largest gains, then the largest losses."""
    gains = (pairs[:, 0] - pairs[:, 1]).round(12)
    moved = []
    for change in (gains, -gains):
        moved += [at for at in np.argsort(-change, kind="stable")[:MOVED_SHOWN] if change[at] >= TOLERANCE]
    return [
        {
            "query_id": queries[at],
            "title": titles[queries[at]],
            "value": float(pairs[at, 0]),
            "baseline_value": float(pairs[at, 1]),
        }
        for at in moved
    ]
