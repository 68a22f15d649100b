"""A versioned prompt file, the shape of its answers, and the data that it is asked about."""

import json
import textwrap
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from pydantic import BaseModel

from ideation_space_eval.workspace.files import digest

FOLDER = Path(__file__).parents[1] / "prompts"
FRAME = "frame_v1"  # ends every prompt: how data is given and how answers are returned


class Item(NamedTuple):
    """One thing to ask about, as JSON-like values. Items with an equal `context` may share a call."""

    data: Mapping[str, object]
    context: Mapping[str, object] | None = None


@dataclass(frozen=True)
class Prompt[Reply: BaseModel]:
    """Once a prompt has bought answers, a rewording is a new file: any change buys them all again."""

    name: str  # of its file, as `purpose_v1`
    reply: type[Reply]  # the answer for one item
    answer_tokens: int  # a typical answer's length, for estimates
    items_per_call: int = 1

    @property
    def purpose(self) -> str:
        return self.name.rpartition("_v")[0]

    @cached_property
    def text(self) -> str:
        files = [(FOLDER / f"{name}.md").read_text(encoding="utf-8") for name in (self.name, FRAME)]
        # Some servers never show the model the schema that they enforce.
        return "\n".join([*files, as_json(self.reply.model_json_schema())])

    @cached_property
    def hash(self) -> str:
        return digest(self.text)


def as_json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)


def pieces(text: str, limit: int) -> list[str]:
    """The whole text, split between words into pieces of at most `limit` characters."""
    return [text] if len(text) <= limit else textwrap.wrap(text, limit, break_on_hyphens=False) or [""]


def packed[Thing](
    sized: Iterable[tuple[Thing, int]], limit: int, most: int | None = None
) -> Iterator[list[Thing]]:
    """Things in order, in groups of at most `most` whose sizes fit `limit`. A larger thing goes alone."""
    group: list[Thing] = []
    total = 0
    for thing, size in sized:
        if group and (total + size > limit or len(group) == most):
            yield group
            group, total = [], 0
        group.append(thing)
        total += size
    if group:
        yield group
