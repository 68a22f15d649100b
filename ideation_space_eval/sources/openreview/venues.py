"""Which venue a setting names, and when its papers were due."""

import re
from dataclasses import dataclass
from datetime import date

from ideation_space_eval.errors import IdeationError, unknown

# Full-paper deadlines, as the calls for papers give the day.
ICLR_DEADLINES = {
    2022: date(2021, 10, 5),
    2023: date(2022, 9, 28),
    2024: date(2023, 9, 28),
    2025: date(2024, 10, 1),
    2026: date(2025, 9, 24),
    2027: date(2026, 9, 25),
}


@dataclass(frozen=True)
class Venue:
    id: str
    deadline: date
    api_versions: tuple[int, ...]  # to try, in this order

    def invitations(self, api_version: int) -> list[str]:
        """What to list to get submissions of every status."""
        v1 = ["Blind_Submission", "Withdrawn_Submission", "Desk_Rejected_Submission"]
        return [f"{self.id}/-/{name}" for name in (v1 if api_version == 1 else ["Submission"])]


def find_venue(name: str, deadline: date | None = None) -> Venue:
    """`name` is `ICLR 2025` or a venue's id. `deadline` replaces a known venue's own."""
    for year, due in ICLR_DEADLINES.items():
        id = f"ICLR.cc/{year}/Conference"
        if name == id or "".join(name.upper().split()) == f"ICLR{year}":
            return Venue(id, deadline or due, (1,) if year <= 2023 else (2,))
    if not re.fullmatch(r"\w[\w.-]*(/\w[\w.&+-]*)+|TMLR", name):
        error = unknown("venue", name, (f"ICLR {year}" for year in ICLR_DEADLINES))
        raise IdeationError(
            f"{error} Give any other by its id, such as NeurIPS.cc/2025/Conference, with a deadline."
        )
    if not deadline:
        raise IdeationError(f"The deadline of {name} is not known. Add one, such as `deadline = 2025-05-15`.")
    return Venue(name, deadline, (2, 1))
