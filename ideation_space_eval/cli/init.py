"""`ideation init`."""

import re
import shlex
import shutil
from datetime import date, datetime
from pathlib import Path
from string import Template
from typing import Annotated

import typer

from ideation_space_eval.cli.options import WorkspaceOption
from ideation_space_eval.errors import IdeationError
from ideation_space_eval.progress import say
from ideation_space_eval.workspace.layout import Workspace

PACKAGE = Path(__file__).parents[1]


def init(
    folder: Annotated[Path | None, typer.Argument(metavar="[DIR]", help="Where to write it.")] = None,
    venue: Annotated[
        str | None, typer.Option(help='Such as "ICLR 2025", or an OpenReview venue\'s id.')
    ] = None,
    deadline: Annotated[
        datetime | None, typer.Option(formats=["%Y-%m-%d"], help="When papers were due, unless it is ICLR.")
    ] = None,
    workspace: WorkspaceOption = None,
) -> None:
    """Write a workspace: the bundled sample, or with --venue one that is fetched and labelled."""
    space = Workspace(folder or workspace)
    option = (
        "" if space.folder == Workspace().folder else f" --workspace {shlex.quote(str(folder or workspace))}"
    )
    _refuse_to_replace(space.config)
    if venue is None:
        if deadline:
            raise IdeationError("--deadline is a venue's. Give --venue too, or leave it out.")
        _refuse_to_replace(space.folder / "sample")
        shutil.copytree(PACKAGE / "sample", space.folder / "sample", copy_function=shutil.copyfile)
        shutil.copyfile(PACKAGE / "workspace" / "sample.toml", space.config)
        say(f"Wrote {space.config}. Next: ideation run{option}")
        return
    config = _live_config(" ".join(venue.split()), deadline.date() if deadline else None)
    space.folder.mkdir(parents=True, exist_ok=True)
    space.config.write_text(config, encoding="utf-8")
    say(
        f"Wrote {space.config}. Next:\n"
        "  export OPENREVIEW_USERNAME=... OPENREVIEW_PASSWORD=...    # or OPENREVIEW_TOKEN\n"
        "  export OPENAI_API_KEY=...\n"
        f"  ideation rebuild-ground-truth --dry-run{option}    # fetches, and prices the labels\n"
        f"  ideation run{option}    # labels and evaluates"
    )


def _refuse_to_replace(path: Path) -> None:
    if path.exists():
        raise IdeationError(f"{path} exists already, and nothing was changed. Name another folder.")


def _live_config(venue: str, deadline: date | None) -> str:
    from ideation_space_eval.sources.openreview.venues import find_venue

    if "/" in venue and not deadline and not venue.startswith("ICLR.cc/"):
        raise IdeationError(f"The deadline of {venue} is not known. Give it, as in --deadline 2025-05-15.")
    dataset = re.sub(r"\.cc|/conference|[^a-z0-9]", "", find_venue(venue, deadline).id.lower())
    return Template((PACKAGE / "workspace" / "live.toml").read_text(encoding="utf-8")).substitute(
        dataset=dataset, venue=venue, deadline=f"deadline = {deadline}\n" if deadline else ""
    )
