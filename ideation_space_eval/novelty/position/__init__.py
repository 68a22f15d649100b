"""Places one idea among its prior work."""

from ideation_space_eval.novelty.position.answer import Position
from ideation_space_eval.novelty.position.positioner import Positioner

__all__ = ["Position", "Positioner"]
