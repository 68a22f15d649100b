import numpy as np
import pytest
from scipy import stats

from ideation_space_eval.scoring.correlation import correlate, novelty_board, paired_p_value, raters_ceiling
from ideation_space_eval.sources.ideas import read_ideas


def figure(measure, scores, experts):
    return correlate(measure, np.array(scores, float), np.array(experts, float))


@pytest.mark.parametrize("measure", ["pearson", "spearman"])
@pytest.mark.parametrize(
    ("scores", "experts", "why"),
    [
        ([0.4, 0.4, 0.4], [2, 5, 8], "constant predictions"),
        ([1, 2, 3], [5, 5, 5], "constant experts' scores"),
        ([1, 2], [1, 2], "fewer than 3 ideas"),
        ([], [], "fewer than 3 ideas"),
    ],
)
def test_an_undefined_correlation_says_why(measure, scores, experts, why):
    assert figure(measure, scores, experts) == {"value": None, "note": f"undefined: {why}"}


def test_tied_values_share_the_mean_rank():
    row = figure("spearman", [0.1, 0.2, 0.3], [2, 2, 5])
    assert row == pytest.approx({"value": 0.866, "ci_low": -1, "ci_high": 1}, abs=1e-3)


def test_four_ideas_in_perfect_order_prove_nothing_and_forty_do():
    few, many = (figure("spearman", range(n), range(n)) for n in (4, 40))
    assert few["ci_low"] < 0 and many["ci_low"] > 0.99 and few["ci_high"] == many["ci_high"] == 1
    assert figure("spearman", range(4), [3, 2, 1, 0])["ci_high"] == pytest.approx(-few["ci_low"])


def test_pearsons_interval_is_scipys():
    scores, noise = np.random.default_rng(0).normal(size=(2, 93))
    row, theirs = figure("pearson", scores, scores + 2 * noise), stats.pearsonr(scores, scores + 2 * noise)
    assert list(row.values()) == pytest.approx([theirs.statistic, *theirs.confidence_interval()])


def test_equally_good_scorers_differ_by_chance_one_time_in_twenty():
    rng = np.random.default_rng(0)
    p_values = []
    for experts, common, a, b in rng.normal(size=(1500, 4, 50)):
        r = np.corrcoef([experts, experts + common + a, experts + common + b])
        p_values.append(paired_p_value(r[0, 1], r[0, 2], r[1, 2], 50))
    assert np.mean(np.array(p_values) < 0.05) == pytest.approx(0.05, abs=0.015)


def test_each_scorer_is_tested_against_the_best_baseline():
    experts, *noise = np.random.default_rng(0).normal(size=(4, 200))
    scores = {
        "ours": experts + noise[0] / 4,
        "fair": experts + noise[1],
        "twin": 2 * (experts + noise[1]),
        "blind": noise[2],
        "flat": np.ones(200),
    }
    board = novelty_board(scores, experts, ["fair", "blind", "flat"])
    rows = {row["scorer"]: row for row in board if row["measure"] == "pearson"}
    assert len(board) == 10 and "baseline" not in rows["fair"] | rows["flat"]
    assert rows["ours"]["baseline"] == "fair" and rows["ours"]["p_value"] < 1e-6
    assert rows["ours"]["difference"] == rows["ours"]["value"] - rows["fair"]["value"]
    assert (rows["twin"]["difference"], rows["twin"]["p_value"]) == (0, 1)


def test_the_ceiling_is_what_the_true_score_reaches():
    rng = np.random.default_rng(0)
    truth = rng.normal(size=3000)
    ratings = [list(value + 2 * rng.normal(size=rng.integers(3, 6))) for value in truth]
    reached = np.corrcoef(truth, [np.mean(scores) for scores in ratings])[0, 1]
    assert raters_ceiling(ratings) == pytest.approx(reached, abs=0.02)


def test_there_is_no_ceiling_without_second_opinions():
    assert raters_ceiling([[1], [2], [3], None]) is None
    assert raters_ceiling([[1, 1], [2, 2], [3], None]) == 1


def test_the_ceiling_of_the_iclr_ratings_is_near_that_of_split_halves(shared):
    ideas = read_ideas([shared / "novelty/iclr/ideas.csv.xz"], None, True)
    assert raters_ceiling(ideas["ratings"].to_pylist()) == pytest.approx(0.66, abs=0.015)


def test_spearmans_interval_has_bonett_and_wrights_width():
    # One swap of neighbours and one across three places: 1 - 6 * 20 / 990. On Fisher's scale that is 1.37042,
    # give or take 1.95996 * sqrt((1 + 0.87879 ** 2 / 2) / 7) = 0.87217.
    row = correlate("spearman", np.array([1, 0, 5, 3, 4, 2, 6, 7, 8, 9]), np.arange(10))
    expected = [0.87879, *np.tanh([1.37042 - 0.87217, 1.37042 + 0.87217])]
    assert [row["value"], row["ci_low"], row["ci_high"]] == pytest.approx(expected, abs=1e-3)


def test_williams_test_on_a_worked_case():
    # The determinant is 0.62, so t = 0.1 * sqrt(102 * 1.1 / (2.04 * 0.62 + 0.45 ** 2 * 0.9 ** 3)) = 0.8913.
    assert paired_p_value(0.5, 0.4, 0.1, 103) == pytest.approx(2 * stats.t.sf(0.8913, 100), abs=1e-4)
