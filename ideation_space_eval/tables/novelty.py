"""Ideas, their novelty scores, and how those agree with experts."""

import pyarrow as pa

from ideation_space_eval.tables.columns import ABSTRACT, CI_HIGH, CI_LOW, DATASET, TITLE
from ideation_space_eval.tables.declaration import DATE, INTEGER, NUMBER, TEXT, Column, Table

SCORER = Column("scorer", TEXT, "The novelty scorer.")
IDEA_ID = Column("idea_id", TEXT, "The idea.", references="ideas.idea_id")

IDEAS = Table(
    name="ideas",
    grain="One row per idea.",
    key=("dataset", "idea_id"),
    columns=(
        DATASET,
        Column("idea_id", TEXT, "The idea's id."),
        TITLE,
        ABSTRACT,
        Column("date", DATE, "Nothing later is prior work; null only without a cut-off.", is_nullable=True),
        Column("novelty", NUMBER, "The experts' mean score; null if not rated.", is_nullable=True),
        Column("ratings", pa.list_(NUMBER), "Each expert's score, where known.", is_nullable=True),
        Column(
            "attributes", TEXT, "The source's other columns, as a JSON object of texts.", is_nullable=True
        ),
    ),
)

NOVELTY_SCORES = Table(
    name="novelty_scores",
    grain="One row per idea and scorer.",
    key=("dataset", "scorer", "idea_id"),
    columns=(DATASET, SCORER, IDEA_ID, Column("score", NUMBER, "Higher is more novel.")),
)

NOVELTY_LEADERBOARD = Table(
    name="novelty_leaderboard",
    grain="One row per dataset, scorer and measure: the correlation with the experts' mean.",
    key=("dataset", "scorer", "measure"),
    columns=(
        DATASET,
        SCORER,
        Column("measure", TEXT, "The kind of correlation.", allowed=("pearson", "spearman")),
        Column("value", NUMBER, "The correlation; null if undefined.", is_nullable=True, between=(-1, 1)),
        CI_LOW,
        CI_HIGH,
        Column("n_ideas", INTEGER, "The number of rated ideas.", between=(0, None)),
        Column("note", TEXT, "Why the value is undefined, if it is.", is_nullable=True),
    ),
)
