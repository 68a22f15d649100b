"""What the sources give."""

from ideation_space_eval.tables.columns import ABSTRACT, DATASET, SUBMISSION_ID, TITLE
from ideation_space_eval.tables.declaration import DATE, NUMBER, TEXT, TEXTS, Column, Table

PAPERS = Table(
    name="papers",
    grain="One row per paper that can be retrieved.",
    key=("paper_id",),
    order=("published", "paper_id"),  # the papers before any cut-off are then one slice of every index
    columns=(
        Column("paper_id", TEXT, "The paper's id, always text."),
        TITLE,
        ABSTRACT,
        Column("published", DATE, "The earliest public date; null only without a cut-off.", is_nullable=True),
        Column("authors", TEXTS, "Used to resolve references, never to rank.", is_nullable=True),
        Column("arxiv_id", TEXT, "The arXiv id, without a version.", is_nullable=True),
        Column("doi", TEXT, "The DOI, in lower case.", is_nullable=True),
    ),
)

CITATIONS = Table(
    name="citations",
    grain="One row per citation between two papers of the corpus.",
    key=("citing_id", "cited_id"),
    columns=(
        Column("citing_id", TEXT, "The paper that cites.", references="papers.paper_id"),
        Column("cited_id", TEXT, "The paper that it cites.", references="papers.paper_id"),
    ),
)

SUBMISSIONS = Table(
    name="submissions",
    grain="One row per submission.",
    key=("submission_id",),
    columns=(
        DATASET,
        Column("submission_id", TEXT, "The submission's id, which is also its `query_id`."),
        TITLE,
        ABSTRACT,
        Column(
            "deadline", DATE, "Nothing later is prior work; null only without a cut-off.", is_nullable=True
        ),
        Column("decision", TEXT, "The venue's decision, or the submission's status.", is_nullable=True),
        Column("body", TEXT, "The text up to the reference list.", is_nullable=True),
        Column("reference_list", TEXTS, "The raw references, in printed order.", is_nullable=True),
    ),
)

REVIEWS = Table(
    name="reviews",
    grain="One row per official review.",
    key=("submission_id", "review_id"),
    columns=(
        SUBMISSION_ID,
        Column("review_id", TEXT, "The review's id."),
        Column("text", TEXT, "The review's text fields, each under a `## field_name` heading."),
        Column("rating", NUMBER, "The overall score, on that year's scale.", is_nullable=True),
        Column("confidence", NUMBER, "The reviewer's confidence.", is_nullable=True),
        Column("novelty", NUMBER, "The technical novelty score, where the form has one.", is_nullable=True),
    ),
)
