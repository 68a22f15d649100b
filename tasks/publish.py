"""Write, audit, publish. A failed check or a crash leaves the last good database in place."""

import time
from importlib.metadata import version

import duckdb
from prefect import task
from prefect.cache_policies import NO_CACHE

from ideation_space_eval.errors import IdeationError
from ideation_space_eval.progress import say
from ideation_space_eval.publishing.connection import connect
from ideation_space_eval.publishing.database import write_database
from ideation_space_eval.publishing.history import draft_entry, keep_history, latest_build_id
from ideation_space_eval.publishing.summary import summarise
from ideation_space_eval.publishing.views import declared_views
from ideation_space_eval.tables import declared_tables
from ideation_space_eval.tables.accounting import NOTICES
from ideation_space_eval.tasks.step import step
from ideation_space_eval.workspace.artifacts import Output, key_of, read_all
from ideation_space_eval.workspace.build import Build, GroundTruth, Results
from ideation_space_eval.workspace.files import atomic
from ideation_space_eval.workspace.garbage import collect_garbage
from ideation_space_eval.workspace.layout import Workspace


@step("Record the workspace's notice", is_quiet=True)
def record_notice(out: Output, notice: str) -> None:
    out.write(NOTICES, [{"notice": notice}])


def publish(workspace: Workspace, truth: GroundTruth, results: Results | None) -> Build:
    """Publishes every table that the steps of this flow run made or reused."""

    # A closure, since Prefect would walk through and copy a task's arguments.
    @task(name="publish", cache_policy=NO_CACHE)
    def run() -> Build:
        artifacts = list(workspace.used.values())
        code = [version("ideation-space-eval"), repr(declared_tables()), declared_views()]
        build_id = key_of([code, sorted(artifact.content_id for artifact in artifacts)])
        # Left by a killed client, it would be replayed into a file that it does not belong to.
        workspace.database.with_suffix(".duckdb.wal").unlink(missing_ok=True)
        last = Build.last(workspace)
        is_cached = last and last.build_id == build_id and _is_intact(workspace, last)
        if last and is_cached:
            summary = last.summary
            say("Validate and publish: cached")
        else:
            started = time.monotonic()
            try:
                summary = _replace_database(workspace, build_id, truth)
            except (duckdb.IOException, duckdb.TransactionException, duckdb.FatalException) as error:
                raise OSError(f"Nothing was published: {str(error).splitlines()[0]}") from None
            say(f"Validate and publish: {time.monotonic() - started:.1f} s")
        build = Build(
            build_id=build_id,
            database_stamp=_stamp(workspace),
            ground_truth=truth,
            results=results,
            summary=summary,
        )
        build.save(workspace)
        if not is_cached:
            _write_report(workspace)
        collect_garbage(workspace)
        return build

    return run()


def _is_intact(workspace: Workspace, last: Build) -> bool:
    return (
        last.database_stamp == _stamp(workspace)
        and last.build_id == latest_build_id(workspace)
        and bool(last.summary)
        and workspace.report.exists()
        and (workspace.data_docs / "index.html").exists()
    )


def _replace_database(workspace: Workspace, build_id: str, truth: GroundTruth) -> str:
    """Returns the summary of its results."""
    from ideation_space_eval.expectations.audit import audit  # Great Expectations takes seconds to import

    with atomic(workspace.database) as draft:
        write_database(draft, list(workspace.used.values()))
        draft_entry(draft, workspace, build_id, truth, _notice(workspace))
        if failures := audit(draft, workspace.data_docs):
            raise IdeationError(
                "Validation failed, so nothing was published and the last results stand.\n"
                + "".join(f"- {failure}\n" for failure in failures)
                + f"Mend those rows at their source. Details are in {workspace.data_docs / 'index.html'}."
            )
        keep_history(draft, workspace)
        with connect(draft) as connection:
            summary = summarise(connection)
        workspace.report.unlink(missing_ok=True)  # no report of one build stands beside another's database
        workspace.database.with_suffix(".duckdb.wal").unlink(missing_ok=True)
    return summary


def _write_report(workspace: Workspace) -> None:
    from ideation_space_eval.report.page import render_report  # Matplotlib stays off a cached run's path

    started = time.monotonic()
    with connect(workspace.database) as connection, atomic(workspace.report) as partial:
        partial.write_text(render_report(connection), encoding="utf-8")
    say(f"Write the report: {time.monotonic() - started:.1f} s")


def _notice(workspace: Workspace) -> str | None:
    """What `record_notice` was given concerns the whole build, and so heads its results."""
    recorded = [made for folder, made in workspace.used.items() if folder.name.startswith("record_notice-")]
    return " ".join(read_all(recorded, NOTICES)["notice"].to_pylist()) or None


def _stamp(workspace: Workspace) -> tuple[int, int]:
    if not workspace.database.exists():
        return 0, 0
    status = workspace.database.stat()
    return status.st_size, status.st_mtime_ns
