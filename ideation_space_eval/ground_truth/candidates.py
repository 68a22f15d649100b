"""The pool to label: prior papers that a submission cites or its reviewers name, with the evidence."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from datetime import date
from itertools import islice
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from ideation_space_eval.ground_truth import mentions
from ideation_space_eval.ground_truth.markers import Bibliography
from ideation_space_eval.ground_truth.passages import Passage, citing_passages
from ideation_space_eval.ground_truth.titles import Paper, TitleIndex
from ideation_space_eval.ground_truth.words import words
from ideation_space_eval.tables.accounting import DROPOUTS
from ideation_space_eval.tables.ground_truth import CANDIDATES

SUBMISSIONS_PER_BATCH = 500  # as Python objects, their reviews and evidence take some 200 MB

Row = dict[str, Any]
Review = tuple[list[str], list[list[Paper]]]  # its sentences, and the papers titled in each


def gather(
    submissions: pa.Table, reviews: pa.Table, references: pa.Table, own_versions: pa.Table, index: TitleIndex
) -> tuple[pa.Table, pa.Table]:
    """CANDIDATES, and DROPOUTS for what is no prior work and for submissions left with nothing."""
    said = index.named(name for text in reviews["text"] for name in mentions.acronyms(text.as_py()))
    papers = index.at(row for rows in said.values() for row in rows)
    bearers = {name: [papers[row] for row in rows] for name, rows in said.items()}
    versions_of = _grouped(own_versions, "query_id")
    candidates, dropouts = [CANDIDATES.of()], [DROPOUTS.of()]
    for batch in submissions.to_batches(SUBMISSIONS_PER_BATCH):
        own_reviews, own_references = (
            rows.filter(pc.is_in(rows["submission_id"], batch["submission_id"]))
            for rows in (reviews, references)
        )
        found, dropped = _gather_batch(batch, own_reviews, own_references, versions_of, bearers, index)
        candidates.append(found)
        dropouts.append(dropped)
    return CANDIDATES.of(pa.concat_tables(candidates)), DROPOUTS.of(pa.concat_tables(dropouts))


def _gather_batch(
    submissions: pa.RecordBatch,
    reviews: pa.Table,
    references: pa.Table,
    versions_of: dict[str, list[Row]],
    bearers: dict[str, list[Paper]],
    index: TitleIndex,
) -> tuple[pa.Table, pa.Table]:
    entries_of = _grouped(references.sort_by("position"), "submission_id")
    reviews_of = _read_reviews(reviews, index)
    rows = index.rows_of("paper_id", references["paper_id"].drop_null().to_pylist())
    papers = {paper.paper_id: paper for paper in index.at(rows.values()).values()}
    candidates: list[Row] = []
    dropouts = []
    for submission in submissions.to_pylist():
        query_id = submission["submission_id"]
        entries, own = entries_of[query_id], {version["doc_id"] for version in versions_of[query_id]}
        pool: dict[str, Paper] = {}
        dropped = []
        for entry in entries:
            if paper := papers.get(entry["paper_id"]):
                repeat = "repeats an earlier reference" if paper.paper_id in pool else None
                if reason := _not_prior(paper, submission["deadline"], own) or repeat:
                    dropped.append(("reference", f"{query_id} {entry['position']}", reason))
                else:
                    pool[paper.paper_id] = paper
        named = {p.paper_id: p for _, titled in reviews_of[query_id] for found in titled for p in found}
        for paper in named.values():
            if reason := _not_prior(paper, submission["deadline"], own):
                dropped.append(("paper", f"{query_id} {paper.paper_id}", f"named in a review, but {reason}"))
            else:
                pool[paper.paper_id] = paper
        pool |= _named_by_acronym(submission, reviews_of[query_id], bearers, own)
        if not pool:
            reason = "no reference is prior work in the corpus" if entries else "no references"
            dropped.append(("submission", query_id, reason))
        candidates += _with_evidence(submission, entries, reviews_of[query_id], pool)
        place = {"dataset": submission["dataset"], "stage": "candidates"}
        dropouts += [place | {"item": item, "item_id": id_, "reason": why} for item, id_, why in dropped]
    return CANDIDATES.of(candidates), DROPOUTS.of(dropouts)


def _not_prior(paper: Paper, deadline: date | None, own: set[str]) -> str | None:
    if paper.paper_id in own:
        return "the submission's own version"
    if deadline and (paper.published is None or paper.published > deadline):
        return "dated after the deadline" if paper.published else "undated"
    return None


def _named_by_acronym(
    submission: Row, reviews: list[Review], bearers: dict[str, list[Paper]], own: set[str]
) -> dict[str, Paper]:
    """Papers that a review calls by a name that one prior paper bears and that the submission never uses."""
    said = {name for texts, _ in reviews for text in texts for name in mentions.acronyms(text)}
    parts = (
        submission["title"],
        submission["abstract"],
        submission["body"],
        *(submission["reference_list"] or ()),
    )
    text = " ".join(filter(None, parts))
    named = {}
    for name in said & bearers.keys():
        prior = [paper for paper in bearers[name] if not _not_prior(paper, submission["deadline"], own)]
        if len(prior) == 1 and name not in text:
            named[name] = prior[0]
    written = "".join(words(text)) if named else ""  # it may use the name in another spelling
    return {paper.paper_id: paper for name, paper in named.items() if "".join(words(name)) not in written}


def _with_evidence(
    submission: Row, entries: list[Row], reviews: list[Review], pool: dict[str, Paper]
) -> Iterator[Row]:
    body = submission["body"] or ""
    cited = {place: entry["paper_id"] for place, entry in enumerate(entries) if entry["paper_id"] in pool}
    bibliography = Bibliography([entry["raw"] for entry in entries], cited)
    passages: dict[str, list[Passage]] = {doc_id: [] for doc_id in pool}
    for position, found in citing_passages(body, bibliography).items():
        if position in cited:
            passages[cited[position]] += found
    names = _unambiguous({i: mentions.short_names(paper.title, passages[i]) for i, paper in pool.items()})
    counts = mentions.tokens(body)
    name_counts: Counter[str] = Counter()
    for name, doc_id in names.items():
        name_counts[doc_id] += counts[name]
    named = defaultdict(list)
    for reviewer, (texts, titled) in enumerate(reviews):
        ids = [[paper.paper_id for paper in found] for found in titled]
        for doc_id, text, how in mentions.named_in_review(texts, ids, bibliography, cited, names):
            named[doc_id].append((text, how, reviewer))
    cited_ids = set(cited.values())
    for doc_id in pool:
        yield {
            "query_id": submission["submission_id"],
            "doc_id": doc_id,
            "is_cited": doc_id in cited_ids,
            "passages": [passage.text for passage in passages[doc_id]],
            "markers": [passage.marker for passage in passages[doc_id]],
            "sections": [passage.section for passage in passages[doc_id]],
            "company": [passage.company for passage in passages[doc_id]],
            "places": [passage.place for passage in passages[doc_id]],
            "contexts": [passage.context for passage in passages[doc_id]],
            "n_name_mentions": name_counts[doc_id],
            "review_sentences": [text for text, _, _ in named[doc_id]],
            "named_by": [how for _, how, _ in named[doc_id]],
            "n_reviews": len({reviewer for _, _, reviewer in named[doc_id]}),
        }


def _unambiguous(names_of: dict[str, set[str]]) -> dict[str, str]:
    counts = Counter(name for names in names_of.values() for name in names)
    return {name: doc_id for doc_id, names in names_of.items() for name in names if counts[name] == 1}


def _read_reviews(reviews: pa.Table, index: TitleIndex) -> dict[str, list[Review]]:
    reviews = reviews.sort_by("review_id")
    split = [mentions.review_sentences(text) for text in reviews["text"].to_pylist()]
    titled = iter(mentions.titled_papers([text for texts in split for text in texts], index))
    reviews_of = defaultdict(list)
    for submission_id, texts in zip(reviews["submission_id"].to_pylist(), split, strict=True):
        reviews_of[submission_id].append((texts, list(islice(titled, len(texts)))))
    return reviews_of


def _grouped(table: pa.Table, column: str) -> dict[str, list[Row]]:
    groups = defaultdict(list)
    for row in table.to_pylist():
        groups[row[column]].append(row)
    return groups
