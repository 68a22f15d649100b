import numpy as np

from ideation_space_eval.training.work_vectors import WorkVectors


def test_any_rows_are_those_of_the_joined_matrix():
    rng = np.random.default_rng(0)
    parts = [(rng.random((n, 3), np.float32), np.array(rows)) for n, rows in ((9, [0, 4, 5, 8]), (3, [0, 2]))]
    joined, vectors = np.concatenate([matrix[rows] for matrix, rows in parts]), WorkVectors(parts)
    assert len(vectors) == 6
    for places in (np.array([5, 0, 4, 4, 3]), slice(None, None, 2)):
        assert (vectors[places] == joined[places]).all()
