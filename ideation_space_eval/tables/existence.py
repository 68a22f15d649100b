"""The test of whether a scorer can tell that an idea exists already."""

from ideation_space_eval.tables.columns import CI_HIGH, CI_LOW, DATASET, DOC_ID
from ideation_space_eval.tables.declaration import DATE, INTEGER, NUMBER, TEXT, Column, Table

ALL = "(all)"
THIRDS = ("lowest", "middle", "highest")

# No reference to `queries`: these rows stand beside a newer ground truth until the next evaluation.
QUERY_ID = Column("query_id", TEXT, "The submission.")
SCORER = Column("scorer", TEXT, "A novelty scorer. `match` is the one that `ideation position` uses.")

EXISTENCE_PAIRS = Table(
    name="existence_pairs",
    grain="One row per submission whose closest own version has another title or abstract.",
    key=("dataset", "query_id"),
    columns=(
        DATASET,
        QUERY_ID,
        DOC_ID,
        Column("cutoff", DATE, "The later of the deadline and the version's date.", is_nullable=True),
        Column("overlap", NUMBER, "The cosine of the two texts' sets of content words.", between=(0, 1)),
    ),
)

EXISTENCE_SCORES = Table(
    name="existence_scores",
    grain="One row per scorer and pair of `existence_pairs`.",
    key=("dataset", "scorer", "query_id"),
    columns=(
        DATASET,
        SCORER,
        QUERY_ID,
        Column("with_version", NUMBER, "The novelty score with the version among the prior work."),
        Column("without_version", NUMBER, "The novelty score with it withheld, so that the idea is new."),
    ),
)

EXISTENCE_LEADERBOARD = Table(
    name="existence_leaderboard",
    grain="One row per dataset, third of word overlap and scorer: how well it tells existing ideas from new.",
    key=("dataset", "overlap", "scorer"),
    columns=(
        Column("dataset", TEXT, f"The name of a `[submissions.*]` section, or `{ALL}`."),
        Column("overlap", TEXT, "The third of all pairs, by word overlap.", allowed=(ALL, *THIRDS)),
        SCORER,
        Column("auroc", NUMBER, "The chance that a new idea scores above an existing one.", between=(0, 1)),
        CI_LOW,
        CI_HIGH,
        Column("bm25", NUMBER, "BM25's AUROC on the same pairs.", between=(0, 1)),
        Column("gain_low", NUMBER, "The lower end of the paired 95% interval of `auroc` less `bm25`."),
        Column("gain_high", NUMBER, "Its upper end."),
        Column("n_pairs", INTEGER, "The number of pairs.", between=(0, None)),
        Column("highest_overlap", NUMBER, "The highest word overlap among them.", between=(0, 1)),
    ),
)
