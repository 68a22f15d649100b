"""What names a ground truth."""

from ideation_space_eval.tables.declaration import TEXT, Column, Table

GROUND_TRUTH = Table(
    name="ground_truth",
    grain="One row: the ground truth that this database's results stand on.",
    key=("content_id",),
    columns=(Column("content_id", TEXT, "A hash of the corpus, its citations, the queries and the labels."),),
)
