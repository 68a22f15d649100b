"""The data dictionary, from the declarations of tables and views."""

from collections.abc import Iterable

import duckdb

from ideation_space_eval.publishing.database import create_schema
from ideation_space_eval.publishing.docs.markdown import markdown_table
from ideation_space_eval.publishing.views import declared_views
from ideation_space_eval.tables import declared_tables
from ideation_space_eval.tables.declaration import Column

DICTIONARY = """# Data dictionary

Every table and view of `ideation.duckdb`. The database carries the same descriptions as comments, and
[sql.md](sql.md) has worked queries. Keys and rules are checked before a build is published; a column is
never null unless its rules say so. `make docs` writes this page from the declarations."""


def data_dictionary() -> str:
    with duckdb.connect() as connection:
        create_schema(connection)
        described = connection.sql("""select table_name, list([column_name, lower(data_type), comment]
            order by column_index) from duckdb_columns() group by table_name""").fetchall()
        grains = dict(connection.sql("select view_name, comment from duckdb_views()").fetchall())
    columns = {name: [[f"`{c}`", kind, text or ""] for c, kind, text in rows] for name, rows in described}
    tables, views = declared_tables(), sorted(view.name for view in declared_views())
    index = [(table.name, "table", table.grain) for table in tables] + [(v, "view", grains[v]) for v in views]
    parts = [
        DICTIONARY,
        markdown_table(("name", "kind", "holds"), ([f"[{n}](#{n})", *rest] for n, *rest in index)),
    ]
    for table in tables:
        key = f" Key: {_codes(table.key)}." if table.key else ""
        rows = ([*row, _rules(c)] for row, c in zip(columns[table.name], table.columns, strict=True))
        parts += [
            f"## {table.name}",
            table.grain + key,
            markdown_table(("column", "type", "meaning", "rules"), rows),
        ]
    for view in views:
        parts += [
            f"## {view}",
            f"A view. {grains[view]}",
            markdown_table(("column", "type", "meaning"), columns[view]),
        ]
    return "\n\n".join(parts) + "\n"


def _rules(column: Column) -> str:
    low, high = column.between or (None, None)
    rules = {
        "may be null": column.is_nullable,
        f"≥ {low}": low is not None,
        f"≤ {high}": high is not None,
        f"in `{column.references}`": column.references,
    }
    return ", ".join(rule for rule, holds in rules.items() if holds)


def _codes(names: Iterable[str]) -> str:
    return ", ".join(f"`{name}`" for name in names)
