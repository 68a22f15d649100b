"""Runs one workspace's flow runs, one at a time."""

import asyncio
import signal
from contextlib import suppress
from datetime import UTC, datetime
from typing import Any

from prefect.client.orchestration import get_client
from prefect.client.schemas.filters import FlowRunFilter, WorkPoolFilter
from prefect.client.schemas.objects import FlowRun
from prefect.client.schemas.sorting import FlowRunSort
from prefect.states import Cancelled, Crashed
from prefect.workers.process import ProcessWorker

from ideation_space_eval.flows.standing_server import STOP_SIGNALS
from ideation_space_eval.progress import say


class CatchingUpWorker(ProcessWorker):
    """Each flow brings everything up to date, so of a schedule's missed runs only the last is of use."""

    @classmethod
    def __dispatch_key__(cls) -> str:
        return "ideation"  # or it would replace the process worker in Prefect's registry

    async def get_and_submit_flow_runs(self) -> list[FlowRun]:
        due = {"expected_start_time": {"before_": datetime.now(UTC)}}
        missed = [run for run in _runs(self._work_pool_name, ["SCHEDULED"], **due) if run.auto_scheduled]
        last = {run.deployment_id: run for run in missed}
        for run in missed:
            if run is not last[run.deployment_id]:
                skipped = Cancelled(name="Skipped", message="A later run of its schedule is due as well.")
                await self.client.set_flow_run_state(run.id, skipped, force=True)
        return await super().get_and_submit_flow_runs()


def work(pool: str) -> None:
    """Until Ctrl-C or SIGTERM, which also ends the flow run in hand."""

    async def until_stopped() -> None:
        task, loop = asyncio.current_task(), asyncio.get_running_loop()
        assert task
        for number in STOP_SIGNALS:
            signal.signal(number, lambda *_: loop.call_soon_threadsafe(task.cancel))
        with suppress(asyncio.CancelledError):
            await CatchingUpWorker(pool, limit=1).start(printer=say)

    _close_abandoned_runs(pool)
    asyncio.run(until_stopped())
    for number in STOP_SIGNALS:
        signal.signal(number, signal.SIG_DFL)
    _close_abandoned_runs(pool)


def _close_abandoned_runs(pool: str) -> None:
    """The pool has no other worker, and Prefect would show them as running for ever."""
    with get_client(sync_client=True) as client:
        for run in _runs(pool, ["PENDING", "RUNNING", "CANCELLING"]):
            client.set_flow_run_state(run.id, Crashed(message="`ideation serve` was stopped."), force=True)


def _runs(pool: str, states: list[str], **filters: Any) -> list[FlowRun]:
    with get_client(sync_client=True) as client:
        return client.read_flow_runs(
            flow_run_filter=FlowRunFilter.model_validate({"state": {"type": {"any_": states}}, **filters}),
            work_pool_filter=WorkPoolFilter.model_validate({"name": {"any_": [pool]}}),
            sort=FlowRunSort.EXPECTED_START_TIME_ASC,
        )
