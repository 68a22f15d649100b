"""What `position` returns. `model_dump_json()` is what `--json` prints."""

from datetime import date

from pydantic import BaseModel

OVERALL = "overall"


class Match(BaseModel):
    paper_id: str
    title: str
    published: date | None
    link: str
    similarity: float  # the likeness in the list `overall`, a cosine in the others
    sentence: str  # the one of its abstract that matches best
    near_identical: str | None  # what shows it to be the idea itself, if anything does


class Novelty(BaseModel):
    percentile: int  # of the distance from prior work, among comparable papers
    without_near_identical: int
    is_brief: bool  # stated in so few words that a high percentile means nothing


class Position(BaseModel):
    title: str
    before: date | None
    n_prior_papers: int
    latest_paper: date | None
    facets: dict[str, str | None]  # as understood; None for one that the text does not state
    near_identical: list[Match]
    closest: dict[str, list[Match]]  # `overall`, then each stated facet and each transition between two
    n_comparable: int
    novelty: dict[str, Novelty]  # `overall`, then each stated facet
    new_facet: str | None  # None unless one stands out
    reviewer_percentile: int | None
    trust: dict[str, str]  # a line each for `closest`, `novelty` and `reviewers`
    notes: list[str]
