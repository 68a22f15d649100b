"""A workspace on a third of the sample that takes every stage, and what the tests of faults ask of it."""

import csv
import json
import shutil
import sys
from pathlib import Path

from ideation_space_eval.publishing.connection import connect
from ideation_space_eval.tables import declared_tables
from tests.sample import SAMPLE, sample_rows

IDEATION = Path(sys.executable).with_name("ideation")

CONFIG = """
[corpus]
files = "papers.jsonl"
citations = "citations.csv"

[submissions.sample]
files = "submissions.jsonl"

[labels.evidence]
labeller = "evidence"

[labels.llm]
labeller = "llm"

[ideas.sample]
files = "ideas.csv"

[retrieval]
systems = ["bm25", "dense"]
k = [3, 10]

[novelty]
scorers = ["nearest"]

[llm]
model = "stand-in"
base_url = "{url}"
"""

# A call in flight at a kill stays booked, so spending may differ, and with it the build's id.
OF_THE_OCCASION = ["built_at", "build_id"]


def write_inputs(folder, url, n_submissions=4, order=list):
    """`order` rearranges the rows of each file."""
    folder.mkdir(exist_ok=True)
    papers = sample_rows("papers")[: 10 * n_submissions]
    for name, rows in {"papers": papers, "submissions": sample_rows("submissions")[:n_submissions]}.items():
        (folder / f"{name}.jsonl").write_text("".join(f"{json.dumps(row)}\n" for row in order(rows)))
    ids = {paper["paper_id"] for paper in papers}
    for name in ("citations.csv", "ideas.csv"):
        header, *rows = csv.reader((SAMPLE / name).read_text(encoding="utf-8").splitlines())
        rows = rows[: 3 * n_submissions] if name == "ideas.csv" else [r for r in rows if ids.issuperset(r)]
        with (folder / name).open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows([header, *order(rows)])
    (folder / "ideation.toml").write_text(CONFIG.format(url=url))


def copy(source, folder):
    return shutil.copytree(source, folder / "workspace")


def tables(folder):
    """A hash of the rows of each published table, all read through one connection."""
    hashed = "select count(*), sum(hash(*columns(lambda name: not list_contains($1, name)))) from {}"
    with connect(folder / "ideation.duckdb") as connection:
        return {
            table.name: connection.execute(hashed.format(table.name), [OF_THE_OCCASION]).fetchone()
            for table in declared_tables()
            if table.name != "llm_spending"
        }


def contents(*folders):
    return {path: path.read_bytes() for folder in folders for path in folder.rglob("*") if path.is_file()}


def assert_clear_failure(finished, *phrases):
    assert finished.returncode == 1 and "Traceback" not in finished.stderr, finished.stderr
    assert all(phrase in finished.stderr for phrase in phrases), finished.stderr
