"""What a run prints when it ends. It is made from the database, so that it shows only what was published."""

import duckdb

from ideation_space_eval.publishing.boards import (
    NoveltyBoard,
    RetrievalBoard,
    Row,
    latest_build,
    novelty_boards,
    provenance,
    retrieval_boards,
)
from ideation_space_eval.publishing.connection import records
from ideation_space_eval.publishing.formats import FORMATS, as_table, markdown_text, one_line
from ideation_space_eval.workspace.build import Build
from ideation_space_eval.workspace.layout import Workspace

NOTICES_SHOWN = 20

LABEL_COUNTS = """
select dataset, label_set, made_by, count(distinct query_id) as n_queries, count(*) as n_judged,
    count(*) filter (relevance > 0) as n_relevant
from (select distinct on (label_set, query_id, doc_id) * from qrels order by relevance desc) as pairs
join submissions on submission_id = query_id
join label_sets using (dataset, label_set)
group by dataset, label_set, made_by
order by dataset, label_set
"""


def last_summary(workspace: Workspace) -> str:
    """Kept with the build, since a notebook that has the database open for writing shuts out readers."""
    build = Build.last(workspace)
    return f"{build.summary if build else ''}\n\nReport: {workspace.report}"


def summarise(connection: duckdb.DuckDBPyConnection) -> str:
    build = latest_build(connection)
    retrieval = retrieval_boards(connection)
    parts = [f"*** {one_line(build['notice'])} ***"] if build["notice"] else []
    parts += [board_text(board, build) for board in retrieval]
    scored = {(board.dataset, board.label_set) for board in retrieval}
    labels = connection.sql(LABEL_COUNTS)
    if unscored := [row for row in labels.fetchall() if row[:2] not in scored]:
        heading = f"Labels with no leaderboard on `any` yet; ground truth {build['ground_truth_id']}"
        parts.append(f"{heading}\n{as_table(labels.columns, unscored)}")
    elif not retrieval:
        parts.append("There are no relevance labels, so no retrieval was scored.")
    csfcube = connection.sql("from csfcube_table")
    if rows := csfcube.fetchall():
        parts.append(f"CSFCube: its own pools, judged by people\n{as_table(csfcube.columns, rows)}")
    parts += [board_text(board, build) for board in novelty_boards(connection)]
    existence = connection.sql("from existence_table")
    if rows := existence.fetchall():
        heading = "Does it exist already? AUROC (95% interval), by word overlap with the own version"
        parts.append(f"{heading}\n{as_table(existence.columns, rows)}")
    if notes := notices(connection, build):
        lines = [f"- {one_line(note)}" for note in notes[:NOTICES_SHOWN]]
        if len(notes) > NOTICES_SHOWN:
            lines.append(f'{len(notes) - NOTICES_SHOWN:,} more: ideation sql "from notices"')
        parts.append("\n".join(["Notices", *lines]))
    return "\n\n".join(parts)


def board_text(board: RetrievalBoard | NoveltyBoard, build: Row, format: str = "table") -> str:
    """A leaderboard under its heading, as a table for the terminal, Markdown or LaTeX."""
    lines = [line for line in (board.title, provenance(board, build), board.ceiling) if line]
    heading = {
        "table": "".join(f"{one_line(line)}\n" for line in lines),
        "markdown": "### " + "".join(f"{markdown_text(line)}\n\n" for line in lines),
        "latex": "".join(f"% {one_line(line)}\n" for line in lines),
    }
    return heading[format] + FORMATS[format](*board.cells())


def notices(connection: duckdb.DuckDBPyConnection, build: Row) -> list[str]:
    """All but those that head the results."""
    rows = records(connection, "select distinct notice from notices order by notice")
    return [row["notice"] for row in rows if row["notice"] not in (build["notice"] or "")]
