"""A position as the terminal shows it: the most important answer first."""

from textwrap import fill

from ideation_space_eval.novelty.position.answer import OVERALL, Match, Novelty, Position
from ideation_space_eval.progress import counted
from ideation_space_eval.publishing.formats import one_line

WIDTH = 110
MOST_CHARACTERS = 400  # of a statement or a sentence
HEADINGS = {
    OVERALL: "Closest prior work",
    "problem": "Closest problem",
    "method": "Closest method",
    "findings": "Closest findings",
    "problem_method": "Most alike step from problem to method, among related papers",
    "method_findings": "Most alike step from method to findings, among related papers",
}


def as_text(position: Position) -> str:
    parts = [_verdict(position), [_wrapped(note, "Note: ") for note in position.notes], _facets(position)]
    seen = {match.paper_id for match in position.near_identical}
    for name, matches in position.closest.items():
        papers = [line for match in matches for line in _paper(match, is_repeat=match.paper_id in seen)]
        seen |= {match.paper_id for match in matches}
        if name == OVERALL:
            papers.append(_trust(position.trust["closest"]))
        parts.append([HEADINGS[name], *papers])
    parts += [_novelty(position), _reviewers(position)]
    return "\n\n".join("\n".join(lines) for lines in parts if lines)


def _verdict(position: Position) -> list[str]:
    latest = f", the latest of {position.latest_paper}" if position.latest_paper else ""
    searched = counted(position.n_prior_papers, "paper") + latest
    if not position.near_identical:
        return [
            _wrapped(f"No near-identical paper among {searched}. That does not show that the idea is new.")
        ]
    papers = (line for match in position.near_identical for line in _paper(match))
    return [f"*** This idea may exist already. Searched {searched}. ***", *papers]


def _facets(position: Position) -> list[str]:
    lines = (
        _wrapped(_short(text or "(not stated)"), f"  {facet.capitalize():<10}")
        for facet, text in position.facets.items()
    )
    title = [_wrapped(_short(position.title), f"  {'Title':<10}")] if position.title else []
    return ["The idea, as understood", *title, *lines]


def _paper(match: Match, is_repeat: bool = False) -> list[str]:
    flag = f"[near-identical: {match.near_identical}] " if match.near_identical else ""
    indent = " " * 8
    title = f"{match.title} (see above)" if is_repeat else match.title
    lines = [_wrapped(flag + title, f"  {match.similarity:<6.2f}")]
    if not is_repeat:
        lines.append(f"{indent}{match.published or 'undated'}  {match.link}")
    if match.sentence:
        lines.append(_wrapped(f'"{_short(match.sentence)}"', indent))
    return lines


def _novelty(position: Position) -> list[str]:
    if not position.novelty:
        return []
    answer = f"the {position.new_facet}" if position.new_facet else "none stands out"
    scale = (
        f"Percentiles of distance from prior work, among {position.n_comparable} papers on the same subject. "
        "A facet's is for the distance that it adds to the overall one."
    )
    rows = (f"  {name.capitalize():<10}{_percentile(novelty)}" for name, novelty in position.novelty.items())
    return [f"Which facet is new: {answer}", _wrapped(scale, "  "), *rows, _trust(position.trust["novelty"])]


def _percentile(novelty: Novelty) -> str:
    text = f"{novelty.percentile:>3}"
    if novelty.without_near_identical != novelty.percentile:
        text += f"  ({novelty.without_near_identical} with the near-identical work set aside)"
    if novelty.is_brief:
        text += "  (stated too briefly to be called new)"
    return text


def _reviewers(position: Position) -> list[str]:
    if position.reviewer_percentile is None:
        return []
    return [
        "How reviewers tend to rate such work",
        f"  Its expected novelty score is above that of {position.reviewer_percentile}% of ICLR submissions.",
        _trust(position.trust["reviewers"]),
    ]


def _trust(line: str) -> str:
    return _wrapped(line, "  Trust: ")


def _short(text: str) -> str:
    return text if len(text) <= MOST_CHARACTERS else f"{text[:MOST_CHARACTERS].rsplit(' ', 1)[0]} ..."


def _wrapped(text: str, lead: str = "") -> str:
    return fill(one_line(text), WIDTH, initial_indent=lead, subsequent_indent=" " * len(lead))
