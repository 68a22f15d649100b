"""No credential reaches the workspace, Prefect's database or the terminal, in runs that fail or end well."""

import os
import sqlite3
import zlib
from contextlib import closing, suppress

import duckdb
import pyarrow.parquet as pq
import pytest

from tests.stand_ins import openai
from tests.stand_ins.openreview import PASSWORD, USERNAME
from tests.stand_ins.server import Reply

pytest_plugins = ["tests.flows.live"]
SCHOLAR_KEY = "the key for Semantic Scholar"
SECRETS = (openai.KEY, PASSWORD, USERNAME, "secret-token-", SCHOLAR_KEY)


def unpacked(path):
    """A file's bytes, and whatever it holds compressed, which a search of the bytes would miss."""
    yield path.read_bytes()
    if path.suffix == ".parquet":
        yield str(pq.ParquetFile(path).read().to_pydict()).encode()
    elif path.suffix == ".duckdb":
        with duckdb.connect(path, read_only=True) as database:
            for (table,) in database.sql("select table_name from duckdb_tables").fetchall():
                yield str(database.table(table).fetchall()).encode()
    elif path.suffix in (".sqlite", ".db"):
        with closing(sqlite3.connect(path)) as database:
            for (table,) in database.execute(
                "select name from sqlite_master where type = 'table'"
            ).fetchall():
                for cell in (cell for row in database.execute(f'select * from "{table}"') for cell in row):
                    with suppress(TypeError, zlib.error):
                        cell = zlib.decompress(cell)
                    yield str(cell).encode()


@pytest.mark.soak
def test_no_secret_is_stored_or_printed(live, ideation, sample_sources, llm_api):
    def holding(*texts):
        return {name for name, content in contents for text in texts if text.encode() in content}

    config = live / "ideation.toml"
    config.write_text(config.read_text().replace("# semantic_scholar", "semantic_scholar"))
    environment = os.environ | {"SEMANTIC_SCHOLAR_API_KEY": SCHOLAR_KEY, "PREFECT_LOGGING_LEVEL": "DEBUG"}
    environment.pop("PREFECT_API_URL", None)
    sample_sources.semantic_scholar.fail(Reply({"message": "Too Many Requests"}, 429), Reply("", 502))
    llm_api.faults = [openai.saying(f"You sent {openai.KEY}.")]
    llm_api.fault_for = lambda body: openai.error(404, f"No such model for {openai.KEY}.")
    failed = ideation("run", "--verbose", "--workspace", live, env=environment)
    llm_api.fault_for = lambda body: None
    finished = ideation("run", "--verbose", "--workspace", live, env=environment)
    assert (failed.returncode, finished.returncode) == (1, 0), finished.stderr

    contents = [("printed", (run.stdout + run.stderr).encode()) for run in (failed, finished)]
    contents += [(path.name, part) for path in live.rglob("*") if path.is_file() for part in unpacked(path)]
    assert not holding(*SECRETS)
    # The search does see into each place where one would have been.
    assert {"printed", "prefect.db"} <= holding("No such model for [API key]")
    assert "llm.sqlite" in holding("You sent [API key]")
    title = next(iter(sample_sources.openreview.notes.values()))["content"]["title"]["value"]
    assert {"notes.sqlite", "submissions.parquet", "ideation.duckdb", "report.html"} <= holding(title)
