"""Writes a build's tables and views into a DuckDB file that needs nothing beside it."""

from collections.abc import Sequence
from pathlib import Path

import duckdb

from ideation_space_eval.publishing.views import declared_views
from ideation_space_eval.tables import declared_tables
from ideation_space_eval.workspace.artifacts import Artifact


def write_database(path: Path, artifacts: Sequence[Artifact]) -> None:
    with duckdb.connect(path) as connection:
        for table in declared_tables():
            connection.from_arrow(table.of()).create(table.name)
            files = [str(artifact.file(table)) for artifact in artifacts if artifact.file(table).exists()]
            if files:
                connection.execute(
                    f"insert into {table.name} by name from read_parquet($1, hive_partitioning = false)",
                    [[_literal_path(file) for file in files]],
                )
            _describe(connection, "table", table.name, table.grain)
            for column in table.columns:
                _describe(connection, "column", f'{table.name}."{column.name}"', column.description)
        for view in declared_views():
            connection.execute(f"create view {view.name} as {view.query}")
            _describe(connection, "view", view.name, view.grain)


def _describe(connection: duckdb.DuckDBPyConnection, kind: str, name: str, description: str) -> None:
    connection.execute(f"comment on {kind} {name} is {duckdb.ConstantExpression(description)}")


def _literal_path(path: str) -> str:
    """DuckDB reads every path as a pattern, and a workspace's name may hold brackets."""
    return "".join(f"[{character}]" if character in "*?[" else character for character in path)
