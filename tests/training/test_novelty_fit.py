"""The fit, on made-up papers in which leading venues and high ratings both go with the word `prove`."""

from datetime import date
from itertools import product

import numpy as np
import pandas as pd
import pytest

from ideation_space_eval.novelty.best import load_rater
from ideation_space_eval.training.novelty import fit_rater, main, read_background, without_versions

WORDS = ["".join(letters) for letters in product("bdgkmnst", "aeiou", "bdgkmnst", "ao")]


def papers(count, seed):
    rng = np.random.default_rng(seed)
    is_strong = rng.random(count) < 0.5
    return pd.DataFrame(
        {
            "title": [" ".join(rng.choice(WORDS, 4)) for _ in is_strong],
            "abstract": [" ".join(rng.choice(WORDS, 65)) + " prove" * 6 * int(s) for s in is_strong],
            "published": [date(2020 + 3 * (row % 2), 1, 1) for row in range(count)],
            "venue": np.where(is_strong, "ICML 2020", "ICML Workshops 2020"),
            "date": "2022-09-28",
            "novelty": 2 + is_strong + rng.normal(0, 0.3, count),
        }
    )


@pytest.fixture(scope="module")
def background():
    return read_background(papers(600, 0))


def test_the_command_writes_weights_that_rate_unseen_papers(tmp_path, capsys):
    papers(600, 0).to_parquet(tmp_path / "corpus.parquet")
    papers(100, 1).to_csv(tmp_path / "ideas.csv")
    unseen = papers(60, 2)
    unseen.to_json(tmp_path / "test.jsonl", orient="records", lines=True, date_format="iso")
    files = {"ideas": "ideas.csv", "corpus": "corpus.parquet", "withhold": "test.jsonl", "out": "weights.xz"}
    main([f"--{option}={tmp_path / name}" for option, name in files.items()])
    assert "100 rated papers" in capsys.readouterr().out
    scores = [load_rater(tmp_path / "weights.xz").rate(f"A title\n{text}") for text in unseen["abstract"]]
    assert np.corrcoef(scores, unseen["novelty"])[0, 1] > 0.6


def test_a_papers_own_rating_never_reaches_its_score(background):
    ideas = papers(100, 1)
    ideas.loc[1, ["title", "abstract"]] = "A resubmission", ideas["abstract"][0]
    raters = [
        fit_rater(ideas.assign(novelty=ideas["novelty"] + lift * (ideas.index < 2)), background)
        for lift in (0, 3)
    ]
    reworded = f"Another title\n{ideas['abstract'][0][60:]}"
    before, after = (np.array([*rater.held_out[:2], rater.rate(reworded)]) for rater in raters)
    assert after == pytest.approx(before, abs=0.02)
    assert (raters[1].held_out - raters[0].held_out).max() > 0.05


def test_no_version_of_a_withheld_paper_teaches_its_venue(background):
    withheld = background.papers[:2].copy()
    withheld["title"] = [withheld["title"].iloc[0].upper(), "Another title"]
    withheld["abstract"] = ["Other words", withheld["abstract"].iloc[1]]
    kept = without_versions(background, withheld)
    assert not kept.papers.index.isin(withheld.index).any()
    assert len(kept.papers) == kept.vectors.shape[0] > 550
