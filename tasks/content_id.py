"""Gives a ground truth the id by which it is cited."""

from ideation_space_eval.tables.ground_truth import GROUND_TRUTH
from ideation_space_eval.tasks.step import step
from ideation_space_eval.workspace.artifacts import Output
from ideation_space_eval.workspace.build import GroundTruth


@step("Hash the ground truth", is_quiet=True)
def record_content_id(out: Output, truth: GroundTruth) -> None:
    out.write(GROUND_TRUTH, [{"content_id": truth.content_id}])
