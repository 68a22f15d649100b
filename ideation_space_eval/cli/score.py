"""`ideation score`: scores a run file against a label file, as `trec_eval -c` does, with intervals."""

import json
import re
from pathlib import Path
from typing import Annotated

import typer

from ideation_space_eval.cli.no_pandas import keep_pandas_out
from ideation_space_eval.cli.options import WorkspaceOption
from ideation_space_eval.errors import IdeationError
from ideation_space_eval.progress import say

TITLES = {"recall": "R", "ndcg": "nDCG", "hit_rate": "Hit Rate", "judged": "Judged"}


def score(
    qrels: Annotated[Path, typer.Argument(metavar="QRELS", help="Labels: TREC, a table or a BEIR folder.")],
    run: Annotated[Path, typer.Argument(metavar="RUN", help="Results: TREC or a table.")],
    k: Annotated[str, typer.Option("--k", help="The depths to score at.")] = "10,100",
    relation: Annotated[str | None, typer.Option(help="Which relation, if the labels have several.")] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False,
    workspace: WorkspaceOption = None,
) -> None:
    """Score a run against labels, with 95% intervals. Needs no workspace."""
    if not re.fullmatch(r" *[1-9]\d{0,8} *(, *[1-9]\d{0,8} *){0,99}", k):
        raise IdeationError(f"--k is '{k}'. Give up to 100 whole numbers from 1, like --k 10,100.")
    keep_pandas_out()
    from ideation_space_eval.scoring.summary import summarise
    from ideation_space_eval.sources.labels import read_labels
    from ideation_space_eval.sources.runs import read_run

    summary = summarise(read_labels([qrels]), read_run([run]), [int(n) for n in k.split(",")], relation)
    for notice in summary.notices:
        say(notice)
    if as_json:
        means = {f"{mean.measure}@{mean.k}": mean for mean in summary.means}
        values = {name: mean.value for name, mean in means.items()}
        intervals = {name: [mean.low, mean.high] for name, mean in means.items()}
        about = {"relation": summary.relation, "n_queries": summary.n_queries, "notices": summary.notices}
        print(json.dumps(values | about | {"intervals": intervals}, indent=2))
        return
    print(f"{'measure':<16}{'mean':<8}95% interval")
    for mean in summary.means:
        print(f"{f'{TITLES[mean.measure]}@{mean.k}':<15} {mean.value:.4f}  {mean.low:.4f} to {mean.high:.4f}")
    print(f"{'queries':<16}{summary.n_queries}")
