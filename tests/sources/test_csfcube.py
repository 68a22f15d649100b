import shutil

import pytest

from ideation_space_eval.errors import IdeationError
from ideation_space_eval.sources.csfcube import ABSTRACTS, SPLITS, read_csfcube
from tests.csfcube import write_csfcube


def test_a_query_is_taken_out_of_its_own_pool(tmp_path):
    pool = read_csfcube(write_csfcube(tmp_path)).pools[0]
    assert (pool.query_id, pool.fold) == ("1_background", 1)
    assert pool.grades == {"3": 0, "4": 0, "5": 0, "6": 0, "7": 3}


def test_the_released_run_is_optional(tmp_path):
    shutil.rmtree(write_csfcube(tmp_path) / "eval_scripts")
    assert [pool.released for pool in read_csfcube(tmp_path).pools] == [None] * 6


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        (ABSTRACTS, None, "preds.jsonl is missing. Set `csfcube` to"),
        (ABSTRACTS, "<html>", "preds.jsonl is not as published"),
        (
            ABSTRACTS,
            '{"paper_id": 1, "title": "T", "abstract": []}',
            "lacks paper 3 of the pool 1_background",
        ),
        (SPLITS, '{"all": {"fold1_test": [], "fold2_test": []}}', "splits.json is not .*1_background"),
        ("test-pid2anns-csfcube-method.json", '{"1": {"cands": ["3"], "relevance_adju": []}}', "method.json"),
    ],
)
def test_a_damaged_file_is_named(tmp_path, name, text, message):
    path = write_csfcube(tmp_path) / name
    path.unlink() if text is None else path.write_text(text)
    with pytest.raises(IdeationError, match=message):
        read_csfcube(tmp_path)


def test_damaged_packed_abstracts_are_named(tmp_path):
    path = write_csfcube(tmp_path) / ABSTRACTS
    path.rename(f"{path}.zst")
    with pytest.raises(IdeationError, match="jsonl.zst is not as published"):
        read_csfcube(tmp_path)
