"""`ideation compare`."""

import json
from itertools import groupby
from operator import itemgetter
from typing import Annotated, Any

import typer

from ideation_space_eval.cli.options import (
    DatasetOption,
    DepthOption,
    JsonOption,
    LabelSetOption,
    RelationOption,
    WorkspaceOption,
)
from ideation_space_eval.cli.score import TITLES
from ideation_space_eval.progress import say
from ideation_space_eval.publishing.formats import as_table, one_line

TITLE_WIDTH = 70

Row = dict[str, Any]


def compare(
    system: Annotated[str, typer.Argument(metavar="A", help="A system; NAME@DIR for another workspace's.")],
    others: Annotated[
        list[str] | None, typer.Argument(metavar="[B]...", help="What to compare it with; else all others.")
    ] = None,
    dataset: DatasetOption = None,
    label_set: LabelSetOption = None,
    relation: RelationOption = None,
    measure: Annotated[str, typer.Option(help="recall, ndcg or hit_rate.")] = "recall",
    k: DepthOption = None,
    as_json: JsonOption = False,
    workspace: WorkspaceOption = None,
) -> None:
    """Test whether one system really differs from others, and show on which queries."""
    from ideation_space_eval.publishing.scores import other_systems, published_scores
    from ideation_space_eval.scoring import comparison

    ours = published_scores(system, workspace)
    names = dict.fromkeys(others or other_systems(system, workspace))
    theirs = [published_scores(name, workspace) for name in names]
    rows = comparison.compare(
        ours, theirs, dataset=dataset, label_set=label_set, relation=relation, measure=measure, k=k
    )
    if ours.basis.notice:
        say(one_line(ours.basis.notice))
    if as_json:
        print(json.dumps(rows, indent=2, ensure_ascii=False))
        return
    families = (list(family) for _, family in groupby(rows, itemgetter("dataset", "label_set")))
    print("\n\n".join(_family_text(family, are_named=bool(others)) for family in families))


def _family_text(rows: list[Row], are_named: bool) -> str:
    """Where the user named no baseline, the strongest comes first and alone has its queries shown."""
    rows = rows if are_named else sorted(rows, key=lambda row: -row["baseline_value"])
    first = rows[0]
    heading = (
        f"{first['dataset']}, label set {first['label_set']} ({first['made_by']}), "
        f"relation {first['relation']}: {TITLES[first['measure']]}@{first['k']}"
    )
    names = ["Against", first["system"], "Theirs", "Difference (95% interval)", "p", "Holm p"]
    cells = [
        [
            row["baseline"],
            f"{row['value']:.3f}",
            f"{row['baseline_value']:.3f}",
            f"{row['difference']:+.3f} ({row['ci_low']:+.3f} to {row['ci_high']:+.3f})",
            f"{row['p_value']:.4f}",
            f"{row['p_holm']:.4f}",
            f"{row['wins']}/{row['ties']}/{row['losses']} of {row['n_queries']}",
            _verdict(row),
        ]
        for row in rows
    ]
    table = as_table([*names, "Wins/ties/losses", "Verdict"], cells)
    moved = [_moved_text(row) for row in (rows if are_named else rows[:1]) if row["moved"]]
    return "\n\n".join([f"{one_line(heading)}\n{table}", *moved])


def _verdict(row: Row) -> str:
    from ideation_space_eval.publishing.boards import SIGNIFICANCE

    if row["p_holm"] >= SIGNIFICANCE:
        return "unclear"
    return "better" if row["difference"] > 0 else "worse"


def _moved_text(row: Row) -> str:
    cells = [
        [query["query_id"], f"{query['value']:.3f}", f"{query['baseline_value']:.3f}", _short(query["title"])]
        for query in row["moved"]
    ]
    return as_table(["Moved most", row["system"], row["baseline"], "Title"], cells)


def _short(title: str) -> str:
    return title if len(title) <= TITLE_WIDTH else f"{title[: TITLE_WIDTH - 3]}..."
