"""What a reader must know so as not to take an answer for more than it is."""

from collections.abc import Container

from ideation_space_eval.config import Config
from ideation_space_eval.novelty.exists import OURS
from ideation_space_eval.novelty.position.comparable import FEWEST_COMPARABLE
from ideation_space_eval.tables.existence import ALL, EXISTENCE_LEADERBOARD, THIRDS
from ideation_space_eval.workspace.artifacts import Artifact
from ideation_space_eval.workspace.build import Build

SHORT_ABSTRACT = 80  # words


def is_short(abstract: str) -> bool:
    return len(abstract.split()) < SHORT_ABSTRACT


def trust(board: Artifact | None) -> dict[str, str]:
    rows = board.read(EXISTENCE_LEADERBOARD).to_pylist() if board else []
    ours = {row["overlap"]: row for row in rows if (row["dataset"], row["scorer"]) == (ALL, OURS)}
    tested = "This workspace has too few rewritten papers to test how well one is found."
    if row := ours.get(THIRDS[0]) or ours.get(ALL):
        tested = (
            f"It tells papers that their authors rewrote from new ones with AUROC {row['auroc']:.2f} "
            f"({row['ci_low']:.2f} to {row['ci_high']:.2f}, {row['n_pairs']:,} pairs in this workspace)."
        )
    return {
        "closest": f"{tested} An idea in other words may be listed and not flagged, so read the list.",
        "novelty": "Only a hint: unusual wording or a gap in the corpus also gives a high percentile, a new "
        "method for a familiar problem can get a middling one, and none predicts reviewers' scores.",
        "reviewers": "A weak guide. It reads only the wording, knows no prior work, and explains about a "
        "tenth of the variance in ICLR 2022-23 reviewers' mean novelty scores.",
    }


def of_workspace(config: Config, build: Build | None, views: Container[str]) -> list[str]:
    notes = [config.notice] if config.notice else []
    if build and build.results and build.results.corpus.content_id != build.ground_truth.corpus.content_id:
        remedy = "Without `frozen` in ideation.toml, `ideation run`" if config.frozen else "`ideation run`"
        notes.append(f"The corpus has changed since it was encoded. {remedy} brings in the new papers.")
    if "problem" not in views:
        notes.append('There are no facet vectors. Add "facet-union" to [retrieval], and run `ideation run`.')
    return notes


def of_idea(abstract: str, is_cut: bool, is_outside: bool, n_comparable: int) -> list[str]:
    notes = []
    if is_short(abstract):
        notes.append(
            "The text is shorter than an abstract, which makes any idea look new. Give the problem, the "
            "method and the findings that you expect a few sentences each, in the field's own terms."
        )
    if is_cut:
        notes.append(
            "The encoder read only the start of the text, though all its words were searched. "
            "A summary of 250 words is matched better."
        )
    if is_outside:
        notes.append(
            "Nothing in the corpus is close. It may not cover this subject or language, so the lists "
            "mean little, and there are no percentiles."
        )
    if n_comparable < FEWEST_COMPARABLE:
        notes.append("There are too few prior papers for percentiles.")
    return notes
