from datetime import date

import pyarrow.parquet as pq
import pytest

from ideation_space_eval.tables.accounting import DROPOUTS, NOTICES
from ideation_space_eval.tables.novelty import IDEAS
from ideation_space_eval.tables.sources import CITATIONS, REVIEWS, SUBMISSIONS
from ideation_space_eval.tasks import sources
from ideation_space_eval.workspace.layout import Workspace

pytestmark = pytest.mark.usefixtures("without_prefect")


def saved(folder, name, *rows):
    (folder / name).write_text("\n".join(rows))
    return [folder / name]


def test_citations_that_leave_the_corpus_or_loop_become_dropouts(tmp_path):
    workspace = Workspace(tmp_path)
    papers = saved(tmp_path, "papers.csv", "id,title,abstract", "a,T,", "2301.00001,T,")
    edges = saved(
        tmp_path, "edges.csv", "citing_id,cited_id", "a,2301.00001", "a,2301.00001v2", "a,a", "a,z", "z,a"
    )
    corpus = sources.import_papers(workspace, papers, True)
    made = sources.import_citations(workspace, edges, corpus)
    assert made.read(CITATIONS).to_pylist() == [{"citing_id": "a", "cited_id": "2301.00001"}]
    assert {row["item_id"]: row["reason"] for row in made.read(DROPOUTS).to_pylist()} == {
        "a a": "the paper cites itself",
        "a z": "the cited paper is not in the corpus",
        "z a": "the citing paper is not in the corpus",
    }
    assert len(sources.import_citations(workspace, [], corpus).read(CITATIONS)) == 0


def test_submissions_and_ideas_get_their_dataset_and_default_date(tmp_path):
    workspace, day = Workspace(tmp_path), date(2024, 1, 1)
    files = saved(tmp_path, "queries.csv", "id,title,abstract", "q,T,A")
    made = sources.import_submissions(workspace, "mine", files, day, False)
    assert made.read(SUBMISSIONS, ["dataset", "deadline"]).to_pylist() == [
        {"dataset": "mine", "deadline": day}
    ]
    assert len(made.read(REVIEWS)) == 0
    made = sources.import_ideas(workspace, "mine", files, day, False)
    assert made.read(IDEAS, ["dataset", "date"]).to_pylist() == [{"dataset": "mine", "date": day}]


def test_without_a_cutoff_the_dates_of_ideas_are_ignored_aloud(tmp_path):
    files = saved(tmp_path, "ideas.csv", "id,title,abstract,date", "a,T,A,2020", "b,T,A,soon")
    made = sources.import_ideas(Workspace(tmp_path), "mine", files, None, True)
    assert made.read(IDEAS)["date"].to_pylist() == [None, None]
    assert "the date of 1 of its rows is ignored" in made.read(NOTICES)["notice"][0].as_py()


def test_the_same_labels_in_another_form_and_order_have_the_same_content(tmp_path):
    workspace = Workspace(tmp_path)
    trec = sources.import_labels(workspace, "mine", saved(tmp_path, "qrels", "q 0 b 0", "q 0 a 1"))
    table = sources.import_labels(workspace, "mine", saved(tmp_path, "labels.csv", "q;a;1", "q;b;0"))
    assert trec.content_id == table.content_id
    assert pq.read_table(trec.folder / "labels.parquet")["relevance"].to_pylist() == [1, 0]
