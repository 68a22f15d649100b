"""The one kind of failure that a user can mend."""

from collections.abc import Iterable
from difflib import get_close_matches


class IdeationError(Exception):
    """Says what was found, where, and what to do next. The CLI prints it without a traceback."""


def unknown(kind: str, name: str, known: Iterable[str]) -> IdeationError:
    """The error for a misspelt name: it offers the nearest known one and lists the rest."""
    names = sorted(known)
    nearest = "".join(f" Did you mean '{match}'?" for match in get_close_matches(name, names, 1, 0.5))
    return IdeationError(f"Unknown {kind} '{name}'.{nearest} Known: {', '.join(names) or 'none'}.")
