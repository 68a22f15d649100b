from math import log2

import numpy as np
import pytest

from ideation_space_eval.scoring.csfcube import fold_means, leaderboard_rows, score_pool
from ideation_space_eval.sources.csfcube import Pool, read_csfcube

# 19 papers, so the cut is at 3.
GRADES = {"a": 3, "b": 2, "c": 1, "d": 2} | {str(n): 0 for n in range(15)}


def pools(*places):
    return [Pool(paper, "method", fold, {}, None) for paper, fold in places]


def test_worked_pool():
    ndcg = (1 + 3 + 2 / log2(3)) / (3 + 2 + 2 / log2(3))
    average_precision = (1 / 2 + 2 / 3 + 3 / 5) / 3
    ranking = ["c", "a", "b", "0", "d", *map(str, range(1, 15))]
    assert score_pool(GRADES, ranking) == pytest.approx((ndcg, average_precision, 3 / 20, 1))


def test_a_short_list_gains_nothing_and_papers_outside_the_pool_are_skipped():
    assert score_pool(GRADES, ["z", "a"]) == pytest.approx((3 / (5 + 2 / log2(3)), 1 / 3, 1 / 20, 1 / 3))
    assert score_pool(GRADES, []) == score_pool({"a": 0}, ["a"]) == (0, 0, 0, 0)


def test_folds_weigh_the_same_whatever_their_size():
    [[mean, low, high]] = fold_means(pools(("p", 1), ("q", 2), ("r", 2)), np.array([[1.0], [0.0], [0.4]]))
    assert low < mean == pytest.approx(0.6) and mean < high


def test_more_facets_of_the_same_papers_do_not_narrow_the_interval():
    values, papers = np.linspace(0, 1, 10)[:, None], pools(*((str(n), 1 + n % 2) for n in range(10)))
    assert np.allclose(fold_means(papers * 3, np.tile(values, (3, 1))), fold_means(papers, values))


def test_the_released_specter_run_gives_its_published_figures(shared):
    collection = read_csfcube(shared / "facets/csfcube")
    values = np.array([score_pool(pool.grades, pool.released) for pool in collection.pools])
    rows = list(leaderboard_rows(collection.pools, values, values))
    found = {
        facet: [round(100 * row["value"], 2) for row in rows if row["facet"] == facet]
        for facet in ("background", "method", "result", "all")
    }
    assert found == {  # NDCG%20, MAP, P@20, R@20
        "background": [66.70, 43.95, 35.31, 57.45],
        "method": [37.41, 22.44, 13.58, 40.81],
        "result": [56.67, 36.79, 23.78, 52.72],
        "all": [53.28, 34.23, 23.97, 50.14],
    }
    assert (len(collection.papers), rows[0]["n_queries"]) == (4205, 50)
    assert all(row["ci_low"] < row["value"] < row["ci_high"] for row in rows)
    assert {(row["difference_low"], row["difference_high"]) for row in rows} == {(0, 0)}
