import ir_measures
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ideation_space_eval.scoring.measures import rank_run, score_queries
from ideation_space_eval.sources.labels import read_labels
from ideation_space_eval.sources.runs import read_run


def table(pairs, column, kind):
    schema = pa.schema({"query_id": pa.string(), "doc_id": pa.string(), column: kind})
    return pa.Table.from_pylist(
        [dict(zip(schema.names, (*pair, value), strict=True)) for pair, value in pairs.items()], schema
    )


def by_key(scores):
    return {(row["query_id"], row["measure"], row["k"]): row["value"] for row in scores.to_pylist()}


def scored(grades, scores, ks):
    return by_key(
        score_queries(table(grades, "relevance", pa.int32()), table(scores, "score", pa.float64()), ks)
    )


def of_q(**values):
    return {("q", doc): value for doc, value in values.items()}


@given(st.permutations("abc"))
def test_ties_go_to_the_higher_id_in_any_row_order(docs):
    scores = of_q(**dict.fromkeys(docs, 0.5))
    assert rank_run(table(scores, "score", pa.float64()))["doc_id"].to_pylist() == ["c", "b", "a"]
    values = scored(of_q(b=1), scores, [1, 2])
    assert (values["q", "recall", 1], values["q", "recall", 2]) == (0, 1)


@pytest.mark.parametrize("higher", [0.9001, 0.9 + 1e-12])
def test_close_scores_are_no_tie(higher):
    assert scored(of_q(a=1), of_q(a=higher, b=0.9), [1])["q", "recall", 1] == 1


def test_ranks_start_again_for_each_relation_and_query():
    run = {
        "relation": ["method", "any", "any", "any"],
        "query_id": [*"qrqq"],
        "doc_id": ["a", "a", "10", "9"],
        "score": [1.0, 2.0, 0.0, -0.0],
        "rank": [7] * 4,
    }
    ranked = rank_run(pa.table(run)).to_pydict()
    assert (ranked["doc_id"], ranked["rank"]) == (["9", "10", "a", "a"], [1, 2, 1, 1])
    assert len(rank_run(pa.table(run).slice(0, 0))) == 0


def test_a_query_missing_from_the_run_scores_zero():
    values = scored({("q1", "a"): 1, ("q2", "b"): 1}, {("q1", "a"): 1, ("q3", "b"): 1}, [1])
    assert {key[0]: value for key, value in values.items() if key[1] == "recall"} == {"q1": 1, "q2": 0}
    assert set(scored(of_q(a=1), {}, [1]).values()) == {0}
    assert scored({}, of_q(a=1), [1]) == {}


def test_zero_and_negative_grades_are_judged_but_gain_nothing():
    values = scored(of_q(a=2, b=0, c=-1), of_q(c=3, b=2, a=1, d=0), [2, 3, 10])
    assert (values["q", "recall", 2], values["q", "recall", 3], values["q", "ndcg", 3]) == (0, 1, 0.5)
    assert (values["q", "judged", 2], values["q", "judged", 10]) == (1, 0.75)


PAIRS = st.tuples(st.sampled_from(["q1", "q2", "q3"]), st.sampled_from(["a", "B", "c", "é", "7", "10"]))
ORACLES = {"recall": ir_measures.R, "ndcg": ir_measures.nDCG, "hit_rate": ir_measures.Success}


@given(st.dictionaries(PAIRS, st.integers(0, 3), min_size=1), st.dictionaries(PAIRS, st.integers(-1, 2)))
def test_measures_agree_with_ir_measures(grades, scores):
    values = scored(grades, scores, [1, 3, 10])
    names = {oracle @ k: (name, k) for name, oracle in ORACLES.items() for k in (1, 3, 10)}
    qrels = [ir_measures.Qrel(*pair, grade) for pair, grade in grades.items()]
    run = [ir_measures.ScoredDoc(*pair, float(score)) for pair, score in scores.items()]
    expected = {
        (found.query_id, *names[found.measure]): found.value
        for found in ir_measures.iter_calc(names, qrels, run)
    }
    assert {key: value for key, value in values.items() if key[1] != "judged"} == pytest.approx(expected)
    assert scored(dict(reversed(grades.items())), dict(reversed(scores.items())), [10, 3, 1]) == values


@pytest.mark.parametrize(
    ("output", "qrels", "results", "min_relevance"),
    [("aq", "test", "test", 1), ("aqc", "test", "trunc", 1), ("aql", "rel_level", "test", 2)],
)
def test_measures_match_nists_outputs(shared, output, qrels, results, min_relevance):
    folder = shared / "trec/test"
    names = {"recall": "recall", "ndcg_cut": "ndcg", "success": "hit_rate"}
    expected = {}
    for line in (folder / f"out.test.{output}").read_text().splitlines():
        measure, topic, value = line.split()
        name, _, k = measure.rpartition("_")
        if name in names:
            expected[topic, names[name], int(k)] = float(value)
    labels, run = read_labels([folder / f"qrels.{qrels}"]), read_run([folder / f"results.{results}"])
    values = by_key(score_queries(labels, run, [k for _, _, k in expected], min_relevance))
    values |= {
        ("all", *key[1:]): sum(values[topic, *key[1:]] for topic in ("301", "302", "303")) / 3
        for key in values
    }
    assert len(expected) >= 63
    assert {key: values[key] for key in expected} == pytest.approx(expected, abs=5.1e-5)
