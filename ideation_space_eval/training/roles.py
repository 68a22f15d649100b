"""Fits the sentence-role classifier: `python -m ideation_space_eval.training.roles CSABSTRUCT_FOLDER`."""

import sys
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression

from ideation_space_eval.encoding.roles import FACET_SHARES, WEIGHTS, role_features, role_probabilities


def fit_roles(abstracts: pd.DataFrame) -> pd.DataFrame:
    """From `sentences` and their `labels` to one row per feature, with a weight for each class."""
    vectorizer = CountVectorizer(analyzer=sorted, min_df=5)
    sentences = abstracts["sentences"]
    rows, firsts, seconds, words = role_features(list(sentences.explode()), sentences.map(len).to_numpy())
    names = pd.Series([f"{words[a]} {words[b]}".lstrip() for a, b in zip(firsts, seconds, strict=True)])
    features = vectorizer.fit_transform(names.groupby(rows).agg(set))
    model = LogisticRegression(alpha=10, fit_intercept=False, max_iter=500)
    model.fit(features, abstracts["labels"].explode().to_list())
    weights = pd.DataFrame(model.coef_.T.round(3), columns=model.classes_)
    return weights.assign(feature=vectorizer.get_feature_names_out())


def accuracy(abstracts: pd.DataFrame) -> float:
    probabilities = np.vstack(abstracts["sentences"].map(role_probabilities).to_list())
    return float(
        np.mean(np.array(list(FACET_SHARES))[probabilities.argmax(1)] == abstracts["labels"].explode())
    )


if __name__ == "__main__":
    folder = Path(sys.argv[1])
    train, dev, test = (
        pd.read_json(next(folder.glob(f"{s}.jsonl*")), lines=True) for s in ("train", "dev", "test")
    )
    fit_roles(pd.concat([train, dev])).to_parquet(WEIGHTS, compression="zstd", index=False)
    print(f"Accuracy on the test split, five classes: {accuracy(test):.3f}")
