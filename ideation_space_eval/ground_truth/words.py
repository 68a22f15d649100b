"""Text as comparable words, and runs of words as numbers that an index can hold."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ideation_space_eval.encoding.tokens import distinct

# Converters print accents as marks beside the letter, and LaTeX as commands before it.
_SPACING_ACCENTS = re.compile("[¨´ˆ˜ˇ˘¸˚˝¯]")
_MARKS = re.compile("[\u0300-\u036f\u00ad]")
_STYLING = re.compile(r"\\(?:text|math)[a-z]{0,6}|\\(?:emph|rm|bf|it)\b|\\[\"'`^~=.]|\\[cvuH](?=\{)|[{}]")
_LETTERS = dict(zip("ıłŁøØđ", "ilLoOd", strict=True))
_WORD = re.compile(r"[^\W_]+")

_LOWER_OR_GAP = bytes(b if b > 127 else ord(chr(b).lower()) * chr(b).isalnum() for b in range(256))
_LOWER_OR_SPACE = _LOWER_OR_GAP.replace(b"\0", b" ")
_FIRST_BYTES = np.array([2 ** (8 * count) - 1 for count in range(9)], np.uint64)
_ODD = np.uint64(0x9E3779B97F4A7C15)

ROW_BITS = np.uint64(26)  # leaves 38 bits of a posting to the hash, and allows 67 million papers
ROW_MASK = np.uint64(2**26 - 1)


def fold(text: str) -> str:
    """The text without accents, ligatures and LaTeX styling."""
    if not text.isascii():
        text = _MARKS.sub("", unicodedata.normalize("NFKD", _SPACING_ACCENTS.sub("", text)))
        for letter, plain in _LETTERS.items():  # many times quicker than `translate`, outside ASCII
            text = text.replace(letter, plain)
    return _STYLING.sub("", text) if "\\" in text or "{" in text else text


def words(text: str) -> list[str]:
    text = fold(text)
    if text.isascii():  # the same words, sooner
        return text.encode().translate(_LOWER_OR_SPACE).decode().split()
    return _WORD.findall(text.lower())


@dataclass(frozen=True)
class Phrases:
    """Hashed runs of words, each with the row of its text."""

    hashes: np.ndarray
    rows: np.ndarray

    def __getitem__(self, chosen: np.ndarray) -> Phrases:
        return Phrases(self.hashes[chosen], self.rows[chosen])

    def __add__(self, other: Phrases) -> Phrases:
        return Phrases(np.r_[self.hashes, other.hashes], np.r_[self.rows, other.rows])

    def postings(self, first_row: int = 0) -> np.ndarray:
        """Hash and row in one number, so that a sorted array of them is an inverted index."""
        return self.hashes << ROW_BITS | (self.rows + first_row).astype(np.uint64)


def phrases(texts: Sequence[str], length: int) -> Phrases:
    """Every run of `length` words, in order. A word counts by its first eight bytes, read as one number."""
    encoded = [text.encode() for text in texts]
    joined = b" ".join([b"", *encoded, b" " * 8]).translate(_LOWER_OR_GAP)
    is_letter = np.frombuffer(joined, np.uint8) > 0
    starts, ends = (np.flatnonzero(is_letter[1:] != is_letter[:-1]) + 1).reshape(-1, 2).T
    windows = np.ndarray(len(joined) - 7, "<u8", joined, strides=(1,))
    codes = windows[starts] & _FIRST_BYTES[np.minimum(ends - starts, 8)]
    text_starts = np.cumsum([0, *(len(text) + 1 for text in encoded)])
    rows = np.repeat(np.arange(len(texts), dtype=np.int32), np.diff(np.searchsorted(starts, text_starts + 1)))
    count = max(len(codes) - length + 1, 0)
    hashes = np.zeros(count, np.uint64)
    for offset in range(length):
        hashes = (hashes ^ (hashes >> np.uint64(29)) ^ codes[offset : offset + count]) * _ODD
    return Phrases(hashes >> ROW_BITS, rows[:count])[rows[:count] == rows[length - 1 :]]


def look_up(postings: np.ndarray, sought: Phrases, most: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Pairs of a text and a paper, sorted, and how many phrases they share.

    A phrase that more than `most` papers have says little and is skipped, which bounds the work for a text.
    """
    keys = distinct(sought.postings())
    first = np.searchsorted(postings, keys & ~ROW_MASK)
    counts = np.searchsorted(postings, keys | ROW_MASK, "right") - first
    counts[counts > most] = 0
    places = np.repeat(first - np.cumsum(counts) + counts, counts) + np.arange(counts.sum())
    pairs = np.repeat(keys & ROW_MASK, counts) << ROW_BITS | postings[places] & ROW_MASK
    pairs, shared = np.unique(pairs, return_counts=True)
    return (pairs >> ROW_BITS).astype(int), (pairs & ROW_MASK).astype(int), shared
