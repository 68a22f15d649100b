import json
from dataclasses import replace

import numpy as np
import pytest
from scipy import stats
from typer.testing import CliRunner

from ideation_space_eval.cli import app
from ideation_space_eval.errors import IdeationError
from ideation_space_eval.publishing.scores import published_scores
from ideation_space_eval.scoring import comparison
from ideation_space_eval.scoring.paired import holm


@pytest.fixture
def compare(tour):
    return lambda words: CliRunner().invoke(app, ["compare", *words.split(), "--workspace", str(tour)])


def test_a_comparison_follows_from_the_published_values_of_each_query(compare, tour, query):
    (row,) = json.loads(compare("findings bm25 --label-set model --measure ndcg --k 9 --json").stdout)
    ours, theirs = (
        dict(
            query(
                tour,
                """select query_id, value from query_scores
                   where (system, label_set, relation, measure, k) = (?, 'model', 'any', 'ndcg', 9)""",
                system,
            )
        )
        for system in ("findings", "bm25")
    )
    gains = np.array([ours[query_id] - theirs[query_id] for query_id in ours])
    assert row["ci_low"] < row["difference"] == pytest.approx(gains.mean())
    assert [row["wins"], row["ties"], row["losses"]] == [sum(np.sign(gains) == sign) for sign in (1, 0, -1)]
    exact = stats.permutation_test((gains,), np.mean, permutation_type="samples", n_resamples=np.inf)
    assert row["p_holm"] == row["p_value"] == pytest.approx(exact.pvalue)
    moved = [moved["value"] - moved["baseline_value"] for moved in row["moved"]]
    assert max(map(abs, moved)) == np.abs(gains).max()


def test_holm_corrects_across_all_other_systems_of_each_leaderboard(compare, tour, query):
    rows = json.loads(compare("findings --k 3 --json").stdout)
    for label_set in ("evidence", "model"):
        family = [row for row in rows if row["label_set"] == label_set]
        assert len(family) == len(query(tour, "from systems")) - 1
        assert [row["p_holm"] for row in family] == holm([row["p_value"] for row in family])


def test_the_table_names_the_labels_the_verdict_and_the_queries(compare):
    shown = compare("findings bm25 --label-set model --k 3")
    assert "no benchmark" in shown.stderr
    assert all(text in shown.stdout for text in ("(model-labelled)", "R@3", "Verdict", "Moved most", "tour-"))


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("bm52", "Did you mean 'bm25'"),
        ("bm25 dense --k 7", "Unknown k '7'"),
        ("bm25 dense --measure map", "Known: hit_rate, ndcg, recall"),
        ("bm25 dense --label-set evidence --relation method", "Unknown relation 'method'"),
        ("bm25 dense@nowhere", "There is no ideation.toml"),
    ],
)
def test_a_wrong_choice_lists_the_right_ones(compare, words, message):
    assert message in str(compare(words).exception)


@pytest.mark.parametrize(
    ("change", "part"),
    [({"corpus_id": "other"}, "the corpus"), ({"query_ids": {"sample": "other"}}, "the queries of sample")],
)
def test_scores_from_another_corpus_or_other_queries_are_refused(tour, change, part):
    ours = published_scores("bm25", tour)
    with pytest.raises(IdeationError, match=f"different ground truths. They differ in {part}"):
        comparison.compare(ours, [replace(ours, basis=replace(ours.basis, **change))])
