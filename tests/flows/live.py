"""A workspace from `init --venue`, with every service's address pointing at a stand-in."""

import re

from tests.stand_ins.openai import KEY
from tests.stand_ins.openreview import PASSWORD


def live_workspace(ideation, folder, sources):
    done = ideation("init", folder, "--venue", "ICLR 2025")
    assert done.returncode == 0 and "export OPENAI_API_KEY" in done.stderr
    config = folder / "ideation.toml"
    text = re.sub(r"(?m)^systems = .*", 'systems = ["bm25", "bm25:title"]', config.read_text())
    config.write_text(f"{text}\n{sources.toml}")
    return folder


def edit(folder, old, new):
    text = (folder / "ideation.toml").read_text()
    assert old in text
    (folder / "ideation.toml").write_text(text.replace(old, new))


def files_with_secrets(folder):
    secrets = re.compile("|".join([KEY, PASSWORD, "secret-token-"]).encode())
    return [path for path in folder.rglob("*") if path.is_file() and secrets.search(path.read_bytes())]
