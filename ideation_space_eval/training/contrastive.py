"""Fits heads on frozen vectors, so that a paper lies near the prior work that it builds on."""

from dataclasses import dataclass

import numpy as np
import torch
from torch.nn.functional import normalize, softplus

from ideation_space_eval.encoding.heads import forward
from ideation_space_eval.encoding.pooling import VIEWS
from ideation_space_eval.progress import progress
from ideation_space_eval.retrieval.search import TRANSITIONS
from ideation_space_eval.training.pairs import Example


@dataclass(frozen=True)
class Recipe:
    epochs: int = 4
    seed: int = 0
    dimensions: int = 256
    hidden: int = 256
    learning_rate: float = 1e-3
    temperature: float = 0.05
    anchors_per_step: int = 128
    positives: int = 8  # drawn per anchor and step, like the next
    neighbours: int = 8
    random_papers: int = 768
    cross_facet_weight: float = 1.0
    transition_weight: float = 0.5
    corrects: bool = True


def fit_heads(
    examples: list[Example], views: dict[str, np.ndarray], recipe: Recipe, heads=VIEWS
) -> dict[str, np.ndarray]:
    torch.manual_seed(recipe.seed)
    rng = np.random.default_rng(recipe.seed)
    weights = _initial_weights(views["whole"], recipe, rng, heads)
    n_steps = recipe.epochs * -(-len(examples) // recipe.anchors_per_step)
    optimiser = torch.optim.AdamW(weights.values(), weight_decay=0.0)
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimiser, recipe.learning_rate, total_steps=n_steps + 10, pct_start=0.2, anneal_strategy="linear"
    )
    with progress("training", n_steps) as advance:
        for _ in range(recipe.epochs):
            for batch in np.array_split(rng.permutation(len(examples)), n_steps // recipe.epochs):
                optimiser.zero_grad()
                _loss([examples[i] for i in batch], views, weights, recipe, rng, heads).backward()
                optimiser.step()
                schedule.step()
                advance(1)
    return {name: weight.detach().numpy() for name, weight in weights.items()}


def _initial_weights(whole, recipe, rng, heads):
    sample = whole[np.sort(rng.choice(len(whole), min(len(whole), 20_000), replace=False))]
    size = min(recipe.dimensions, whole.shape[1]) // 2 * 2
    axes = np.linalg.eigh(sample.T @ sample)[1][:, -size:]
    turned = np.hstack([-axes[:, size // 2 :], axes[:, : size // 2]])
    weights = {}
    for head in heads:
        start = turned if head == "method" else axes
        start = start if head == "whole" else np.vstack([start, start]) / 2
        weights |= {
            f"{head}.linear": start,
            f"{head}.up": rng.normal(0, 1, (len(start), recipe.hidden)),
            f"{head}.bias": np.zeros(recipe.hidden),
            f"{head}.down": np.zeros((recipe.hidden, size)),
        }
    return {name: torch.tensor(w, dtype=torch.float32, requires_grad=True) for name, w in weights.items()}


def _loss(batch, views, weights, recipe, rng, heads):
    ends = np.array([example.end for example in batch])
    drawn = [
        rng.choice(e.partners, recipe.positives, p=e.weights[:, 0] / e.weights[:, 0].sum()) for e in batch
    ]
    near = [rng.choice(e.neighbours, min(recipe.neighbours, len(e.neighbours)), replace=False) for e in batch]
    random = rng.integers(ends.max(), size=recipe.random_papers)
    papers = np.unique(np.concatenate([*drawn, *near, random]))
    counts = np.ones((len(batch), len(papers)), np.float32)
    if recipe.corrects:
        counts[:, np.searchsorted(papers, random)] = ends.max() / recipe.random_papers
    counts[papers >= ends[:, None]] = 0
    positive = np.zeros((len(VIEWS), *counts.shape), np.float32)
    negative = np.zeros_like(positive)
    for row, example in enumerate(batch):
        if recipe.corrects:
            counts[row, np.isin(papers, example.neighbours, kind="table")] = 0
            counts[row, np.searchsorted(papers, near[row])] = len(example.neighbours) / max(len(near[row]), 1)
        counts[row, np.isin(papers, np.append(example.related, example.anchor), kind="table")] = 0
        labels = example.weights[np.searchsorted(example.partners, drawn[row])]
        columns = np.searchsorted(papers, drawn[row])
        np.add.at(positive[:, row].T, columns, labels / labels[:, :1])
        negative[:, row, columns] = recipe.cross_facet_weight * (labels == 0).T
    negative += counts
    rows = np.concatenate([[example.anchor for example in batch], papers])
    inputs = {view: torch.from_numpy(np.asarray(views[view][rows], np.float32)) for view in heads}
    with torch.autocast("cpu", enabled=True):
        outputs = {head: forward(weights, head, inputs) for head in heads}
    spaces = {head: normalize(outputs[head].float(), dim=1) for head in heads}
    targets = {
        head: (torch.from_numpy(positive[i]), torch.from_numpy(negative[i])) for i, head in enumerate(heads)
    }
    for name, (before, after) in TRANSITIONS.items() if len(heads) > 1 and recipe.transition_weight else ():
        spaces[name] = normalize(spaces[after] - spaces[before], dim=1)
        both = torch.minimum(targets[before][0], targets[after][0])
        targets[name] = (recipe.transition_weight * both, torch.from_numpy(counts))
    total = 0
    for name, vectors in spaces.items():
        is_positive, is_negative = targets[name]
        logits = vectors[: len(batch)] @ vectors[len(batch) :].T / recipe.temperature
        rivals = ((logits.exp() * is_negative).sum(1) + 1e-9).log()
        r, c = is_positive.nonzero(as_tuple=True)
        total += (is_positive[r, c] * softplus(rivals[r] - logits[r, c])).sum() / (
            len(batch) * recipe.positives
        )
    return total
