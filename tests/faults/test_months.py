"""What months of scheduled runs leave on the disk."""

import os

import pytest

from ideation_space_eval.config import load_config
from ideation_space_eval.errors import IdeationError
from ideation_space_eval.flows.session import opened
from ideation_space_eval.flows.vectors_in_use import vectors_in_use
from ideation_space_eval.workspace.build import Build
from ideation_space_eval.workspace.garbage import KEEP_GRAPHS, collect_vectors
from ideation_space_eval.workspace.layout import Workspace


def age(*folders):
    for folder in folders:
        folder.mkdir(exist_ok=True)
        os.utime(folder, (0, 0))


def test_only_the_vectors_of_a_model_that_has_long_been_out_of_use_are_collected(workspace):
    space = Workspace(workspace)
    made = set(space.vectors.iterdir())
    age(*made, space.vectors / "last year's checkpoint")
    (space.vectors / "yesterday's checkpoint").mkdir()
    collect_vectors(space, vectors_in_use(space, load_config(space.config)))
    assert made and set(space.vectors.iterdir()) == {*made, space.vectors / "yesterday's checkpoint"}
    collect_vectors(space, in_use=())  # their time out of use starts now
    assert all(folder.exists() for folder in made)


def test_old_vectors_of_a_release_that_did_not_record_their_use_are_kept(tmp_path):
    space = Workspace(tmp_path)
    space.vectors.mkdir(parents=True)
    age(space.vectors / "used yesterday")
    for _ in range(2):
        collect_vectors(space, in_use=())
    assert (space.vectors / "used yesterday").exists()


def test_a_failing_run_collects_too_and_spares_the_published_build(workspace):
    space = Workspace(workspace)
    stale = [space.artifacts / "make_run-of-last-year", space.cache / "tmp_of_a_notebook"]
    age(*space.artifacts.iterdir(), *stale)
    with pytest.raises(IdeationError, match="every night"), opened(workspace):
        raise IdeationError("This run fails every night.")
    assert not any(folder.exists() for folder in stale)
    assert Build.last(space).results.runs


def test_only_the_newest_int8_graphs_are_kept(workspace):
    models = Workspace(workspace).models
    (in_use,) = models.iterdir()
    earlier = [models / f"checkpoint-{month}.onnx" for month in range(KEEP_GRAPHS + 3)]
    for month, graph in enumerate(earlier):
        graph.touch()
        os.utime(graph, (month, month))
    with opened(workspace):
        pass
    assert set(models.iterdir()) == {in_use, *earlier[4:]}
