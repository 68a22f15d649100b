"""A workspace from `init --venue`, with every service's address pointing at a stand-in.

Tests get these fixtures with `pytest_plugins = ["tests.flows.live"]`. PYTEST_DONT_REWRITE
"""

import re

import pytest

from tests.stand_ins.openai import KEY, openai_environment
from tests.stand_ins.openreview import PASSWORD

pytest_plugins = ["tests.stand_ins.sample"]


@pytest.fixture
def llm_api(monkeypatch):
    with openai_environment(monkeypatch) as api:
        yield api


@pytest.fixture
def live(ideation, tmp_path, sample_sources, llm_api):
    """Its systems are lexical, so that nothing is encoded."""
    folder = tmp_path / "live benchmark"
    done = ideation("init", folder, "--venue", "ICLR 2025")
    assert done.returncode == 0 and "export OPENAI_API_KEY" in done.stderr
    config = folder / "ideation.toml"
    text = re.sub(r"(?m)^systems = .*", 'systems = ["bm25", "bm25:title"]', config.read_text())
    config.write_text(f"{text}\n{sample_sources.toml}")
    return folder


def edit(folder, old, new):
    text = (folder / "ideation.toml").read_text()
    assert old in text
    (folder / "ideation.toml").write_text(text.replace(old, new))


def files_with_secrets(*folders):
    secrets = re.compile("|".join([KEY, PASSWORD, "secret-token-"]).encode())
    files = [path for folder in folders for path in folder.rglob("*") if path.is_file()]
    assert files
    return [path for path in files if secrets.search(path.read_bytes())]
