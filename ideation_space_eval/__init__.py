"""Evaluates prior-work retrieval and novelty scoring for scientific ideas."""

import os
from typing import TYPE_CHECKING

from ideation_space_eval.errors import IdeationError

if TYPE_CHECKING:
    from ideation_space_eval.api import open_workspace

__all__ = ["IdeationError", "open_workspace"]

# These libraries phone home unless told otherwise, and read the switch when first imported.
os.environ.setdefault("DO_NOT_TRACK", "1")
os.environ.setdefault("GX_ANALYTICS_ENABLED", "false")
os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
os.environ.setdefault("PREFECT_SERVER_ANALYTICS_ENABLED", "false")

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        """The API is imported on first use, since every command imports this package."""
        if name != "open_workspace":
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        from ideation_space_eval.api import open_workspace

        return open_workspace
