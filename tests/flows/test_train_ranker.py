import re

import pytest

from ideation_space_eval.config import load_config
from ideation_space_eval.errors import IdeationError
from ideation_space_eval.flows.train import train_best
from ideation_space_eval.retrieval.ranker import Ranker
from ideation_space_eval.retrieval.systems import resolve_system
from ideation_space_eval.tasks import train_ranker

pytestmark = pytest.mark.usefixtures("prefect_server")


def test_a_trained_ranker_names_its_queries_and_spares_those_with_imported_labels(workspace):
    config = workspace / "ideation.toml"
    with pytest.raises(IdeationError, match=r"`submissions` under \[training\]"):
        train_best(str(workspace))
    config.write_text(config.read_text() + '\n[training]\nsubmissions = ["sample"]\n')
    with pytest.raises(IdeationError, match="Only 0 submissions"):
        train_best(str(workspace))

    labels = workspace / "sample/labels.csv"
    header, *rows = labels.read_text().splitlines(keepends=True)
    labels.write_text(header + "".join(row for row in rows if "tour-02" in row))
    settings = config.read_text()
    config.write_text(settings + "cutoff = 2001-01-01\n")
    with pytest.raises(IdeationError, match=r"Only 0 submissions .*2001-01-01"):
        train_best(str(workspace))

    config.write_text(settings)
    path = train_best(str(workspace))
    config.write_text(
        re.sub(r"\[retrieval\]", '[retrieval]\nranker = "trained/ranker.json.gz"', config.read_text())
    )
    system = resolve_system("best", load_config(config), workspace)
    assert system.ranker == path and system.trained_on.startswith("the references of 11 submissions")
    assert {"tour-01", "sample:135"} <= set(system.training_ids) and "tour-02" not in system.training_ids


def test_of_too_many_submissions_a_draw_is_learnt_from_and_only_it_is_named(workspace, monkeypatch):
    monkeypatch.setattr(train_ranker, "MOST_SUBMISSIONS", 6)
    config, labels = workspace / "ideation.toml", workspace / "sample/labels.csv"
    config.write_text(config.read_text() + '\n[training]\nsubmissions = ["sample"]\n')
    labels.write_text("".join(labels.read_text().splitlines(keepends=True)[:2]))
    ranker = Ranker.load(train_best(str(workspace)))
    assert ranker.trained_on.startswith("the references of 6 submissions")
    assert sum(name.startswith("tour-") for name in ranker.training_ids) == 6
