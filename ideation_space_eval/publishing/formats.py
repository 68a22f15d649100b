"""Rows as text, in each format that a command can print. In all of them, text stays text."""

import csv
import io
import json
import math
import re
from collections import Counter
from collections.abc import Callable, Sequence
from decimal import Decimal

Rows = Sequence[Sequence[object]]

# Numbers and OpenReview's ids may start with a hyphen. They can call nothing, and scripts join on them.
FORMULA = re.compile(r"(?!-(?:[\d.]*|[\w-]{8,13})\Z)\s*[=+\-@]")
LATEX = {character: f"\\{character}" for character in "&%$#_{}"} | {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
}


def as_table(names: Sequence[str], rows: Rows) -> str:
    cells = [[one_line(value) for value in row] for row in [names, *rows]]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    cells.insert(1, ["-" * width for width in widths])
    return "\n".join("  ".join(map(str.ljust, row, widths, strict=True)).rstrip() for row in cells)


def as_markdown(names: Sequence[str], rows: Rows) -> str:
    cells = [[markdown_text(value) for value in row] for row in [names, *rows]]
    cells.insert(1, ["---"] * len(names))
    return "\n".join(f"| {' | '.join(row)} |" for row in cells)


def as_latex(names: Sequence[str], rows: Rows) -> str:
    # After `\\` or a rule, a leading bracket or star would be read as that command's argument.
    head, *body = (
        re.sub(r"^[\[*]", r"{\g<0>}", " & ".join(map(latex_text, row))) + r" \\" for row in [names, *rows]
    )
    begin = r"\begin{tabular}{" + "l" * len(names) + "}"
    return "\n".join([begin, r"\toprule", head, r"\midrule", *body, r"\bottomrule", r"\end{tabular}"])


def as_csv(names: Sequence[str], rows: Rows) -> str:
    """Text that a spreadsheet would run gets a leading apostrophe. JSON is the format that alters nothing."""
    lines = []
    for row in [names, *rows]:
        line = io.StringIO()  # with the default line ending, so that a lone carriage return is quoted too
        csv.writer(line).writerow(f"'{v}" if isinstance(v, str) and FORMULA.match(v) else v for v in row)
        lines.append(line.getvalue().removesuffix("\r\n"))
    return "\n".join(lines)


def as_json(names: Sequence[str], rows: Rows) -> str:
    seen: Counter[str] = Counter()
    keys = []
    for name in names:  # a join may give two columns one name, and an object would keep only the last
        keys.append(f"{name}:{seen[name]}" if seen[name] else name)
        seen[name] += 1
    records = [dict(zip(keys, map(_json_value, row), strict=True)) for row in rows]
    return json.dumps(records, indent=2, ensure_ascii=False, default=str)


FORMATS: dict[str, Callable[[Sequence[str], Rows], str]] = {
    "table": as_table,
    "csv": as_csv,
    "json": as_json,
    "markdown": as_markdown,
    "latex": as_latex,
}


def one_line(value: object) -> str:
    """With no line break, and no control character that a terminal would obey."""
    if isinstance(value, float):
        return f"{value:.2g}" if 0 < abs(value) < 0.001 else f"{value:.4f}"
    text = "" if value is None else str(value)
    return text if text.isprintable() else "".join(c if c.isprintable() else " " for c in text)


def markdown_text(value: object) -> str:
    return re.sub(r"[\\`*_\[\]<>|&~$#]", r"\\\g<0>", one_line(value))


def latex_text(value: object) -> str:
    return "".join(LATEX.get(character, character) for character in one_line(value))


def _json_value(value: object) -> object:
    """JSON has no NaN and no decimal type, and its keys are text."""
    if isinstance(value, list | tuple):
        return [_json_value(part) for part in value]
    if isinstance(value, dict):
        return {str(key): _json_value(part) for key, part in value.items()}
    if isinstance(value, float | Decimal):
        return float(value) if math.isfinite(value) else None
    return value
