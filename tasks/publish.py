"""Write, audit, publish. A failed check or a crash leaves the last good database in place."""

from importlib.metadata import version

import duckdb
from prefect import task
from prefect.cache_policies import NO_CACHE

from ideation_space_eval.errors import IdeationError
from ideation_space_eval.progress import say, timed
from ideation_space_eval.publishing.connection import connect
from ideation_space_eval.publishing.database import write_database
from ideation_space_eval.publishing.history import draft_entry, keep_history, latest_build_id
from ideation_space_eval.publishing.summary import summarise
from ideation_space_eval.publishing.views import declared_views
from ideation_space_eval.tables import declared_tables
from ideation_space_eval.tasks.notices import heading_notice
from ideation_space_eval.workspace.artifacts import key_of
from ideation_space_eval.workspace.build import Build, GroundTruth, Results, stamp_of
from ideation_space_eval.workspace.files import atomic
from ideation_space_eval.workspace.layout import Workspace


def publish(workspace: Workspace, truth: GroundTruth, results: Results | None) -> Build:
    """Publishes every table that the steps of this flow run made or reused."""

    # A closure, since Prefect would walk through and copy a task's arguments.
    @task(name="publish", cache_policy=NO_CACHE)
    def run() -> Build:
        code = [version("ideation-space-eval"), repr(declared_tables()), declared_views()]
        build_id = key_of([code, sorted(artifact.content_id for artifact in workspace.used.values())])
        _remove_log(workspace)
        last = Build.last(workspace)
        if last and last.build_id == build_id and _is_intact(workspace, last):
            # Equal content may lie in other folders by now.
            build = last.model_copy(update={"ground_truth": truth, "results": results})
            build.save(workspace)
            say("Validate and publish: cached")
            return build
        try:
            with timed("Validate and publish"):
                build = _replace_database(workspace, build_id, truth, results)
        except (duckdb.IOException, duckdb.TransactionException, duckdb.FatalException) as error:
            raise OSError(f"Nothing was published: {str(error).splitlines()[0]}") from None
        build.save(workspace)
        _write_report(workspace)
        return build

    return run()


def _is_intact(workspace: Workspace, last: Build) -> bool:
    return (
        last.database_stamp == stamp_of(workspace.database)
        and last.build_id == latest_build_id(workspace)
        and bool(last.summary)
        and workspace.report.exists()
        and (workspace.data_docs / "index.html").exists()
    )


def _replace_database(
    workspace: Workspace, build_id: str, truth: GroundTruth, results: Results | None
) -> Build:
    from ideation_space_eval.expectations.audit import audit  # Great Expectations takes seconds to import

    with atomic(workspace.database) as draft:
        write_database(draft, list(workspace.used.values()))
        draft_entry(draft, workspace, build_id, truth, results, heading_notice(workspace))
        if failures := audit(draft, workspace.data_docs):
            raise IdeationError(
                "Validation failed, so nothing was published and the last results stand.\n"
                + "".join(f"- {failure}\n" for failure in failures)
                + f"Mend those rows at their source. Details are in {workspace.data_docs / 'index.html'}."
            )
        keep_history(draft, workspace)
        with connect(draft) as connection:
            summary = summarise(connection)
        stamp = stamp_of(draft)
        build = Build(
            build_id=build_id, database_stamp=stamp, ground_truth=truth, results=results, summary=summary
        )
        build.announce(workspace)
        workspace.report.unlink(missing_ok=True)  # no report of one build stands beside another's database
        _remove_log(workspace)
    return build


def _remove_log(workspace: Workspace) -> None:
    """A killed client's write-ahead log would be replayed into a file that it does not belong to."""
    workspace.database.with_suffix(".duckdb.wal").unlink(missing_ok=True)


def _write_report(workspace: Workspace) -> None:
    from ideation_space_eval.report.page import render_report  # Matplotlib stays off a cached run's path

    with timed("Write the report"), connect(workspace.database) as connection:
        page = render_report(connection)
        with atomic(workspace.report) as partial:
            partial.write_text(page, encoding="utf-8")
