"""What a system sees, and what it may not return."""

from ideation_space_eval.tables.columns import ABSTRACT, DATASET, DOC_ID, QUERY_ID, TITLE
from ideation_space_eval.tables.declaration import DATE, TEXT, Column, Table

KIND = Column("kind", TEXT, "Whether the query is a submission or an idea.", allowed=("submission", "idea"))

QUERIES = Table(
    name="queries",
    grain="One row per submission or idea, holding all that a system may see of it.",
    key=("kind", "dataset", "query_id"),
    columns=(
        KIND,
        DATASET,
        Column("query_id", TEXT, "The id of the submission or idea."),
        TITLE,
        ABSTRACT,
        Column("cutoff", DATE, "The last day of prior work; null where there is none.", is_nullable=True),
    ),
)

OWN_VERSIONS = Table(
    name="own_versions",
    grain="One row per query and corpus paper that is the query's own preprint or published version.",
    key=("kind", "dataset", "query_id", "doc_id"),
    columns=(KIND, DATASET, QUERY_ID, DOC_ID, Column("reason", TEXT, "What shows the two to be one work.")),
)
