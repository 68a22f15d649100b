import numpy as np
import pytest

from ideation_space_eval.encoding.spec import EncoderSpec
from ideation_space_eval.errors import IdeationError
from ideation_space_eval.plugins import Plugin
from ideation_space_eval.retrieval.systems import FacetSpec, System
from ideation_space_eval.tasks.index import index
from ideation_space_eval.workspace.layout import Workspace


class Constant:
    def __init__(self, width):
        self.width = width

    def encode(self, texts):
        return np.ones((len(texts), self.width))


@pytest.mark.parametrize("method", ["transitions", "problem-method"])
def test_transitions_between_unlike_widths_are_refused_before_any_paper_is_read(tmp_path, method):
    specs = tuple(
        EncoderSpec("constant", str(n), "", "", "\n", plugin=Plugin("constant", str(n), Constant(n)))
        for n in (4, 8, 4)
    )
    system = System(method, method, encoder=specs[0], facets=FacetSpec(None, specs, None))
    with pytest.raises(IdeationError, match=r"\[4, 8\] dimensions"):
        index(Workspace(tmp_path), system, truth=None, dataset="mine", queries=None, own_versions=None)
