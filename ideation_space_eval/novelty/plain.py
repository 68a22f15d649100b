"""An idea's text without the signs of where it came from, or of its acceptance.

Final abstracts have code links and LaTeX; those cut from PDFs have ligatures and footnote marks.
A scorer that could see either would learn which papers were accepted, and nothing about ideas.
"""

import re
import unicodedata

from ideation_space_eval.encoding.roles import paper_text, split_sentences

_LINK = re.compile(r"http|www\.|github|gitlab|\.io\b|project (web)?(page|site)|website|supplementa")
_RELEASED = re.compile(r"availab|releas|open.?sourc|public|be found|anonym")
_ARTEFACT = re.compile(
    r"\b(code|codes|codebase|implementations?|videos?|checkpoints|we release|we open.?source)\b"
)
_MARKUP = re.compile(r"\\(text\w+|math\w+|emph|underline|cite\w*|footnote|it|bf|em|rm|tt)\b")
_FOOTNOTE_MARK = re.compile(r"\d(?<=[a-z]{3}\d|[a-z)]\w\.\d|[a-z)]\. \d)\.?$")
_BROKEN_WORD = re.compile(r"- (?<=[a-z]- )(?!and |or |to )(?=[a-z])")
_TOKEN = re.compile(r"[a-z]+|\d+(?:\.\d+)?|[,:;?()%]")


def plain_sentences(text: str) -> list[str]:
    """The title and each sentence of a `paper_text`: lower-case words, numbers and bare punctuation."""
    title, *sentences = split_sentences(unicodedata.normalize("NFKC", text))
    kept = (_plain(sentence) for sentence in sentences if not _announces_release(sentence.lower()))
    return [_plain(title), *filter(None, kept)]


def plain_text(text: str) -> str:
    """`plain_sentences` as a `paper_text` again."""
    title, *sentences = plain_sentences(text)
    return paper_text(title, " ".join(f"{sentence.capitalize()}." for sentence in sentences))


def _announces_release(sentence: str) -> bool:
    return bool(_LINK.search(sentence) or (_RELEASED.search(sentence) and _ARTEFACT.search(sentence)))


def _plain(sentence: str) -> str:
    sentence = _BROKEN_WORD.sub("", _FOOTNOTE_MARK.sub("", _MARKUP.sub(" ", sentence)))
    unaccented = re.sub(r"[\u0300-\u036f]", "", unicodedata.normalize("NFKD", sentence.lower()))
    return " ".join(_TOKEN.findall(unaccented))
