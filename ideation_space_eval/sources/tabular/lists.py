"""A list that was written into one cell."""

import json
import re
from ast import literal_eval
from contextlib import suppress
from typing import Any

_QUOTED = r"""(?:'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+")"""
# What pandas, NumPy and DuckDB leave in a CSV. NumPy puts no commas between the texts.
_PRINTED = re.compile(rf"\[(?:{_QUOTED},?\s*+)++\]")


def parse_list(text: str, separator: str) -> list[str]:
    """From a list as JSON or Python writes it, or else from what the pattern `separator` divides."""
    items = _items(text, separator)
    if any(isinstance(item, list | dict) for item in items):
        raise ValueError("is nested. Write a list of plain values")
    texts = (str(item).strip() for item in items if item is not None)
    return [text.encode(errors="replace").decode() for text in texts if text]


def _items(text: str, separator: str) -> list[Any]:
    if text.startswith("["):  # but so does "[1] A reference"
        with suppress(ValueError, RecursionError):
            return json.loads(text)
        if _PRINTED.fullmatch(text):
            with suppress(ValueError, SyntaxError):
                return [literal_eval(item) for item in re.findall(_QUOTED, text)]
    return re.split(separator, text)
