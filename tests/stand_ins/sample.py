"""The bundled sample, served as if it were arXiv, Semantic Scholar and a venue on OpenReview.

Tests get these fixtures with `pytest_plugins = ["tests.stand_ins.sample"]`. PYTEST_DONT_REWRITE
"""

import csv
import json
import re
from contextlib import contextmanager
from dataclasses import dataclass, field
from importlib.resources import files

import pytest

from tests.stand_ins.arxiv import Arxiv
from tests.stand_ins.openreview import PASSWORD, USERNAME, OpenReview
from tests.stand_ins.papers import paper_pdf
from tests.stand_ins.semantic_scholar import SemanticScholar
from tests.stand_ins.server import serve

SAMPLE = files("ideation_space_eval") / "sample"
CATEGORIES = ("LG", "CL", "CV", "AI")


@dataclass
class Sources:
    openreview: OpenReview = field(default_factory=OpenReview)
    arxiv: Arxiv = field(default_factory=Arxiv)
    semantic_scholar: SemanticScholar = field(default_factory=SemanticScholar)
    paper_ids: dict = field(default_factory=dict)  # from the sample's ids to those of the fetched corpus
    settings: dict = field(default_factory=dict)  # the keys of [services]

    @property
    def toml(self):
        return "[services]\n" + "".join(
            f"{key} = {json.dumps(value)}\n" for key, value in self.settings.items()
        )

    @property
    def requests(self):
        return self.openreview.requests + self.arxiv.requests + self.semantic_scholar.requests

    def __call__(self, request):
        services = {"oai": self.arxiv, "graph": self.semantic_scholar}
        return services.get(request.path.split("/")[1], self.openreview)(request)


@contextmanager
def served(sources):
    with serve(sources) as url:
        sources.settings = {
            "openreview_url": f"{url}/v2",
            "openreview_v1_url": f"{url}/v1",
            "arxiv_url": f"{url}/oai",
            "semantic_scholar_url": f"{url}/graph/v1",
            "openreview_pause_s": 0,
            "arxiv_pause_s": 0,
            "semantic_scholar_pause_s": 0,
            "retry_pause_s": 0.01,
        }
        yield sources


@pytest.fixture
def sources(monkeypatch):
    """Empty stand-ins, and an account in the environment."""
    monkeypatch.setenv("OPENREVIEW_USERNAME", USERNAME)
    monkeypatch.setenv("OPENREVIEW_PASSWORD", PASSWORD)
    monkeypatch.delenv("OPENREVIEW_TOKEN", raising=False)
    monkeypatch.delenv("SEMANTIC_SCHOLAR_API_KEY", raising=False)
    with served(Sources()) as running:
        yield running


@pytest.fixture
def sample_sources(sources):
    """The sample's submissions as ICLR 2025, and its papers in cs.LG, cs.CL, cs.CV and cs.AI."""
    names = {}
    for number, paper in enumerate(sample_records("papers"), 1):
        day = paper["published"]
        id = f"{day[2:4]}{day[5:7]}.{number:05}"
        sets = [f"cs:cs:{CATEGORIES[number % 4]}", "cs:cs:LG"]
        sources.arxiv.publish(id, paper["title"], paper["abstract"], [day], ", ".join(paper["authors"]), sets)
        sources.paper_ids[paper["paper_id"]], names[paper["paper_id"]] = f"arxiv:{id}", f"ARXIV:{id}"
        sources.semantic_scholar.references[f"ARXIV:{id}"] = []
    for edge in csv.DictReader((SAMPLE / "citations.csv").read_text("utf-8").splitlines()):
        sources.semantic_scholar.references[names[edge["citing_id"]]].append(names[edge["cited_id"]])
    for paper in sample_records("submissions"):
        forms = [
            dict(re.findall(r"## (\w+)\n(.*)", review["text"]))
            | {name: review[name] for name in ("rating", "confidence")}
            for review in paper["reviews"]
        ]
        pdf = paper_pdf(paper["title"], paper["abstract"], paper["body"], paper["references"])
        sources.openreview.submit(
            paper["id"], paper["title"], paper["abstract"], pdf, forms, decision=paper["decision"]
        )
    return sources


def sample_records(name):
    return [json.loads(line) for line in (SAMPLE / f"{name}.jsonl").read_text("utf-8").splitlines()]


@pytest.fixture
def waits(monkeypatch):
    """The seconds that fetches have asked to wait, without the waiting."""
    asked = []
    monkeypatch.setattr("ideation_space_eval.sources.http.sleep", asked.append)
    return asked
