"""From `init --venue` to published labels, against stand-ins."""

import re
import shutil
from datetime import timedelta

import pytest

from ideation_space_eval.errors import IdeationError
from ideation_space_eval.flows.evaluate import evaluate
from ideation_space_eval.flows.pricing import price_evaluation, price_rebuild
from ideation_space_eval.flows.rebuild_ground_truth import rebuild_ground_truth
from tests.flows.live import edit, files_with_secrets, live_workspace
from tests.stand_ins import openai
from tests.stand_ins.faults import cut_short
from tests.stand_ins.openreview import rate_limit
from tests.stand_ins.papers import paper_pdf
from tests.stand_ins.sample import sample_records, sample_sources, sources  # noqa: F401 (fixtures)
from tests.stand_ins.server import Reply


@pytest.fixture
def services(sample_sources):  # noqa: F811 (a fixture)
    return sample_sources


@pytest.fixture
def llm(monkeypatch):
    with openai.openai_environment(monkeypatch) as api:
        yield api


@pytest.fixture
def live(ideation, tmp_path, services, llm, prefect_server):
    return live_workspace(ideation, tmp_path / "live", services)


def is_pdf(request):
    return request.path.split("/")[-1] in ("pdf", "attachment")


def test_missing_key_or_password_is_reported_before_any_harvest(live, services, monkeypatch):
    monkeypatch.delenv("OPENAI_API_KEY")
    with pytest.raises(IdeationError, match="OPENAI_API_KEY"):
        evaluate(str(live))
    assert not services.requests
    monkeypatch.setenv("OPENREVIEW_PASSWORD", "wrong")
    with pytest.raises(IdeationError, match="wrong user name or password"):
        price_rebuild(str(live))
    assert not services.arxiv.requests


def test_dry_run_buys_and_publishes_nothing_and_says_what_it_left_out(live, llm, monkeypatch):
    monkeypatch.delenv("OPENAI_API_KEY")
    edit(live, '# pool = ["bm25", "dense"]', 'pool = ["bm25", "dense", "problem"]')
    edit(live, "spending_cap = 10", "spending_cap = 0.001")
    paid = f'[encoder]\nmodel = "text-embedding-3-small"\nbase_url = "{llm.url}"\n[facets]\ndecomposition = "llm"\n'
    edit(live, "[retrieval]", f"{paid}[retrieval]")
    statement = price_evaluation(str(live))
    assert not llm.calls and not (live / "ideation.duckdb").exists()
    for line in (
        "rewrite by gpt-6-luna: 162 calls",  # 150 papers and 12 submissions
        "embeddings by text-embedding-3-small",
        "labels of iclr2025 by gpt-6-luna",
        "Not priced: labels for the top 10 of dense",
        "Not priced: labels for the top 10 of problem",
        "Spent so far: $0.00 of a cap of $0.0010",
        "would stop at the cap",
    ):
        assert line in statement


def test_benchmark_is_built_through_faults_then_frozen_and_kept_up(live, services, llm, query, ideation):
    def value(sql):
        return query(live, sql)[0][0]

    edit(live, '# pool = ["bm25", "dense"]', 'pool = ["bm25"]')
    services.arxiv.page_size, services.openreview.page_size = 60, 5
    services.arxiv.fail(Reply("Busy", 503, {"Retry-After": 0}), cut_short)
    services.openreview.fail(rate_limit(timedelta(0)), cut_short, when=is_pdf)
    priced_calls = int(re.search(r"Total: (\d+) calls", price_rebuild(str(live)))[1])
    assert not llm.calls

    # The quota runs out on the way, and the next run goes on from there.
    llm.faults = [None, openai.RATE_LIMIT, openai.REFUSAL, openai.CUT_OFF, None, openai.NO_QUOTA]
    with pytest.raises(IdeationError, match="quota"):
        rebuild_ground_truth(str(live))
    assert not (live / "ideation.duckdb").exists()
    n_requests = len(services.requests)
    evaluate(str(live))
    assert len(services.requests) == n_requests
    assert (
        priced_calls <= value("select sum(calls) from llm_spending") <= priced_calls + 8
    )  # two retried in threes
    assert query(live, "select distinct status from judgments") == [("judged",)]
    assert value("select count(*) from judgments anti join candidates using (query_id, doc_id)") > 0
    of_pool = "label_set = 'llm' and system = 'bm25' and k <= 10"
    assert value(f"select min(judged) from retrieval_leaderboard where {of_pool}") == 1
    assert value("select min(n_pairs) from label_agreement") == value("select count(*) from candidates")
    board, first_id = query(live, "from retrieval_leaderboard order by all"), value("from ground_truth")
    assert ideation("freeze", "v1", "--workspace", live).stdout == f"{first_id}\n"
    assert ideation("sheet", live / "sheet.csv", "--n", 9, "--workspace", live).returncode == 0
    assert "someone's judgments" in ideation("sheet", live / "sheet.csv", "--workspace", live).stderr

    # A new submission appears, and arXiv deletes a paper that a run returned but nothing cites.
    paper = sample_records("submissions")[0]
    pdf = paper_pdf("A late arrival", "It is new.", paper["body"], paper["references"])
    services.openreview.submit("-late", "A late arrival", "It is new.", pdf)
    gone = value("select min(doc_id) from runs anti join judgments using (doc_id)")
    services.arxiv.delete(gone.removeprefix("arxiv:"))
    services.openreview.tokens.clear()
    for log in (services.openreview.requests, services.arxiv.requests, llm.calls):
        log.clear()
    judged = set(query(live, "select query_id, doc_id from judgments"))
    rebuild_ground_truth(str(live))
    assert [request.query for request in services.openreview.requests if is_pdf(request)][0]["id"] == "-late"
    assert sum(map(is_pdf, services.openreview.requests)) == 1
    assert all("from" in request.query for request in services.arxiv.requests)
    assert len(llm.items()) == len(set(query(live, "select query_id, doc_id from judgments")) - judged) > 0
    assert value("from ground_truth") != first_id
    assert value(f"select count(*) from runs where doc_id = '{gone}'") == 0
    assert value("select count(distinct query_id) from query_scores where label_set = 'llm'") == 12
    assert query(live, "select distinct item_id from dropouts where reason like 'newer%'") == [("-late",)]

    # The frozen benchmark needs no cache and no service.
    shutil.rmtree(live / "cache")
    n_calls = len(services.requests) + len(llm.calls)
    evaluate(str(live), "v1")
    assert len(services.requests) + len(llm.calls) == n_calls
    assert (query(live, "from retrieval_leaderboard order by all"), value("from ground_truth")) == (
        board,
        first_id,
    )
    assert not files_with_secrets(live)
