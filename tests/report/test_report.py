"""The report in a real browser that has no network."""

import re
import shutil

import duckdb
import pytest
from playwright.sync_api import expect, sync_playwright

from ideation_space_eval.report import queries
from ideation_space_eval.report.page import render_report

MARKUP = r"""</script><img src=x onerror="document.title='ran'"><!-- $\frac{a}{b$ {{ 7*7 }} &amp;"""
MODEL_AT_30 = "label_set = 'model' and relation = 'any' and measure = 'recall' and k = 30"


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium")):
        pytest.skip("There is no chromium on PATH.")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def opened(browser):
    """Opens a file. The test fails if the page logs anything, throws, or asks for any other file."""
    page, faults = browser.new_page(offline=True), []
    page.on("console", lambda message: faults.append(message.text))
    page.on("pageerror", lambda error: faults.append(error))
    page.on("request", lambda request: request.is_navigation_request() or faults.append(request.url))

    def open_file(path):
        page.goto(path.as_uri())
        return page

    yield open_file
    page.close()
    assert faults == []


@pytest.fixture
def altered(tour, tmp_path, opened):
    """Opens the report of the sample's database after some statements, each with its parameters."""

    def alter(*statements):
        with duckdb.connect(shutil.copy(tour / "ideation.duckdb", tmp_path)) as connection:
            for statement in statements:
                connection.execute(statement, [MARKUP] if "$1" in statement else [])
            (tmp_path / "report.html").write_text(render_report(connection), encoding="utf-8")
        return opened(tmp_path / "report.html")

    return alter


def test_the_published_report_shows_the_databases_figures(tour, opened, query):
    page = opened(tour / "report.html")
    board = query(
        tour, f"select system, value, ci_low, ci_high from retrieval_leaderboard where {MODEL_AT_30}"
    )
    expect(page.locator(".notice")).to_contain_text("no benchmark")
    for text in (f"{max(row[1] for row in board):.3f}", "model-labelled", "12 queries"):
        expect(page.locator(".facts")).to_contain_text(text)
        expect(page.locator(".facts")).to_be_in_viewport()
    rows = page.locator("#retrieval .board:visible tbody tr").all_inner_texts()
    shown = {row.split()[0]: " ".join(row.split()) for row in rows}
    assert len(shown) == len(board) == page.locator("#retrieval svg:visible [class^=system-]").count()
    for system, value, low, high in board:
        assert f"{value:.3f} {low:.3f} to {high:.3f}" in shown[system]
    expect(page.locator(".heat:visible td")).to_have_count(6 * len(board))
    expect(page.locator("#novelty svg").first).to_be_visible()
    expect(page.locator("#ground-truth")).to_contain_text("Cohen's κ")

    page.get_by_role("button", name="sample · evidence").click()
    expect(page.locator("#retrieval .panel:visible")).to_contain_text("Labels: citation evidence")
    page.set_viewport_size({"width": 390, "height": 800})
    assert page.evaluate("document.documentElement.scrollWidth") == 390


def test_search_finds_a_query_whose_hits_and_misses_give_its_recall(tour, opened, query):
    page = opened(tour / "report.html")
    expect(page.locator(".query")).to_have_count(12)
    page.fill("#search", "no such words")
    expect(page.locator("#matches")).to_have_text("0 queries")
    page.fill("#search", "TRANSPORT bellows")
    page.select_option("#system", "bm25")
    page.locator(".query summary").click()
    expect(page.locator(".query")).to_contain_text("Cited in")
    hits, misses = page.locator(".hit").count(), page.locator(".miss").count()
    recall = (
        f"select value from query_scores where {MODEL_AT_30} and system = 'bm25' and query_id = 'tour-03'"
    )
    assert misses and [(hits / (hits + misses),)] == query(tour, recall)


def test_markup_and_latex_stay_text_everywhere(altered):
    page = altered(
        "update submissions set title = $1",
        "update papers set title = $1",
        "update candidates set passages = [$1], review_sentences = [$1]",
        "update label_sets set made_by = $1 where label_set = 'model'",
        "update builds set notice = $1",
        "insert into notices values ($1 || '.')",
        *(
            f"update {table} set system = $1 where system = 'bm25'"
            for table in ("systems", "runs", "query_scores", "retrieval_leaderboard")
        ),
        *(f"update novelty_{table} set scorer = scorer || $1" for table in ("scores", "leaderboard")),
    )
    page.fill("#search", r"\frac{a}")
    page.locator(".query summary").first.click()
    places = ".notice", ".facts", ".heat", "#novelty figcaption", ".notices", "#system"
    for place in (*places, ".query summary", ".query li b", ".query ul"):
        expect(page.locator(place).first).to_contain_text(MARKUP)
    assert page.locator("img").count() == 0 and page.title().startswith("Ideation")


def scores(bm25, others):
    return (
        f"update query_scores set value = if(system = 'bm25', {bm25}, {others})",
        """update retrieval_leaderboard set value = (
               select avg(value) from query_scores where system = retrieval_leaderboard.system)""",
        "delete from query_scores where system not in ('bm25', 'dense')",
        "delete from retrieval_leaderboard where system not in ('bm25', 'dense') or label_set <> 'model'",
        "delete from novelty_leaderboard",
    )


@pytest.mark.parametrize(
    ("statements", "headline"),
    [
        (scores(0.75, 0.5), "bm25 wins, by 0.250 in Recall@30"),
        (scores("if(query_id = 'tour-01', 1, 0.5)", 0.5), "in Recall@30, but is no clear winner"),
        (scores(0.5, 0.5), "tie for first place"),
        (
            [f"delete from {t} where system <> 'bm25'" for t in ("query_scores", "retrieval_leaderboard")],
            "bm25 is the only system scored",
        ),
    ],
)
def test_the_headline_claims_no_more_than_the_test_allows(altered, statements, headline):
    expect(altered(*statements).locator("h1")).to_contain_text(headline)


def test_labels_without_runs_and_undefined_correlations_are_shown_as_such(altered):
    page = altered(
        *(f"delete from {table}" for table in ("systems", "runs", "query_scores", "retrieval_leaderboard")),
        """update novelty_leaderboard set value = null, ci_low = null, ci_high = null, difference = null,
           note = 'undefined: constant predictions'""",
    )
    expect(page.locator("#retrieval")).to_contain_text("The labels are ready")
    expect(page.locator("#novelty")).to_contain_text("undefined: constant predictions")
    expect(page.locator(".tally").first).to_contain_text("relevant")


def test_cost_and_further_tests_appear_and_a_list_that_is_cut_says_so(altered, monkeypatch):
    monkeypatch.setattr(queries, "MAX_BYTES", 8000)
    page = altered(
        "insert into llm_spending values ('relevance', 'm', 3, 0, 1000, 10, 1.25)",
        """insert into existence_leaderboard
               (dataset, overlap, scorer, auroc, bm25, gain_low, gain_high, n_pairs)
           values ('(all)', '(all)', 'mine', 0.9, 0.7, 0.1, 0.3, 40)""",
        """insert into csfcube_leaderboard (system, facet, measure, value, ci_low, ci_high)
           values ('mine', 'all', 'ndcg_20_percent', 0.512, 0.4, 0.6)""",
    )
    expect(page.locator("#ground-truth")).to_contain_text("$1.25")
    for text in ("+0.200 +0.100 to +0.300", "51.2"):
        expect(page.locator("#further")).to_contain_text(text)
    n_listed = page.locator(".query").count()
    assert 0 < n_listed < 12
    expect(page.locator("#queries")).to_contain_text(f"it lists {n_listed} of the 12 queries")


def test_a_long_sentence_is_cut_between_words_around_its_citation(altered):
    page = altered(
        "update candidates set markers = ['[7]'], "
        "passages = [repeat('before ', 50) || '[7]' || repeat(' afterwards', 50)]"
    )
    page.locator(".query summary").first.click()
    quoted = page.locator("blockquote", has_text="[7]").first.inner_text()
    assert re.fullmatch(r"Cited: …(before )+\[7\]( afterwards)+…", quoted) and len(quoted) < 210
