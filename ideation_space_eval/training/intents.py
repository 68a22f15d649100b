"""Why a sentence cites a paper, by a logistic model of its words.

`python -m ideation_space_eval.training.intents SCICITE_FOLDER` fits the model.
"""

import sys
from collections.abc import Sequence
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.special import softmax
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression

WEIGHTS = Path(__file__).parents[1] / "weights" / "intents.parquet"
INTENTS = ("background", "method", "result")  # SciCite's classes, in the order of the facets they point to
BIAS = "@bias"

_vectorizer = partial(CountVectorizer, token_pattern="[a-z]{2,}", ngram_range=(1, 2), binary=True)


def intent_probabilities(sentences: Sequence[str]) -> np.ndarray:
    """Shape (sentences, intents)."""
    weights = pd.read_parquet(WEIGHTS).set_index("feature")[list(INTENTS)]
    features = _vectorizer(vocabulary=weights.index).transform(sentences)
    return softmax(features @ weights.to_numpy() + weights.loc[BIAS].to_numpy(), axis=1)


def fit_intents(sentences: pd.DataFrame) -> pd.DataFrame:
    """From `text` and `label` to one row per feature, with a weight for each intent."""
    vectorizer = _vectorizer(min_df=10)
    model = LogisticRegression(alpha=10, max_iter=500)
    model.fit(vectorizer.fit_transform(sentences["text"]), sentences["label"])
    weights = pd.DataFrame(np.vstack([model.coef_.T, model.intercept_]).round(3), columns=model.classes_)
    return weights.assign(feature=[*vectorizer.get_feature_names_out(), BIAS])


def accuracy(sentences: pd.DataFrame) -> float:
    guesses = np.take(INTENTS, intent_probabilities(sentences["text"]).argmax(1))
    return float(np.mean(guesses == sentences["label"]))


if __name__ == "__main__":
    folder = Path(sys.argv[1])
    train, dev, test = (
        pd.read_json(next(folder.glob(f"{split}.txt*")), lines=True) for split in ("train", "dev", "test")
    )
    fit_intents(pd.concat([train, dev])).to_parquet(WEIGHTS, compression="zstd", index=False)
    print(f"Accuracy on the test split, three classes: {accuracy(test):.3f}")
