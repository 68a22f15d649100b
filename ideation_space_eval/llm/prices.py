"""What calls cost, before and after they are made."""

import re
from contextlib import suppress
from dataclasses import astuple, dataclass
from typing import Any, NamedTuple

from ideation_space_eval.config.llm import LlmSettings, Price

KNOWN_PRICES = {
    "gpt-6-luna": Price(input=0.10, cached_input=0.01, output=0.50),
    "gpt-5.6-luna": Price(input=0.20, cached_input=0.02, output=1.20),
    "gpt-6.1-terra": Price(input=1.00, cached_input=0.05, output=5.00),
    "gpt-6.2-sol": Price(input=2.00, cached_input=None, output=10.00),
    "gpt-5.2": Price(input=1.75, cached_input=0.175, output=14.00),
    "text-embedding-3-small": Price(input=0.02, cached_input=None, output=0),
    "text-embedding-3-large": Price(input=0.13, cached_input=None, output=0),
}
FREE = Price(input=0, cached_input=None, output=0)
CACHE_WRITE_FACTOR = 1.25  # of the input price
CHARS_PER_TOKEN = 4  # English prose; for estimates only, never for the cap


class Usage(NamedTuple):
    input_tokens: int
    output_tokens: int = 0
    cached_tokens: int = 0  # this and the next are parts of the input
    cache_write_tokens: int = 0

    @classmethod
    def reported(cls, body: Any) -> Usage | None:
        """None unless the reply gives a believable count."""
        with suppress(LookupError, TypeError, AttributeError):
            counts = body["usage"]
            details = counts.get("prompt_tokens_details") or {}
            # Some servers count hidden reasoning in the total alone.
            rest = (counts.get("total_tokens") or 0) - counts["prompt_tokens"]
            usage = cls(
                counts["prompt_tokens"],
                max(counts.get("completion_tokens") or 0, rest),
                details.get("cached_tokens") or 0,
                details.get("cache_write_tokens") or 0,
            )
            return usage if usage.input_tokens > 0 and min(usage) >= 0 else None
        return None

    def cost(self, price: Price) -> float:
        cached_price = price.input if price.cached_input is None else price.cached_input
        cached = min(self.cached_tokens, self.input_tokens)
        fresh = self.input_tokens - cached + (CACHE_WRITE_FACTOR - 1) * self.cache_write_tokens
        return (fresh * price.input + cached * cached_price + self.output_tokens * price.output) / 1e6


@dataclass(frozen=True)
class Estimate:
    """What is still to be bought. `sum(estimates, Estimate())` adds them up."""

    calls: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    cost: float = 0.0

    def __add__(self, other: Estimate) -> Estimate:
        return Estimate(*(a + b for a, b in zip(astuple(self), astuple(other), strict=True)))

    def __str__(self) -> str:
        return (
            f"{self.calls:,} calls, about {self.input_tokens:,} input tokens and "
            f"{self.output_tokens:,} output tokens, about {dollars(self.cost)}"
        )


def dollars(amount: float) -> str:
    return f"${amount:,.4f}" if 0 < amount < 1 else f"${amount:,.2f}"


def listed_price(settings: LlmSettings) -> Price | None:
    prices = KNOWN_PRICES | settings.prices
    # Only a date may follow a known name: a "-pro" can cost ten times as much.
    return prices.get(settings.model) or prices.get(re.sub(r"-\d{4}-\d\d-\d\d$", "", settings.model))
