"""Ideas from the AI-Researcher study, or from a dataset's submissions. `sources.py` reads files of them."""

import json
from collections import defaultdict
from collections.abc import Sequence
from datetime import date
from pathlib import Path
from statistics import fmean

from ideation_space_eval.errors import IdeationError
from ideation_space_eval.sources.ai_researcher import read_ai_researcher
from ideation_space_eval.tables.novelty import (
    IDEAS,
)
from ideation_space_eval.tables.sources import REVIEWS, SUBMISSIONS
from ideation_space_eval.tasks.step import step
from ideation_space_eval.workspace.artifacts import Artifact, Output


@step("Read the ideas of {dataset}")
def import_ai_researcher(
    out: Output, dataset: str, folders: Sequence[Path], cutoff: date | None, no_cutoff: bool
) -> None:
    ideas = read_ai_researcher(folders, cutoff)
    if not cutoff and not no_cutoff:
        raise IdeationError(
            f"The study's ideas have no dates. Set `cutoff` in [ideas.{dataset}], such as 2024-08-31."
        )
    out.write(IDEAS, ideas, dataset=dataset)


@step("Take the ideas of {dataset} from its submissions")
def ideas_of_submissions(out: Output, dataset: str, submissions: Artifact) -> None:
    ratings = defaultdict(list)
    for review in submissions.read(REVIEWS, ["submission_id", "novelty"]).drop_null().to_pylist():
        ratings[review["submission_id"]].append(review["novelty"])
    columns = ["submission_id", "title", "abstract", "deadline", "decision"]
    ideas = []
    for row in submissions.read(SUBMISSIONS, columns).to_pylist():
        scores = ratings.get(row["submission_id"])
        row |= {"idea_id": row["submission_id"], "date": row["deadline"], "ratings": scores}
        attributes = json.dumps({"decision": row["decision"]}) if row["decision"] else None
        ideas.append(row | {"novelty": fmean(scores) if scores else None, "attributes": attributes})
    out.write(IDEAS, ideas, dataset=dataset)
