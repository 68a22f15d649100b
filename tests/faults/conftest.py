import shutil
import time
from types import SimpleNamespace

import pytest

from tests.faults.small import tables, write_inputs
from tests.stand_ins.openai import serve_openai


@pytest.fixture(scope="session")
def unbroken(ideation, tmp_path_factory):
    """A run that nothing disturbs: the workspace `before` and `after` it, and the tables of each.

    Before it, one build is published, the inputs have grown since, and nothing computed is cached.
    """
    before, after = (tmp_path_factory.mktemp("unbroken") / name for name in ("before", "after"))
    with serve_openai() as api:
        api.key = None
        write_inputs(before, api.url, n_submissions=2)
        first = ideation("run", "--workspace", before)
        assert first.returncode == 0, first.stderr
        for derived in ("cache/artifacts", "cache/vectors", "data_docs"):
            shutil.rmtree(before / derived)
        write_inputs(before, api.url)
        shutil.copytree(before, after)
        started = time.time()
        second = ideation("run", "--workspace", after)
        assert second.returncode == 0, second.stderr
        old, new = tables(before), tables(after)
        assert old != new and all(new[name][0] for name in ("judgments", "runs", "novelty_history"))
        yield SimpleNamespace(
            api=api, before=before, after=after, old=old, new=new, started=started, printed=second.stdout
        )
