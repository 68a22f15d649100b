"""Ideas, their novelty scores, and how those agree with experts."""

import pyarrow as pa

from ideation_space_eval.tables.columns import ABSTRACT, CI_HIGH, CI_LOW, DATASET, DOC_ID, TITLE
from ideation_space_eval.tables.declaration import DATE, FLAG, INTEGER, NUMBER, TEXT, Column, Table

# The kinds of node in the order of an argument, each with the facet whose index it looks in.
NODE_FACETS = {
    "background": "problem",
    "problem": "problem",
    "insight": "method",
    "approach": "method",
    "contribution": "findings",
}

SCORER = Column("scorer", TEXT, "The novelty scorer.", references="novelty_scorers.scorer")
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

NOVELTY_SCORERS = Table(
    name="novelty_scorers",
    grain="One row per novelty scorer: what it is.",
    key=("scorer",),
    columns=(
        Column("scorer", TEXT, "The novelty scorer."),
        Column("description", TEXT, "What its score measures."),
        Column("is_baseline", FLAG, "Whether others may be tested against it."),
        Column("encoder", TEXT, "The model, Python object or file behind it.", is_nullable=True),
        Column("revision", TEXT, "That one's commit or content hash.", is_nullable=True),
        Column("precision", TEXT, "The encoder's arithmetic.", is_nullable=True),
        Column("input", TEXT, "What it reads: `title`, `abstract` or `both`.", is_nullable=True),
        Column("graph_source", TEXT, "`sentence roles`, or the LLM that drew the graph.", is_nullable=True),
        Column("llm", TEXT, "The LLM that it asks.", is_nullable=True),
        Column("trained_on", TEXT, "What it was fitted on; null if on nothing.", is_nullable=True),
        Column("device", TEXT, "What the encoder ran on.", is_nullable=True),
    ),
)

NOVELTY_SCORES = Table(
    name="novelty_scores",
    grain="One row per idea and scorer.",
    key=("dataset", "scorer", "idea_id"),
    columns=(DATASET, SCORER, IDEA_ID, Column("score", NUMBER, "Higher is more novel.")),
)

NOVELTY_NODES = Table(
    name="novelty_nodes",
    grain="One row per node of an idea's reasoning graph, with its nearest prior paper.",
    key=("dataset", "scorer", "idea_id", "node"),
    columns=(
        DATASET,
        SCORER,
        IDEA_ID,
        Column("node", INTEGER, "The node's number in its idea, from 0."),
        Column("kind", TEXT, "Its part in the argument.", allowed=tuple(NODE_FACETS)),
        Column("facet", TEXT, "The index that it looks in.", allowed=("problem", "method", "findings")),
        Column("text", TEXT, "What it states."),
        Column("links", pa.list_(INTEGER), "The nodes that it shares an edge with."),
        Column("weight", NUMBER, "Its centrality, rescaled.", between=(0.5, 2)),
        DOC_ID,
        Column("similarity", NUMBER, "Its cosine to that paper, the highest in all prior work."),
    ),
)

NOVELTY_LEADERBOARD = Table(
    name="novelty_leaderboard",
    grain="One row per dataset, scorer and measure: the correlation with the experts' mean.",
    key=("dataset", "scorer", "measure"),
    columns=(
        Column(
            "dataset", TEXT, "The name of an `[ideas.*]` section, or `name/subset` for one of its subsets."
        ),
        SCORER,
        Column("measure", TEXT, "The kind of correlation.", allowed=("pearson", "spearman")),
        Column("value", NUMBER, "The correlation; null if undefined.", is_nullable=True, between=(-1, 1)),
        CI_LOW,
        CI_HIGH,
        Column("n_ideas", INTEGER, "The number of rated ideas.", between=(0, None)),
        Column("ceiling", NUMBER, "The most that the raters' disagreement allows.", is_nullable=True),
        Column("baseline", TEXT, "The best baseline; null in its own row.", is_nullable=True),
        Column("difference", NUMBER, "This value less the best baseline's.", is_nullable=True),
        Column("p_value", NUMBER, "Of that difference, by Williams's paired test.", is_nullable=True),
        Column("note", TEXT, "Why the value is undefined, if it is.", is_nullable=True),
    ),
)
