import os
from pathlib import Path

import pytest
from hypothesis import settings

import ideation_space_eval  # noqa: F401 (turns telemetry off before any test imports a library)

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=50, database=None)
settings.load_profile("seeded")

SHARED = Path(os.environ.get("IDEATION_SHARED_DATA", Path(__file__).parents[2] / "shared" / "data"))


@pytest.fixture(scope="session")
def shared():
    """The folder of real data, which is other people's and is not in the repository."""
    if not SHARED.is_dir():
        pytest.skip(f"The real data is not at {SHARED}.")
    return SHARED
