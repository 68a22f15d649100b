"""Times each command, view and Python call on a workspace that has run `bm25` and `dense`."""

import argparse
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import pyarrow as pa
from side_by_side import OURS, run

from ideation_space_eval import open_workspace
from ideation_space_eval.publishing.views import declared_views

IDEA = (
    "Pruning attention heads by their agreement",
    "Large models are slow to serve. We drop the heads that agree most with others. Accuracy is kept.",
)


class Newest:
    """A retriever that costs next to nothing, so that the time is the evaluation's own."""

    def retrieve(self, queries: pa.Table, corpus: pa.Table, k: int) -> list[dict[str, object]]:
        newest = corpus["paper_id"][-k:].to_pylist()
        return [
            {"query_id": query_id, "doc_id": doc_id, "score": score}
            for query_id in queries["query_id"].to_pylist()
            for score, doc_id in enumerate(newest)
        ]


def calls(folder: Path, scratch: Path) -> dict[str, Callable[[], object]]:
    workspace = open_workspace(folder)
    commands: dict[str, tuple[str | Path, ...]] = {
        "--help": (),
        "init": (scratch / "new",),
        "run": (),
        "leaderboard": (),
        "compare": ("dense", "bm25"),
        "sql": ("from retrieval_leaderboard",),
        "position": ("--title", IDEA[0], "--abstract", IDEA[1]),
        "sheet": (scratch / "sheet.csv",),
        "export": (scratch / "export",),
    }
    ideation = partial(run, OURS / "ideation", "--workspace", folder)
    return {
        **{f"ideation {name}": partial(ideation, name, *rest) for name, rest in commands.items()},
        **{f"view {view.name}": partial(workspace.sql, f"from {view.name}") for view in declared_views()},
        ".compare": partial(workspace.compare, "dense", "bm25"),
        ".position, the first": partial(workspace.position, *IDEA),
        ".position, a later one": partial(workspace.position, *reversed(IDEA)),
        ".evaluate": partial(workspace.evaluate, Newest()),
    }


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("workspace", type=Path)
    with TemporaryDirectory() as scratch:
        for name, call in calls(parser.parse_args().workspace, Path(scratch)).items():
            started = time.perf_counter()
            call()
            print(f"{name:<28}{time.perf_counter() - started:7.2f} s", flush=True)
