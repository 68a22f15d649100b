"""A flow run's counts, cost and leaderboards, as artifacts in Prefect's UI."""

from collections.abc import Iterator
from contextlib import contextmanager

from prefect.artifacts import create_table_artifact

from ideation_space_eval.llm.ledger import Ledger
from ideation_space_eval.publishing.boards import USUAL_K
from ideation_space_eval.publishing.connection import connect
from ideation_space_eval.workspace.layout import Workspace

TABLES = {
    "counts": """
        select
            (select any_value(content_id) from ground_truth) as ground_truth,
            (select count(*) from papers) as papers,
            (select count(*) from submissions) as submissions,
            (select count(*) from reviews) as reviews,
            (select count(*) from submission_references) as "references",
            (select count(paper_id) from submission_references) as resolved,
            (select count(*) from candidates) as candidates,
            (select count(*) from qrels where relation = 'any') as labels,
            (select count(*) from qrels where relation = 'any' and relevance > 0) as relevant""",
    "leaderboard": f"""
        select dataset, label_set, system, k, round(value, 3) as recall,
            round(ci_low, 3) as ci_low, round(ci_high, 3) as ci_high, n_queries
        from retrieval_leaderboard
        where relation = 'any' and measure = 'recall'
        qualify k = first(k) over (order by abs(k - {USUAL_K}), k)
        order by dataset, label_set, value desc, system""",
    "novelty-leaderboard": """
        select dataset, scorer, round(value, 3) as pearson,
            round(ci_low, 3) as ci_low, round(ci_high, 3) as ci_high, n_ideas
        from novelty_leaderboard
        where measure = 'pearson'
        order by dataset, value desc, scorer""",
}


@contextmanager
def shown_in_prefect(workspace: Workspace, spending_cap: float) -> Iterator[None]:
    """Around a flow's work. A run that fails still shows what it cost."""
    ledger = Ledger(workspace.raw)
    before = ledger.spent()
    try:
        yield
    finally:
        spent = ledger.spent()
        cost = {"this_run": round(spent - before, 6), "workspace": round(spent, 6), "cap": spending_cap}
        create_table_artifact([cost], "cost", "US dollars spent on paid calls.")
    with connect(workspace.database) as connection:
        for key, query in TABLES.items():
            if rows := connection.sql(query).to_arrow_table().to_pylist():
                create_table_artifact(rows, key)
