import shutil
from datetime import date
from uuid import uuid4

import pyarrow.parquet as pq
import pytest

from ideation_space_eval.errors import IdeationError
from ideation_space_eval.tables.ground_truth import QRELS
from ideation_space_eval.tables.queries import QUERIES
from ideation_space_eval.tables.sources import PAPERS
from ideation_space_eval.workspace.artifacts import make_artifact
from ideation_space_eval.workspace.build import Build, Dataset, GroundTruth, stamp_of
from ideation_space_eval.workspace.frozen import freeze, thaw
from ideation_space_eval.workspace.layout import Workspace

TEXTS = [("a", "Sparse nets", "Über pruning."), ("b", "Dense nets", "")]


def published(folder, texts=TEXTS, grade=1, **parquet_options):
    workspace = Workspace(folder)

    def artifact(table, rows, **constants):
        def fill(out):
            pq.write_table(
                table.of(rows, **constants), out.folder / f"{table.name}.parquet", **parquet_options
            )

        return make_artifact(workspace, workspace.artifacts / f"step-{uuid4().hex}", fill)

    papers = [dict(zip(("paper_id", "title", "abstract"), row, strict=True)) for row in texts]
    corpus = artifact(PAPERS, papers, published=date(2020, 1, 2))
    queries = artifact(
        QUERIES, [{"query_id": "q", "title": "T", "abstract": "A"}], kind="submission", dataset="d"
    )
    qrels = artifact(
        QRELS, [{"query_id": "q", "doc_id": "a"}], label_set="l", relation="any", relevance=grade
    )
    empty = make_artifact(workspace, workspace.artifacts / "step-empty", lambda out: None)
    unused = dict.fromkeys(["submissions", "own_versions", "references", "candidates"], empty)
    truth = GroundTruth(
        corpus=corpus,
        citations=empty,
        titles=empty,
        datasets={"d": Dataset(queries=queries, qrels={"l": qrels}, **unused)},
        artifacts=[corpus, queries, qrels, empty],
    )
    Build(build_id="b", database_stamp=(0, 0), ground_truth=truth, results=None).save(workspace)
    return truth


def test_content_id_is_the_same_in_every_release(tmp_path):
    assert published(tmp_path).content_id == "0dcc810db4e1684e194b"


def test_content_id_ignores_row_order_and_how_the_files_were_written(tmp_path, monkeypatch):
    first = published(tmp_path)
    content_id = first.content_id
    monkeypatch.setattr("ideation_space_eval.workspace.content.BATCH_ROWS", 1)
    second = published(tmp_path, TEXTS[::-1], compression="gzip", row_group_size=1)
    assert first.corpus.content_id != second.corpus.content_id
    assert second.content_id == content_id


def test_content_id_follows_labels_and_texts(tmp_path):
    shifted = [("a", "Sparse netsD", "Über pruning."), ("b", "ense nets", "")]
    truths = [published(tmp_path), published(tmp_path, grade=0), published(tmp_path, shifted)]
    assert len({truth.content_id for truth in truths}) == 3


def test_frozen_truth_outlasts_later_builds_the_cache_and_a_move(tmp_path):
    content_id = published(tmp_path / "old").content_id
    freeze(Workspace(tmp_path / "old"), "v1")
    published(tmp_path / "old", grade=0)
    with pytest.raises(IdeationError, match="never replaced"):
        freeze(Workspace(tmp_path / "old"), "v1")
    shutil.rmtree(tmp_path / "old" / "cache")
    moved = Workspace((tmp_path / "old").rename(tmp_path / "new [2]"))
    assert thaw(moved, "v1").content_id == content_id
    assert len(moved.used) == 4


@pytest.mark.parametrize("damage", [lambda data: data[:-1], lambda data: data[::-1]])
def test_damaged_frozen_truth_is_refused(tmp_path, damage):
    published(tmp_path)
    freeze(Workspace(tmp_path), "v1")
    [file] = tmp_path.glob("frozen/v1/*/qrels.parquet")
    file.write_bytes(damage(file.read_bytes()))
    for _ in range(2):
        with pytest.raises(IdeationError, match="lost or changed"):
            thaw(Workspace(tmp_path), "v1")


def test_an_announced_build_counts_from_the_rename_of_its_database(tmp_path):
    workspace, truth = Workspace(tmp_path), published(tmp_path)

    def announced(build_id):
        draft = tmp_path / "draft"
        draft.write_text(build_id)
        build = Build(build_id=build_id, database_stamp=stamp_of(draft), ground_truth=truth, results=None)
        build.announce(workspace)
        return draft

    draft = announced("second")
    assert Build.last(workspace).build_id == "b"
    draft.replace(workspace.database)
    assert Build.last(workspace).build_id == "second"
    announced("never renamed")
    assert Build.last(workspace).build_id == "second"


def test_mistakes_name_their_remedy(tmp_path):
    workspace = Workspace(tmp_path)
    with pytest.raises(IdeationError, match="rebuild-ground-truth"):
        freeze(workspace, "v1")
    published(tmp_path)
    with pytest.raises(IdeationError, match="cannot name a folder"):
        freeze(workspace, "../v1")
    freeze(workspace, "iclr-v1")
    with pytest.raises(IdeationError, match="Did you mean 'iclr-v1'"):
        thaw(workspace, "iclr-1")
