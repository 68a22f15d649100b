import json
from importlib.resources import files

SAMPLE = files("ideation_space_eval") / "sample"


def sample_rows(name):
    return [json.loads(line) for line in (SAMPLE / f"{name}.jsonl").read_text(encoding="utf-8").splitlines()]
