import json
from urllib.parse import unquote

import ir_measures
import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st
from typer.testing import CliRunner

from ideation_space_eval.cli import app
from ideation_space_eval.errors import IdeationError
from ideation_space_eval.export import beir, trec
from ideation_space_eval.export.folder import file_name
from ideation_space_eval.sources.corpus import read_papers
from ideation_space_eval.sources.labels import read_labels
from ideation_space_eval.sources.submissions import read_submissions
from tests.sample import sample_rows

THEIRS = {"recall": ir_measures.R, "ndcg": ir_measures.nDCG, "hit_rate": ir_measures.Success}


def export(tour, folder, *options):
    return CliRunner().invoke(app, ["export", str(folder), "--workspace", str(tour), *options])


@pytest.fixture(scope="module")
def exported(tour, tmp_path_factory):
    folder = tmp_path_factory.mktemp("l'export [1]")
    assert export(tour, folder).exception is None
    return folder / "sample"


def test_ir_measures_gives_every_leaderboard_figure_from_the_export(exported, tour, query):
    boards = query(
        tour,
        """select label_set, relation, system, list((measure, k, value))
           from retrieval_leaderboard group by all""",
    )
    assert {"any", "method"} <= {relation for _, relation, *_ in boards}
    for label_set, relation, system, cells in boards:
        runs = (exported / "trec/runs" / kind / f"{file_name(system)}.txt" for kind in (relation, "any"))
        ours = {THEIRS[measure] @ k: value for measure, k, value in cells}
        theirs = ir_measures.calc_aggregate(
            ours,
            ir_measures.read_trec_qrels(str(exported / f"trec/qrels/{label_set}.{relation}.txt")),
            ir_measures.read_trec_run(str(next(path for path in runs if path.exists()))),
        )
        assert theirs == pytest.approx(ours, abs=1e-9)


def test_the_beir_folder_holds_only_eligible_papers_and_each_querys_exclusions(exported):
    (deadline,) = {row["deadline"] for row in sample_rows("submissions")}
    eligible = {row["paper_id"] for row in sample_rows("papers") if row["published"] <= deadline}
    assert set(read_papers([exported], True)["paper_id"].to_pylist()) == eligible
    assert len(eligible) < len(sample_rows("papers"))
    queries = [json.loads(line) for line in (exported / "queries.jsonl").read_text("utf-8").splitlines()]
    excluded = {row["_id"]: row["metadata"]["exclude"] for row in queries if row["metadata"]["exclude"]}
    assert excluded == {"tour-01": ["sample:135"], "tour-03": ["sample:137"]}


def test_the_beir_folder_reads_back_as_it_was(exported):
    submissions = read_submissions([exported], None, True)[0].to_pylist()
    assert [(row["title"], row["abstract"], str(row["deadline"])) for row in submissions] == [
        (row["title"], row["abstract"], row["deadline"]) for row in sample_rows("submissions")
    ]
    assert read_labels([exported / "qrels/model.any.tsv"]) == read_labels(
        [exported / "trec/qrels/model.any.txt"]
    )


def test_the_card_names_the_labels_makers_the_rules_and_the_baselines(exported):
    card = (exported / "README.md").read_text("utf-8")
    assert all(fact in card for fact in ("no benchmark", "model-labelled", "metadata.exclude", "bm25"))


def test_nothing_is_overwritten_and_one_label_set_can_be_chosen(exported, tour, tmp_path):
    assert "exists already" in str(export(tour, exported.parent).exception)
    assert "Did you mean 'model'" in str(export(tour, tmp_path, "--label-set", "modle").exception)
    assert export(tour, tmp_path, "--label-set", "evidence").exception is None
    assert sorted(path.name for path in tmp_path.glob("*/qrels/*")) == ["evidence.any.tsv", "test.tsv"]


def test_the_labels_hold_exact_ids_and_no_formula(tmp_path):
    qrels = {"query_id": ["-bdp_8Itjwp"], "doc_id": ["@voss2020"], "relevance": [1]}
    beir.write_split(tmp_path / "a.tsv", pa.table(qrels))
    assert read_labels([tmp_path / "a.tsv"]).drop_columns("relation").to_pydict() == qrels
    for formula in "=1+1", "-cmd|'x'!A1", "@SUM(A1)":
        with pytest.raises(IdeationError, match="as a formula"):
            beir.write_split(tmp_path / "b.tsv", pa.table(qrels | {"doc_id": [formula]}))


SCORES = st.floats(allow_nan=False, allow_infinity=False) | st.sampled_from([0.0, 0.5, 0.5 + 1e-12, -1e-60])


@given(st.lists(st.lists(SCORES, min_size=1, max_size=6), min_size=1, max_size=3))
def test_exported_scores_fall_strictly_in_single_precision(lists):
    scores = np.concatenate([sorted(scores, reverse=True) for scores in lists])
    ranks = np.concatenate([np.arange(len(scores), dtype=np.int32) + 1 for scores in lists])
    single = trec.falling(scores, ranks)
    assert np.isfinite(single).all() and (single[1:] < single[:-1])[ranks[1:] > 1].all()
    np.testing.assert_allclose(single, scores.clip(-1e38, 1e38), rtol=1e-5, atol=1e-40)


def test_ids_with_spaces_stay_one_cell_and_names_stay_one_file(tmp_path):
    ids = ["Smith 2020", "50%"]
    run = pa.table({"query_id": ["q", "q"], "doc_id": ids, "rank": [1, 2], "score": [0.9001, 0.9]})
    trec.write_run(tmp_path / "run", run, "my system", trec.spelling(ids))
    rows = list(ir_measures.read_trec_run(str(tmp_path / "run")))
    assert [(unquote(row.doc_id), row.score) for row in rows] == [("Smith 2020", 0.9001), ("50%", 0.9)]
    assert file_name("../dense:title") == "%2E.%2Fdense%3Atitle"
