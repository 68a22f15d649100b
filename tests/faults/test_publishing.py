"""One rebuild on a grown corpus, after a killed notebook, that dies just after its database is renamed."""

import json
import subprocess
import sys

import pytest

from ideation_space_eval.flows.ground_truth import build_ground_truth
from ideation_space_eval.flows.session import finish, opened
from ideation_space_eval.flows.stored_runs import rescore_stored_runs
from ideation_space_eval.workspace.build import Build
from ideation_space_eval.workspace.frozen import freeze
from ideation_space_eval.workspace.layout import Workspace

KILLED_NOTEBOOK = (
    "import duckdb, os, sys; c = duckdb.connect(sys.argv[1]); c.sql('delete from papers'); os._exit(1)"
)
NEW_PAPER = {"paper_id": "new", "title": "A late arrival", "abstract": "", "published": "2020-01-01"}


class Killed(BaseException):
    pass


@pytest.mark.usefixtures("without_prefect")
def test_every_reader_gets_the_new_build_with_the_size_of_the_corpus_searched(
    workspace, query, ideation, monkeypatch
):
    space = Workspace(workspace)
    old, save = Build.last(space), Build.save

    def save_only_the_old(build, workspace):
        if build.build_id != old.build_id:
            raise Killed
        save(build, workspace)

    subprocess.run([sys.executable, "-c", KILLED_NOTEBOOK, space.database])
    assert (workspace / "ideation.duckdb.wal").exists()
    with (workspace / "sample/papers.jsonl").open("a") as papers:
        print(json.dumps(NEW_PAPER), file=papers)
    monkeypatch.setattr(Build, "save", save_only_the_old)
    with pytest.raises(Killed), opened(workspace) as (writer, config):
        truth = build_ground_truth(writer, config, refresh=True)
        finish(writer, config, truth, rescore_stored_runs(writer, truth, config.retrieval.k))

    assert query(workspace, "select count(*) from papers") == [(151,)]
    assert query(workspace, "from ground_truth") == [(freeze(space, "v1").content_id,)]
    printed = ideation("leaderboard", "--workspace", workspace).stdout
    assert printed.count("; earlier corpus of 150 papers") == 3 and "151 papers" not in printed
