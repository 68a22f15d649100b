from dataclasses import replace
from datetime import date, timedelta

import numpy as np
import pyarrow as pa
import pytest
import torch

from ideation_space_eval.config.training import TrainingSettings
from ideation_space_eval.encoding.heads import Heads
from ideation_space_eval.encoding.pooling import VIEWS, unit
from ideation_space_eval.encoding.roles import FACETS
from ideation_space_eval.errors import IdeationError
from ideation_space_eval.training.contrastive import Batch, Examples, loss, quarter_turn
from ideation_space_eval.training.heads import RECIPE, fit_heads, starting_weights

# A paper cites earlier ones on its topic. Its vector shows the topic, under louder noise in other dimensions.
N, RANDOM = 400, np.random.default_rng(0)
TOPICS = np.arange(N) % 8
VECTORS = unit(np.hstack([np.eye(8)[TOPICS], RANDOM.normal(0, 0.6, (N, 8))])).astype(np.float32)
FROZEN = dict.fromkeys(VIEWS, VECTORS)
WORKS = pa.table(
    {"published": [date(2020, 1, 1) + timedelta(n) for n in range(N)], "dataset": pa.nulls(N, pa.string())}
)
PAIRS = pa.Table.from_pylist([{"citing": a, "cited": a - gap} for a in range(32, 300) for gap in (32, 16, 8)])
EXAMPLES = Examples(WORKS, PAIRS, np.ones((len(PAIRS), 3)))


def spaces(weights):
    found = Heads(weights, "", "", "", ()).project(FROZEN)
    return found | {"transition": unit(found["method"] - found["problem"])}


def topic_precision(vectors):
    """How often a paper that training never saw has its nearest earlier paper on its own topic."""
    return np.mean(TOPICS[(vectors[300:] @ vectors[:300].T).argsort(1)[:, -10:]] == TOPICS[300:, None])


def test_heads_start_near_the_encoder_and_their_transition_keeps_every_cosine():
    cosines = {name: vectors @ vectors.T for name, vectors in spaces(starting_weights(VECTORS, 0)).items()}
    assert all(np.allclose(found, cosines["trained"], atol=1e-4) for found in cosines.values())
    assert np.corrcoef(cosines["trained"].flat, (VECTORS @ VECTORS.T).flat)[0, 1] > 0.95


def test_the_turn_is_a_rotation_in_odd_dimensions_too():
    assert np.allclose(quarter_turn(5) @ quarter_turn(5).T, np.eye(5))


def test_training_finds_the_topic_in_every_space_and_a_seed_repeats_it():
    settings = TrainingSettings(epochs=6, learning_rate=0.03, batch_size=64)
    weights = fit_heads(EXAMPLES, FROZEN, settings)
    assert topic_precision(spaces(starting_weights(VECTORS, 0))["trained"]) < 0.9
    assert all(topic_precision(vectors) > 0.97 for vectors in spaces(weights).values())
    again, other = (fit_heads(EXAMPLES, FROZEN, settings.model_copy(update={"seed": s})) for s in (0, 1))
    assert all(np.array_equal(weights[name], again[name]) for name in weights)
    assert not np.array_equal(weights["method.linear"], other["method.linear"])


def test_negatives_are_the_uncited_earlier_papers_and_stand_for_about_all_of_them():
    batches = list(EXAMPLES.batches(replace(RECIPE, batch_size=16), np.random.default_rng(0)))
    assert sorted(np.concatenate([batch.anchors for batch in batches])) == list(range(32, 300))
    for anchors, papers, scores, rivals in batches:
        gaps = anchors[:, None] - papers
        assert np.array_equal(scores[0] == 1, np.isin(gaps, (8, 16, 32)))
        assert np.array_equal(rivals > 0, (gaps > 0) & np.isnan(scores[0]))
    share = sum(batch.rivals.sum() for batch in batches) / sum(range(32, 300))
    assert 0.9 < share < 1.2


@pytest.mark.parametrize(("weight", "is_pushed"), [(1.0, True), (0.0, False)])
def test_a_paper_close_on_problem_alone_is_pushed_away_in_the_method_space(weight, is_pushed):
    scores = np.array([[[1, 1, 0]], [[1, 0, 0]], [[1, 0.4, 0]]], np.float32)  # the third is close on nothing
    batch = Batch(np.array([3]), np.arange(3), scores, np.zeros((1, 3), np.float32))
    rows = [[1, 0], [1, 0.5], [1, -0.5], [1, 0.1]]
    vectors = {facet: torch.tensor(rows, requires_grad=True) for facet in FACETS}
    loss(vectors, batch, weight).backward()
    assert (vectors["method"].grad[2, 1] > 0) == is_pushed  # descent then moves it further from the anchor
    assert not vectors["findings"].grad[2].any() and not vectors["method"].grad[3].any()


def test_pairs_that_are_close_on_nothing_are_an_error():
    with pytest.raises(IdeationError, match="nothing to learn"):
        fit_heads(Examples(WORKS, PAIRS, np.zeros((len(PAIRS), 3))), FROZEN, TrainingSettings())
