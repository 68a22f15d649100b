"""Searches a workspace for one idea. Its indexes are mapped, so only the first answer waits for the disk."""

import re
from collections.abc import Mapping
from datetime import date, datetime

import numpy as np

from ideation_space_eval.config import load_config
from ideation_space_eval.encoding.roles import FACETS, paper_text
from ideation_space_eval.encoding.spec import DEFAULT_REVISION
from ideation_space_eval.errors import IdeationError
from ideation_space_eval.ground_truth.versions import same_work
from ideation_space_eval.ground_truth.words import words
from ideation_space_eval.novelty.best import percentile, rate
from ideation_space_eval.novelty.likeness import likeness
from ideation_space_eval.novelty.position import caveats
from ideation_space_eval.novelty.position.answer import OVERALL, Match, Position
from ideation_space_eval.novelty.position.comparable import (
    FEWEST_COMPARABLE,
    N_COMPARABLE,
    POOL,
    new_facet,
    novelties,
    remoteness,
    top,
)
from ideation_space_eval.novelty.position.sentences import matching_sentences
from ideation_space_eval.novelty.position.shelf import link_to, open_shelf, rows_at
from ideation_space_eval.novelty.position.space import IdeaEncoder, position_system, space_key
from ideation_space_eval.retrieval.lexical import LexicalIndex
from ideation_space_eval.retrieval.search import TRANSITIONS, Hits, Search, load_views
from ideation_space_eval.rules import PriorWork
from ideation_space_eval.workspace.build import Build, PositionIndex
from ideation_space_eval.workspace.layout import Workspace

SHOWN = 3
SUSPECTS = 20  # the closest papers, whose wording is compared with the idea's
NEAR_IDENTICAL = 0.7  # a likeness, for the default encoder only; docs/position.md says how it was chosen
OUTSIDE = 5  # standard deviations more remote than the comparable papers
ONLY_ROW = np.array([0])
NO_OWN_VERSIONS = [np.array([], int)]


class Positioner:
    """Keep one between calls: it holds the encoder. It answers from the build that it was opened on."""

    def __init__(self, workspace: Workspace) -> None:
        config, build = load_config(workspace.config), Build.last(workspace)
        index = _index_of(build, workspace)
        system = position_system(index.system, config, workspace.folder)
        if space_key(system) != index.space:
            raise IdeationError(
                f"The encoder or heads in {workspace.config} are not those that the corpus was encoded with. "
                "Run `ideation run` first."
            )
        self._encoder = IdeaEncoder(workspace, system)
        self._papers = open_shelf(index.papers.folder)
        self._dates = self._papers["published"].to_numpy()
        self._views = load_views(*(artifact.folder for artifact in index.views))
        self._words = LexicalIndex.load(index.words.folder)
        self._is_default = bool(system.encoder and system.encoder.revision == DEFAULT_REVISION)
        self._trust = caveats.trust(index.existence_board)
        self._notes = caveats.of_workspace(config, build, self._views)

    def position(
        self, title: str, abstract: str, before: date | str | None = None, shown: int = SHOWN
    ) -> Position:
        """`before` is the last day of prior work. Each list has `shown` papers, and `overall` twice that."""
        text, cutoff = paper_text(title, abstract), _as_date(before)
        if not words(text):
            raise IdeationError("The idea has no words. Give its title and abstract, a text file or a PDF.")
        if re.search("[\ud800-\udfff]", text):  # what Python makes of such bytes in an argument
            raise IdeationError("The idea is not text in UTF-8. Convert it, or give it as a PDF.")
        end = self._end_at(cutoff)
        idea = self._encoder.encode(text)
        prior_work = PriorWork(np.array([end]), NO_OWN_VERSIONS)
        search = Search(self._papers, prior_work, [text], idea.views, self._views, {"words": self._words})
        facets = [facet for facet in idea.statements if facet in self._views]
        scores = {view: search.scores(view, ONLY_ROW, end)[0] for view in ("whole", *facets)}
        scores[OVERALL] = likeness(search, ONLY_ROW, scores["whole"][None])[0]

        pool = top(scores[OVERALL], POOL)
        same = self._near_identical(title, abstract, pool[:SUSPECTS], scores[OVERALL])
        others = pool[~np.isin(pool, list(same))]
        comparable = others[:N_COMPARABLE]
        found = {OVERALL: np.array([*same, *others[: max(2 * shown - len(same), shown)]], int)}
        found |= {facet: top(scores[facet], shown) for facet in facets}
        hits = {name: Hits(papers, scores[name][papers]) for name, papers in found.items()}
        hits |= self._transitions(search, np.array([*same, *comparable], int), facets, shown)
        closest = self._matches(hits, {OVERALL: text, **idea.statements}, same)

        remote = {
            view: remoteness(comparable, pool, self._views[view], scores[view], list(same))
            for view in ("whole", *facets)
            if idea.statements and len(comparable) >= FEWEST_COMPARABLE
        }
        is_outside = bool(remote and remote["whole"][-2] > OUTSIDE)
        novelty = {} if is_outside else novelties(remote, idea.statements)
        dated = self._dates[:end][~np.isnat(self._dates[:end])]
        return Position(
            title=" ".join(title.split()),
            before=cutoff,
            n_prior_papers=end,
            latest_paper=dated[-1].item() if len(dated) else None,
            facets={facet: idea.statements.get(facet) for facet in FACETS},
            near_identical=closest[OVERALL][: len(same)],
            closest=closest,
            n_comparable=len(comparable),
            novelty=novelty,
            new_facet=new_facet(novelty),
            reviewer_percentile=percentile(rate([text])[0]) if idea.statements and not is_outside else None,
            trust=self._trust,
            notes=self._notes + caveats.of_idea(abstract, idea.is_cut, is_outside, len(comparable)),
        )

    def _end_at(self, cutoff: date | None) -> int:
        end = int(self._dates.searchsorted(np.datetime64(cutoff), "right")) if cutoff else len(self._dates)
        if not end:
            raise IdeationError(
                f"No paper of the corpus is dated {cutoff} or earlier. Give a later day, or none."
            )
        return end

    def _near_identical(
        self, title: str, abstract: str, suspects: np.ndarray, scores: np.ndarray
    ) -> dict[int, str]:
        """The papers that may be the idea itself, each with what shows it."""
        reasons = {}
        for at, paper in zip(suspects.tolist(), rows_at(self._papers, suspects).to_pylist(), strict=True):
            if reason := same_work(title, abstract, paper["title"], paper["abstract"]):
                reasons[at] = reason
            elif caveats.is_short(abstract) and words(title) and words(title) == words(paper["title"]):
                reasons[at] = "same title"
            elif self._is_default and scores[at] >= NEAR_IDENTICAL:
                reasons[at] = "like meaning and words"
        return reasons

    def _transitions(self, search: Search, related: np.ndarray, facets: list[str], k: int) -> dict[str, Hits]:
        """Only among related papers: subtraction cancels the subject, so a like step elsewhere is chance."""
        names = [name for name, ends in TRANSITIONS.items() if set(ends) <= set(facets)]
        if not names:
            return {}
        among = Search(
            rows_at(self._papers.select(["paper_id"]), related),
            PriorWork(np.array([len(related)]), NO_OWN_VERSIONS),
            search.texts,
            search.query_views,
            {facet: self._views[facet][related] for facet in FACETS},
        )
        found = {name: among.top(name, k)[0] for name in names}
        return {name: Hits(related[hits.papers], hits.scores) for name, hits in found.items()}

    def _matches(
        self, hits: Mapping[str, Hits], texts: Mapping[str, str], same: Mapping[int, str]
    ) -> dict[str, list[Match]]:
        shown = sorted({at for found in hits.values() for at in found.papers.tolist()})
        papers = dict(zip(shown, rows_at(self._papers, shown).to_pylist(), strict=True))
        sentences = matching_sentences(
            {at: paper_text(paper["title"], paper["abstract"]) for at, paper in papers.items()}, texts
        )
        return {
            name: [
                Match(
                    **papers[at],
                    link=link_to(papers[at]),
                    similarity=round(score, 3),
                    sentence=sentences[TRANSITIONS[name][1] if name in TRANSITIONS else name, at],
                    near_identical=same.get(at),
                )
                for at, score in zip(found.papers.tolist(), found.scores.tolist(), strict=True)
            ]
            for name, found in hits.items()
        }


def _index_of(build: Build | None, workspace: Workspace) -> PositionIndex:
    if not (build and build.results):
        raise IdeationError(f"{workspace.folder} has no vectors yet. Run `ideation run` first.")
    if not build.results.position:
        raise IdeationError(
            f'{workspace.folder} has no vectors to search. Add "facet-union" and "dense" to `systems` under '
            "[retrieval] in its ideation.toml, and run `ideation run`, which then encodes the corpus."
        )
    return build.results.position


def _as_date(before: date | str | None) -> date | None:
    """Only a whole day will do: "before 2023" would elsewhere in this project mean its last day."""
    if not isinstance(before, str):
        return before.date() if isinstance(before, datetime) else before
    try:
        return date.fromisoformat(before.strip())
    except ValueError:
        raise IdeationError(f"The cut-off {before!r} is no day. Write it as in 2024-10-01.") from None
