"""The corpus's citations, from Semantic Scholar's reference lists."""

import json
import os
from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import date, timedelta
from itertools import batched
from typing import Any

import pyarrow as pa

from ideation_space_eval.errors import IdeationError
from ideation_space_eval.progress import progress, say
from ideation_space_eval.sources.http import Garbled, Reply, Service, Unavailable
from ideation_space_eval.sources.raw_store import RawStore

KEY_VARIABLE = "SEMANTIC_SCHOLAR_API_KEY"
COLUMNS = ("paper_id", "arxiv_id", "doi", "published")
BATCH = 100  # the service takes 500 ids, but only 9,999 references in all
MAX_REFERENCES = 9999
INDEXING_TIME = timedelta(days=90)  # how long a new paper without a reference list is asked for again


def fetch_references(service: Service, store: RawStore, papers: pa.Table, today: date) -> None:
    """Stores the reference list of each paper that has none yet."""
    names = _names(papers)
    if not any(names):
        raise IdeationError(
            "Semantic Scholar is asked by arXiv id or DOI, and no paper of the corpus has one. "
            "Add a column `arxiv_id` or `doi`, or remove `semantic_scholar` under [corpus]."
        )
    if None in names:
        say(f"Papers with no arXiv id or DOI to ask Semantic Scholar by: {names.count(None):,}.")

    # A paper's age at the last fetch counts, or one that aged between two fetches would never get its list.
    last_asked = date.fromisoformat(store.state("asked on", str(today)))

    def is_due(name: str, published: date | None) -> bool:
        stored = store.get("paper", name)
        was_new = published is not None and last_asked - published < INDEXING_TIME
        return stored is None or was_new and not _cited(json.loads(stored))

    dates = papers["published"].to_pylist()
    due = sorted(
        {name for name, published in zip(names, dates, strict=True) if name and is_due(name, published)}
    )
    with progress("Semantic Scholar", len(due)) as advance:
        for batch in batched(due, BATCH):
            _fetch_batch(service, store, batch)
            advance(len(batch))
    store.remember("asked on", str(today))


def _fetch_batch(service: Service, store: RawStore, names: Sequence[str]) -> None:
    key = os.environ.get(KEY_VARIABLE, "").strip()

    def read(reply: Reply) -> list[Any] | None:
        """None if the batch is too large."""
        if reply.status in (401, 403):
            raise IdeationError(
                f"Semantic Scholar refused access ({reply}). Correct or unset {KEY_VARIABLE}."
            )
        if reply.status == 400 and "No valid paper ids" in str(reply):
            return [None] * len(names)
        if reply.status == 400 and len(names) > 1:
            return None
        if reply.status != 200:
            raise service.refusal(reply)
        found = reply.json()
        if not isinstance(found, list) or len(found) != len(names):
            raise Garbled("a reply that has not one entry for each id")
        references = sum(len(paper.get("references") or ()) for paper in found if paper)
        return None if references >= MAX_REFERENCES and len(names) > 1 else found

    headers = {"x-api-key": key.encode()} if key else {}
    request: dict[str, Any] = {
        "params": {"fields": "references.paperId"},
        "json": {"ids": names},
        "headers": headers,
    }
    try:
        found = service.ask("/paper/batch", read, **request)
    except Unavailable:  # which is also how a batch ends that takes the service too long
        if len(names) == 1:
            raise
        found = None
    if found is None:
        _fetch_batch(service, store, names[: len(names) // 2])
        _fetch_batch(service, store, names[len(names) // 2 :])
    else:
        store.put("paper", zip(names, map(json.dumps, found), strict=True))


def citations(store: RawStore, papers: pa.Table) -> Iterator[dict[str, str]]:
    """The pairs of citing and cited `paper_id` that lie within `papers`."""
    by_name: dict[str | None, list[str]] = defaultdict(list)
    by_service_id: dict[str, list[str]] = defaultdict(list)
    for name, paper_id in zip(_names(papers), papers["paper_id"].to_pylist(), strict=True):
        by_name[name].append(paper_id)
    for name, body in store.items("paper"):
        if name in by_name and (paper := json.loads(body)):
            by_service_id[paper["paperId"]] += by_name[name]
    for name, body in store.items("paper"):
        cited = sorted({id for found in _cited(json.loads(body)) for id in by_service_id.get(found, ())})
        for citing in by_name.get(name, ()):
            yield from ({"citing_id": citing, "cited_id": id} for id in cited if id != citing)


def _names(papers: pa.Table) -> list[str | None]:
    pairs = zip(papers["arxiv_id"].to_pylist(), papers["doi"].to_pylist(), strict=True)
    return [f"ARXIV:{arxiv_id}" if arxiv_id else f"DOI:{doi}" if doi else None for arxiv_id, doi in pairs]


def _cited(paper: dict[str, Any] | None) -> list[str]:
    """Null stands for an unknown paper, a list that its publisher withholds, or an unmatched entry."""
    return [
        entry["paperId"] for entry in (paper or {}).get("references") or () if entry and entry.get("paperId")
    ]
