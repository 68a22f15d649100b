"""Spreads a step's work over a Dask cluster, whose workers see the workspace at the same path."""

from collections.abc import Callable, Sequence
from functools import partial

from prefect import task
from prefect.cache_policies import NO_CACHE
from prefect.futures import as_completed

from ideation_space_eval.errors import IdeationError
from ideation_space_eval.progress import progress


def spread[Shard, Result](
    cluster: str, work: Callable[[Shard], Result], shards: Sequence[Shard]
) -> list[Result]:
    """Each shard's result, in order. Dask gives a dead worker's shard to another, so `work` may run twice."""
    try:
        from distributed import KilledWorker
        from prefect_dask import DaskTaskRunner
    except ImportError:
        raise IdeationError(
            "`cluster` needs Dask. Install this package with its extra, [dask], or remove the setting."
        ) from None

    with DaskTaskRunner(address=cluster) as runner, progress("shards", len(shards)) as advance:
        try:
            # Bound, or Prefect would walk through every text in search of futures.
            futures = [runner.submit(_run_shard, {"job": partial(work, shard)}) for shard in shards]
        except (OSError, ValueError) as error:
            raise IdeationError(
                f"No Dask scheduler at {cluster}: {error}. Start it, or mend `cluster`."
            ) from None
        for future in as_completed(futures):
            try:
                future.result()  # so that a failure ends the run at once
            except KilledWorker:
                raise IdeationError(
                    "Every Dask worker that took one shard died. Start them with `--memory-limit 0`, since "
                    "Dask counts mapped vectors as memory, and run again."
                ) from None
            advance(1)
        return [future.result() for future in futures]


@task(name="shard", cache_policy=NO_CACHE)
def _run_shard[Result](job: Callable[[], Result]) -> Result:
    return job()
