"""arXiv's metadata by OAI-PMH, one category at a time."""

import heapq
import re
import unicodedata
from collections.abc import Iterator, Sequence
from datetime import date
from email.utils import parsedate_to_datetime
from itertools import groupby
from operator import itemgetter
from typing import Any
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from ideation_space_eval.errors import IdeationError
from ideation_space_eval.progress import progress
from ideation_space_eval.sources.arxiv_categories import oai_set
from ideation_space_eval.sources.http import ATTEMPTS, RESUMES, Garbled, Reply, Service
from ideation_space_eval.sources.raw_store import RawStore, Snapshot, open_store

OAI, RAW = "{http://www.openarchives.org/OAI/2.0/}", "{http://arxiv.org/OAI/arXivRaw/}"
DATESTAMP = f"{OAI}header/{OAI}datestamp"
NOT_IN_XML = bytes(set(range(32)) - set(b"\t\n\r"))  # one in an abstract would make its whole page unreadable
TEX_ACCENTS = dict(
    zip(
        "`'^~=u.\"rHvck",
        "\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327\u0328",
        strict=True,
    )
)
TEX_ACCENT = re.compile(r"""\\([`'^~=."]|[urHvck](?=[ {])) ?\{?\\?(\w)""")


def harvest(service: Service, store: RawStore, category: str) -> None:
    """Stores the records that have changed since the last harvest."""
    # Records come in order of last change, so `since` is where to start again if `token` has expired.
    since, token, began = store.state("cursor", ["", "", ""])
    restarts = 0
    with progress(f"arXiv {category}") as advance:
        while True:
            # Only arXivRaw has the date of version 1.
            first = {"metadataPrefix": "arXivRaw", "set": oai_set(category)} | (
                {"from": since} if since else {}
            )
            params = {"verb": "ListRecords"} | ({"resumptionToken": token} if token else first)
            page = service.ask("", lambda reply: _parsed(service, reply), params=params)
            error = page.find(f"{OAI}error")
            if error is not None and error.get("code") == "badResumptionToken" and restarts < ATTEMPTS:
                token, restarts = "", restarts + 1
                continue
            if error is not None and error.get("code") != "noRecordsMatch":
                raise IdeationError(
                    f"arXiv refused to list {category}: {error.get('code')}, {error.text}. {RESUMES}"
                )
            records = page.findall(f"{OAI}ListRecords/{OAI}record")
            if not records and not since:
                raise IdeationError(
                    f"arXiv lists no papers in '{category}'. Check `arxiv` under [corpus]. "
                    "Capitals matter, as in cs.LG."
                )
            store.put("paper", ((_id(record), _xml(record)) for record in records))
            token = page.findtext(f"{OAI}ListRecords/{OAI}resumptionToken", "").strip()
            since = max([since, *(record.findtext(DATESTAMP, "")[:10] for record in records)])
            began = began or page.findtext(f"{OAI}responseDate", "")[:10]
            store.remember("cursor", [since, token, began] if token else [began or since, "", ""])
            advance(len(records))
            if not token:
                return


def _parsed(service: Service, reply: Reply) -> Element:
    if reply.status != 200:
        raise service.refusal(reply)
    try:
        page = ElementTree.fromstring(reply.body.translate(None, NOT_IN_XML))
    except ElementTree.ParseError:
        raise Garbled("a reply that is not XML") from None
    if page.find(f"{OAI}ListRecords") is None and page.find(f"{OAI}error") is None:
        raise Garbled("a reply that is not an OAI-PMH list")
    return page


def _id(record: Element) -> str:
    return record.findtext(f"{OAI}header/{OAI}identifier", "").strip().removeprefix("oai:arXiv.org:")


def _xml(record: Element) -> str:
    record.tail = None  # the space after a record depends on its place in the page
    return ElementTree.tostring(record, "unicode")


def papers(snapshots: Sequence[Snapshot]) -> Iterator[dict[str, Any]]:
    """Each paper once, though it is listed in each of its categories, in the order of ids."""
    for id, copies in groupby(heapq.merge(*map(_records, snapshots)), itemgetter(0)):
        records = (ElementTree.fromstring(xml) for xml in dict.fromkeys(xml for _, xml in copies))
        latest = max(records, key=lambda record: record.findtext(DATESTAMP, ""))
        paper = latest.find(f"{OAI}metadata/{RAW}arXivRaw")
        if paper is None:  # deleted
            continue
        first = paper.findtext(f"{RAW}version[@version='v1']/{RAW}date")
        yield {
            "paper_id": f"arxiv:{id}",
            "title": _text(paper, "title"),
            "abstract": _text(paper, "abstract"),
            # The last change is a date too late, and so can never make later work count as prior.
            "published": parsedate_to_datetime(first).date()
            if first
            else date.fromisoformat(latest.findtext(DATESTAMP, "")[:10]),
            "authors": author_names(_text(paper, "authors")),
            "doi": _text(paper, "doi").partition(" ")[0],
        }


def author_names(authors: str) -> list[str]:
    """arXivRaw gives the authors as one line of TeX, with affiliations in brackets."""
    authors = TEX_ACCENT.sub(lambda found: found[2] + TEX_ACCENTS[found[1]], authors)
    for _ in range(2):  # as in "((1) A University)"
        authors = re.sub(r"\([^()]*\)", "", authors)
    plain = unicodedata.normalize("NFC", re.sub(r"[\\{}]", "", authors).replace("~", " "))
    return [name.strip() for name in re.split(r",| and ", plain) if name.strip()]


def _text(paper: Element, name: str) -> str:
    return " ".join(paper.findtext(RAW + name, "").split())


def _records(snapshot: Snapshot) -> Iterator[tuple[str, str]]:
    with open_store(snapshot) as store:
        yield from store.items("paper")
