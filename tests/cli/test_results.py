"""`ideation leaderboard`, `ideation sql`, and what a run prints."""

import csv
import io
import json
import re

import duckdb
import pytest
from typer.testing import CliRunner

from ideation_space_eval.cli import app
from ideation_space_eval.errors import IdeationError

MODEL_AT_10 = "from retrieval_leaderboard where label_set = 'model' and k = 10 and relation = "


def printed(folder, *arguments):
    return CliRunner().invoke(app, [*arguments, "--workspace", str(folder)], catch_exceptions=False).stdout


def test_a_run_prints_a_line_per_stage_then_the_results_and_the_report(first_run):
    folder, finished = first_run
    stages = re.findall(r"^(.+): \d+\.\d s$", finished.stderr, re.MULTILINE)
    assert "Read the corpus" in stages and stages[-2:] == ["Validate and publish", "Write the report"]
    assert not re.search(r"Flow run|Task run|\d\d:\d\d:\d\d\.\d|\x1b|it/s", finished.stderr)
    assert printed(folder, "leaderboard").split("\n\n")[0] in finished.stdout
    assert finished.stdout.endswith(f"Report: {folder / 'report.html'}\n")


def test_a_leaderboard_shows_provenance_intervals_and_judged_best_first(tour, query):
    lines = printed(tour, "leaderboard", "--label-set", "model", "--k", "10").splitlines()
    assert lines[1].startswith("Labels: model-labelled; 12 queries; corpus of 150 papers; ground truth ")
    assert "Recall@10 (95% interval)  nDCG@10  Hit Rate@10  Judged@10" in lines[2]
    expected = query(
        tour, f"select system, value, ci_low, ci_high, judged {MODEL_AT_10} 'any' and measure = 'recall'"
    )
    shown = {line.split()[0]: re.findall(r"\d\.\d{3}", line) for line in lines[4:]}
    assert {name: [*row[:3], row[5]] for name, row in shown.items()} == {
        name: [f"{figure:.3f}" for figure in figures] for name, *figures in expected
    }
    recalls = [row[0] for row in shown.values()]
    assert recalls == sorted(recalls, reverse=True)


def test_csv_and_json_hold_the_unrounded_figures(tour, query):
    options = "leaderboard", "--label-set", "model", "--relation", "method", "--k", "10", "--format"
    expected = set(query(tour, f"select system, measure, value, judged {MODEL_AT_10} 'method'"))
    for rows in (
        csv.DictReader(io.StringIO(printed(tour, *options, "csv"))),
        json.loads(printed(tour, *options, "json")),
    ):
        assert {(r["system"], r["measure"], float(r["value"]), float(r["judged"])) for r in rows} == expected
    everything = json.loads(printed(tour, "leaderboard", "--format", "json"))
    assert ("nearest", "pearson") in {(row["system"], row["measure"]) for row in everything}


def test_names_stay_text_in_every_format(workspace):
    with duckdb.connect(workspace / "ideation.duckdb") as connection:
        connection.execute("update retrieval_leaderboard set system = '=a_b&c|d' where system = 'bm25'")
        connection.execute("update label_sets set made_by = 'me' || chr(10) || '<b>'")
    text = {f: printed(workspace, "leaderboard", "--format", f) for f in ("csv", "markdown", "latex")}
    assert "'=a_b&c|d" in {row["system"] for row in csv.DictReader(io.StringIO(text["csv"]))}
    assert r"| =a\_b\&c\|d |" in text["markdown"] and r"Labels: me \<b\>;" in text["markdown"]
    assert r"=a\_b\&c\textbar{}d & " in text["latex"] and "\n% Labels: me <b>;" in text["latex"]
    assert r"(95\% interval)" in text["latex"]


def test_sql_reads_the_database_and_its_descriptions(tour):
    question = "select comment from duckdb_columns() where table_name = 'funnel' and column_name = 'stage'"
    assert printed(tour, "sql", question, "--format", "csv") == "comment\nWhat is left at this step.\n"
    [row] = json.loads(
        printed(tour, "sql", "select now() as now, count(*) n from papers", "--format", "json")
    )
    assert row["n"] == 150 and row["now"]
    assert printed(tour, "sql", "select title from papers where false") == "title\n-----\n"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["leaderboard", "--label-set", "modle"], "Did you mean 'model'"),
        (["leaderboard", "--k", "7"], "Unknown K '7'.* Known: "),
        (["leaderboard", "--format", "tex"], "Did you mean 'latex'"),
        (["sql", "from paper"], "(?s)paper.*show tables"),
        (["sql", "delete from papers"], "read-only"),
        (["sql", " "], "Give a query"),
    ],
)
def test_a_mistake_gets_its_remedy(tour, arguments, message):
    with pytest.raises(IdeationError, match=message):
        printed(tour, *arguments)


def test_before_the_first_run_there_are_no_results(tmp_path):
    (tmp_path / "ideation.toml").touch()
    with pytest.raises(IdeationError, match="Run `ideation run` first"):
        printed(tmp_path, "leaderboard")
