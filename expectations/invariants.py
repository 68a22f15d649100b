"""The checks that need knowledge of the field, each with its reason."""

from typing import NamedTuple


class Invariant(NamedTuple):
    table: str
    name: str
    reason: str
    violations: str  # a query for the `rowid` of each row that breaks it


def _leak_rules(table: str) -> list[Invariant]:
    pairs = f"select {table}.rowid from {table}"
    return [
        Invariant(
            table,
            "is_before_deadline",
            "Nothing dated after a query's deadline is its prior work.",
            f"""{pairs} join submissions on submission_id = query_id join papers on paper_id = doc_id
                where published > deadline""",
        ),
        Invariant(
            table,
            "is_not_own_version",
            "A query's own preprint or published version is no prior work.",
            f"{pairs} join own_versions using (query_id, doc_id) where kind = 'submission'",
        ),
    ]


INVARIANTS = [
    *_leak_rules("candidates"),
    *_leak_rules("qrels"),
    *_leak_rules("runs"),
    Invariant(
        "runs",
        "is_ranked_by_score",
        "Ranks follow scores from 1 without a gap, so that an exported run scores the same elsewhere.",
        """select rowid from runs
           qualify rank <> row_number()
               over (partition by system, relation, query_id order by score desc, doc_id desc)""",
    ),
    Invariant(
        "query_scores",
        "is_not_training_query",
        "A system is not scored on the queries that it was fitted on.",
        "select query_scores.rowid from query_scores join training_queries using (system, query_id)",
    ),
    Invariant(
        "retrieval_leaderboard",
        "shares_queries",
        "Rows of one leaderboard are comparable only over the same queries.",
        """select rowid from retrieval_leaderboard
           qualify n_queries <> max(n_queries) over (partition by dataset, label_set, relation)""",
    ),
    Invariant(
        "novelty_scores",
        "is_finite",
        "A score that is not a number would make every correlation one too.",
        "select rowid from novelty_scores where not isfinite(score)",
    ),
]
