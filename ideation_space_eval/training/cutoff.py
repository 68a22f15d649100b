"""Training learns from nothing that is later than its cut-off."""

from datetime import date

import numpy as np
import pyarrow as pa

from ideation_space_eval.progress import say


def is_late(dates: pa.ChunkedArray, cutoff: date | None) -> np.ndarray:
    """What has no date is never late."""
    return np.asarray(dates) > np.datetime64(cutoff or date.max)


def submissions_up_to(submissions: pa.Table, cutoff: date | None) -> pa.Table:
    late = is_late(submissions["cutoff"], cutoff)
    if late.any():
        say(f"{late.sum():,} submissions are later than {cutoff}, and are not trained on.")
    return submissions.filter(~late)
