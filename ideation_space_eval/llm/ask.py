"""Asks an LLM about many items. Answers are stored item by item, so only new items ever cost."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import cache, partial
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from pydantic import BaseModel, create_model
from pydantic_core import from_json, to_json

from ideation_space_eval.config.llm import LlmSettings
from ideation_space_eval.llm.client import Call, Client
from ideation_space_eval.llm.ledger import ANSWERED, Reading, Record
from ideation_space_eval.llm.prices import CHARS_PER_TOKEN, Estimate, Usage
from ideation_space_eval.llm.prompt import Item, Prompt, as_json, packed
from ideation_space_eval.progress import progress
from ideation_space_eval.workspace.files import digest

REASONING_TOKENS = 500  # a guess at a call's hidden reasoning, for estimates
INVALID = Reading("invalid")
UNFINISHED = {"length": Reading("cut off"), "content_filter": Reading("filtered")}


class Answer[Reply: BaseModel](NamedTuple):
    value: Reply | None  # None if no reply was usable; `status` then says what was wrong with the last
    status: str
    input_tokens: float
    output_tokens: float
    cost: float


class Llm:
    def __init__(self, settings: LlmSettings, raw: Path) -> None:
        self._client = Client(settings, raw)
        self.settings = self._client.settings

    def ask[Reply: BaseModel](self, prompt: Prompt[Reply], items: Sequence[Item]) -> list[Answer[Reply]]:
        """An answer for each item, in order. Key and network are needed only for what is not yet stored."""
        keys = self._keys(prompt, items)
        by_key = dict(zip(keys, items, strict=True))
        records = self._records(keys)
        while batches := self._batches(prompt, by_key, records):
            asked = [key for batch in batches for key in batch]
            with progress(f"asking {self.settings.model}", len(asked)) as advance:
                self._client.buy((self._call(prompt, by_key, batch) for batch in batches), advance)
            records |= self._records(asked)
        return [_answer(prompt.reply, records[key]) for key in keys]

    def ask_in_parts[Reply: BaseModel](
        self, prompt: Prompt[Reply], parts: Sequence[Sequence[Item]]
    ) -> list[list[Answer[Reply]]]:
        """As `ask`, for things that may each be too long for one item."""
        answers = iter(self.ask(prompt, [item for items in parts for item in items]))
        return [list(islice(answers, len(items))) for items in parts]

    def estimate(self, prompt: Prompt, items: Sequence[Item]) -> Estimate:
        """What `ask` would buy if every reply were usable."""
        keys = self._keys(prompt, items)
        by_key = dict(zip(keys, items, strict=True))
        batches = self._batches(prompt, by_key, self._records(keys))
        if not batches:
            return Estimate()
        fixed = len(prompt.text) + len(as_json(prompt.reply.model_json_schema()))
        messages = (_message([by_key[key] for key in batch]) for batch in batches)
        input_tokens = sum(fixed + len(message) for message in messages) // CHARS_PER_TOKEN
        reasoning = 0 if self.settings.reasoning_effort == "none" else REASONING_TOKENS
        output_tokens = sum(reasoning + prompt.answer_tokens * len(batch) for batch in batches)
        usage = Usage(input_tokens, output_tokens)
        return Estimate(len(batches), input_tokens, output_tokens, usage.cost(self._client.price))

    def _sampling(self) -> dict[str, Any]:
        return self.settings.model_dump(
            include={"model", "reasoning_effort", "temperature"}, exclude_none=True
        )

    def _keys(self, prompt: Prompt, items: Sequence[Item]) -> list[str]:
        asker = digest(self.settings.endpoint, self._sampling(), prompt.hash)
        return [digest(asker, *item) for item in items]

    def _records(self, keys: Sequence[str]) -> dict[str, Record]:
        return self._client.ledger.records(keys, self.settings.max_output_tokens)

    def _batches(
        self, prompt: Prompt, items: Mapping[str, Item], records: Mapping[str, Record]
    ) -> list[list[str]]:
        """The keys that are still to be asked, call by call."""
        groups = defaultdict(list)
        for key, record in records.items():
            if record.value is None and record.failures < self.settings.max_attempts:
                groups[as_json(items[key].context), record.failures].append(key)
        batches: list[list[str]] = []
        for (context, failures), keys in groups.items():
            # Retries go in smaller calls, so that one item that the model chokes on does not sink the rest.
            most = max(1, prompt.items_per_call // 3**failures)
            sized = ((key, len(as_json(items[key].data))) for key in keys)
            batches += packed(sized, self.settings.max_input_chars - len(context), most)
        return batches

    def _call(self, prompt: Prompt, items: Mapping[str, Item], keys: list[str]) -> Call:
        body = self._body(prompt, [items[key] for key in keys])
        size = len(as_json(body).encode())  # no token is shorter than a byte
        ceiling = Usage(size, self.settings.max_output_tokens, cache_write_tokens=size)
        read = partial(_read, prompt.reply, _names(len(keys)))
        blank_body = self._body(prompt, [Item({})])
        return Call(prompt.purpose, "/chat/completions", body, keys, ceiling, read, blank_body=blank_body)

    def _body(self, prompt: Prompt[BaseModel], items: Sequence[Item]) -> dict[str, Any]:
        schema = {"name": prompt.name, "strict": True, "schema": _schema(prompt.reply, len(items))}
        return {
            **self._sampling(),
            **self._client.connection.chat_options,
            "messages": [
                {"role": "system", "content": prompt.text},
                {"role": "user", "content": _message(items)},
            ],
            "response_format": {"type": "json_schema", "json_schema": schema},
        }


def _names(count: int) -> list[str]:
    return [f"item_{number}" for number in range(1, count + 1)]


def _message(items: Sequence[Item]) -> str:
    """JSON, so that no text of a paper can close its quotes and pass for an instruction."""
    named = {name: item.data for name, item in zip(_names(len(items)), items, strict=True)}
    return as_json({**(items[0].context or {}), "items": named})


@cache
def _schema(reply: type[BaseModel], count: int) -> dict[str, object]:
    """One required key an item: a server that enforces this can neither skip an item nor invent one."""
    from openai import pydantic_function_tool

    fields: dict[str, Any] = dict.fromkeys(_names(count), (reply, ...))
    return pydantic_function_tool(create_model("Answers", **fields))["function"]["parameters"]


def _read(reply: type[BaseModel], names: Sequence[str], body: Any) -> list[Reading]:
    try:
        choice = body["choices"][0]
        if choice["message"].get("refusal"):
            return [Reading("refused")] * len(names)
        if choice.get("finish_reason") in UNFINISHED:
            return [UNFINISHED[choice["finish_reason"]]] * len(names)
        answers = from_json(choice["message"]["content"], allow_inf_nan=False)
        # With an invented item the numbering may have slipped, so none of the answers can be trusted.
        if not answers.keys() <= set(names):
            return [INVALID] * len(names)
    except LookupError, TypeError, AttributeError, ValueError:
        return [INVALID] * len(names)
    return [_validated(reply, to_json(answers.get(name))) for name in names]


def _validated(reply: type[BaseModel], answer: bytes) -> Reading:
    try:
        reply.model_validate_json(answer)
    except ValueError:
        return INVALID
    return Reading(ANSWERED, answer)


def _answer[Reply: BaseModel](reply: type[Reply], record: Record) -> Answer[Reply]:
    value = None if record.value is None else reply.model_validate_json(record.value)
    return Answer(value, record.status, record.input_tokens, record.output_tokens, record.cost)
