"""Writes the two pages of docs/ that follow from declarations: `make docs`."""

import json
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, get_args, get_origin

import duckdb

from ideation_space_eval.config import Config
from ideation_space_eval.config.section import Section
from ideation_space_eval.config.systems import EncoderSettings, SystemSettings
from ideation_space_eval.publishing.database import create_schema
from ideation_space_eval.publishing.views import declared_views
from ideation_space_eval.tables import declared_tables
from ideation_space_eval.tables.declaration import Column

DICTIONARY = """# Data dictionary

Every table and view of `ideation.duckdb`. The database carries the same descriptions as comments, and
[sql.md](sql.md) has worked queries. Keys and rules are checked before a build is published; a column is
never null unless its rules say so. `make docs` writes this page from the declarations."""

CONFIGURATION = """# Configuration

Every key of `ideation.toml`. Only `[corpus]` is required. Paths are relative to the file and may be globs,
and a list of paths may be written as one. An unknown key is an error that names the nearest known one.
`NAME` is yours to choose, and such a section may be repeated. `make docs` writes this page from the settings.
"""

ENVIRONMENT = (
    ("`IDEATION_WORKSPACE`", "The workspace, where `--workspace` is not given; else the current folder."),
    ("`OPENAI_API_KEY`", "The key for paid calls."),
    ("`OPENAI_BASE_URL`", "The LLM's endpoint, where `llm.base_url` is not given."),
    ("`OPENREVIEW_USERNAME`, `OPENREVIEW_PASSWORD`", "An OpenReview account."),
    ("`OPENREVIEW_TOKEN`", "A token, in place of the account."),
    ("`SEMANTIC_SCHOLAR_API_KEY`", "Semantic Scholar's key, which is optional."),
    ("`PREFECT_API_URL`", "A Prefect server to run flows on."),
)
TYPES = {"string": "text", "boolean": "true or false", "object": "table"}
BOUNDS = {"minimum": "≥", "exclusiveMinimum": ">", "maximum": "≤", "exclusiveMaximum": "<"}


def pages() -> dict[str, str]:
    return {"data-dictionary.md": data_dictionary(), "configuration.md": configuration()}


def data_dictionary() -> str:
    with duckdb.connect() as connection:
        create_schema(connection)
        described = connection.sql("""select table_name, list([column_name, lower(data_type), comment]
            order by column_index) from duckdb_columns() group by table_name""").fetchall()
        grains = dict(connection.sql("select view_name, comment from duckdb_views()").fetchall())
    columns = {name: [[f"`{c}`", kind, text or ""] for c, kind, text in rows] for name, rows in described}
    tables, views = declared_tables(), sorted(view.name for view in declared_views())
    index = [(table.name, "table", table.grain) for table in tables] + [(v, "view", grains[v]) for v in views]
    parts = [DICTIONARY, _table(("name", "kind", "holds"), ([f"[{n}](#{n})", *rest] for n, *rest in index))]
    for table in tables:
        key = f" Key: {_codes(table.key)}." if table.key else ""
        rows = ([*row, _rules(c)] for row, c in zip(columns[table.name], table.columns, strict=True))
        parts += [f"## {table.name}", table.grain + key, _table(("column", "type", "meaning", "rules"), rows)]
    for view in views:
        parts += [
            f"## {view}",
            f"A view. {grains[view]}",
            _table(("column", "type", "meaning"), columns[view]),
        ]
    return "\n\n".join(parts) + "\n"


def configuration() -> str:
    environment = _table(("variable", "meaning"), ENVIRONMENT)
    secrets = "Secrets are read from the environment alone."
    return (
        "\n\n".join([CONFIGURATION.strip(), *_sections(Config), "## Environment", secrets, environment])
        + "\n"
    )


def _sections(section: type[Section], path: str = "", purpose: str = "") -> Iterator[str]:
    """A heading and a table of keys for `section`, then the same for each section within it."""
    inherited = EncoderSettings.model_fields if section is SystemSettings else {}
    schemas = section.model_json_schema()["properties"]
    rows, inner = [], []
    for key, field in section.model_fields.items():
        is_named = get_origin(field.annotation) is dict
        kind = get_args(field.annotation)[1] if is_named else field.annotation
        if isinstance(kind, type) and issubclass(kind, Section):
            inner.append((kind, f"{path}.{key}{'.NAME' * is_named}".lstrip("."), field.description or ""))
        elif key not in inherited:
            default = "required" if field.is_required() else _default(schemas[key].get("default"))
            rows.append([f"`{key}`", _type(schemas[key]), default, field.description or ""])
    yield f"## `[{path}]`" if path else "## Top level"
    if purpose:
        yield purpose + " It also takes every key of [`[encoder]`](#encoder)." * bool(inherited)
    yield _table(("key", "type", "default", "meaning"), rows)
    for arguments in inner:
        yield from _sections(*arguments)


def _type(schema: dict[str, Any]) -> str:
    """A JSON schema, in words."""
    if "anyOf" in schema:
        return " or ".join(_type(option) for option in schema["anyOf"] if option.get("type") != "null")
    if "enum" in schema or "const" in schema:
        return ", ".join(map(_default, schema.get("enum") or [schema["const"]]))
    if "prefixItems" in schema:
        return f"list of {len(schema['prefixItems'])}: {_type(schema['prefixItems'][0])}"
    if "items" in schema:
        return f"list: {_type(schema['items'])}"
    name = schema.get("format") or TYPES.get(schema["type"], schema["type"])
    bounds = [f"{sign} {schema[bound]:.12g}" for bound, sign in BOUNDS.items() if bound in schema]
    return f"{name} {', '.join(bounds)}".strip()


def _default(value: object) -> str:
    return "" if value in (None, [], {}) else f"`{json.dumps(value)}`"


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


def _table(names: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    """Unlike results, these cells are Markdown already."""
    lines = (
        " | ".join(cell.replace("|", r"\|") for cell in row) for row in [names, ["---"] * len(names), *rows]
    )
    return "\n".join(f"| {line} |" for line in lines)


if __name__ == "__main__":
    for file, text in pages().items():
        Path("docs", file).write_text(text, encoding="utf-8")
