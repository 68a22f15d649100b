"""Runs every suite on a database that is not yet published, and writes the Data Docs."""

from pathlib import Path

import duckdb
import great_expectations as gx
from great_expectations.data_context.types.base import (
    DataContextConfig,
    InMemoryStoreBackendDefaults,
    ProgressBarsConfig,
)

from ideation_space_eval.expectations.suites import audit_query, suite_of
from ideation_space_eval.tables import declared_tables

ROWS_NAMED = 5


def audit(database: Path, data_docs: Path) -> list[str]:
    """A message for each broken expectation, naming its first rows."""
    context = _context(data_docs)
    frames = context.data_sources.add_pandas("ideation")
    failures = []
    with duckdb.connect(database, read_only=True) as connection:
        for table in declared_tables():
            frame = connection.sql(audit_query(table)).to_arrow_table().to_pandas(strings_to_categorical=True)
            if frame.empty:
                continue
            batch = frames.add_dataframe_asset(table.name).add_batch_definition_whole_dataframe("published")
            definition = gx.ValidationDefinition(
                name=table.name, data=batch, suite=context.suites.add(suite_of(table))
            )
            outcome = context.validation_definitions.add(definition).run(
                batch_parameters={"dataframe": frame}
            )
            for check in outcome.results:
                if not check.success:
                    rows = frame.loc[check.result.get("partial_unexpected_index_list", [])[:ROWS_NAMED]]
                    named = rows[list(table.key or table.schema.names)].to_dict("records")
                    count = check.result.get("unexpected_count", check.exception_info)
                    failures.append(
                        f"{table.name}: {check.expectation_config.description} Broken by {count} rows: {named}"
                    )
    context.build_data_docs()
    return failures


def _context(data_docs: Path) -> gx.data_context.EphemeralDataContext:
    site = {
        "class_name": "SiteBuilder",
        "show_how_to_buttons": False,
        "site_index_builder": {"class_name": "DefaultSiteIndexBuilder"},
        "store_backend": {"class_name": "TupleFilesystemStoreBackend", "base_directory": str(data_docs)},
    }
    config = DataContextConfig(
        store_backend_defaults=InMemoryStoreBackendDefaults(init_temp_docs_sites=False),
        data_docs_sites={"local": site},
        progress_bars=ProgressBarsConfig(globally=False),
        analytics_enabled=False,
    )
    return gx.get_context(project_config=config, mode="ephemeral")
