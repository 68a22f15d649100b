import os
import subprocess
import sys

import pytest

from ideation_space_eval.config.llm import LlmSettings
from ideation_space_eval.errors import IdeationError
from ideation_space_eval.tables.accounting import NOTICES
from ideation_space_eval.tasks.step import step
from ideation_space_eval.workspace.artifacts import key_of
from ideation_space_eval.workspace.garbage import collect_artifacts
from ideation_space_eval.workspace.layout import Workspace


def counting_step(calls, version=1):
    @step("Echo", version)
    def echo(out, source, suffix):
        calls.append(suffix)
        out.write(NOTICES, [{"notice": source.read_text() + suffix}])
        if suffix == "fail":
            raise IdeationError("failed")

    return echo


def test_a_step_works_again_only_for_new_content_settings_or_version(tmp_path, prefect_server):
    calls, source = [], tmp_path / "source.txt"
    source.write_text("a")

    def notice(suffix="", version=1):
        return (
            counting_step(calls, version)(Workspace(tmp_path), source, suffix)
            .read(NOTICES)["notice"][0]
            .as_py()
        )

    assert (notice(), notice(), len(calls)) == ("a", "a", 1)
    source.write_text("b")
    assert (notice(), notice("!"), notice(version=2), len(calls)) == ("b", "b!", "b", 4)
    for file in Workspace(tmp_path).artifacts.glob("*/notices.parquet"):
        file.write_bytes(file.read_bytes()[:10])
    assert (notice(), len(calls)) == ("b", 5)
    for n_calls, name in enumerate(("notices.parquet", ".manifest.json"), 6):
        for file in Workspace(tmp_path).artifacts.glob(f"*/{name}"):
            file.unlink()
        assert (notice(), len(calls)) == ("b", n_calls)
    for _ in range(2):
        with pytest.raises(IdeationError):
            notice("fail")
    assert len(calls) == 9


def test_a_key_ignores_what_cannot_change_a_result_and_refuses_what_it_cannot_see():
    assert key_of(LlmSettings(concurrency=1)) == key_of(LlmSettings()) != key_of(LlmSettings(model="other"))
    with pytest.raises(TypeError):
        key_of([object()])


def test_only_old_unused_artifacts_are_collected(tmp_path):
    workspace = Workspace(tmp_path)
    folders = [workspace.artifacts / name for name in ("used", "recorded", "old", "recent")]
    for folder in [*folders, workspace.raw, workspace.history]:
        folder.mkdir(parents=True)
        if folder.name != "recent":
            os.utime(folder, (0, 0))
    workspace.used[folders[0]] = None
    workspace.last_build.write_text('{"corpus": "recorded"}')
    collect_artifacts(workspace)
    assert {folder.name for folder in workspace.artifacts.iterdir()} == {"used", "recorded", "recent"}
    assert workspace.raw.exists() and workspace.history.exists()


def test_steps_made_aside_reach_the_cluster_and_are_spared_but_not_published(tmp_path):
    workspace = Workspace(tmp_path)
    workspace.cluster, folder = "tcp://127.0.0.1:8786", workspace.artifacts / "pooled"
    folder.mkdir(parents=True)
    os.utime(folder, (0, 0))
    with workspace.aside() as aside:
        aside.used[folder] = None
    collect_artifacts(workspace)
    assert aside.cluster == workspace.cluster and folder.exists() and not workspace.used


def test_a_second_writer_queues_and_a_kill_frees_it(tmp_path):
    script = (
        "import sys; from ideation_space_eval.workspace.layout import Workspace\n"
        "with Workspace(sys.argv[1]).locked(): print('in', flush=True); sys.stdin.read()"
    )

    def writer():
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        return subprocess.Popen([sys.executable, "-c", script, tmp_path], text=True, **pipes)

    with writer() as first:
        assert first.stdout.readline() == "in\n"
        with writer() as second:
            assert "Another run is writing" in second.stderr.readline()
            first.kill()
            assert second.stdout.readline() == "in\n"


def test_a_newer_format_is_refused_untouched(tmp_path, ideation):
    (tmp_path / "ideation.toml").touch()
    (tmp_path / ".format-version").write_text("2\n")
    finished = ideation("run", "--workspace", tmp_path)
    assert finished.returncode == 1 and "format version 2" in finished.stderr
    assert {file.name for file in tmp_path.iterdir()} == {"ideation.toml", ".format-version"}
