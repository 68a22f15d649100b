"""Fine-tunes three copies of an encoder, one for each facet, as the paper does. It is meant for a GPU."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
import torch
from sentence_transformers import SentenceTransformer
from sentence_transformers.sentence_transformer.modules import Dense
from sentence_transformers.util import batch_to_device

from ideation_space_eval.config.training import TrainingSettings
from ideation_space_eval.encoding.readers import TorchReader
from ideation_space_eval.encoding.roles import FACETS
from ideation_space_eval.encoding.spec import EncoderSpec
from ideation_space_eval.hardware import gpu
from ideation_space_eval.training.contrastive import Examples, Recipe, optimise, quarter_turn

RECIPE = Recipe(epochs=3, batch_size=16, learning_rate=2e-5, pairs_per_anchor=4, random_per_anchor=2)


def fine_tune(
    examples: Examples, texts: Mapping[str, Sequence[str]], base: EncoderSpec, settings: TrainingSettings
) -> dict[str, SentenceTransformer]:
    """`texts` has, for each facet, a text for each of the examples' works.

    The three learn together, and so without a `Trainer`, because the transitions' loss reads two at once.
    """
    torch.manual_seed(settings.seed)
    models = {facet: _starting_model(base, facet) for facet in FACETS}

    def embed(anchors: np.ndarray, papers: np.ndarray) -> dict[str, torch.Tensor]:
        return {
            facet: torch.cat(
                [
                    _encode(model, [texts[facet][row] for row in rows], base.prefix(role))
                    for role, rows in (("query", anchors), ("document", papers))
                ]
            )
            for facet, model in models.items()
        }

    weights = [weight for model in models.values() for weight in model.parameters()]
    optimise(embed, weights, examples, RECIPE.changed_by(settings))
    return {facet: model.eval() for facet, model in models.items()}


def _starting_model(base: EncoderSpec, facet: str) -> SentenceTransformer:
    base = replace(base, device=gpu() or "cpu")  # an int8 encoder keeps to the CPU, but its training need not
    assert base.folder
    model = TorchReader(base, base.folder).model.float()  # half precision would round the updates away
    model.prompts = {"query": base.query_prefix, "document": base.document_prefix}
    model.default_prompt_name = None
    if facet == "method":
        size = model.get_embedding_dimension()
        turn = torch.tensor(quarter_turn(size), dtype=torch.float32)
        model.append(
            Dense(size, size, bias=False, activation_function=None, init_weight=turn).to(model.device)
        )
    return model.train()


def _encode(model: SentenceTransformer, texts: list[str], prefix: str) -> torch.Tensor:
    """As `model.encode`, but with gradients."""
    features = batch_to_device(model.preprocess(texts, prompt=prefix or None), model.device)
    return model(features)["sentence_embedding"]
