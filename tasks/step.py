"""Makes a function a Prefect task whose result outlasts the flow run.

Prefect's own cache sees neither the content of files nor the workspace, so the key is ours.
"""

from collections.abc import Callable
from contextlib import nullcontext
from typing import Any, Concatenate

import pyarrow as pa
from prefect import task
from prefect.cache_policies import NO_CACHE
from prefect.states import Completed

from ideation_space_eval.progress import say, timed
from ideation_space_eval.workspace.artifacts import Artifact, Output, key_of, make_artifact
from ideation_space_eval.workspace.layout import Workspace

type Fill[**Inputs] = Callable[Concatenate[Output, Inputs], None]
type Step[**Inputs] = Callable[Concatenate[Workspace, Inputs], Artifact]


def step[**Inputs](
    label: str, version: int | str = 1, is_quiet: bool = False
) -> Callable[[Fill[Inputs]], Step[Inputs]]:
    """Turns `fill(out, *inputs)` into `fill(workspace, *inputs) -> Artifact`, which works only for a new key.

    `label`, formatted with the inputs by name, is the task run's name and, unless the step is quiet,
    its progress line. Raise `version` whenever the same inputs would now give another output.
    """

    def decorate(fill: Fill[Inputs]) -> Step[Inputs]:
        # Not typed by `Inputs`: a step is pickled for a cluster, and a type parameter of that kind cannot be.
        def run(workspace: Workspace, /, *args: Any, **kwargs: Any) -> Artifact:
            inputs = dict(zip(fill.__code__.co_varnames[1:], args, strict=False)) | kwargs
            folder = workspace.artifacts / f"{fill.__name__}-{key_of([version, inputs])}"
            line = label.format(**inputs)

            def make() -> Any:
                if artifact := Artifact.open(folder):
                    if not is_quiet:
                        say(f"{line}: cached")
                    return Completed(name="Cached", data=artifact)
                with nullcontext() if is_quiet else timed(line):
                    return make_artifact(workspace, folder, lambda out: fill(out, *args, **kwargs))

            if folder not in workspace.used:
                as_task = task(name=fill.__name__, task_run_name=lambda: line, cache_policy=NO_CACHE)
                workspace.used[folder] = as_task(make)(return_state=True).result()
                pa.default_memory_pool().release_unused()  # or the next step's peak would add to this one's
            return workspace.used[folder]

        return run

    return decorate
