import json
import subprocess
import sys

import pytest

HEAVY = ("prefect", "great_expectations", "torch", "sentence_transformers", "scipy", "pandas", "openai")


@pytest.mark.parametrize("arguments", [["--help"], ["sql", "from retrieval_leaderboard"]])
def test_quick_commands_import_nothing_heavy(tour, arguments):
    script = (
        "import sys; from ideation_space_eval.cli import app; app(sys.argv[1:], standalone_mode=False);"
        f"assert not sys.modules.keys() & {HEAVY}"
    )
    subprocess.run([sys.executable, "-c", script, *arguments], cwd=tour, check=True, capture_output=True)


def test_the_library_imports_without_prefect():
    script = """
import importlib, pathlib, sys, ideation_space_eval
sys.modules["prefect"] = None
root = pathlib.Path(ideation_space_eval.__file__).parent
for path in root.rglob("[!_]*.py"):
    importlib.import_module(".".join(path.relative_to(root.parent).with_suffix("").parts))
"""
    subprocess.run([sys.executable, "-c", script], check=True)


def test_workspace_may_come_before_or_after_the_command(ideation, tour):
    sql = ["sql", "select count(*) as n from papers", "--format", "json"]
    for arguments in (["--workspace", tour, *sql], [*sql, "--workspace", tour]):
        assert json.loads(ideation(*arguments).stdout) == [{"n": 150}]


def test_mistakes_exit_with_their_cause_and_no_traceback(ideation, tour, tmp_path):
    for arguments, cause in [
        (["run", "--workspace", tmp_path], "ideation init"),
        (["sql", "from nowhere", "--workspace", tour], "nowhere"),
        (["init", tour], "exists already"),
    ]:
        finished = ideation(*arguments)
        assert (finished.returncode, finished.stdout) == (1, "")
        assert cause in finished.stderr and "Traceback" not in finished.stderr
