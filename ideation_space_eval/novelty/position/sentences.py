"""Picks the sentence of a paper that matches. By words, as encoding every sentence would take seconds."""

from collections.abc import Mapping

import numpy as np

from ideation_space_eval.encoding.roles import FACETS, facet_shares, split_sentences
from ideation_space_eval.retrieval.lexical import LexicalIndex

OTHER_ROLE = 0.25  # the weight left to a sentence that speaks of another facet


def matching_sentences(papers: Mapping[int, str], wanted: Mapping[str, str]) -> dict[tuple[str, int], str]:
    """For each of the idea's texts and each `paper_text`. A text named for a facet prefers that role."""
    split = {paper: split_sentences(text) for paper, text in papers.items()}
    sentences = [sentence for parts in split.values() for sentence in parts]
    scores = LexicalIndex.build(sentences).scores(list(wanted.values()), len(sentences))
    shares = np.vstack(facet_shares(split.values()))
    ends = np.cumsum([len(parts) for parts in split.values()])
    found = {}
    for name, row in zip(wanted, scores + 1e-3, strict=True):  # without a shared word, the role decides
        weighted = row * (OTHER_ROLE + shares[:, FACETS.index(name)]) if name in FACETS else row
        for (paper, parts), own in zip(split.items(), np.split(weighted, ends), strict=False):
            found[name, paper] = parts[1 + own[1:].argmax()] if len(parts) > 1 else ""
    return found
