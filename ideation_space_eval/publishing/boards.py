"""The published leaderboards as values, for whatever shows them: the terminal, a paper or the report."""

from dataclasses import dataclass
from itertools import groupby
from operator import itemgetter
from typing import Any

import duckdb

from ideation_space_eval.progress import counted
from ideation_space_eval.publishing.connection import records

USUAL_K = 30  # the paper's headline figure
SIGNIFICANCE = 0.05

Row = dict[str, Any]
Cells = tuple[list[str], list[list[str]]]  # the columns' names, and the rows


@dataclass(frozen=True)
class RetrievalBoard:
    """Systems that share queries and labels, and so can be compared."""

    dataset: str
    label_set: str
    relation: str
    k: int
    made_by: str
    n_queries: int
    reachable: float
    systems: list[dict[str, Row]]  # best first by recall, then nDCG; for each, its row by measure

    @property
    def title(self) -> str:
        return f"{self.dataset}, label set {self.label_set}, relation {self.relation}"

    @property
    def ceiling(self) -> str:
        """Empty where the corpus holds every relevant paper."""
        if self.reachable >= 1:
            return ""
        return f"The corpus lacks some relevant papers, so recall can reach at most {self.reachable:.3f}."

    def cells(self) -> Cells:
        names = ["System", f"Recall@{self.k} (95% interval)"]
        names += [f"{name}@{self.k}" for name in ("nDCG", "Hit Rate", "Judged")]
        rows = [
            [
                by["recall"]["system"],
                with_interval(by["recall"]),
                f"{by['ndcg']['value']:.3f}",
                f"{by['hit_rate']['value']:.3f}",
                f"{by['recall']['judged']:.3f}",
                uses(by["recall"]),
            ]
            for by in self.systems
        ]
        return _without_empty_end([*names, "Uses"], rows)


@dataclass(frozen=True)
class NoveltyBoard:
    dataset: str
    n_ideas: int
    scorers: list[dict[str, Row]]  # best first by Pearson; for each, its leaderboard row by measure

    @property
    def title(self) -> str:
        return f"{self.dataset}, novelty"

    @property
    def ceiling(self) -> str:
        """Empty where single ratings are unknown."""
        highest = self.scorers[0]["pearson"]["ceiling"]
        return "" if highest is None else f"The raters' disagreement holds Pearson to about {highest:.2f}."

    def cells(self) -> Cells:
        names = ["Scorer", "Pearson (95% interval)", "Spearman (95% interval)", "Against the best baseline"]
        rows = [
            [
                by["pearson"]["scorer"],
                *map(with_interval, (by["pearson"], by["spearman"])),
                margin(by["pearson"]),
            ]
            for by in self.scorers
        ]
        return _without_empty_end(names, rows)


def retrieval_boards(
    connection: duckdb.DuckDBPyConnection, relation: str = "any", k: int | None = None
) -> list[RetrievalBoard]:
    """One per dataset and label set. Without `k`, at 30 or the nearest depth that was scored."""
    rows = records(
        connection,
        """select board.*, made_by, uses_citations, trained_on
           from retrieval_leaderboard as board
           left join label_sets using (dataset, label_set)
           left join systems using (system)
           where relation = $1
           qualify k = coalesce($2, first(k order by abs(k - $3), k) over (partition by dataset, label_set))
           order by dataset, label_set, system""",
        [relation, k, USUAL_K],
    )
    boards = []
    for _, board in groupby(rows, itemgetter("dataset", "label_set")):
        systems = [{row["measure"]: row for row in own} for _, own in groupby(board, itemgetter("system"))]
        systems.sort(key=lambda by: (-round(by["recall"]["value"], 9), -by["ndcg"]["value"]))
        shared = ("dataset", "label_set", "relation", "k", "made_by", "n_queries", "reachable")
        boards.append(
            RetrievalBoard(**{name: systems[0]["recall"][name] for name in shared}, systems=systems)
        )
    return boards


def novelty_boards(connection: duckdb.DuckDBPyConnection) -> list[NoveltyBoard]:
    rows = records(connection, "from novelty_leaderboard order by dataset, scorer")
    boards = []
    for dataset, board in groupby(rows, itemgetter("dataset")):
        scorers = [{row["measure"]: row for row in own} for _, own in groupby(board, itemgetter("scorer"))]
        scorers.sort(key=lambda by: (by["pearson"]["value"] is None, -(by["pearson"]["value"] or 0)))
        boards.append(NoveltyBoard(dataset, max(by["pearson"]["n_ideas"] for by in scorers), scorers))
    return boards


def latest_build(connection: duckdb.DuckDBPyConnection) -> Row:
    return records(connection, "from builds order by build desc limit 1")[0]


def provenance(board: RetrievalBoard | NoveltyBoard, build: Row) -> str:
    """What a reader needs to know which figures these may stand beside."""
    corpus = f"corpus of {counted(build['n_papers'], 'paper')}"
    if n_searched := build.get("n_papers_searched"):  # the first release's databases lack the column
        corpus = f"earlier corpus of {counted(n_searched, 'paper')}"
    if isinstance(board, NoveltyBoard):
        return f"Correlation with the mean rating of {counted(board.n_ideas, 'idea')}; {corpus}"
    queries = counted(board.n_queries, "query", "queries")
    return f"Labels: {board.made_by}; {queries}; {corpus}; ground truth {build['ground_truth_id']}"


def with_interval(row: Row) -> str:
    if row["value"] is None:
        return f"undefined: {(row['note'] or 'no value').removeprefix('undefined: ')}"
    if row["ci_low"] is None or row["ci_high"] is None:
        return f"{row['value']:.3f}"
    return f"{row['value']:.3f} ({row['ci_low']:.3f} to {row['ci_high']:.3f})"


def margin(scorer: Row) -> str:
    if scorer["difference"] is None:
        return ""
    test = "" if scorer["p_value"] is None else f", {p_value(scorer['p_value'])}"
    return f"{scorer['difference']:+.3f} on {scorer['baseline']}{test}"


def p_value(p: float) -> str:
    return "p < 0.001" if p < 0.001 else f"p = {p:.3f}"


def uses(system: Row) -> str:
    aids = {"citations": system["uses_citations"], "training": system["trained_on"]}
    return ", ".join(name for name, is_used in aids.items() if is_used)


def _without_empty_end(names: list[str], rows: list[list[str]]) -> Cells:
    return (names, rows) if any(row[-1] for row in rows) else (names[:-1], [row[:-1] for row in rows])
