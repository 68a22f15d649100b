"""The views of `sql/`, in an order in which each can be created."""

import re
from graphlib import TopologicalSorter
from importlib.resources import files
from typing import NamedTuple


class View(NamedTuple):
    name: str
    query: str

    @property
    def grain(self) -> str:
        return self.query.splitlines()[0].removeprefix("-- Grain: ")

    @property
    def descriptions(self) -> dict[str, str]:
        """By column, from the file's `-- column_name: description` lines."""
        return dict(re.findall(r"^-- ([a-z_0-9]+): (.+)$", self.query, re.MULTILINE))


def declared_views() -> list[View]:
    sources = sorted(files("ideation_space_eval.sql").iterdir(), key=lambda file: file.name)
    queries = {
        file.name.removesuffix(".sql"): file.read_text(encoding="utf-8")
        for file in sources
        if file.name.endswith(".sql")
    }
    reads = {
        name: [n for n in re.findall(r"(?:from|join)\s+(\w+)", re.sub("--.*", "", query)) if n in queries]
        for name, query in queries.items()
    }
    return [View(name, queries[name]) for name in TopologicalSorter(reads).static_order()]
