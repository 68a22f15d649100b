"""Many texts as arrays of numbered words, so that Python sees a word once however often it is used."""

import re
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc


class Tokens(NamedTuple):
    """Every occurrence of a word, in reading order."""

    rows: np.ndarray  # of its text
    ids: np.ndarray  # in the vocabulary
    vocabulary: list[str]


def tokenise(texts: pa.Array, word: re.Pattern[str]) -> Tokens:
    """As `word.findall` on each text, if a word holds no space. Only distinct pieces of text are searched."""
    spaced = pc.ascii_split_whitespace(texts)
    pieces = spaced.values.dictionary_encode()
    lists = pa.array(list(map(word.findall, pieces.dictionary.to_pylist())), pa.list_(pa.string()))
    words = lists.values.dictionary_encode()
    used = pa.ListArray.from_arrays(lists.offsets, words.indices).take(pieces.indices)
    ends = used.offsets.to_numpy()[spaced.offsets.to_numpy()]
    rows = np.arange(len(texts), dtype=np.int32).repeat(ends[1:] - ends[:-1])
    return Tokens(rows, used.values.to_numpy(), words.dictionary.to_pylist())


def distinct(values: np.ndarray) -> np.ndarray:
    """As `np.unique`, whose hash table is slower and larger. Sorts `values` in place."""
    values.sort()
    is_first = np.ones(len(values), bool)
    is_first[1:] = values[1:] != values[:-1]
    return values[is_first]
