"""Where things lie in a workspace, and who may write to it."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from ideation_space_eval.errors import IdeationError
from ideation_space_eval.progress import say

if TYPE_CHECKING:
    from ideation_space_eval.workspace.artifacts import Artifact

FORMAT_VERSION = 1


class Workspace:
    def __init__(self, folder: str | Path | None = None) -> None:
        self.folder = Path(folder or os.environ.get("IDEATION_WORKSPACE") or ".").expanduser().resolve()
        self.config = self.folder / "ideation.toml"
        self.database = self.folder / "ideation.duckdb"
        self.report = self.folder / "report.html"
        self.data_docs = self.folder / "data_docs"
        # Slow or paid for, or not to be had again: nothing deletes these.
        self.raw = self.folder / "raw"
        self.history = self.folder / "history"
        self.frozen = self.folder / "frozen"
        self.server = self.folder / "server"
        # Derived: whatever is deleted here is computed again.
        self.cache = self.folder / "cache"
        self.artifacts = self.cache / "artifacts"
        self.vectors = self.cache / "vectors"
        self.models = self.cache / "models"
        self.prefect = self.cache / "prefect"
        self.last_build = self.cache / "build.json"
        self.next_build = self.cache / "next_build.json"
        self._format = self.folder / ".format-version"
        # Where steps send their shards. It shapes no result, so no key has it.
        self.cluster: str | None = None
        # What steps have made or reused through this object: the content of the build in hand.
        self.used: dict[Path, Artifact] = {}

    @classmethod
    def open(cls, folder: str | Path | None = None) -> Workspace:
        """The workspace in `folder`, else in `IDEATION_WORKSPACE`, else in the current folder."""
        workspace = cls(folder)
        if not workspace.config.exists():
            raise IdeationError(
                f"There is no ideation.toml in {workspace.folder}. "
                "Name a workspace with --workspace DIR, or make one with `ideation init DIR`."
            )
        workspace._checked_format()
        return workspace

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Queues behind any other writer. The lock is the operating system's, so a kill releases it."""
        from filelock import FileLock, Timeout  # kept off the start-up of commands that only read

        lock = FileLock(self.folder / ".lock", is_singleton=True, thread_local=True)
        try:
            lock.acquire(blocking=False)
        except Timeout:
            say(f"Another run is writing to {self.folder}. Waiting for it to end; Ctrl-C gives up.")
            lock.acquire()
        try:
            if not self._checked_format():  # again, since the run ahead may have been a newer release's
                self._format.write_text(f"{FORMAT_VERSION}\n")
            yield
        finally:
            lock.release()

    @contextmanager
    def aside(self) -> Iterator[Workspace]:
        """The same cache, but what steps make through this object stays out of the published build."""
        aside = Workspace(self.folder)
        aside.cluster = self.cluster
        try:
            yield aside
        finally:
            for folder in aside.used:
                os.utime(folder)  # else the clean-up would take it for unused

    def _checked_format(self) -> str:
        """The recorded version; empty before the first run."""
        version = self._format.read_text().strip() if self._format.exists() else ""
        if version not in ("", str(FORMAT_VERSION)):
            raise IdeationError(
                f"{self.folder} has format version {version}, and this release reads version "
                f"{FORMAT_VERSION}. Nothing was changed. Upgrade ideation-space-eval to open it."
            )
        return version
