"""Systems, their runs and their scores."""

from dataclasses import replace

from ideation_space_eval.tables.columns import CI_HIGH, CI_LOW, DATASET, DOC_ID, LABEL_SET, QUERY_ID, RELATION
from ideation_space_eval.tables.declaration import FLAG, INTEGER, NUMBER, TEXT, Column, Table

SYSTEM = Column("system", TEXT, "The retrieval system.", references="systems.system")
MEASURE = Column("measure", TEXT, "What is measured.", allowed=("recall", "ndcg", "hit_rate"))
K = Column("k", INTEGER, "The number of papers returned.", between=(1, None))
VALUE = Column("value", NUMBER, "The measure's value.", between=(0, 1))

SYSTEMS = Table(
    name="systems",
    grain="One row per retrieval system.",
    key=("system",),
    columns=(
        replace(SYSTEM, references=None),
        Column("encoder", TEXT, "The model, object or file behind it.", is_nullable=True),
        Column("revision", TEXT, "The model's commit, or a hash of its files.", is_nullable=True),
        Column("input", TEXT, "What it reads of a paper.", allowed=("both", "title", "abstract")),
        Column("precision", TEXT, "The arithmetic of the encoder.", is_nullable=True),
        Column("device", TEXT, "What the encoder ran on.", is_nullable=True),
        Column("query_prefix", TEXT, "Put before each query.", is_nullable=True),
        Column("document_prefix", TEXT, "Put before each paper.", is_nullable=True),
        Column("decomposition", TEXT, "How papers are split into facets, if they are.", is_nullable=True),
        Column("uses_citations", FLAG, "Whether it reads a citation graph when ranking."),
        Column("trained_on", TEXT, "What its weights were fitted on, beyond the encoder.", is_nullable=True),
        Column("corpus_id", TEXT, "A hash of the corpus that it searched."),
    ),
)

TRAINING_QUERIES = Table(
    name="training_queries",
    grain="One row per system and submission that it was fitted on, and is therefore not scored on.",
    key=("system", "query_id"),
    columns=(SYSTEM, QUERY_ID),
)

RUNS = Table(
    name="runs",
    grain="One row per paper returned. A system's `any` run serves each relation that has none of its own.",
    key=("system", "relation", "query_id", "doc_id"),
    order=("system", "relation", "query_id", "rank"),
    columns=(
        SYSTEM,
        RELATION,
        QUERY_ID,
        DOC_ID,
        Column("rank", INTEGER, "From 1: by score, then by `doc_id`, both descending.", between=(1, None)),
        Column("score", NUMBER, "The system's score; higher is closer."),
    ),
)

QUERY_SCORES = Table(
    name="query_scores",
    grain="One row per query with a relevant paper, per label set, relation, system, measure and K.",
    key=("dataset", "label_set", "relation", "system", "query_id", "measure", "k"),
    columns=(DATASET, LABEL_SET, RELATION, SYSTEM, QUERY_ID, MEASURE, K, VALUE),
)

RETRIEVAL_LEADERBOARD = Table(
    name="retrieval_leaderboard",
    grain="One row per dataset, label set, relation, system, measure and K: the mean over shared queries.",
    key=("dataset", "label_set", "relation", "system", "measure", "k"),
    columns=(
        DATASET,
        LABEL_SET,
        RELATION,
        SYSTEM,
        MEASURE,
        K,
        VALUE,
        CI_LOW,
        CI_HIGH,
        Column("n_queries", INTEGER, "The number of queries in the mean.", between=(1, None)),
        Column("judged", NUMBER, "Judged@K: the share of the top K that has a label.", between=(0, 1)),
        Column(
            "reachable", NUMBER, "The mean share of relevant papers that the corpus holds.", between=(0, 1)
        ),
    ),
)
