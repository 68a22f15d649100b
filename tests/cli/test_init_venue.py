from datetime import date

import pytest

from ideation_space_eval.config import load_config


def test_any_venue_is_given_by_id_and_deadline(ideation, tmp_path):
    done = ideation("init", tmp_path, "--venue", "NeurIPS.cc/2025/Conference", "--deadline", "2025-05-15")
    assert done.returncode == 0, done.stderr
    assert load_config(tmp_path / "ideation.toml").submissions["neurips2025"].deadline == date(2025, 5, 15)


@pytest.mark.parametrize(
    ("venue", "remedy"),
    [("ICRL 2025", "Did you mean 'ICLR 2025'"), ("NeurIPS.cc/2025/Conference", "--deadline")],
)
def test_unusable_venue_writes_nothing(ideation, tmp_path, venue, remedy):
    done = ideation("init", tmp_path / "new", "--venue", venue)
    assert done.returncode == 1 and remedy in done.stderr
    assert not (tmp_path / "new").exists()
