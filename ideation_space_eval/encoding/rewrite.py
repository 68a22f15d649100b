"""The paper's decomposition: an LLM rewrites a paper as one sentence each on problem, method and findings."""

from collections.abc import Sequence

from pydantic import BaseModel, field_validator

from ideation_space_eval.encoding.roles import FACETS
from ideation_space_eval.llm.ask import Answer, Llm
from ideation_space_eval.llm.prices import Estimate
from ideation_space_eval.llm.prompt import Item, Prompt, pieces


class Rewrite(BaseModel):
    problem: str
    method: str
    findings: str

    @field_validator("*")
    @classmethod
    def _is_not_blank(cls, sentence: str) -> str:
        if not sentence.strip():
            raise ValueError("The sentence is blank.")
        return " ".join(sentence.split())


# One paper a call, so that no paper's words can leak into another's facets.
PROMPT = Prompt("rewrite_v1", Rewrite, answer_tokens=120)


def rewrite_facets(llm: Llm, texts: Sequence[str]) -> list[list[str] | None]:
    """Each `paper_text`'s problem, method and findings; None where no reply was usable."""
    return list(map(_joined, llm.ask_in_parts(PROMPT, [_parts(llm, text) for text in texts])))


def estimate_rewrite(llm: Llm, texts: Sequence[str]) -> Estimate:
    return llm.estimate(PROMPT, [item for text in texts for item in _parts(llm, text)])


def _parts(llm: Llm, text: str) -> list[Item]:
    return [Item({"text": piece}) for piece in pieces(text, llm.settings.max_input_chars)]


def _joined(answers: Sequence[Answer[Rewrite]]) -> list[str] | None:
    if any(answer.value is None for answer in answers):
        return None
    return [" ".join(getattr(answer.value, facet) for answer in answers) for facet in FACETS]
