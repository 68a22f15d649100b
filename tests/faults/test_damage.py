"""Damaged and read-only files, where no whole run is needed."""

import os
import shutil
import subprocess

import numpy as np
import pytest

from ideation_space_eval.config.systems import DEFAULT_MODEL
from ideation_space_eval.encoding.int8 import int8_session
from ideation_space_eval.encoding.spec import DEFAULT_REVISION, download
from ideation_space_eval.encoding.vectors import VectorCache, new_matrix
from ideation_space_eval.sources.openreview.records import _text
from tests.faults.small import IDEATION, assert_clear_failure, contents
from tests.sample import sample_rows
from tests.stand_ins.papers import paper_pdf


def test_a_shard_cut_at_any_length_is_encoded_again(tmp_path):
    cache, texts = VectorCache(tmp_path), ["one", "two"]
    cache.add(texts, lambda chunk: (np.ones((2, 1, 4)), np.zeros(2, bool)))
    [(shard, whole)] = contents(tmp_path).items()
    assert cache.missing(texts) == []
    for length in [*range(0, len(whole), 7), len(whole) - 1]:
        shard.write_bytes(whole[:length])
        assert cache.missing(texts) == texts


def test_a_model_s_graph_that_was_cut_short_is_laid_out_again(tmp_path):
    kept = tmp_path / "graph.onnx"
    kept.write_bytes(b"\x08")
    session = int8_session(download(DEFAULT_MODEL, DEFAULT_REVISION), kept)
    assert len(session.get_inputs()) == 2 and kept.stat().st_size > 1_000_000


def test_a_pdf_whose_text_was_cut_short_is_read_again(tmp_path):
    paper, pdf = sample_rows("submissions")[0], tmp_path / "paper.pdf"
    pdf.write_bytes(paper_pdf(paper["title"], paper["abstract"], paper["body"], paper["references"]))
    whole = _text(pdf, tmp_path)
    os.truncate(tmp_path / "paper.json", 100)
    assert _text(pdf, tmp_path) == whole and whole["references"]


@pytest.mark.skipif(not hasattr(os, "posix_fallocate"), reason="This system cannot reserve space.")
def test_a_matrix_has_its_space_before_it_is_filled(tmp_path):
    matrix = new_matrix(tmp_path / "vectors.npy", (1_000, 384))
    assert (tmp_path / "vectors.npy").stat().st_blocks * 512 >= matrix.nbytes


def test_a_read_only_workspace_answers_and_refuses_to_run(workspace):
    obeying_permissions = ["setpriv", "--bounding-set=-dac_override"] if os.geteuid() == 0 else []
    if obeying_permissions and not shutil.which("setpriv"):
        pytest.skip("Nothing is read-only to root.")

    def ideation(*arguments):
        command = [*obeying_permissions, IDEATION, *arguments, "--workspace", workspace]
        return subprocess.run(command, capture_output=True, text=True, timeout=300)

    shutil.rmtree(workspace / "cache/models")  # so that `position` has something that it would save
    subprocess.run(["chmod", "-R", "a-w", workspace], check=True)
    try:
        assert "bm25" in ideation("leaderboard").stdout
        answer = ideation("position", "--title", "Adapters", "--abstract", "We merge low-rank adapters.")
        assert answer.returncode == 0 and "near-identical" in answer.stdout, answer.stderr
        assert_clear_failure(ideation("run"), str(workspace), "permissions")
    finally:
        subprocess.run(["chmod", "-R", "u+w", workspace], check=True)
