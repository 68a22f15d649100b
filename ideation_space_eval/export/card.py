"""The data card: what an exported dataset holds, who labelled it, and how to compete on it fairly."""

from collections.abc import Sequence

import duckdb

from ideation_space_eval.publishing.boards import Row, latest_build, retrieval_boards
from ideation_space_eval.publishing.formats import as_markdown, markdown_text
from ideation_space_eval.publishing.summary import board_text

CARD = """\
# {dataset}: a prior-work retrieval benchmark

{notice}Given a paper's title and abstract, find the earlier papers that are relevant to it.
Written by `ideation export` from ground truth {ground_truth_id}.
The texts keep the licences of their sources.

| file | holds |
| --- | --- |
| `corpus.jsonl` | the {n_papers:,} papers that are not dated after every query's cut-off |
| `queries.jsonl` | {n_queries:,} queries; `text` is the title and the abstract |
| `qrels/SPLIT.tsv`, `trec/qrels/SPLIT.txt` | labels, in BEIR's format and in TREC's |
| `trec/runs/RELATION/SYSTEM.txt` | each system's run; `any` serves a relation for which it has no other |

## Rules

Before cutting a query's ranking at K, remove from it:

1. The papers in its `metadata.exclude`. They are its own preprint or published version.
   Queries that have any: {n_excluding:,}.
2. Papers whose `metadata.published` is after its `metadata.cutoff`. {cutoffs}

Use no paper's id or precision of date as a feature, and do not fit on these queries.

## Labels

{splits}

`qrels/test.tsv` is a copy of the first split. A grade of 1 or more is relevant, and a pair that is not
listed is unjudged. A split holds the queries of its leaderboard: those with a relevant paper, on which no
system was fitted. A labelled paper that the corpus lacks counts as missed.

In the TREC files, scores are in single precision and fall strictly, so every tool reads the same order.{ids}

## Baselines

{boards}
"""

_FACTS = """
select count(distinct cutoff) + max((cutoff is null)::int),
    count(*) filter (query_id in (select query_id from own_versions where kind = 'submission'))
from queries where kind = 'submission' and dataset = ?
"""


def data_card(
    connection: duckdb.DuckDBPyConnection,
    dataset: str,
    splits: Sequence[Row],
    n_papers: int,
    n_queries: int,
    has_escaped_ids: bool,
) -> str:
    build = latest_build(connection)
    ((n_cutoffs, n_excluding),) = connection.execute(_FACTS, [dataset]).fetchall()
    exported = {(dataset, split["label_set"]) for split in splits}
    boards = [board for board in retrieval_boards(connection) if (board.dataset, board.label_set) in exported]
    escaping = "\nWhite space and `%` in ids are written there as in a URL, like `%20`."
    return CARD.format(
        dataset=markdown_text(dataset),
        notice=f"**{markdown_text(build['notice'])}**\n\n" if build["notice"] else "",
        ground_truth_id=build["ground_truth_id"],
        n_papers=n_papers,
        n_queries=n_queries,
        n_excluding=n_excluding,
        cutoffs=f"There are {n_cutoffs:,} different cut-offs, so this must be done for each query."
        if n_cutoffs > 1
        else "The corpus holds none, so there is nothing to do.",
        splits=as_markdown(list(splits[0]), [list(split.values()) for split in splits]),
        ids=escaping if has_escaped_ids else "",
        boards="\n\n".join(board_text(board, build, "markdown") for board in boards) or "None was scored.",
    )
