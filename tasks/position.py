"""The papers as `ideation position` reads them."""

from ideation_space_eval.novelty.position.shelf import write_shelf
from ideation_space_eval.tables.sources import PAPERS
from ideation_space_eval.tasks.step import step
from ideation_space_eval.workspace.artifacts import Artifact, Output


@step("Shelve the papers for `ideation position`")
def shelve_papers(out: Output, corpus: Artifact) -> None:
    write_shelf(corpus.file(PAPERS), out.folder)
