"""Writes a build's tables and views into a DuckDB file that needs nothing beside it."""

from collections.abc import Sequence
from pathlib import Path

import duckdb

from ideation_space_eval.hardware import open_duckdb
from ideation_space_eval.publishing.views import declared_views
from ideation_space_eval.tables import declared_tables
from ideation_space_eval.workspace.artifacts import Artifact


def write_database(path: Path, artifacts: Sequence[Artifact]) -> None:
    with open_duckdb(path) as connection:
        connection.execute("set enable_progress_bar = false")
        create_schema(connection)
        load_tables(connection, artifacts)


def create_schema(connection: duckdb.DuckDBPyConnection) -> None:
    """Every table and view, empty, with its description and those of its columns."""
    connection.begin()  # else each statement waits for the disk
    for table in declared_tables():
        connection.from_arrow(table.of()).create(table.name)
        _describe(connection, "table", table.name, table.grain)
        for column in table.columns:
            allowed = f" One of `{'`, `'.join(column.allowed)}`." if column.allowed else ""
            _describe(connection, "column", f'{table.name}."{column.name}"', column.description + allowed)
    for view in declared_views():
        connection.execute(f"create view {view.name} as {view.query}")
        _describe(connection, "view", view.name, view.grain[0].upper() + view.grain[1:])
        for name in filter(view.descriptions.__contains__, connection.view(view.name).columns):
            _describe(connection, "column", f'{view.name}."{name}"', view.descriptions[name])
    connection.commit()


def load_tables(connection: duckdb.DuckDBPyConnection, artifacts: Sequence[Artifact]) -> None:
    for table in declared_tables():
        files = [str(artifact.file(table)) for artifact in artifacts if artifact.file(table).exists()]
        if files:
            # By name, as an old entry of the history may have other columns than are declared today.
            connection.execute(
                f"""insert into {table.name} by name select columns(lambda name: list_contains($2, name))
                    from read_parquet($1, hive_partitioning = false, union_by_name = true)""",
                [[_literal_path(file) for file in files], table.schema.names],
            )


def _describe(connection: duckdb.DuckDBPyConnection, kind: str, name: str, description: str) -> None:
    connection.execute(f"comment on {kind} {name} is {duckdb.ConstantExpression(description)}")


def _literal_path(path: str) -> str:
    """DuckDB reads every path as a pattern, and a workspace's name may hold brackets."""
    return "".join(f"[{character}]" if character in "*?[" else character for character in path)
