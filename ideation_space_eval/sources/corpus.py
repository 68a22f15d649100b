"""Papers and citations, from tables, a BEIR folder or arXiv's bulk metadata file."""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from ideation_space_eval.sources import beir
from ideation_space_eval.sources.ids import arxiv_ids, spelt_as_in
from ideation_space_eval.sources.tabular.files import read_table
from ideation_space_eval.sources.tabular.layout import Layout, Record
from ideation_space_eval.sources.tabular.sheet import Sheet

PAPERS = Layout(
    required={
        "paper_id": ("doc_id", "id", "corpus_id", "docno"),
        "title": (),
        "abstract": ("text", "summary"),
    },
    optional={
        "published": ("date", "publication_date", "year"),
        "authors": (),
        "arxiv_id": (),
        "doi": (),
    },
)
CITATIONS = Layout(required={"citing_id": ("citing",), "cited_id": ("cited",)}, optional={})
NO_CUTOFF = "set `no_cutoff = true` under [corpus] if the data has no dates."


def read_papers(paths: Sequence[Path], needs_dates: bool, categories: Sequence[str] = ()) -> pa.Table:
    """`categories`, such as `cs.LG` or `cs`, choose among the papers of arXiv's bulk file."""

    def parse(sheet: Sheet) -> dict[str, Any]:
        ids = sheet.ids("paper_id", is_paper=True)
        dois = pc.utf8_lower(sheet.text("doi"))
        return {
            "paper_id": ids,
            **sheet.title_and_abstract(may_be_blank=True),  # BEIR corpora have empty documents
            "published": sheet.dates("published", None, f"Add one, or {NO_CUTOFF}" if needs_dates else None),
            "authors": sheet.lists("authors", r";|\|| and "),
            "arxiv_id": arxiv_ids(pc.coalesce(sheet.text("arxiv_id"), ids)),
            "doi": pc.replace_substring_regex(dois, r"^(doi: ?|https?://(dx\.)?doi\.org/)", ""),
        }

    layout = replace(PAPERS, convert=partial(_from_arxiv, categories=frozenset(categories)))
    return read_table(beir.beir_files(paths, beir.CORPUS), layout, parse, ["paper_id"])


def _from_arxiv(record: Record, categories: frozenset[str]) -> Record | None:
    if "versions" not in record or "update_date" not in record:
        return beir.flatten(record)
    try:
        listed = record["categories"]
        if categories and categories.isdisjoint(listed.split() + re.findall(r"([\w-]+)\.", listed)):
            return None
        # `update_date` is when the metadata last changed. Only v1 says when the work became public.
        created = next(version["created"] for version in record["versions"] if version["version"] == "v1")
        names = record.get("authors_parsed") or ()
        return {
            "paper_id": f"arxiv:{record['id']}",
            "title": " ".join(record["title"].split()),
            "abstract": " ".join(record["abstract"].split()),
            "published": " ".join(created.split()[1:4]),
            "authors": [f"{first} {last}" for last, first, *_ in names],
            "doi": (record.get("doi") or "").partition(" ")[0],
        }
    except KeyError, TypeError, AttributeError, StopIteration:
        raise ValueError(
            "an arXiv record needs id, title, abstract, categories and a version v1. Download the file again"
        ) from None


def read_citations(paths: Sequence[Path]) -> pa.Table:
    ends = list(CITATIONS.required)
    return read_table(
        paths, CITATIONS, lambda sheet: {end: sheet.ids(end, is_paper=True) for end in ends}, ends
    )


def split_citations(citations: pa.Table, paper_ids: pa.ChunkedArray) -> tuple[pa.Table, pa.Table]:
    """The edges between two papers of the corpus, and the `item_id` and `reason` of the others."""
    ends = list(CITATIONS.required)
    edges = (
        pa.table({end: spelt_as_in(citations[end], paper_ids) for end in ends}).group_by(ends).aggregate([])
    )
    citing, cited = (edges[end] for end in ends)
    faults = {
        "the citing paper is not in the corpus": pc.invert(pc.is_in(citing, paper_ids)),
        "the cited paper is not in the corpus": pc.invert(pc.is_in(cited, paper_ids)),
        "the paper cites itself": pc.equal(citing, cited),
    }
    reason = pc.case_when(pc.make_struct(*faults.values()), *faults)
    dropped = pa.table({"item_id": pc.binary_join_element_wise(citing, cited, " "), "reason": reason})
    return edges.filter(reason.is_null()), dropped.filter(reason.is_valid())
