"""The sentences in which reviews name a paper: by title, id, short name, or author and year."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence

from ideation_space_eval.ground_truth.markers import Bibliography, plain
from ideation_space_eval.ground_truth.passages import Passage, sentences
from ideation_space_eval.ground_truth.resolve import Entry
from ideation_space_eval.ground_truth.titles import Paper, TitleIndex, coined_name
from ideation_space_eval.ground_truth.words import fold

LONGEST_SENTENCE = 1_000
_TOKEN = re.compile(r"[A-Za-z0-9]+(?:-[A-Za-z0-9]+)*\+*")
_NAME_BEFORE = re.compile(r"([A-Za-z][\w+-]{1,24})[)*]{0,2},? ?[(\[]?$")


def review_sentences(review: str) -> list[str]:
    lines = fold(plain(review)).replace("\n", "\n\n")  # reviewers end lines where they mean to
    return [text[:LONGEST_SENTENCE] for text, _ in sentences(lines) if text]


def titled_papers(texts: Sequence[str], index: TitleIndex) -> list[list[Paper]]:
    """For each sentence, the papers whose title or id it gives."""
    identified = index.identified_in(texts)
    entries = [Entry(text) for text in texts]
    titled = [
        [row for row, letters, _ in found if letters in entry.letters]
        for entry, found in zip(entries, index.titled_in(texts), strict=True)
    ]
    papers = index.at(row for rows in (*titled, *identified) for row in rows)
    named = []
    for entry, rows, by_id in zip(entries, titled, identified, strict=True):
        given: list[Paper] = []
        for paper in sorted((papers[row] for row in rows), key=lambda paper: -len(paper.letters)):
            if _gives_title(entry, paper) and not any(paper.letters in other.letters for other in given):
                given.append(paper)
        named.append(given + [papers[row] for row in by_id])
    return named


def _gives_title(entry: Entry, paper: Paper) -> bool:
    """A short title is also an ordinary phrase, so it must be set off as a title is."""
    start = entry.letters.find(paper.letters)
    is_set_off = entry.sets_off(start, len(paper.letters))
    length = len(paper.title.split())
    has_author = any(entry.authors_found(paper, len(entry.letters))[:1])
    first, *_ = _TOKEN.findall(fold(paper.title)) or [""]
    is_capitalised = first[:1].upper() + first[1:] in entry.text
    return length > 6 or (length > 3) + has_author + (is_set_off and is_capitalised) > 1


def short_names(title: str, passages: Sequence[Passage]) -> set[str]:
    """The word before its title's colon, and acronyms that the body cites it for."""
    names = {coined_name(fold(title)) or ""}
    for passage in passages:
        start = passage.text.find(passage.marker)
        before = _NAME_BEFORE.search(passage.text[max(start - 30, 0) : start])
        if passage.company == 1 and before and sum(map(str.isupper, before[1])) > 1:
            names.add(before[1])
    return {name for name in names if len(name) > 2}


def tokens(text: str) -> Counter[str]:
    return Counter(_TOKEN.findall(text))


def acronyms(text: str) -> set[str]:
    """Words that can only be names. Short runs of capitals are left out, as each stands for many things."""
    return {
        token
        for token in _TOKEN.findall(text)
        if not token.islower()
        and sum(map(str.isupper, token)) > 1
        and len(token) > (4 if token.removesuffix("s").isupper() else 3)
    }


def named_in_review(
    texts: Sequence[str],
    titled: Sequence[Sequence[str]],
    bibliography: Bibliography,
    cited: Mapping[int, str],
    names: Mapping[str, str],
) -> Iterator[tuple[str, str, str]]:
    """Paper id, sentence and what names it, for one review's sentences and the papers titled in each.

    `cited` maps positions in the submission's reference list to papers, and `names` short names.
    """
    listed: dict[int | None, list[str]] = defaultdict(list)
    label_at = None
    for place, text in enumerate(texts):
        label_at = place if text.lstrip("-* ").startswith("[") else label_at
        if label_at is not None and place - label_at < 4 and not listed[label_at]:
            listed[label_at] += titled[place]
    footnotes = Bibliography(texts if any(listed.values()) else [])  # papers under a reviewer's own numbers
    has_own_numbers = any(text.lstrip("-* ").startswith("[") for text in texts)
    for text, papers in zip(texts, titled, strict=True):
        found = {names[token]: "name" for token in _TOKEN.findall(text) if token in names}
        markers = [*bibliography.author_year(text), *(() if has_own_numbers else bibliography.numbered(text))]
        found |= {
            paper: "citation" for m in markers if m.position is not None and (paper := cited.get(m.position))
        }
        for marker in footnotes.numbered(text):
            if marker.start > 2:
                found |= dict.fromkeys(listed[marker.position], "citation")
        found |= dict.fromkeys(papers, "title")
        yield from ((paper_id, text, how) for paper_id, how in found.items())
