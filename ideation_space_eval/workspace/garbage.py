"""Keeps months of scheduled runs from filling the disk. Only derived files are ever deleted."""

import os
import shutil
import time

from ideation_space_eval.workspace.layout import Workspace

KEEP_UNUSED_S = 7 * 24 * 3600  # long enough to take a system out and put it back for nothing


def collect_garbage(workspace: Workspace) -> None:
    """Call it under the workspace's lock, once the build is published."""
    needed = workspace.last_build.read_text(encoding="utf-8")
    for folder in workspace.artifacts.iterdir():
        if folder in workspace.used or f'"{folder.name}"' in needed:
            os.utime(folder)
        elif folder.is_dir() and time.time() - folder.stat().st_mtime > KEEP_UNUSED_S:
            shutil.rmtree(folder)


def remove_unfinished(workspace: Workspace) -> None:
    """What killed runs were writing. Call it under the lock before any work, which may need the space."""
    caches = [workspace.cache, *workspace.cache.glob("*/"), *workspace.vectors.glob("*/")]
    for folder in (workspace.folder, workspace.history, *caches):
        for partial in folder.glob(f".{'[0-9a-f]' * 32}.partial*"):
            shutil.rmtree(partial) if partial.is_dir() else partial.unlink(missing_ok=True)
