"""A small collection in CSFCube's layout, made of the sample's fictional papers."""

import json

from ideation_space_eval.encoding.roles import split_sentences
from ideation_space_eval.sources.csfcube import ABSTRACTS, JUDGMENTS, RELEASED_RUN, SPLITS
from ideation_space_eval.tables.csfcube import RELATIONS
from tests.sample import sample_rows

# By query paper: its pool. Paper 1 is in its own pool, and papers 12 and 13 are in none.
POOLS = {"1": ["1", "3", "4", "5", "6", "7"], "2": ["7", "8", "9", "10", "11"]}


def write_csfcube(folder):
    """In each pool the last paper is the only relevant one. The released run ranks it second."""
    (folder / RELEASED_RUN).parent.mkdir(parents=True)
    papers = sample_rows("papers")[:130:10]
    papers[10] = papers[1]  # paper 11 repeats query 2, so that any system should rank it first
    lines = (
        json.dumps({"paper_id": str(n), "title": row["title"], "abstract": split_sentences(row["abstract"])})
        for n, row in enumerate(papers, 1)
    )
    (folder / ABSTRACTS).write_text("\n".join(lines) + "\n")
    folds = {f"fold{paper}_test": [f"{paper}_{facet}" for facet in RELATIONS] for paper in POOLS}
    (folder / SPLITS).write_text(json.dumps({"all": folds}))
    judgments = {
        paper: {"cands": pool, "relevance_adju": [3 * (doc in (paper, pool[-1])) for doc in pool]}
        for paper, pool in POOLS.items()
    }
    run = {paper: [[pool[at], 0] for at in (-2, -1, -3, -4, -5)] for paper, pool in POOLS.items()}
    for facet in RELATIONS:
        (folder / JUDGMENTS.format(facet=facet)).write_text(json.dumps(judgments))
        (folder / RELEASED_RUN.format(facet=facet)).write_text(json.dumps(run))
    return folder
