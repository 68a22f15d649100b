"""Ground truths kept under a name: whole copies outside the cache, which nothing overwrites or deletes."""

import re
import shutil
from pathlib import Path

from pydantic import ValidationError

from ideation_space_eval.errors import IdeationError, unknown
from ideation_space_eval.workspace.artifacts import Artifact, Output, make_artifact
from ideation_space_eval.workspace.build import Build, GroundTruth
from ideation_space_eval.workspace.files import atomic_folder
from ideation_space_eval.workspace.layout import Workspace

RECORD = "ground_truth.json"


def freeze(workspace: Workspace, name: str) -> GroundTruth:
    """Keeps the published ground truth. Call it under the workspace's lock."""
    if not re.fullmatch(r"\w[\w.-]{0,59}", name):
        raise IdeationError(f"'{name}' cannot name a folder. Use up to 60 letters, digits, dots and dashes.")
    folder = workspace.frozen / name
    if folder.exists():
        raise IdeationError(
            f"{folder} exists, and a frozen ground truth is never replaced. Choose another name."
        )
    if not (build := Build.last(workspace)):
        raise IdeationError("There is no ground truth to freeze. Run `ideation rebuild-ground-truth` first.")
    truth = build.ground_truth
    record = truth.model_dump_json(indent=2)
    with atomic_folder(folder) as partial:
        for artifact in truth.artifacts:
            # Named by content: back in the cache, it must not pass for what its step would make today.
            kept = f"{artifact.folder.name.rpartition('-')[0]}-{artifact.content_id}"
            shutil.copytree(artifact.folder, partial / kept, dirs_exist_ok=True)
            record = record.replace(f'"{artifact.folder.name}"', f'"{kept}"')
        (partial / RECORD).write_text(record, encoding="utf-8")
    return truth


def thaw(workspace: Workspace, name: str) -> GroundTruth:
    """Puts a frozen ground truth back in the cache, and into the build in hand."""
    folder = find_frozen(workspace, name)
    try:
        record = (folder / RECORD).read_bytes()
        for artifact in GroundTruth.model_validate_json(record, context=folder).artifacts:
            _restore(workspace, artifact)
    except FileNotFoundError, ValidationError:
        raise _damaged(folder) from None
    truth = GroundTruth.model_validate_json(record, context=workspace.artifacts)
    workspace.used |= {artifact.folder: artifact for artifact in truth.artifacts}
    return truth


def find_frozen(workspace: Workspace, name: str) -> Path:
    known = [folder.name for folder in workspace.frozen.glob("[!.]*/")]
    if name not in known:
        raise IdeationError(
            f"{unknown('frozen ground truth', name, known)} `ideation freeze NAME` makes one."
        )
    return workspace.frozen / name


def _restore(workspace: Workspace, kept: Artifact) -> None:
    folder = workspace.artifacts / kept.folder.name
    cached = Artifact.open(folder)
    if cached and cached.content_id == kept.content_id:
        return

    def copy(out: Output) -> None:
        shutil.copytree(kept.folder, out.folder, dirs_exist_ok=True)

    if make_artifact(workspace, folder, copy).content_id != kept.content_id:
        raise _damaged(kept.folder)


def _damaged(folder: Path) -> IdeationError:
    return IdeationError(f"{folder} has lost or changed files since it was frozen. Restore it from a backup.")
