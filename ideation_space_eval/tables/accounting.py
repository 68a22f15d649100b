"""What was left out, and what a reader of the results should know. Any step may add rows."""

from dataclasses import replace

from ideation_space_eval.tables.columns import DATASET
from ideation_space_eval.tables.declaration import TEXT, Column, Table

DROPOUTS = Table(
    name="dropouts",
    grain="One row per item that a stage left out.",
    key=(),
    columns=(
        replace(DATASET, is_nullable=True),
        Column("stage", TEXT, "Where it dropped out, with the label set or system concerned."),
        Column("item", TEXT, "What kind of thing it is: submission, reference, label, result, idea, paper."),
        Column("item_id", TEXT, "Its id. A pair is `query_id doc_id`, a reference `submission_id position`."),
        Column("reason", TEXT, "Why, in words that all such cases share."),
    ),
)

NOTICES = Table(
    name="notices",
    grain="One row per fact that qualifies the results. They are printed with the leaderboards.",
    key=(),
    columns=(Column("notice", TEXT, "The fact, as a sentence."),),
)
