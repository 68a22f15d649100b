"""Has an LLM apply the relevance rubric to pairs of a submission and a prior paper."""

from collections.abc import Sequence
from itertools import product
from typing import Any, NamedTuple

import pyarrow as pa
import pyarrow.compute as pc
from pydantic import BaseModel, StrictBool

from ideation_space_eval.llm.ask import Answer, Llm
from ideation_space_eval.llm.prices import Estimate
from ideation_space_eval.llm.prompt import Item, Prompt, packed, pieces
from ideation_space_eval.tables.columns import RELATIONS
from ideation_space_eval.tables.declaration import INTEGER, TEXT

LABELS = pa.schema({"relation": TEXT, "query_id": TEXT, "doc_id": TEXT, "relevance": INTEGER})
NO_EVIDENCE: dict[str, Any] = {"is_cited": False, "passages": [], "review_sentences": []}


class Verdict(BaseModel):
    reason: str  # first, since keys are generated in order and the verdict should follow from it
    problem: StrictBool
    method: StrictBool
    findings: StrictBool
    problem_method: StrictBool
    method_findings: StrictBool


PROMPT = Prompt("relevance_v1", Verdict, answer_tokens=75, items_per_call=10)


class Pair(NamedTuple):
    query_id: str
    doc_id: str
    submission: dict[str, str]  # title and abstract
    paper: dict[str, str]
    is_cited: bool
    evidence: list[str]


def pairs_to_judge(
    papers: pa.Table, submissions: pa.Table, candidates: pa.Table, pool: pa.Table | None = None
) -> list[Pair]:
    """The candidates and pooled pairs of these submissions, in an order that tells nothing of any ranking."""
    found = {(row["query_id"], row["doc_id"]): NO_EVIDENCE for row in pool.to_pylist()} if pool else {}
    found |= {(row["query_id"], row["doc_id"]): row for row in candidates.to_pylist()}
    wanted = pa.array({doc_id for _, doc_id in found}, TEXT)
    paper_texts = _texts(papers.filter(pc.is_in(papers["paper_id"], wanted)), "paper_id")
    submission_texts = _texts(submissions, "submission_id")
    return [
        Pair(
            query_id, doc_id, submission_texts[query_id], paper_texts[doc_id], row["is_cited"], _evidence(row)
        )
        for (query_id, doc_id), row in sorted(found.items())
        if query_id in submission_texts  # a pool may span several datasets
    ]


def estimate_judging(llm: Llm, pairs: Sequence[Pair]) -> Estimate:
    return llm.estimate(PROMPT, [item for pair in pairs for item in _parts(llm, pair)])


def judge(llm: Llm, pairs: Sequence[Pair]) -> list[dict[str, Any]]:
    """Rows of `judgments`, without the label set."""
    answered = llm.ask_in_parts(PROMPT, [_parts(llm, pair) for pair in pairs])
    asked = {"model": llm.settings.model, "prompt_version": PROMPT.name, "prompt_hash": PROMPT.hash}
    return [
        {"query_id": pair.query_id, "doc_id": pair.doc_id, "evidence": pair.evidence}
        | asked
        | _combined(answers)
        for pair, answers in zip(pairs, answered, strict=True)
    ]


def labels_of(judgments: Sequence[dict[str, Any]]) -> pa.Table:
    """Six rows for a judged pair, and none for an unjudged one, which is not the same as irrelevant."""
    rows = [
        row | {"relation": relation, "relevance": int(relation in held or (relation == "any" and bool(held)))}
        for relation in RELATIONS
        for row in judgments
        if (held := row["relations"]) is not None
    ]
    return pa.Table.from_pylist(rows, LABELS)


def _texts(table: pa.Table, id_column: str) -> dict[str, dict[str, str]]:
    return dict(
        zip(table[id_column].to_pylist(), table.select(["title", "abstract"]).to_pylist(), strict=True)
    )


def _evidence(candidate: dict[str, Any]) -> list[str]:
    reviews = [f"Review: {sentence}" for sentence in candidate["review_sentences"]]
    return reviews + [f"Submission: {sentence}" for sentence in candidate["passages"]]


def _parts(llm: Llm, pair: Pair) -> list[Item]:
    """One item, or as many as it takes for the model to read all of a pair that is too long for a call."""
    limit = llm.settings.max_input_chars // 4  # for each abstract and the evidence; the rest is for titles
    sized = ((piece, len(piece)) for sentence in pair.evidence for piece in pieces(sentence, limit))
    return [
        Item(
            pair.paper | {"abstract": theirs, "is_cited": pair.is_cited, "evidence": evidence},
            {"submission": pair.submission | {"abstract": ours}},
        )
        for ours, theirs, evidence in product(
            pieces(pair.submission["abstract"], limit),
            pieces(pair.paper["abstract"], limit),
            list(packed(sized, limit)) or [[]],
        )
    ]


def _combined(answers: Sequence[Answer[Verdict]]) -> dict[str, Any]:
    """A relation holds if any part shows it. A pair with an unanswered part is unjudged."""
    spent = {
        name: sum(getattr(answer, name) for answer in answers)
        for name in ("input_tokens", "output_tokens", "cost")
    }
    if failed := [answer.status for answer in answers if answer.value is None]:
        return spent | {"status": failed[0], "relations": None, "reason": None}
    verdicts = [answer.value for answer in answers if answer.value]
    return spent | {
        "status": "judged",
        "relations": [name for name in RELATIONS[1:] if any(getattr(verdict, name) for verdict in verdicts)],
        "reason": " ".join(dict.fromkeys(verdict.reason for verdict in verdicts)),
    }
