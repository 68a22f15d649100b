from importlib.resources import files
from pathlib import Path

import pandas as pd
import pytest
from sklearn.metrics import cohen_kappa_score

from ideation_space_eval.tables.accounting import DROPOUTS, NOTICES
from ideation_space_eval.tables.ground_truth import SUBMISSION_REFERENCES
from ideation_space_eval.tasks import references as steps
from ideation_space_eval.tasks.evidence import label_by_evidence
from ideation_space_eval.tasks.queries import make_queries
from ideation_space_eval.tasks.sources import import_papers, import_submissions
from ideation_space_eval.workspace.layout import Workspace

SAMPLE = Path(str(files("ideation_space_eval"))) / "sample"
pytestmark = pytest.mark.usefixtures("without_prefect")


def labelled(folder, submissions_file):
    workspace = Workspace(folder)
    corpus = import_papers(workspace, [SAMPLE / "papers.jsonl"], False)
    submissions = import_submissions(workspace, "tour", [submissions_file], None, False)
    shared = ("tour", corpus, steps.index_titles(workspace, corpus))
    own = steps.find_own_versions(
        workspace, *shared, make_queries(workspace, "tour", "submission", submissions)
    )
    references = steps.resolve_references(workspace, *shared, submissions)
    candidates = steps.gather_candidates(workspace, *shared, submissions, references, own)
    return references, label_by_evidence(workspace, "tour", corpus, submissions, candidates)


def test_the_sample_gets_labels_that_agree_with_its_own(tmp_path):
    references, labels = labelled(tmp_path, SAMPLE / "submissions.jsonl")
    resolved = references.read(SUBMISSION_REFERENCES)["paper_id"]
    assert len(references.read(DROPOUTS)) == resolved.null_count == 24  # their titles are not in the corpus
    ours = pd.read_parquet(labels.folder / "labels.parquet")
    both = ours.merge(pd.read_csv(SAMPLE / "labels.csv"), on=["relation", "query_id", "doc_id"])
    assert cohen_kappa_score(both["relevance_x"], both["relevance_y"]) > 0.5
    assert ours.groupby("query_id")["relevance"].max().tolist() == [1] * 12
    assert len(labels.read(NOTICES)) == 0


def test_labels_made_without_a_body_come_with_a_notice(tmp_path):
    rows = pd.read_json(SAMPLE / "submissions.jsonl", lines=True).drop(columns="body")
    rows.to_json(tmp_path / "bare.jsonl", orient="records", lines=True)
    _, labels = labelled(tmp_path, tmp_path / "bare.jsonl")
    assert "12 submissions have no body" in labels.read(NOTICES)["notice"][0].as_py()
