import os
import subprocess
import sys
import threading

import numpy as np
from threadpoolctl import threadpool_limits

from ideation_space_eval import hardware
from ideation_space_eval.encoding.heads import SHIPPED, Heads
from ideation_space_eval.encoding.pooling import VIEWS
from ideation_space_eval.retrieval.search import products

COUNT_THREADS = """
import numpy, pyarrow, threadpoolctl
from ideation_space_eval.hardware import keep_threads_to_quota, open_duckdb
keep_threads_to_quota()
import scipy.linalg  # brings a BLAS of its own
[(in_duckdb,)] = open_duckdb().sql("select current_setting('threads')").fetchall()
print({pyarrow.cpu_count(), in_duckdb, *(pool["num_threads"] for pool in threadpoolctl.threadpool_info())})
"""


def test_libraries_loaded_before_and_after_keep_to_the_quota():
    one_core = os.environ | {"LOKY_MAX_CPU_COUNT": "1"}  # joblib counts it as it does a container's quota
    assert subprocess.check_output([sys.executable, "-c", COUNT_THREADS], env=one_core, text=True) == "{1}\n"


def test_vectors_and_scores_are_the_same_to_the_last_bit_on_any_number_of_cores(monkeypatch):
    vectors = np.random.default_rng(0).normal(size=(5001, 384)).astype(np.float32)
    results = []
    for n in (1, 2, 3):
        monkeypatch.setattr(hardware, "cores", lambda n=n: n)
        with threadpool_limits(n):
            method = Heads.load(SHIPPED).project(dict.fromkeys(VIEWS, vectors))["method"]
            results.append(products(method[:37], method, None))
    assert (results[0] == results[1]).all() and (results[0] == results[2]).all()
    np.testing.assert_allclose(results[0], method[:37] @ method.T, atol=1e-5)


def test_parallel_work_inside_parallel_work_starts_no_more_threads(monkeypatch):
    monkeypatch.setattr(hardware, "cores", lambda: 3)

    def outer(number):
        inner = hardware.in_parallel(lambda part: (number * part, threading.get_ident()), range(4))
        assert {thread for _, thread in inner} == {threading.get_ident()}
        return [product for product, _ in inner]

    assert hardware.in_parallel(outer, [1, 2]) == [[0, 1, 2, 3], [0, 2, 4, 6]]
