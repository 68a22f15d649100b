"""The study's real scores, joined to made-up texts. No figure here comes from those texts."""

import json
import shutil

import pytest

from ideation_space_eval.errors import IdeationError
from ideation_space_eval.sources.ai_researcher import read_ai_researcher
from tests.stand_ins.ai_researcher import write_texts


@pytest.fixture
def release(shared):
    return shared / "novelty" / "ai-researcher" / "reviews_ideation"


def test_clean_ids_give_98_ideas_and_an_exact_join_the_papers_93(release, tmp_path):
    ideas = read_ai_researcher([release.parent, write_texts(release, tmp_path / "unpacked")], None)
    papers = [idea for idea in ideas if json.loads(idea["attributes"])["joins_exactly"] == "1"]
    counts = [(len(part), sum(len(idea["ratings"]) for idea in part)) for part in (ideas, papers)]
    assert counts == [(98, 228), (93, 216)]
    for idea in ideas:
        assert f"A stand-in for {idea['idea_id']}." in idea["abstract"] and "Fallback" in idea["abstract"]
        assert json.loads(idea["attributes"])["written_by_ai"] == str(int(idea["idea_id"].endswith("_AI")))


def test_missing_texts_are_an_error_that_says_what_to_download(release, tmp_path):
    with pytest.raises(IdeationError, match="49 AI ideas are missing") as error:
        read_ai_researcher([release], None)
    assert "1Z2Nd7WNNks-eCoqUgPzx1_ovYqU8OiPx and unpack its Human_Ideas_Txt_Processed/" in str(error.value)
    min(write_texts(release, tmp_path).glob("Human*/*.txt")).write_text("")
    with pytest.raises(IdeationError, match="1 Human ideas are missing.*first line must be"):
        read_ai_researcher([release, tmp_path], None)


def test_reviews_that_are_absent_or_damaged_are_named(release, tmp_path):
    with pytest.raises(IdeationError, match="Copy the folder reviews_ideation"):
        read_ai_researcher([tmp_path], None)
    shutil.copy(release / "id_title_mapping.csv", tmp_path)
    (tmp_path / "data_points_all_anonymized.json").write_text("<html>")
    with pytest.raises(IdeationError, match="is not as published"):
        read_ai_researcher([tmp_path], None)
