import json
import subprocess
import sys

import pytest
from typer.testing import CliRunner

from ideation_space_eval.cli import app
from ideation_space_eval.errors import IdeationError


@pytest.fixture
def arguments(tmp_path):
    def write(qrels, run, *options):
        (tmp_path / "qrels").write_text(qrels)
        (tmp_path / "run").write_text(run)
        return ["score", str(tmp_path / "qrels"), str(tmp_path / "run"), *options]

    return write


def invoke(arguments):
    return CliRunner().invoke(app, arguments, catch_exceptions=False)


def test_a_query_without_results_counts_as_zero_and_is_reported(arguments):
    result = invoke(
        arguments("q1 0 a 1\nq2 0 b 1\n", "q1 Q0 a 1 1.0 me\n", "--json", "--workspace", "nowhere")
    )
    values = json.loads(result.stdout)
    assert [values[key] for key in ("recall@100", "ndcg@10", "hit_rate@10", "n_queries")] == [
        0.5,
        0.5,
        0.5,
        2,
    ]
    assert values["intervals"]["recall@100"] == [0, 1]
    assert "1 query had no results" in result.stderr


def test_a_query_without_a_relevant_document_stays_in_the_mean(arguments):
    result = invoke(
        arguments("q1 0 a 1\nq2 0 b 0\n", "q1 Q0 a 1 1 me\nq2 Q0 b 1 1 me\nq3 Q0 b 1 1 me", "--k", "1")
    )
    assert result.stdout.splitlines()[1].split() == ["R@1", "0.5000", "0.0000", "to", "1.0000"]
    assert "1 query had no relevant document" in result.stderr
    assert "1 query of the run had no labels" in result.stderr


def test_a_relation_is_scored_on_its_own_run_or_else_on_any(arguments):
    qrels = "query_id,doc_id,relation,relevance\nq,a,any,1\nq,b,method,1\nq,c,problem,1\n"
    run = "query_id,doc_id,relation,score\nq,a,any,1\nq,b,method,1\n"
    for options, recall in ((), 1), (("--relation", "method"), 1), (("--relation", "problem"), 0):
        assert json.loads(invoke(arguments(qrels, run, "--json", *options)).stdout)["recall@10"] == recall
    with pytest.raises(IdeationError, match="Did you mean 'method'"):
        invoke(arguments(qrels, run, "--relation", "methods"))


def test_a_bare_arxiv_id_matches_its_url_and_counts_once(arguments):
    qrels = "q 0 https://arxiv.org/abs/2301.00001v2 1\nq 0 2301.00001 1\nq 0 other 1\n"
    assert json.loads(invoke(arguments(qrels, "q Q0 2301.00001 1 1 me", "--json")).stdout)["recall@10"] == 0.5


@pytest.mark.parametrize("k", ["0", "ten", "10,", "-1"])
def test_a_wrong_depth_is_refused(arguments, k):
    with pytest.raises(IdeationError, match="like --k 10,100"):
        invoke(arguments("q 0 a 1", "q Q0 a 1 1 me", "--k", k))


def test_scoring_loads_no_heavy_library(arguments):
    script = (
        "import sys; from ideation_space_eval.cli import app; app(standalone_mode=False); print(*sys.modules)"
    )
    command = [sys.executable, "-c", script, *arguments("q 0 a 1", "q Q0 a 1 1 me")]
    words = subprocess.run(command, capture_output=True, text=True, check=True).stdout.split()
    assert "nDCG@10" in words
    assert not {"pandas", "scipy", "prefect", "torch"} & set(words)
