"""The list of queries: for each, its relevant papers, their ranks and the evidence for their labels."""

import json
import re
from collections.abc import Sequence
from itertools import groupby
from operator import itemgetter
from typing import NamedTuple

import duckdb
from markupsafe import Markup

from ideation_space_eval.publishing.boards import RetrievalBoard, Row
from ideation_space_eval.publishing.connection import records
from ideation_space_eval.tables.ground_truth import BY_EVIDENCE

MAX_BYTES = 7_500_000  # leaves the whole file under 10 MB, which mail servers still take
MAX_QUERIES = 4000
MAX_PAPERS = 100  # of one query
MAX_CHARACTERS = 200  # of one title or piece of evidence

# A label set lists the queries of its leaderboard, or all its queries while it has none.
RELEVANT = """
with relevant as (
    select label_set, query_id, doc_id, made_by,
        list(relation order by relation) filter (relation <> 'any') as relations
    from qrels
    join submissions on submission_id = query_id
    join label_sets using (dataset, label_set)
    where relevance > 0 and (
        (label_set, query_id) in (select label_set, query_id from query_scores where relation = 'any')
        or (dataset, label_set) not in (
            select dataset, label_set from retrieval_leaderboard where relation = 'any'
        )
    )
    group by label_set, query_id, doc_id, made_by
    having bool_or(relation = 'any')
),
chosen as (
    select query_id, count(*) over () as n_queries, count(distinct doc_id) as n_relevant,
        row_number() over (order by bool_and(made_by = $1), md5(query_id)) as place
    from relevant
    group by query_id
    qualify place <= $2
),
pairs as (
    select query_id, doc_id,
        map_from_entries(list((label_set, coalesce(relations, [])) order by label_set)) as labels
    from relevant semi join chosen using (query_id)
    group by query_id, doc_id
    qualify row_number() over (partition by query_id order by doc_id) <= $3
),
ranks as (
    select query_id, doc_id, map_from_entries(list((system, rank))) as ranks
    from runs semi join pairs using (query_id, doc_id)
    where relation = 'any'
    group by query_id, doc_id
),
reasons as (
    select query_id, doc_id, first(reason order by label_set) as reason
    from judgments semi join relevant using (label_set, query_id, doc_id)
    group by query_id, doc_id
)
select query_id, dataset, submissions.title as query_title, n_queries, n_relevant, doc_id, papers.title,
    year(published) as year, labels, ranks, coalesce(len(passages), 0) as n_passages, passages[1] as passage,
    markers[1] as marker, review_sentences[1] as review, reason
from pairs
join chosen using (query_id)
join submissions on submission_id = query_id
left join papers on paper_id = doc_id
left join ranks using (query_id, doc_id)
left join candidates using (query_id, doc_id)
left join reasons using (query_id, doc_id)
order by place, doc_id
"""


class QueryList(NamedTuple):
    data: Markup  # JSON, safe inside a script element; page.js names its fields
    n_listed: int
    n_queries: int


def query_list(connection: duckdb.DuckDBPyConnection, boards: Sequence[RetrievalBoard]) -> QueryList:
    """Queries labelled by a model or by people come first, and the rest in an order that favours none."""
    rows = records(connection, RELEVANT, [BY_EVIDENCE, MAX_QUERIES, MAX_PAPERS])
    systems = list(dict.fromkeys(by["recall"]["system"] for board in boards for by in board.systems))
    papers: dict[str, int] = {}
    paper_texts: list[str] = []
    query_texts: list[str] = []
    size = 0
    for query_id, group in groupby(rows, itemgetter("query_id")):
        relevant = list(group)
        new = [row for row in relevant if row["doc_id"] not in papers]
        papers |= {row["doc_id"]: len(papers) + place for place, row in enumerate(new)}
        titles = [_json([row["doc_id"], _excerpt(row["title"]), row["year"]]) for row in new]
        dataset, title, n_relevant = itemgetter("dataset", "query_title", "n_relevant")(relevant[0])
        pairs = [_pair(row, papers[row["doc_id"]], systems) for row in relevant]
        query = _json([query_id, dataset, _excerpt(title), n_relevant, pairs])
        size += sum(len(text.encode()) + 1 for text in (query, *titles))
        if size > MAX_BYTES:
            break
        paper_texts += titles
        query_texts.append(query)
    lists = f'"papers":[{",".join(paper_texts)}],"queries":[{",".join(query_texts)}]'
    data = f'{{"systems":{_json(systems)},{lists}}}'
    return QueryList(Markup(data), len(query_texts), rows[0]["n_queries"] if rows else 0)


def _pair(row: Row, paper: int, systems: Sequence[str]) -> list[object]:
    ranks = [(row["ranks"] or {}).get(system, 0) for system in systems]
    evidence = [_excerpt(row["passage"], row["marker"]), _excerpt(row["review"]), _excerpt(row["reason"])]
    return [paper, row["labels"], ranks, row["n_passages"], *evidence]


def _excerpt(text: str | None, around: str | None = None) -> str:
    if text is None or len(text) <= MAX_CHARACTERS:
        return text or ""
    start = min(max(text.find(around or "") - MAX_CHARACTERS // 2, 0), len(text) - MAX_CHARACTERS)
    end = start + MAX_CHARACTERS
    part = text[start:end]
    if start > 0:
        part = "…" + re.sub(r"^\S{0,20}\s+", "", part)  # whole words, where the script has spaces
    return re.sub(r"\s+\S{0,20}$", "", part) + "…" if end < len(text) else part


def _json(value: object) -> str:
    """With no `<`, by which a title could end the script element."""
    return json.dumps(value, ensure_ascii=False, separators=(",", ":")).replace("<", r"\u003c")
