"""Papers and queries, split into problem, method and findings."""

from ideation_space_eval.tables.declaration import TEXT, Column, Table

FACET_TEXTS = Table(
    name="facet_texts",
    grain="One row per paper, submission or idea, once a facet system has run.",
    key=("kind", "dataset", "item_id", "split_by"),
    columns=(
        Column("kind", TEXT, "What the item is.", allowed=("paper", "submission", "idea")),
        Column("dataset", TEXT, "The query's dataset; empty for a paper."),
        Column("item_id", TEXT, "Its `paper_id` or `query_id`."),
        Column("split_by", TEXT, "`sentence roles`, or the LLM that rewrote it."),
        Column("problem", TEXT, "What it sets out to solve."),
        Column("method", TEXT, "How it does so."),
        Column("findings", TEXT, "What it found."),
    ),
)
