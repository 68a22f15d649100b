"""Gathers what the report shows and fills in page.html."""

from collections.abc import Sequence
from typing import Any

import duckdb
from jinja2 import Environment, PackageLoader, StrictUndefined

from ideation_space_eval.publishing import boards as leaderboards
from ideation_space_eval.publishing.boards import NoveltyBoard, RetrievalBoard, Row
from ideation_space_eval.publishing.connection import records
from ideation_space_eval.publishing.summary import notices
from ideation_space_eval.report import charts, queries
from ideation_space_eval.report.margins import by_authority, gaps, query_recalls, verdict
from ideation_space_eval.tables.columns import RELATIONS
from ideation_space_eval.tables.existence import ALL
from ideation_space_eval.tables.ground_truth import BY_EVIDENCE

BASELINES = ("bm25", "dense")  # coloured in every chart, beside the three leaders
MAX_SCATTERS = 4  # of one dataset
MAX_POINTS = 500


def render_report(connection: duckdb.DuckDBPyConnection) -> str:
    build = leaderboards.latest_build(connection)
    boards = by_authority(leaderboards.retrieval_boards(connection))
    pages = Environment(
        loader=PackageLoader(__package__, "templates"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    pages.globals |= {"show": leaderboards, "heat": charts.heat, "limits": queries, "grey": charts.GREY}
    return pages.get_template("page.html").render(
        build=build,
        verdict=verdict(query_recalls(connection, boards[0])) if boards else None,
        retrieval=[_retrieval(connection, board) for board in boards],
        novelty=[_novelty(connection, board) for board in leaderboards.novelty_boards(connection)],
        csfcube=records(connection, "from csfcube_table"),
        existence=records(
            connection,
            """select *, auroc as value from existence_leaderboard
               where dataset = $1 and overlap = $1 order by auroc desc, scorer""",
            [ALL],
        ),
        queries=queries.query_list(connection, boards),
        notices=notices(connection, build),
        **_ground_truth(connection, boards),
        systems=records(connection, "from systems order by system"),
        scorers=records(connection, "from novelty_scorers order by scorer"),
    )


def _retrieval(connection: duckdb.DuckDBPyConnection, board: RetrievalBoard) -> dict[str, Any]:
    rows = records(
        connection,
        """select relation, system, k, value, n_queries from retrieval_leaderboard
           where dataset = $1 and label_set = $2 and measure = 'recall'""",
        [board.dataset, board.label_set],
    )
    recall = {(row["relation"], row["system"], row["k"]): row["value"] for row in rows}
    n_queries = {row["relation"]: row["n_queries"] for row in rows}
    ks = sorted({row["k"] for row in rows})
    names = [by["recall"]["system"] for by in board.systems]
    coloured = dict(zip(dict.fromkeys([*names[:3], *BASELINES]), charts.COLOURS, strict=False))
    colours = [coloured.get(name, charts.GREY) for name in names]
    return {
        "board": board,
        "gaps": gaps(query_recalls(connection, board)),
        "colours": colours,
        "curves": charts.recall_curves(ks, [[recall["any", name, k] for k in ks] for name in names], colours),
        "relations": [
            {"name": r, "n_queries": n_queries[r], "recalls": [recall[r, name, board.k] for name in names]}
            for r in RELATIONS
            if r in n_queries
        ],
    }


def _novelty(connection: duckdb.DuckDBPyConnection, board: NoveltyBoard) -> dict[str, Any]:
    """A subset's board has no plots, as its ideas are among those of its dataset."""
    plots = []
    for by in board.scorers[:MAX_SCATTERS]:
        points = connection.execute(
            """select score, novelty from novelty_scores join ideas using (dataset, idea_id)
               where dataset = $1 and scorer = $2 and novelty is not null
               order by md5(idea_id) limit $3""",
            [board.dataset, by["pearson"]["scorer"], MAX_POINTS],
        ).fetchall()
        if points:
            chart = charts.scatter(*zip(*points, strict=True))
            plots.append({"pearson": by["pearson"], "n_points": len(points), "chart": chart})
    return {"board": board, "plots": plots}


def _ground_truth(
    connection: duckdb.DuckDBPyConnection, boards: Sequence[RetrievalBoard]
) -> dict[str, list[Row]]:
    return {
        "label_sets": records(connection, "select distinct label_set, made_by from label_sets order by all"),
        "funnel": records(connection, "from funnel"),
        "dropouts": records(connection, "from dropout_summary"),
        "spending": records(connection, "from llm_spending order by purpose, model"),
        "agreement": records(
            connection,
            """with rankings as (
                   from ranking_agreement where relation = 'any' and measure = 'recall' and k = $1
               )
               select dataset, label_set, reference, n_pairs, kappa, precision, recall, tau
               from label_agreement left join rankings using (dataset, relation, label_set, reference)
               join label_sets as ours using (dataset, label_set)
               join (select dataset, label_set as reference, made_by from label_sets) as theirs
                   using (dataset, reference)
               -- Each pair once, with citation evidence under test and never as the truth.
               where relation = 'any' and (ours.made_by <> $2, label_set) < (theirs.made_by <> $2, reference)
               order by dataset, label_set, reference""",
            [boards[0].k if boards else None, BY_EVIDENCE],
        ),
    }
