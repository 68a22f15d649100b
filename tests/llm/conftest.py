import pytest

from tests.stand_ins.openai import openai_environment


@pytest.fixture(autouse=True)
def api(monkeypatch):
    with openai_environment(monkeypatch) as api:
        yield api
