"""From `init --venue` to published labels, against stand-ins."""

import json
import re
import shutil
from datetime import timedelta

import pytest
from prefect.artifacts import Artifact

from ideation_space_eval.errors import IdeationError
from ideation_space_eval.flows.evaluate import evaluate
from ideation_space_eval.flows.pricing import price_evaluation, price_rebuild
from ideation_space_eval.flows.rebuild_ground_truth import rebuild_ground_truth
from ideation_space_eval.llm.ledger import Ledger
from tests.flows.live import edit, files_with_secrets
from tests.stand_ins import openai
from tests.stand_ins.faults import cut_short, unharmed
from tests.stand_ins.openreview import CHALLENGE_PAGE, rate_limit
from tests.stand_ins.papers import paper_pdf
from tests.stand_ins.sample import sample_records
from tests.stand_ins.server import Reply

pytest_plugins = ["tests.flows.live"]
pytestmark = pytest.mark.usefixtures("prefect_server")

BOARD = "from retrieval_leaderboard order by all"
PAIRS = "select query_id, doc_id from judgments"


def is_pdf(request):
    return request.path.split("/")[-1] in ("pdf", "attachment")


def test_missing_key_or_password_is_reported_before_any_harvest(live, sample_sources, monkeypatch):
    monkeypatch.delenv("OPENAI_API_KEY")
    with pytest.raises(IdeationError, match="OPENAI_API_KEY"):
        evaluate(str(live))
    assert not sample_sources.requests
    monkeypatch.setenv("OPENREVIEW_PASSWORD", "wrong")
    with pytest.raises(IdeationError, match="wrong user name or password"):
        price_rebuild(str(live))
    assert not sample_sources.arxiv.requests


def test_dry_run_buys_and_publishes_nothing_and_says_what_it_left_out(live, llm_api, monkeypatch):
    monkeypatch.delenv("OPENAI_API_KEY")
    edit(live, '# pool = ["bm25", "dense"]', 'pool = ["bm25", "dense", "problem"]')
    edit(live, "spending_cap = 10", "spending_cap = 0.001")
    encoder = f'[encoder]\nmodel = "text-embedding-3-small"\nbase_url = "{llm_api.url}"\n'
    edit(live, "[retrieval]", f'{encoder}[facets]\ndecomposition = "llm"\n[retrieval]')
    statement = price_evaluation(str(live))
    assert not llm_api.calls and not (live / "ideation.duckdb").exists()
    for line in (
        "rewrite by gpt-6-luna: 161 calls",  # 150 papers and 12 submissions, two of which have one text
        "embeddings by text-embedding-3-small",
        "labels of iclr2025 by gpt-6-luna",
        "Not priced: labels for the top 10 of dense",
        "Not priced: labels for the top 10 of problem",
        "Spent so far: $0.00 of a cap of $0.0010",
        "would stop at the cap",
    ):
        assert line in statement


def test_benchmark_is_built_through_faults_then_frozen_and_kept_up(
    live, sample_sources, llm_api, query, ideation, capfd
):
    def value(sql):
        return query(live, sql)[0][0]

    openreview, arxiv = sample_sources.openreview, sample_sources.arxiv
    edit(live, '# pool = ["bm25", "dense"]', 'pool = ["bm25"]')
    edit(live, "# semantic_scholar = true", "semantic_scholar = true")
    edit(live, "[llm]", '[ideas.reviewed]\nsubmissions = "iclr2025"\n[novelty]\nscorers = ["length"]\n[llm]')
    for number, id in enumerate(sorted(openreview.notes)[:8]):
        form = {"main_review": "It is sound.", "technical_novelty_and_significance": f"{number % 4 + 1}: So"}
        openreview.reply(id, "Official_Review", form)

    # A challenge stops the first fetch; the second goes on from there, through passing faults.
    arxiv.page_size, openreview.page_size = 60, 5
    openreview.fail(CHALLENGE_PAGE, CHALLENGE_PAGE, when=is_pdf)
    with pytest.raises(IdeationError, match="challenge"):
        price_rebuild(str(live))
    openreview.fail(rate_limit(timedelta(0)), cut_short, when=is_pdf)
    openreview.left_out_of_zips.add(min(openreview.pdfs))
    arxiv.fail(Reply("Busy", 503, {"Retry-After": 0}), cut_short, unharmed, arxiv.error("badResumptionToken"))
    sample_sources.semantic_scholar.fail(Reply({"message": "Too Many Requests"}, 429), Reply("", 502))
    priced_calls = int(re.search(r"Total: (\d+) calls", price_rebuild(str(live)))[1])
    assert not llm_api.calls

    # The cap stops the labeller, then the quota does, and each time the next run goes on from there.
    edit(live, "spending_cap = 10", "spending_cap = 0.01")
    with pytest.raises(IdeationError, match="spending cap"):
        rebuild_ground_truth(str(live))
    assert 0 < Ledger(live / "raw").spent() <= 0.01 and len(llm_api.calls) < priced_calls
    edit(live, "spending_cap = 0.01", "spending_cap = 10")
    unusable = [openai.REFUSAL, openai.CUT_OFF, openai.saying(lambda good: good | {"item_99": {}})]
    passing = [openai.RATE_LIMIT, openai.OVERLOADED]
    first_failed = len(llm_api.calls)
    llm_api.faults = [*unusable, *passing, openai.NO_QUOTA]
    n_failed = len(llm_api.faults)
    with pytest.raises(IdeationError, match="quota"):
        rebuild_ground_truth(str(live))
    assert not (live / "ideation.duckdb").exists()
    n_requests = len(sample_sources.requests)
    evaluate(str(live))
    assert len(sample_sources.requests) == n_requests

    del llm_api.calls[first_failed : first_failed + n_failed]
    bought = [json.loads(call["messages"][-1]["content"]) for call in llm_api.calls]
    bought = [(m["submission"]["title"], item["title"]) for m in bought for item in m["items"].values()]
    assert len(bought) == len(set(bought)) == value("select count(*) from judgments")
    assert value("select sum(calls) from llm_spending") == len(llm_api.calls) + len(unusable)
    assert query(live, "select distinct status from judgments") == [("judged",)]
    assert (value("select count(*) from papers"), value("select count(*) from submissions")) == (150, 12)
    assert value("select count(*) from citations") > 0
    assert value("select count(*) from judgments anti join candidates using (query_id, doc_id)") > 0
    of_pool = "label_set = 'llm' and system = 'bm25' and k <= 10"
    assert value(f"select min(judged) from retrieval_leaderboard where {of_pool}") == 1
    assert value("select min(n_pairs) from label_agreement") == value("select count(*) from candidates")
    shown = json.loads(Artifact.get("leaderboard").data)
    assert len(shown) == 4 and {row["label_set"] for row in shown} == {"llm", "evidence"}
    assert [row["n_ideas"] for row in json.loads(Artifact.get("novelty-leaderboard").data)] == [8]
    board, first_id = query(live, BOARD), value("from ground_truth")
    assert ideation("freeze", "v1", "--workspace", live).stdout == f"{first_id}\n"

    # Someone judges a sheet, and adds it as the command says.
    sheet = live / "sheet.csv"
    section = ideation("sheet", sheet, "--n", 9, "--workspace", live).stderr.rpartition("\n\n")[2]
    assert "someone's judgments" in ideation("sheet", sheet, "--workspace", live).stderr
    sheet.write_bytes(re.sub(rb'(?m)^("[^"]+","arxiv:[^"]+"),""', rb'\1,"1"', sheet.read_bytes()))
    edit(live, "[llm]", f"{section}[llm]")

    # A new submission appears, and arXiv deletes a paper that a run returned but nothing cites.
    paper = sample_records("submissions")[0]
    pdf = paper_pdf("A late arrival", "It is new to the venue.", paper["body"], paper["references"])
    openreview.submit("late", "A late arrival", "It is new to the venue.", pdf)
    gone = value("select min(doc_id) from runs anti join judgments using (doc_id)")
    arxiv.delete(gone.removeprefix("arxiv:"))
    for log in (openreview.requests, arxiv.requests, llm_api.calls):
        log.clear()
    judged = set(query(live, PAIRS))
    rebuild_ground_truth(str(live))
    assert [request.query["ids"] for request in openreview.requests if is_pdf(request)] == ["late"]
    assert all("from" in request.query for request in arxiv.requests)
    assert len(llm_api.items()) == len(set(query(live, PAIRS)) - judged) > 0
    assert value("from ground_truth") != first_id
    assert value(f"select count(*) from runs where doc_id = '{gone}'") == 0
    assert value("select count(distinct query_id) from query_scores where label_set = 'llm'") == 12
    assert query(live, "select distinct item_id from dropouts where reason like 'newer%'") == [("late",)]
    assert value("select n_both = n_relevant and n_pairs = 9 from label_agreement where reference = 'people'")

    # The frozen benchmark needs no cache and no service.
    assert not files_with_secrets(live)
    shutil.rmtree(live / "cache")
    n_calls = len(sample_sources.requests) + len(llm_api.calls)
    evaluate(str(live), "v1")
    assert len(sample_sources.requests) + len(llm_api.calls) == n_calls
    assert (query(live, BOARD), value("from ground_truth")) == (board, first_id)
    (live / "printed.txt").write_text("".join(capfd.readouterr()))
    assert not files_with_secrets(live)
