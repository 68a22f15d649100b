"""A small question for the tests of asking and paying."""

from pydantic import BaseModel, Field

from ideation_space_eval.config.llm import LlmSettings
from ideation_space_eval.llm.ask import Llm
from ideation_space_eval.llm.prompt import Item, Prompt


class Grade(BaseModel):
    grade: int = Field(ge=0, le=3)


SINGLY = Prompt("rewrite_v1", Grade, answer_tokens=10)
BY_NINE = Prompt("rewrite_v1", Grade, answer_tokens=10, items_per_call=9)


def items(count):
    return [Item({"text": f"paper {number}"}) for number in range(count)]


def ask(raw, count=1, prompt=SINGLY, **settings):
    return Llm(LlmSettings(**{"concurrency": 1} | settings), raw).ask(prompt, items(count))


def estimate(raw, count=1, prompt=SINGLY, **settings):
    return Llm(LlmSettings(**settings), raw).estimate(prompt, items(count))


def values(answers):
    return [answer.value for answer in answers]
