"""A workspace, for notebooks and scripts. Each call reads the latest published build."""

# Otherwise `inspect.signature`, as in a notebook's help, would need the types that are imported late.
from __future__ import annotations

import os
import subprocess
import sys
from collections.abc import Iterable, Mapping, Sequence
from datetime import date
from pathlib import Path
from tempfile import TemporaryFile
from typing import TYPE_CHECKING, Any

import duckdb
import pyarrow as pa

from ideation_space_eval.errors import IdeationError
from ideation_space_eval.plugins import Encoder, Retriever
from ideation_space_eval.publishing.connection import connect
from ideation_space_eval.publishing.scores import other_systems, published_scores
from ideation_space_eval.scoring import comparison
from ideation_space_eval.workspace.layout import Workspace

if TYPE_CHECKING:
    from ideation_space_eval.novelty.position import Position, Positioner
    from ideation_space_eval.retrieval.in_memory import Evaluation

# -P, since a file in the current folder must not shadow an installed package.
COMMAND = (sys.executable, "-P", "-c", "from ideation_space_eval.cli import main; main()")


def open_workspace(folder: str | Path | None = None) -> OpenWorkspace:
    """The workspace in `folder`, else in `IDEATION_WORKSPACE`, else in the current folder."""
    return OpenWorkspace(Workspace.open(folder).folder)


class OpenWorkspace:
    """Holds no file open and no lock, so it never blocks a run and needs no closing."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._positioners: dict[str, Positioner] = {}  # at most one, by build id

    def __repr__(self) -> str:
        return f"open_workspace({str(self.folder)!r})"

    def sql(self, query: str, parameters: Sequence[Any] | Mapping[str, Any] = ()) -> pa.Table:
        """`parameters` fill the query's `?` or `$name`. `.to_pandas()` makes the result a data frame."""
        with connect(Workspace(self.folder).database) as connection:
            try:
                rows = connection.sql(query, params=parameters)
                return pa.table({}) if rows is None else rows.to_arrow_table()
            except duckdb.Error as error:
                raise IdeationError(f'{error}\n`.sql("show tables")` lists what there is to read.') from None

    def run(self, frozen: str | None = None) -> None:
        """`ideation run`, in a process of its own: this one may have an event loop and Prefect settings."""
        command = [*COMMAND, "run", f"--workspace={self.folder}"]
        if frozen:
            command.append(f"--frozen={frozen}")
        environment = os.environ | {"PYTHONIOENCODING": "utf-8"}
        failure = ""
        with (
            TemporaryFile("w+", encoding="utf-8") as results,
            subprocess.Popen(
                command,
                stdout=results,
                stderr=subprocess.PIPE,
                env=environment,
                encoding="utf-8",
                errors="replace",
            ) as process,
        ):
            try:
                # Relayed, since a notebook shows only what passes through sys.stderr.
                for line in process.stderr or ():
                    if failure or line.startswith("Error: "):
                        failure += line
                    else:
                        print(line, end="", file=sys.stderr, flush=True)
                process.wait()
            finally:
                process.terminate()  # an interrupted cell must not leave the run holding the lock
            if process.returncode:
                cause = failure.removeprefix("Error: ").strip()
                raise IdeationError(
                    cause or "The run failed, and the last results stand. The cause is above."
                )
            results.seek(0)
            print(failure + results.read(), end="")

    def evaluate(
        self, system: Retriever | Encoder, name: str = "mine", trained_on: Iterable[str] = ()
    ) -> Evaluation:
        """Scores an object beside the published systems. `trained_on` holds submissions' or papers' ids."""
        from ideation_space_eval.retrieval.in_memory import evaluate

        if isinstance(system, str) or isinstance(trained_on, str):
            raise IdeationError("`system` is an object, and `trained_on` a list of ids. Neither is a text.")
        return evaluate(Workspace(self.folder), system, name, set(map(str, trained_on)))

    def compare(
        self,
        system: str | Evaluation,
        *others: str | Evaluation,
        dataset: str | None = None,
        label_set: str | None = None,
        relation: str | None = None,
        measure: str = "recall",
        k: int | None = None,
    ) -> pa.Table:
        """The rows of `ideation compare --json`: against `others`, else against every published system."""
        ours = self._scores(system)
        theirs = map(self._scores, others or other_systems(ours.name, self.folder))
        rows = comparison.compare(
            ours, list(theirs), dataset=dataset, label_set=label_set, relation=relation, measure=measure, k=k
        )
        return pa.Table.from_pylist(rows)

    def position(self, title: str, abstract: str, before: date | str | None = None) -> Position:
        """The nearest prior work per facet, and novelty. The first call on a build loads its indexes."""
        from ideation_space_eval.novelty.position import Positioner

        build_id = self.sql("select build_id from builds order by build desc limit 1")[0][0].as_py()
        if build_id not in self._positioners:
            self._positioners.clear()
            self._positioners[build_id] = Positioner(Workspace(self.folder))
        return self._positioners[build_id].position(title, abstract, before)

    def _scores(self, system: str | Evaluation) -> comparison.Scores:
        return published_scores(system, self.folder) if isinstance(system, str) else system
