import re
import shutil
from pathlib import Path

import pytest

from ideation_space_eval.config import load_config
from ideation_space_eval.encoding.encoder import INPUTS
from ideation_space_eval.encoding.spec import PRESETS
from ideation_space_eval.errors import IdeationError
from ideation_space_eval.novelty.scorers import SCORERS
from ideation_space_eval.retrieval.methods import METHODS

EXAMPLES = Path(__file__).parents[2] / "examples"


def load(example, folder):
    """Loads a copy of the example, beside an empty file for each that it names."""
    folder.mkdir()
    copy = Path(shutil.copy(example, folder))
    try:
        return load_config(copy)
    except IdeationError as error:
        for pattern in re.findall(r"Nothing matches '(.+?)'\.", str(error)):
            path = (folder / pattern.replace("*", "0")).resolve()
            assert path.is_relative_to(folder.parent)
            path.parent.mkdir(parents=True, exist_ok=True)
            path.touch()
    return load_config(copy)


@pytest.mark.parametrize("example", sorted(EXAMPLES.rglob("*.toml")), ids=lambda path: path.stem)
def test_an_example_parses_and_names_known_systems(example, tmp_path):
    config = load(example, tmp_path / "workspace")
    for base, _, input in (name.partition(":") for name in config.retrieval.systems):
        assert base in (*METHODS, *PRESETS, *config.systems) and input in ("", *INPUTS)
    for name in config.novelty.scorers:
        assert name in SCORERS or name.removeprefix("nearest:") in (*PRESETS, *INPUTS)


def test_the_papers_configuration_has_each_baseline_on_each_input(tmp_path):
    config = load(EXAMPLES / "paper.toml", tmp_path / "workspace")
    baselines = ("bm25", "e5", "specter2", "scincl")
    assert {f"{name}{input}" for name in baselines for input in ("", ":title", ":abstract")} <= set(
        config.retrieval.systems
    )
    assert config.encoder == PRESETS["specter2"]
    assert (config.llm.model, config.facets.decomposition) == ("gpt-5.2", "llm")
    assert config.submissions["iclr2025"].sample == 500
