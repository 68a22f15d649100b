"""`ideation leaderboard`."""

from ideation_space_eval.cli.options import (
    DatasetOption,
    DepthOption,
    FormatOption,
    LabelSetOption,
    RelationOption,
    WorkspaceOption,
)
from ideation_space_eval.errors import IdeationError, unknown
from ideation_space_eval.progress import say
from ideation_space_eval.publishing.formats import FORMATS, one_line
from ideation_space_eval.workspace.layout import Workspace

# CSV and JSON are for scripts: unrounded, one row per figure. A novelty scorer stands under `system`.
COLUMNS = (
    *("dataset", "label_set", "made_by", "ground_truth_id", "relation", "system", "measure", "k"),
    *("value", "ci_low", "ci_high", "n_queries", "judged", "reachable"),
    *("n_ideas", "ceiling", "baseline", "difference", "p_value", "note"),
)


def leaderboard(
    dataset: DatasetOption = None,
    label_set: LabelSetOption = None,
    relation: RelationOption = None,
    k: DepthOption = None,
    format: FormatOption = "table",
    workspace: WorkspaceOption = None,
) -> None:
    """Print the leaderboards of the last run."""
    from ideation_space_eval.publishing.boards import latest_build, novelty_boards, retrieval_boards
    from ideation_space_eval.publishing.connection import connect
    from ideation_space_eval.publishing.summary import board_text

    with connect(Workspace.open(workspace).database) as connection:
        places = connection.sql("""select dataset, label_set, relation, k::varchar from retrieval_leaderboard
            union select dataset, null, null, null from novelty_leaderboard""").fetchall()
        if not places:
            raise IdeationError(
                "Nothing has been scored. Give labels or rated ideas, then run `ideation run`."
            )
        asked = {"dataset": dataset, "label set": label_set, "relation": relation, "K": k}
        for column, (kind, choice) in enumerate(asked.items()):
            if choice is not None:
                known = {place[column] for place in places} - {None}
                if str(choice) not in known:
                    raise unknown(kind, str(choice), known)
                places = [place for place in places if place[column] == str(choice)]
        chosen = {place[:2] for place in places}
        build = latest_build(connection)
        retrieval = retrieval_boards(connection, relation or "any", k)
        retrieval = [board for board in retrieval if (board.dataset, board.label_set) in chosen]
        novelty = [board for board in novelty_boards(connection) if (board.dataset, None) in chosen]
    if not retrieval and not novelty:
        relations = ", ".join(sorted({place[2] for place in places}))
        raise IdeationError(f"These labels have no relation `any`. Name one with --relation: {relations}.")
    if build["notice"]:
        say(one_line(build["notice"]))
    if format in ("csv", "json"):
        entries = [by for board in retrieval for by in board.systems]
        entries += [by for board in novelty for by in board.scorers]
        rows = [
            {"system": row.get("scorer")} | build | row for by in entries for _, row in sorted(by.items())
        ]
        print(FORMATS[format](COLUMNS, [[row.get(name) for name in COLUMNS] for row in rows]))
    else:
        print("\n\n".join(board_text(board, build, format) for board in retrieval + novelty))
