"""A table for a generated page."""

from collections.abc import Iterable, Sequence


def markdown_table(names: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    """Unlike results, these cells are Markdown already."""
    lines = (
        " | ".join(cell.replace("|", r"\|") for cell in row) for row in [names, ["---"] * len(names), *rows]
    )
    return "\n".join(f"| {line} |" for line in lines)
