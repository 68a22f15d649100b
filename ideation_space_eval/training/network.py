"""Fits the ranker's network: first to the corpus's own reference lists, then to submissions' graded ones."""

from collections.abc import Mapping, Sequence
from itertools import pairwise

import numpy as np
import torch
from torch.nn.utils.rnn import pad_sequence

from ideation_space_eval.retrieval.network import Network, Scale, forward, scaled
from ideation_space_eval.training.lessons import Lesson

HIDDEN = (64, 32)
QUERIES_PER_STEP = 16
WEIGHT_DECAY = 0.1
# Epochs, and the highest learning rate.
ON_PAPERS, ON_SUBMISSIONS = (12, 8e-3), (5, 3e-3)


def fit_network(of_papers: Sequence[Lesson], of_submissions: Sequence[Lesson], seed: int) -> Network:
    names = sorted({name for lesson in of_submissions for name in lesson.variants[0].features})
    signals = np.concatenate([lesson.variants[0].matrix(names) for lesson in of_submissions])
    scales = dict(zip(names, map(_scale, signals.T), strict=True))
    rng = np.random.default_rng(seed)
    layers = [
        torch.tensor(rng.uniform(-1, 1, (n_in + 1, n_out)) / n_in**0.5, dtype=torch.float32).requires_grad_()
        for n_in, n_out in pairwise([len(names), *HIDDEN, 1])
    ]
    for lessons, schedule in ((of_papers, ON_PAPERS), (of_submissions, ON_SUBMISSIONS)):
        if lessons:
            _optimise(layers, _cases(scales, lessons, rng), *schedule, rng)
    return Network(scales=scales, layers=[layer.double().round(decimals=5).tolist() for layer in layers])


def _scale(signal: np.ndarray) -> Scale:
    if not (signal > 0).any():
        return Scale(1, 0)
    scale = Scale(*np.quantile(signal[signal > 0], [0.5, 0.9999]).tolist())
    logs = scaled(signal, [scale])
    return scale._replace(mean=float(logs.mean()), spread=max(float(logs.std()), 0.01))


def _cases(
    scales: Mapping[str, Scale], lessons: Sequence[Lesson], rng: np.random.Generator
) -> list[torch.Tensor]:
    """Inputs, log-weights and grades, each padded to shape (cases, candidates, ...)."""
    inputs, weights, labels = [], [], []
    for lesson in lessons:
        for candidates, grades, stands_for in lesson.thinned(rng):
            inputs.append(scaled(candidates.matrix(list(scales)), [*scales.values()]))
            weights.append(np.log(stands_for))
            labels.append(grades / max(grades.sum(), 1) ** 0.5)  # or long reference lists would rule
    return [
        pad_sequence([torch.tensor(row, dtype=torch.float32) for row in rows], True, padding)
        for rows, padding in ((inputs, 0), (weights, -50), (labels, 0))
    ]


def _optimise(
    layers: list[torch.Tensor], cases: list[torch.Tensor], epochs: int, rate: float, rng: np.random.Generator
) -> None:
    """A softmax over each case's candidates."""
    inputs, weights, labels = cases
    n_batches = -(-len(inputs) // QUERIES_PER_STEP)
    optimiser = torch.optim.AdamW(layers, rate, weight_decay=WEIGHT_DECAY)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, rate, epochs * n_batches)
    for _ in range(epochs):
        for batch in np.array_split(rng.permutation(len(inputs)), n_batches):
            odds = (forward(layers, inputs[batch]) + weights[batch]).log_softmax(1)
            optimiser.zero_grad()
            (-(labels[batch] * odds).sum() / len(batch)).backward()
            optimiser.step()
            schedule.step()
