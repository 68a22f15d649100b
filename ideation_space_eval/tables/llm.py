"""What an LLM said, and what it cost."""

import pyarrow as pa

from ideation_space_eval.tables.columns import DOC_ID, LABEL_SET, QUERY_ID
from ideation_space_eval.tables.declaration import INTEGER, NUMBER, TEXT, TEXTS, Column, Table

MODEL = Column("model", TEXT, "The model that was asked.")

JUDGMENTS = Table(
    name="judgments",
    grain="One row per pair that an LLM was asked to label, per label set.",
    key=("label_set", "query_id", "doc_id"),
    columns=(
        LABEL_SET,
        QUERY_ID,
        DOC_ID,
        MODEL,
        Column("prompt_version", TEXT, "The name of the prompt's file."),
        Column("prompt_hash", TEXT, "A hash of the prompt's whole text."),
        Column(
            "evidence", TEXTS, "The sentences of the submission and its reviews that the model was shown."
        ),
        Column("relations", TEXTS, "Those that hold: empty if none, null if unjudged.", is_nullable=True),
        Column("reason", TEXT, "The model's reason; null if unjudged.", is_nullable=True),
        Column(
            "status",
            TEXT,
            "`judged`, or what was wrong with the last reply.",
            allowed=("judged", "refused", "cut off", "filtered", "too long", "invalid"),
        ),
        Column("input_tokens", NUMBER, "Its equal share of the calls that it was in.", between=(0, None)),
        Column("output_tokens", NUMBER, "The same for output, hidden reasoning included.", between=(0, None)),
        Column("cost", NUMBER, "The same in US dollars, whenever they were spent.", between=(0, None)),
    ),
)

LLM_SPENDING = Table(
    name="llm_spending",
    grain="One row per purpose and model of paid calls, over the workspace's whole life.",
    key=("purpose", "model"),
    columns=(
        Column("purpose", TEXT, "What the calls were for, such as relevance, rewrite or embedding."),
        MODEL,
        Column("calls", INTEGER, "The calls that were or may have been billed.", between=(0, None)),
        Column(
            "unconfirmed_calls", INTEGER, "Those with no token count, booked at the most they could cost."
        ),
        Column("input_tokens", pa.int64(), "As the endpoint counted them.", between=(0, None)),
        Column("output_tokens", pa.int64(), "The same, hidden reasoning included.", between=(0, None)),
        Column("cost", NUMBER, "US dollars, as counted against the spending cap.", between=(0, None)),
    ),
)
