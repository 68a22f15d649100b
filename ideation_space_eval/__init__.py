"""Evaluates prior-work retrieval and novelty scoring for scientific ideas."""

import os

# These libraries phone home unless told otherwise, and read the switch when first imported.
os.environ.setdefault("DO_NOT_TRACK", "1")
os.environ.setdefault("GX_ANALYTICS_ENABLED", "false")
os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
os.environ.setdefault("PREFECT_SERVER_ANALYTICS_ENABLED", "false")
