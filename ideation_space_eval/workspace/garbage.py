"""Keeps months of scheduled runs from filling the disk. Only derived files are ever deleted.

Call these under the workspace's lock.
"""

import os
import shutil
import time
from collections.abc import Container, Iterable
from datetime import timedelta
from pathlib import Path

from ideation_space_eval.workspace.files import PARTIALS
from ideation_space_eval.workspace.layout import Workspace

KEEP_ARTIFACTS = timedelta(days=7)  # long enough to take a system out and put it back for nothing
KEEP_VECTORS = timedelta(days=30)  # they may have taken hours
KEEP_GRAPHS = 8  # more models than a workspace runs in int8 at one time


def collect_artifacts(workspace: Workspace) -> None:
    """Spares those that the published build names, and those of the flow run in hand."""
    records = [file for file in (workspace.last_build, workspace.next_build) if file.exists()]
    named = b"".join(file.read_bytes() for file in records)  # unparsed, so that a damaged one counts too
    folders = list(workspace.artifacts.glob("*/"))
    published = {folder for folder in folders if f'"{folder.name}"'.encode() in named}
    _collect(folders, {*published, *workspace.used}, KEEP_ARTIFACTS)
    # The scratch folders of killed notebooks. They take no lock, so only age shows that one is abandoned.
    _collect(workspace.cache.glob("tmp*/"), (), KEEP_ARTIFACTS)


def collect_vectors(workspace: Workspace, in_use: Container[Path]) -> None:
    folders, tracked = list(workspace.vectors.glob("*/")), workspace.cache / ".vectors-tracked"
    # Release 0.1 did not record use, so the time out of use of its vectors starts now.
    _collect(folders, in_use if tracked.exists() else folders, KEEP_VECTORS)
    tracked.touch()


def collect_graphs(workspace: Workspace) -> None:
    """Keeps the newest int8 graphs. Use is not recorded, as a missing one is made again in seconds."""
    graphs = sorted(workspace.models.glob("*.onnx"), key=lambda graph: graph.stat().st_mtime)
    for graph in graphs[:-KEEP_GRAPHS]:
        graph.unlink()


def remove_unfinished(workspace: Workspace) -> None:
    """What killed runs were writing. Call it before any work, which may need the space."""
    lasting = [workspace.folder, workspace.history, workspace.frozen, *workspace.raw.glob("**/")]
    caches = [workspace.cache, *workspace.cache.glob("*/"), *workspace.vectors.glob("*/")]
    for folder in lasting + caches:
        for partial in folder.glob(PARTIALS):
            if partial.is_dir():
                shutil.rmtree(partial)
            else:
                partial.unlink(missing_ok=True)


def _collect(folders: Iterable[Path], in_use: Container[Path], keep: timedelta) -> None:
    """A folder's time says when it was last in use."""
    for folder in folders:
        if folder in in_use:
            os.utime(folder)
        elif time.time() - folder.stat().st_mtime > keep.total_seconds():
            shutil.rmtree(folder)
