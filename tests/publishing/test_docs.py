import re
from pathlib import Path

import duckdb

from ideation_space_eval.config import Config
from ideation_space_eval.publishing.database import create_schema
from ideation_space_eval.publishing.docs import configuration, pages

DOCS = Path(__file__).parents[2] / "docs"


def test_the_committed_pages_match_the_declarations():
    for name, text in pages().items():
        assert (DOCS / name).read_text(encoding="utf-8") == text, f"docs/{name} is stale. Run `make docs`."


def test_every_table_view_and_column_is_described_in_the_database():
    with duckdb.connect() as connection:
        create_schema(connection)
        comments = connection.sql("""
            select table_name, comment from duckdb_tables()
            union all select view_name, comment from duckdb_views() where not internal
            union all select table_name || '.' || column_name, comment from duckdb_columns()
                where not internal
        """).fetchall()
    assert {"runs", "funnel", "runs.rank", "funnel.n"} <= dict(comments).keys()
    assert [name for name, comment in comments if not comment or comment.startswith("--")] == []


def test_every_setting_is_on_the_page_with_its_meaning():
    schema, page = Config.model_json_schema(), configuration()
    for section in schema["$defs"].values():
        for key in section["properties"]:
            assert re.search(rf"^\| `{key}` \| \S.* \| \S[^|]* \|$|^## `\[.*\b{key}\b", page, re.MULTILINE), (
                key
            )
    assert "| `max_attempts` | integer ≥ 1, ≤ 20 | `3` |" in page
