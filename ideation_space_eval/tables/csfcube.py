"""Results on CSFCube. Its papers and queries are no part of the corpus, and are not published."""

from dataclasses import replace

from ideation_space_eval.tables.columns import CI_HIGH, CI_LOW
from ideation_space_eval.tables.declaration import INTEGER, NUMBER, TEXT, Column, Table
from ideation_space_eval.tables.retrieval import SYSTEMS, VALUE

# CSFCube's facets, each with our name for it.
RELATIONS = {"background": "problem", "method": "method", "result": "findings"}
MEASURES = ("ndcg_20_percent", "map", "precision_at_20", "recall_at_20")
PROVENANCE = ("encoder", "revision", "precision", "decomposition", "trained_on")

SYSTEM = Column("system", TEXT, "A retrieval system, `asked-facet`, or `specter-released`.")
FACET = Column("facet", TEXT, "The facet that the query asks for.", allowed=tuple(RELATIONS))
MEASURE = Column("measure", TEXT, "What is measured, as CSFCube defines it.", allowed=MEASURES)

CSFCUBE_SCORES = Table(
    name="csfcube_scores",
    grain="One row per system, query paper of CSFCube, facet and measure.",
    key=("system", "facet", "query_paper", "measure"),
    columns=(
        SYSTEM,
        FACET,
        Column("query_paper", TEXT, "The query's id in CSFCube."),
        Column("fold", INTEGER, "The test fold that holds it.", between=(1, 2)),
        MEASURE,
        VALUE,
    ),
)

CSFCUBE_LEADERBOARD = Table(
    name="csfcube_leaderboard",
    grain="One row per system, facet of CSFCube and measure: the mean of the two test folds' means.",
    key=("system", "facet", "measure"),
    columns=(
        SYSTEM,
        replace(FACET, allowed=("all", *RELATIONS)),
        MEASURE,
        VALUE,
        CI_LOW,
        CI_HIGH,
        Column("n_queries", INTEGER, "The number of pairs of query paper and facet.", between=(1, None)),
        Column("difference", NUMBER, "This value less the released SPECTER run's.", is_nullable=True),
        Column("difference_low", NUMBER, "The lower end of its paired 95% interval.", is_nullable=True),
        Column("difference_high", NUMBER, "The upper end of that interval.", is_nullable=True),
        *(column for column in SYSTEMS.columns if column.name in PROVENANCE),
    ),
)
