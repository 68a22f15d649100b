import re
from pathlib import Path

import numpy as np
import pytest

from ideation_space_eval.retrieval import mapped

MAPS = Path("/proc/self/smaps")


@pytest.mark.skipif(not MAPS.exists(), reason="only Linux shows how a file is mapped")
@pytest.mark.parametrize(("is_scattered", "n_rows"), [(True, 9), (True, 2), (False, 9)])
def test_only_a_large_file_of_scattered_reads_is_not_read_ahead(tmp_path, monkeypatch, is_scattered, n_rows):
    monkeypatch.setattr(mapped, "LARGE_BYTES", 32)
    np.save(tmp_path / "rows.npy", np.arange(n_rows))
    rows = mapped.mapped(tmp_path / "rows.npy", is_scattered)
    flags = re.search("VmFlags:(.*)", MAPS.read_text().partition(str(tmp_path))[2])[1].split()
    assert ("rr" in flags) == (is_scattered and n_rows == 9)
    assert rows.tolist() == list(range(n_rows))
