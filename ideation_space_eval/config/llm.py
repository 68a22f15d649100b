"""`[llm]`: the OpenAI-compatible endpoint that every paid call goes through."""

import os
from typing import Annotated

from pydantic import Field, PositiveInt

from ideation_space_eval.config.section import Section

OPENAI_URL = "https://api.openai.com/v1"
# Ollama keeps 4,096 tokens by default, drops the rest without a word, and cannot be told more in a request.
OLLAMA_URL_END, OLLAMA_INPUT_CHARS = ":11434/v1", 8_000

Dollars = Annotated[float, Field(ge=0, allow_inf_nan=False)]


class Price(Section):
    input: Dollars = Field(description="US dollars per million input tokens.")
    output: Dollars = Field(description="The same for output tokens; 0 for an embedding model.")
    cached_input: Dollars | None = Field(None, description="The same for cached input, if that is cheaper.")


class LlmSettings(Section):
    model: str = Field("gpt-6-luna", min_length=1, description="The model's name at the endpoint.")
    base_url: str | None = Field(None, description="The endpoint; else `OPENAI_BASE_URL`, else OpenAI.")
    reasoning_effort: str | None = Field(None, description="Such as `none` or `low`; sent only if given.")
    temperature: float | None = Field(None, ge=0, le=2, description="Sent only if given.")
    max_input_chars: int = Field(
        24_000, ge=2_000, description="The most text of papers and reviews in one call; more is split."
    )
    max_output_tokens: PositiveInt = Field(
        8_000, description="The longest reply, hidden reasoning included. Raising it retries unjudged items."
    )
    max_attempts: int = Field(
        3, ge=1, le=20, description="Unusable replies after which an item stays unjudged."
    )
    spending_cap: Dollars = Field(
        10.0, exclude=True, description="US dollars that the workspace may spend over its whole life."
    )
    prices: dict[str, Price] = Field({}, exclude=True, description="Prices by model, beside the known ones.")
    concurrency: int = Field(8, ge=1, le=256, exclude=True, description="Calls in flight at once.")
    timeout_s: float = Field(300, gt=0, le=86_400, exclude=True, description="Seconds to wait for a reply.")

    @property
    def endpoint(self) -> str:
        return (self.base_url or os.environ.get("OPENAI_BASE_URL") or OPENAI_URL).rstrip("/")

    def pinned(self) -> LlmSettings:
        """These settings with the environment's endpoint written in, so that a step's key sees it."""
        update: dict[str, object] = {"base_url": self.endpoint}
        if self.endpoint.endswith(OLLAMA_URL_END) and "max_input_chars" not in self.model_fields_set:
            update["max_input_chars"] = OLLAMA_INPUT_CHARS
        return self.model_copy(update=update)
