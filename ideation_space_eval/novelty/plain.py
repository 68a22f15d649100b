"""An idea's terms, without the signs of where its text came from or of its acceptance.

Final abstracts have code links and LaTeX; those cut from PDFs have ligatures and footnote marks.
A scorer that could see either would learn which papers were accepted, and nothing about ideas.
"""

import re
import unicodedata
from itertools import pairwise

from ideation_space_eval.encoding.roles import split_sentences

_LINK = re.compile(r"http|www\.|github|gitlab|\.io\b|project (web)?(page|site)|website|supplementa")
_VENUE = re.compile(r"(accepted|published) (as|at|by|in|to) .*(20\d\d|conference|workshop)|under review")
_RELEASED = re.compile(r"availab|releas|open.?sourc|public|be found|anonym")
_ARTEFACT = re.compile(
    r"\b(code|codes|codebase|implementations?|videos?|checkpoints|we release|we open.?source)\b"
)
_MARKUP = re.compile(r"\\(?!(log|exp|min|max)\b)[A-Za-z]+")  # a PDF spells those four out too
_FOOTNOTE_MARK = re.compile(r"\d(?<=[a-z]{3}\d|[a-z)]\w\.\d|[a-z)]\. \d)\.?$")
_BROKEN_WORD = re.compile(r"- (?<=[a-z]- )(?!and |or |to )(?=[a-z])")
_ACCENT = re.compile(r"[\u0300-\u036f]")
_NUMBER = re.compile(r"\d[\d.]*")
_TOKEN = re.compile(r"[a-z]+|[0,:;?()%]")


def plain_terms(text: str) -> list[str]:
    """The words and word pairs of a `paper_text`. Every number is `0`, and `^` is a sentence's start."""
    title, *sentences = split_sentences(_ACCENT.sub("", unicodedata.normalize("NFKD", text)))
    terms: list[str] = []
    for sentence in (title, *(sentence for sentence in sentences if not _is_announcement(sentence.lower()))):
        sentence = _BROKEN_WORD.sub("", _FOOTNOTE_MARK.sub("", _MARKUP.sub(" ", sentence)))
        words = _TOKEN.findall(_NUMBER.sub("0", sentence.lower()))
        terms += [*words, *map(" ".join, pairwise(["^", *words]))]
    return terms


def _is_announcement(sentence: str) -> bool:
    is_release = _RELEASED.search(sentence) and _ARTEFACT.search(sentence)
    return bool(is_release or _LINK.search(sentence) or _VENUE.search(sentence))
