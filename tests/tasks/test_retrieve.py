import pytest

from ideation_space_eval.retrieval.systems import System
from ideation_space_eval.tables.retrieval import SYSTEMS
from ideation_space_eval.tasks.retrieve import retrieve
from ideation_space_eval.workspace.artifacts import read_all
from ideation_space_eval.workspace.build import Build
from ideation_space_eval.workspace.layout import Workspace


@pytest.mark.usefixtures("without_prefect")
def test_the_ground_truth_and_not_the_settings_says_whether_citations_were_read(workspace):
    space = Workspace(workspace)
    system = System("popularity", "popularity", uses_citations=False)
    retrieve(space, system, Build.last(space).ground_truth, "sample", 3)
    assert read_all(list(space.used.values()), SYSTEMS)["uses_citations"].to_pylist() == [True]
