from typing import NamedTuple
import numpy as np


class Example(NamedTuple):
    anchor: int
    end: int
    partners: np.ndarray
    weights: np.ndarray
    related: np.ndarray
    neighbours: np.ndarray
