"""References, the evidence about them, and labels."""

import pyarrow as pa

from ideation_space_eval.tables.columns import DATASET, DOC_ID, LABEL_SET, QUERY_ID, RELATION, SUBMISSION_ID
from ideation_space_eval.tables.declaration import FLAG, INTEGER, TEXT, TEXTS, Column, Table

BY_EVIDENCE = "citation evidence"  # `made_by` of the labels for which nobody read the papers

SUBMISSION_REFERENCES = Table(
    name="submission_references",
    grain="One row per entry of a submission's reference list.",
    key=("submission_id", "position"),
    columns=(
        SUBMISSION_ID,
        Column("position", INTEGER, "The place in the printed list, from 0.", between=(0, None)),
        Column("raw", TEXT, "The entry as printed."),
        Column("paper_id", TEXT, "Null if unresolved.", is_nullable=True, references="papers.paper_id"),
        Column("matched_by", TEXT, "What resolved it.", is_nullable=True),
    ),
)

CANDIDATES = Table(
    name="candidates",
    grain="One row per submission and prior paper that it cites or that a reviewer names: the pool to label.",
    key=("query_id", "doc_id"),
    columns=(
        QUERY_ID,
        DOC_ID,
        Column("is_cited", FLAG, "Whether the reference list has it."),
        Column("passages", TEXTS, "The sentences of the body that cite it, in order."),
        Column("markers", TEXTS, "For each passage, the citation as printed there."),
        Column("sections", TEXTS, "For each passage, its heading and subheading."),
        Column("company", pa.list_(INTEGER), "For each passage, how many papers the same bracket cites."),
        Column("places", pa.list_(INTEGER), "For each passage, how many citing sentences come before it."),
        Column("contexts", TEXTS, "For each passage, the 400 characters on either side of the citation."),
        Column("n_name_mentions", INTEGER, "How often the body uses its short name.", between=(0, None)),
        Column("review_sentences", TEXTS, "The sentences of reviews that name it."),
        Column("named_by", TEXTS, "For each review sentence: `title` (or id), `citation` or short `name`."),
        Column("n_reviews", INTEGER, "How many reviews name it.", between=(0, None)),
    ),
)

QRELS = Table(
    name="qrels",
    grain="One row per judged pair of query and paper, per label set and relation. Other pairs are unjudged.",
    key=("label_set", "relation", "query_id", "doc_id"),
    columns=(
        LABEL_SET,
        RELATION,
        QUERY_ID,
        Column("doc_id", TEXT, "The judged paper. A label file may name one that the corpus lacks."),
        Column("relevance", INTEGER, "The grade; 1 or more is relevant."),
    ),
)

LABEL_SETS = Table(
    name="label_sets",
    grain="One row per label set and dataset.",
    key=("label_set", "dataset"),
    columns=(
        LABEL_SET,
        DATASET,
        Column("made_by", TEXT, "Who or what made the labels."),
        Column("content_id", TEXT, "A hash of the labels."),
    ),
)

GROUND_TRUTH = Table(
    name="ground_truth",
    grain="One row: the ground truth that this database's results stand on.",
    key=("content_id",),
    columns=(Column("content_id", TEXT, "A hash of the corpus, its citations, the queries and the labels."),),
)
