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
        elif folder.suffix == ".partial" or time.time() - folder.stat().st_mtime > KEEP_UNUSED_S:
            shutil.rmtree(folder)
    for left_by_a_kill in [*workspace.folder.glob(".*.partial*"), *workspace.vectors.glob("*/.*.partial")]:
        shutil.rmtree(left_by_a_kill) if left_by_a_kill.is_dir() else left_by_a_kill.unlink()
