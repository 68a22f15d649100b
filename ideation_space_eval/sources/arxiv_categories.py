"""arXiv's categories, as its OAI-PMH server names them."""

import re

from ideation_space_eval.errors import unknown

GROUPS = ("cs", "econ", "eess", "math", "q-bio", "q-fin", "stat")
PHYSICS = "astro-ph cond-mat gr-qc hep-ex hep-lat hep-ph hep-th math-ph nlin nucl-ex nucl-th physics quant-ph"


def oai_set(category: str) -> str:
    """`cs.LG` is `cs:cs:LG`, `cs` is `cs`, and `hep-th` is `physics:hep-th`."""
    archives = [*GROUPS, *PHYSICS.split()]
    archive, _, subject = category.partition(".")
    if archive not in archives or not re.fullmatch(r"[a-z-]+(\.[A-Za-z-]+)?", category):
        raise unknown("arXiv category or archive", category, archives)
    if category in GROUPS:
        return category
    return ":".join(filter(None, [archive if archive in GROUPS else "physics", archive, subject]))
