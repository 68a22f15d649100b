"""What users keep must open in every later release.

`format-1.tar.xz` is the workspace `unbroken.after` of conftest.py, after `ideation freeze v1`, without
all that is derived. Never make it again: a new format gets an archive of its own beside it.
"""

import tarfile
from datetime import timedelta
from pathlib import Path

import duckdb
import pytest

from ideation_space_eval.config import load_config
from ideation_space_eval.errors import IdeationError
from ideation_space_eval.publishing.database import write_database
from ideation_space_eval.publishing.history import keep_history
from ideation_space_eval.tables.llm import JUDGMENTS
from ideation_space_eval.tasks.llm import label_by_llm, price_labels
from ideation_space_eval.workspace import garbage
from ideation_space_eval.workspace.artifacts import read_all
from ideation_space_eval.workspace.frozen import thaw
from ideation_space_eval.workspace.layout import Workspace
from tests.faults.small import contents

CONTENT_ID = "7d0046ee7fd1ad0627b0"


@pytest.fixture
def stored(tmp_path):
    with tarfile.open(Path(__file__).with_name("format-1.tar.xz")) as archive:
        archive.extractall(tmp_path, filter="data")
    return Workspace.open(tmp_path)


def test_the_frozen_ground_truth_and_the_history_are_published_whole(stored):
    kept = [*stored.history.glob("*/*.parquet"), *stored.frozen.glob("v1/*/*.parquet")]
    for folder in {file.parent for file in kept}:
        (folder / ".DS_Store").write_text("left by a file manager")
    truth = thaw(stored, "v1")
    write_database(stored.database, truth.artifacts)
    keep_history(stored.database, stored)

    assert truth.model_copy(update={"artifacts": []}).content_id == CONTENT_ID  # computed, and not read
    with duckdb.connect(stored.database) as connection:
        builds = connection.sql("select ground_truth_id from builds order by build").fetchall()
        assert builds[1:] == [(CONTENT_ID,)]
        for name in ("papers", "submissions", "qrels", "judgments", "retrieval_history", "novelty_history"):
            rows = connection.read_parquet([str(file) for file in kept if file.stem == name])
            published = connection.table(name).select(*rows.columns)
            assert len(published) == len(rows) > 0 and not len(rows.except_(published))


def test_the_stored_replies_give_the_same_judgments_for_nothing(stored, without_prefect):
    truth, llm = thaw(stored, "v1"), load_config(stored.config).llm
    data = truth.datasets["sample"]
    inputs = (truth.corpus, data.submissions, data.candidates, None)
    assert price_labels(stored, llm, *inputs).calls == 0
    judged = label_by_llm(stored, "llm", "sample", llm, *inputs).read(JUDGMENTS)
    assert len(judged) and judged.to_pylist() == read_all(truth.artifacts, JUDGMENTS).to_pylist()


def test_collection_takes_what_is_stale_or_half_written_and_nothing_else(stored, monkeypatch):
    kept = contents(stored.folder)
    thaw(stored, "v1")
    stored.last_build.write_text("{}")
    lasting = (stored.folder, stored.history, stored.frozen, stored.raw / "openreview/pdfs")
    for folder in (*lasting, stored.cache, stored.artifacts, stored.vectors / "model"):
        (folder / f".{'0' * 32}.partial").mkdir(parents=True)
        (folder / f".{'1' * 32}.partial.wal").touch()
    garbage.remove_unfinished(stored)
    assert not list(stored.folder.rglob("*.partial*")) and any(stored.artifacts.iterdir())
    monkeypatch.setattr(garbage, "KEEP_ARTIFACTS", timedelta(seconds=-1))
    garbage.collect_artifacts(Workspace(stored.folder))
    assert contents(stored.folder) == kept | {stored.last_build: b"{}"}


def test_a_newer_format_that_arrives_while_a_run_queues_is_refused_untouched(stored):
    (stored.folder / ".format-version").write_text("2\n")
    with pytest.raises(IdeationError, match="format version 2"), stored.locked():
        pass
    assert (stored.folder / ".format-version").read_text() == "2\n"
