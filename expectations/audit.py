"""Runs every suite on a database that is not yet published, and writes the Data Docs."""

import json
import shutil
from pathlib import Path

import duckdb
import great_expectations as gx
import pyarrow as pa
from great_expectations.data_context.types.base import (
    DataContextConfig,
    InMemoryStoreBackendDefaults,
    ProgressBarsConfig,
)

from ideation_space_eval.expectations.suites import audit_query, suite_of
from ideation_space_eval.hardware import open_duckdb
from ideation_space_eval.tables import declared_tables
from ideation_space_eval.tables.declaration import Table
from ideation_space_eval.workspace.files import atomic, digest

ROWS_NAMED = 5


def audit(database: Path, data_docs: Path) -> list[str]:
    """A message for each broken expectation, naming its first rows.

    A table that passed the same suite with the same rows last time keeps that result and its page. The rows
    hold the invariants' flags, so a change in another table that breaks one is a change here too.
    """
    passed_before = _take_passed(data_docs)
    context = _context(data_docs)
    frames = context.data_sources.add_pandas("ideation").add_dataframe_asset("tables")
    batch = frames.add_batch_definition_whole_dataframe("published")
    passed, failures, checked = {}, [], set()
    with open_duckdb(database, read_only=True) as connection:
        for table in declared_tables():
            rows, suite = connection.sql(audit_query(table)).to_arrow_table(), suite_of(table)
            state = digest(gx.__version__, repr(suite.expectations), _content(connection, rows))
            broken = []
            if passed_before.get(table.name) != state:
                _forget(table.name, data_docs)
                if len(rows):
                    definition = gx.ValidationDefinition(
                        name=table.name, data=batch, suite=context.suites.add(suite)
                    )
                    broken = _validate(context.validation_definitions.add(definition), table, rows)
                    checked.add(table.name)
            failures += broken
            passed[table.name] = None if broken else state
    for name in passed_before.keys() - passed.keys():
        _forget(name, data_docs)
    pages = [key for key in context.expectations_store.list_keys() if key.name in checked] + [
        key
        for key in context.validation_results_store.list_keys()
        if key.expectation_suite_identifier.name in checked
    ]
    context.build_data_docs(resource_identifiers=pages or [None])  # an empty list would mean all
    with atomic(data_docs / "passed.json") as partial:
        partial.write_text(json.dumps(passed))
    return failures


def _validate(definition: gx.ValidationDefinition, table: Table, rows: pa.Table) -> list[str]:
    frame = rows.to_pandas(strings_to_categorical=True)
    failures = []
    for check in definition.run(batch_parameters={"dataframe": frame}).results:
        if not check.success:
            first = frame.loc[check.result.get("partial_unexpected_index_list", [])[:ROWS_NAMED]]
            named = first[list(table.key or table.schema.names)].to_dict("records")
            count = check.result.get("unexpected_count", check.exception_info)
            failures.append(
                f"{table.name}: {check.expectation_config.description} Broken by {count} rows: {named}"
            )
    return failures


def _content(connection: duckdb.DuckDBPyConnection, rows: pa.Table) -> object:
    """A hash that ignores the order of the rows, as every expectation does."""
    return connection.from_arrow(rows).aggregate("count(*), sum(hash(*columns(*)))").fetchall()


def _take_passed(data_docs: Path) -> dict[str, str | None]:
    """The state in which each table last passed. The record is gone until the site is whole again."""
    try:
        passed = json.loads((data_docs / "passed.json").read_bytes())
    except FileNotFoundError, ValueError:
        shutil.rmtree(data_docs, ignore_errors=True)
        return {}
    _remove(data_docs, "passed.json", "index.html", "static")
    return passed


def _forget(table: str, data_docs: Path) -> None:
    pages = f"expectations/{table}.html", f"validations/{table}"
    _remove(data_docs, *pages, f"suites/{table}.json", f"results/{table}")


def _remove(folder: Path, *names: str) -> None:
    for path in (folder / name for name in names):
        shutil.rmtree(path) if path.is_dir() else path.unlink(missing_ok=True)


def _context(data_docs: Path) -> gx.data_context.EphemeralDataContext:
    def folder(path: Path) -> dict[str, str]:
        literal = str(path).replace("$", r"\$")  # else it would name a variable
        return {"class_name": "TupleFilesystemStoreBackend", "base_directory": literal}

    defaults = InMemoryStoreBackendDefaults(init_temp_docs_sites=False)
    defaults.stores[defaults.expectations_store_name]["store_backend"] = folder(data_docs / "suites")
    defaults.stores[defaults.validation_results_store_name]["store_backend"] = folder(data_docs / "results")
    site = {
        "class_name": "SiteBuilder",
        "show_how_to_buttons": False,
        "site_index_builder": {"class_name": "DefaultSiteIndexBuilder"},
        "store_backend": folder(data_docs),
    }
    config = DataContextConfig(
        store_backend_defaults=defaults,
        data_docs_sites={"local": site},
        progress_bars=ProgressBarsConfig(globally=False),
        analytics_enabled=False,
    )
    return gx.get_context(project_config=config, mode="ephemeral")
