"""The works' vectors, read as a batch needs them: all of arXiv's would take 16 GB."""

from collections.abc import Sequence

import numpy as np


class WorkVectors:
    """One view, indexed like a matrix with a row for each work."""

    def __init__(self, parts: Sequence[tuple[np.ndarray, np.ndarray]]) -> None:
        """`parts` has each mapped matrix with the rows of it that are works, in the works' order."""
        self.matrices = [matrix for matrix, _ in parts]
        self.rows = np.concatenate([rows for _, rows in parts])
        self.sources = np.repeat(np.arange(len(parts)), [len(rows) for _, rows in parts])

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, places: np.ndarray | slice) -> np.ndarray:
        rows, sources = self.rows[places], self.sources[places]
        vectors = np.empty((len(rows), self.matrices[0].shape[1]), np.float32)
        for source, matrix in enumerate(self.matrices):
            vectors[sources == source] = matrix[rows[sources == source]]
        return vectors


Matrix = np.ndarray | WorkVectors
