"""The loss and the loop that heads and full fine-tuning share: a paper should lie near the work it cites."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import torch
from scipy.sparse import csr_array
from torch.nn.functional import normalize, softplus

from ideation_space_eval.config.training import TrainingSettings
from ideation_space_eval.encoding.roles import FACETS
from ideation_space_eval.errors import IdeationError
from ideation_space_eval.progress import progress
from ideation_space_eval.retrieval.search import TRANSITIONS

CLOSE = 0.5  # a pair that scores this on a facet is a positive there
FAR = 0.25  # below this it is a hard negative there, if it is close on another facet
TEMPERATURE = 0.05
TRANSITION_WEIGHT = 0.5

# Places in `works`, of anchors and of papers, to each view's vectors of the anchors and then the papers.
Embed = Callable[[np.ndarray, np.ndarray], Mapping[str, torch.Tensor]]


@dataclass(frozen=True)
class Recipe:
    epochs: int
    batch_size: int  # anchors, which are the works that cite
    learning_rate: float
    pairs_per_anchor: int
    random_per_anchor: int  # papers drawn at random, which all anchors of a batch share as negatives
    hard_negative_weight: float = 1.0
    seed: int = 0

    def changed_by(self, settings: TrainingSettings) -> Recipe:
        return replace(self, **settings.model_dump(include=set(vars(self)), exclude_none=True))


class Batch(NamedTuple):
    anchors: np.ndarray
    papers: np.ndarray
    scores: np.ndarray  # (facets, anchors, papers); NaN where the two are no pair
    rivals: np.ndarray  # (anchors, papers): how many of the anchor's uncited prior papers each stands for


@dataclass(frozen=True)
class Examples:
    works: pa.Table
    pairs: pa.Table
    scores: np.ndarray  # (pairs, facets)

    @cached_property
    def positives(self) -> dict[int, np.ndarray]:
        """Each anchor's cited papers that are close to it on some facet."""
        close = self.pairs.filter((self.scores >= CLOSE).any(1))
        anchors, starts = np.unique(close["citing"].to_numpy(), return_index=True)
        if not len(anchors):
            raise IdeationError(
                f"None of the {len(self.pairs):,} pairs is close on any facet, so there is nothing to learn. "
                "Give more citations, or change `labeller` under [training]."
            )
        return dict(zip(anchors.tolist(), np.split(close["cited"].to_numpy(), starts[1:]), strict=True))

    def batches(self, recipe: Recipe, rng: np.random.Generator) -> Iterator[Batch]:
        """One epoch."""
        order = rng.permutation(list(self.positives))
        for anchors in np.array_split(order, -(-len(order) // recipe.batch_size)):
            cited = [rng.permutation(self.positives[a])[: recipe.pairs_per_anchor] for a in anchors.tolist()]
            ends = self._ends[anchors]
            n_random = min(recipe.random_per_anchor * recipe.batch_size, ends.max())
            random = rng.choice(ends.max(), n_random, replace=False)
            papers = np.unique(np.concatenate([*cited, random]))
            pair = self._numbers[anchors][:, papers].toarray()
            # In-batch negatives alone are all cited papers, which would teach that being citable is a fault.
            stands_for = np.where(np.isin(papers, random), ends.max() / max(n_random, 1), 1)
            is_rival = (pair == 0) & (papers < ends[:, None]) & (papers != anchors[:, None])
            scores = np.full((len(FACETS), *pair.shape), np.nan, np.float32)
            scores[:, pair > 0] = self.scores[pair[pair > 0] - 1].T
            yield Batch(anchors, papers, scores, (is_rival * stands_for).astype(np.float32))

    @cached_property
    def _numbers(self) -> csr_array:
        """Each pair's row, from 1."""
        places = (self.pairs["citing"].to_numpy(), self.pairs["cited"].to_numpy())
        return csr_array((np.arange(len(self.pairs)) + 1, places), shape=(len(self.works),) * 2)

    @cached_property
    def _ends(self) -> np.ndarray:
        """How many papers are no later than each work. That a paper cites no later one teaches nothing."""
        dates = self.works["published"].to_numpy()
        return np.searchsorted(dates[: self.works["dataset"].null_count], dates, side="right")


def optimise(embed: Embed, parameters: Iterable[torch.Tensor], examples: Examples, recipe: Recipe) -> None:
    rng = np.random.default_rng(recipe.seed)
    n_steps = recipe.epochs * -(-len(examples.positives) // recipe.batch_size)
    optimiser = torch.optim.Adam(parameters, recipe.learning_rate)
    # Rises over the first tenth of the steps, then falls to nothing.
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimiser, lambda step: min(10 * (step + 1) / n_steps, 1 - step / n_steps)
    )
    with progress("training", n_steps) as advance:
        for _ in range(recipe.epochs):
            for batch in examples.batches(recipe, rng):
                value = loss(embed(batch.anchors, batch.papers), batch, recipe.hard_negative_weight)
                if not value.isfinite():
                    raise IdeationError("The loss is not a number. Lower `learning_rate` under [training].")
                optimiser.zero_grad()
                value.backward()
                optimiser.step()
                schedule.step()
                advance(1)


def loss(vectors: Mapping[str, torch.Tensor], batch: Batch, hard_negative_weight: float) -> torch.Tensor:
    """InfoNCE in each facet's space and in each transition's, and in `whole` if that is given."""
    spaces = {view: normalize(rows, dim=1) for view, rows in vectors.items()}
    device = spaces[FACETS[0]].device
    scores, rivals = torch.from_numpy(batch.scores).to(device), torch.from_numpy(batch.rivals).to(device)
    is_close = dict(zip(FACETS, scores >= CLOSE, strict=True))
    is_close_on_any = (scores >= CLOSE).any(0)
    total = _info_nce(spaces["whole"], is_close_on_any, rivals) if "whole" in spaces else 0
    for facet, is_far in zip(FACETS, scores < FAR, strict=True):
        hard = hard_negative_weight * (is_far & is_close_on_any)
        total = total + _info_nce(spaces[facet], is_close[facet], rivals + hard)
    for before, after in TRANSITIONS.values():
        moves = normalize(spaces[after] - spaces[before], dim=1)
        total = total + TRANSITION_WEIGHT * _info_nce(moves, is_close[before] & is_close[after], rivals)
    return total


def quarter_turn(size: int) -> np.ndarray:
    """A rotation that takes every vector to one at right angles to it, for the method space to start from.

    It changes no cosine within that space. Without it the three spaces start alike, and a paper's
    `method - problem` cancels its topic.
    """
    turn = np.eye(size)
    turn[: size // 2 * 2, : size // 2 * 2] = np.kron(np.eye(size // 2), [[0, -1], [1, 0]])
    return turn


def _info_nce(vectors: torch.Tensor, is_positive: torch.Tensor, rivals: torch.Tensor) -> torch.Tensor:
    """Each positive competes with its anchor's rivals, and not with its other positives."""
    logits = vectors[: len(rivals)] @ vectors[len(rivals) :].T / TEMPERATURE
    against = ((logits.exp() * rivals).sum(1, keepdim=True) + 1e-9).log()
    return softplus((against - logits)[is_positive]).sum() / is_positive.sum().clamp(min=1)
