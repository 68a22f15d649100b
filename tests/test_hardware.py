import os
import subprocess
import sys

COUNT_THREADS = """
import numpy, pyarrow, threadpoolctl
from ideation_space_eval.hardware import keep_threads_to_quota
keep_threads_to_quota()
import scipy.linalg  # brings a BLAS of its own
print({pyarrow.cpu_count(), *(pool["num_threads"] for pool in threadpoolctl.threadpool_info())})
"""


def test_libraries_loaded_before_and_after_keep_to_the_quota():
    one_core = os.environ | {"LOKY_MAX_CPU_COUNT": "1"}  # joblib counts it as it does a container's quota
    assert subprocess.check_output([sys.executable, "-c", COUNT_THREADS], env=one_core, text=True) == "{1}\n"
