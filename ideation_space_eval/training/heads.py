"""Fits heads on frozen vectors."""

from collections.abc import Mapping

import numpy as np
import torch

from ideation_space_eval.config.training import TrainingSettings
from ideation_space_eval.encoding.heads import forward
from ideation_space_eval.encoding.pooling import VIEWS
from ideation_space_eval.training.contrastive import Examples, Recipe, optimise, quarter_turn
from ideation_space_eval.training.work_vectors import Matrix

RECIPE = Recipe(epochs=4, batch_size=128, learning_rate=1.5e-3, pairs_per_anchor=16, random_per_anchor=6)
DIMENSIONS = 256
HIDDEN = 128
WHITENING = 0.2  # 0.5 would give every axis the same weight
AXES_FROM = 20_000  # papers, which are plenty to find the main axes


def fit_heads(
    examples: Examples, views: Mapping[str, Matrix], settings: TrainingSettings
) -> dict[str, np.ndarray]:
    """The weights of `Heads`. `views` has a row for each of the examples' works."""
    device = "cuda" if torch.cuda.is_available() else "cpu"
    weights = {
        name: torch.tensor(weight, dtype=torch.float32, device=device, requires_grad=True)
        for name, weight in starting_weights(views["whole"], settings.seed).items()
    }

    def embed(anchors: np.ndarray, papers: np.ndarray) -> dict[str, torch.Tensor]:
        rows = np.concatenate([anchors, papers])
        inputs = {view: torch.from_numpy(views[view][rows]).to(device) for view in VIEWS}
        return {head: forward(weights, head, inputs) for head in VIEWS}

    optimise(embed, weights.values(), examples, RECIPE.changed_by(settings))
    return {name: weight.detach().cpu().numpy() for name, weight in weights.items()}


def starting_weights(whole: Matrix, seed: int) -> dict[str, np.ndarray]:
    """Each head starts on the vectors' main axes, a little whitened, and thin data leaves it near there."""
    rng = np.random.default_rng(seed)
    sample = whole[:: -(-len(whole) // AXES_FROM)]
    energies, axes = np.linalg.eigh(sample.T @ sample)
    # What all papers have in common says little about a pair. The floor spares axes that hold only noise.
    axes = (axes * (energies / energies.mean()).clip(0.1) ** -WHITENING)[:, -DIMENSIONS:]
    n_inputs, n_outputs = axes.shape
    weights: dict[str, np.ndarray] = {}
    for head in VIEWS:
        weights |= {
            f"{head}.linear": axes @ quarter_turn(n_outputs) if head == "method" else axes,
            f"{head}.up": rng.normal(size=(n_inputs, HIDDEN)),
            f"{head}.bias": np.zeros(HIDDEN),
            f"{head}.down": np.zeros((HIDDEN, n_outputs)),
        }
    return weights
