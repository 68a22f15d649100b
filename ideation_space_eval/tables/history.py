"""The record of every build. It is kept under `history/`, which nothing deletes."""

from dataclasses import replace

import pyarrow as pa

from ideation_space_eval.tables.declaration import INTEGER, TEXT, Column, Table
from ideation_space_eval.tables.novelty import NOVELTY_LEADERBOARD
from ideation_space_eval.tables.retrieval import RETRIEVAL_LEADERBOARD

BUILD = Column("build", INTEGER, "The build's number, from 1. The highest is the one in this database.")
BUILT_AT = Column("built_at", pa.timestamp("us"), "When the build was made, in UTC.")
GROUND_TRUTH_ID = Column(
    "ground_truth_id", TEXT, "A hash of corpus, queries and labels. Scores compare only where it is equal."
)

BUILDS = Table(
    name="builds",
    grain="One row per build that passed validation and differs from the one before it.",
    key=("build",),
    columns=(
        BUILD,
        BUILT_AT,
        Column("build_id", TEXT, "A hash of all that it holds."),
        GROUND_TRUTH_ID,
        Column("n_papers", INTEGER, "The size of the corpus."),
        Column(
            "n_papers_searched",
            INTEGER,
            "The size of the earlier corpus that its results come from; null if they come from its own.",
            is_nullable=True,
        ),
        Column("notice", TEXT, "What is shown above all of its results.", is_nullable=True),
    ),
)

BUILD_INPUTS = Table(
    name="build_inputs",
    grain="One row per build and thing that its scores depend on.",
    key=("build", "kind", "name"),
    columns=(
        BUILD,
        Column(
            "kind",
            TEXT,
            "What sort of thing it is.",
            allowed=("corpus", "queries", "labels", "ideas", "model", "code"),
        ),
        Column("name", TEXT, "Which one: a dataset, `dataset/label_set`, a system, or a part of the corpus."),
        Column("state", TEXT, "Its size, settings or version, with a hash. It changes when the thing does."),
    ),
)


def _history_of(board: Table, name: str) -> Table:
    # A system of an earlier build need not be in today's `systems`.
    columns = (replace(column, references=None) for column in board.columns)
    return Table(
        name=name,
        grain=f"One row per build and row of its `{board.name}`.",
        key=("build", *board.key),
        columns=(BUILD, BUILT_AT, GROUND_TRUTH_ID, *columns),
    )


RETRIEVAL_HISTORY = _history_of(RETRIEVAL_LEADERBOARD, "retrieval_history")
NOVELTY_HISTORY = _history_of(NOVELTY_LEADERBOARD, "novelty_history")
