"""Fits the novelty scorer `best`: `python -m ideation_space_eval.training.novelty --help`.

A few thousand noisy ratings teach little about wording. So a first stage learns, from a whole corpus, what
papers of leading venues read like, and a second fits the ratings on that standing and on the words.
"""

import argparse
from collections.abc import Sequence
from dataclasses import replace
from datetime import date
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.decomposition import TruncatedSVD
from sklearn.feature_extraction.text import CountVectorizer, TfidfTransformer
from sklearn.linear_model import Ridge
from sklearn.preprocessing import normalize

from ideation_space_eval.encoding.roles import paper_text
from ideation_space_eval.ground_truth.words import words
from ideation_space_eval.novelty.best import WEIGHTS, Rater, shortfall
from ideation_space_eval.novelty.plain import plain_terms
from ideation_space_eval.scoring.correlation import correlate

LEADING = (
    "(NeurIPS|ICML|ICLR|COLT|ALT|JMLR|AISTATS|UAI|CVPR|ICCV|ECCV|ACL|EMNLP|NAACL|TACL|RSS|CoRL) [0-9]{4}"
)
RATED_VENUES = ("ICLR 2022", "ICLR 2023")  # being there is the acceptance itself
# Two periods, split at the first rated paper's deadline. Terms come from the first alone, so that the
# name of a rated paper's method cannot gain by its later fame.
START, SPLIT, END = date(2012, 1, 1), date(2021, 10, 5), date(2024, 10, 1)
SHORTEST_ABSTRACT = 300  # characters
FOLDS, MARKS = 10, 16
MOST_TOPICS, TOPIC_WEIGHT = 200, 1.2
VENUE_PENALTY, RATING_PENALTY = 6, 11
RARE_SHARE, VERSION_COSINE = 1 / 250, 0.3


class Background(NamedTuple):
    """The corpus's papers and their TF-IDF, with words in the first `n_words` columns."""

    papers: pd.DataFrame
    vectors: sparse.csr_matrix
    counter: CountVectorizer
    tfidf: TfidfTransformer
    n_words: int

    def vectors_of(self, papers: pd.DataFrame) -> sparse.csr_matrix:
        return self.tfidf.transform(self.counter.transform(_texts(papers)))


def read_background(papers: pd.DataFrame, fewest_papers: int = 15) -> Background:
    papers = papers[
        (papers["published"] < END)
        & (papers["abstract"].str.len() > SHORTEST_ABSTRACT)
        & ~papers["venue"].isin(RATED_VENUES)
        & (papers["published"] >= START)
    ].sort_values(["published", "title"])
    is_early = papers["published"] < SPLIT
    counter = CountVectorizer(analyzer=plain_terms, min_df=fewest_papers, dtype=np.float32)
    early = counter.fit_transform(_texts(papers[is_early]))
    terms = counter.get_feature_names_out()
    is_pair = np.array([" " in term for term in terms])
    order = np.argsort(is_pair, kind="stable")
    counter = CountVectorizer(analyzer=plain_terms, vocabulary=terms[order], dtype=np.float32)
    counts = sparse.vstack([early[:, order], counter.transform(_texts(papers[~is_early]))], "csr")
    tfidf = TfidfTransformer(sublinear_tf=True).fit(early[:, order])
    tfidf.idf_ = _coarse(tfidf.idf_).astype(np.float32)
    return Background(papers, tfidf.transform(counts), counter, tfidf, int((~is_pair).sum()))


def without_versions(background: Background, withheld: pd.DataFrame) -> Background:
    """Drops whatever might be a version of a withheld paper, whose venue would tell how that one fared."""
    is_version = _title_keys(background.papers).isin(_title_keys(withheld)).to_numpy()
    likeness = _likeness(background, background.vectors, background.vectors_of(withheld))
    is_kept = ~is_version & (likeness.max(1).toarray().ravel() < VERSION_COSINE)
    return background._replace(papers=background.papers[is_kept], vectors=background.vectors[is_kept])


def fit_standing(background: Background) -> np.ndarray:
    """Shape (terms, periods)."""
    papers = background.papers
    is_leading = papers["venue"].fillna("").str.fullmatch(LEADING).astype(np.float32)
    target = _centred(is_leading, papers["published"].map(lambda day: day.year))
    is_early = (papers["published"] < SPLIT).to_numpy()
    ridge = Ridge(VENUE_PENALTY, solver="lsqr", tol=1e-3)
    return np.transpose([ridge.fit(background.vectors[m], target[m]).coef_ for m in (is_early, ~is_early)])


def fit_rater(ideas: pd.DataFrame, background: Background) -> Rater:
    """`ideas` has `title`, `abstract`, `date` and `novelty`."""
    vectors = background.vectors_of(ideas)
    standing = fit_standing(background)
    standing = _coarse(standing / (vectors @ standing).std(0))
    mean_standing = (vectors @ standing).mean(0)
    shortfalls = shortfall(vectors @ standing - mean_standing)

    # Topics let a rating pass to words that no rated paper has. They are linear, so they fold into the words.
    own_words = normalize(vectors[:, : background.n_words])
    early = background.vectors[(background.papers["published"] < SPLIT).to_numpy(), : background.n_words]
    svd = TruncatedSVD(min(MOST_TOPICS, *early.shape), n_iter=2, random_state=0).fit(normalize(early))
    topics = TOPIC_WEIGHT * svd.components_.T
    features = sparse.hstack([own_words, own_words @ topics, shortfalls / shortfalls.std(0)], "csr")

    # Each year's sample has its own share of rejected papers, which the wording must not be used to guess.
    target = _centred(ideas["novelty"], ideas["date"]) + ideas["novelty"].mean()
    folds = _folds(ideas, _likeness(background, vectors, vectors))
    models = [Ridge(RATING_PENALTY).fit(features[folds != k], target[folds != k]) for k in range(FOLDS)]
    by_word, by_topic, by_shortfall = np.split(
        np.transpose([model.coef_ for model in models]), [background.n_words, -len(mean_standing)]
    )
    rater = Rater(
        terms=np.array("\n".join(background.counter.get_feature_names_out()).encode()),
        idf=background.tfidf.idf_.astype(np.float16),
        standing=standing,
        mean_standing=mean_standing,
        word_weights=_coarse(by_word + topics @ by_topic),
        shortfall_weights=by_shortfall / shortfalls.std(0)[:, None],
        intercepts=np.array([model.intercept_ for model in models]),
        marks=np.sort(np.argsort(-own_words.toarray(), kind="stable")[:, :MARKS]).astype(np.int32),
        folds=folds.astype(np.int8),
        held_out=np.empty(0),
    )
    return replace(rater, held_out=np.array([rater.rate(text) for text in _texts(ideas)], np.float32))


def _folds(ideas: pd.DataFrame, likeness: sparse.csr_matrix) -> np.ndarray:
    """A paper and its resubmission share a fold."""
    titles = pd.factorize(_title_keys(ideas))[0]
    is_same = (likeness.toarray() >= VERSION_COSINE) | (titles[:, None] == titles)
    n_works, works = sparse.csgraph.connected_components(is_same)
    return np.random.default_rng(0).permutation(n_works)[works] % FOLDS


def _likeness(background: Background, a: sparse.csr_matrix, b: sparse.csr_matrix) -> sparse.csr_matrix:
    """Cosines over rare terms, which outlast a rewording and keep the product sparse."""
    is_rare = background.tfidf.idf_ >= min(1 - np.log(RARE_SHARE), np.median(background.tfidf.idf_))
    return normalize(a[:, is_rare]) @ normalize(b[:, is_rare]).T


def _coarse(weights: np.ndarray) -> np.ndarray:
    """Rounded to about a quarter of their deviation, so that they compress."""
    step = 2 ** np.round(np.log2(weights.std() / 4))
    return (np.round(weights / step) * step + 0).astype(np.float16)  # adding 0 clears the sign of -0.0


def _centred(values: pd.Series, groups: pd.Series) -> np.ndarray:
    return (values - values.groupby(groups).transform("mean")).to_numpy()


def _texts(papers: pd.DataFrame) -> list[str]:
    return [paper_text(*pair) for pair in zip(papers["title"], papers["abstract"], strict=True)]


def _title_keys(papers: pd.DataFrame) -> pd.Series:
    return papers["title"].map(lambda title: "".join(words(title)))


def _read(paths: Sequence[Path], columns: list[str]) -> pd.DataFrame:
    def read(path: Path) -> pd.DataFrame:
        if path.suffix == ".parquet":
            return pd.read_parquet(path, columns=columns)
        return (pd.read_json(path, lines=True) if ".jsonl" in path.suffixes else pd.read_csv(path))[columns]

    return pd.concat(map(read, paths), ignore_index=True)


def main(arguments: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description="Fits the novelty scorer `best`.")
    for name, what in {
        "ideas": "rated papers, with title, abstract, date and novelty",
        "corpus": "parquet files with title, abstract, published and venue",
        "withhold": "papers to test on later: no version of them is read",
    }.items():
        parser.add_argument(f"--{name}", type=Path, nargs="+", required=True, help=what)
    parser.add_argument("--out", type=Path, default=WEIGHTS)
    given = parser.parse_args(arguments)

    text = ["title", "abstract"]
    ideas = _read(given.ideas, [*text, "date", "novelty"])
    withheld = pd.concat([ideas, _read(given.withhold, text)])
    background = without_versions(
        read_background(_read(given.corpus, [*text, "published", "venue"])), withheld
    )
    rater = fit_rater(ideas, background)
    rater.save(given.out)
    figure = correlate("pearson", rater.held_out, ideas["novelty"].to_numpy())
    print(f"{len(ideas):,} rated papers, {len(background.papers):,} others, {len(rater.idf):,} terms.")
    print("Pearson out of fold: {value:.3f} ({ci_low:.3f} to {ci_high:.3f})".format(**figure))


if __name__ == "__main__":
    main()
