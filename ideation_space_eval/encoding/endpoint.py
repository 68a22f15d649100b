"""Vectors from an OpenAI-compatible embeddings endpoint, bought once and under the spending cap."""

import base64
from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from ideation_space_eval.config.llm import LlmSettings
from ideation_space_eval.encoding.pooling import unit
from ideation_space_eval.encoding.vectors import TEXTS_PER_CALL
from ideation_space_eval.errors import IdeationError
from ideation_space_eval.llm.client import Call, Client
from ideation_space_eval.llm.faults import KEPT
from ideation_space_eval.llm.ledger import ANSWERED, Reading
from ideation_space_eval.llm.prices import CHARS_PER_TOKEN, Estimate, Usage
from ideation_space_eval.llm.prompt import packed, pieces
from ideation_space_eval.workspace.files import digest

# The API's limits are in tokens. No token is shorter than a byte, so counting bytes needs no tokenizer.
TEXT_BYTES, CALL_BYTES = 8_000, 280_000
SPECIAL_TOKENS = 4  # that a server may add to each text
BLANK = "(empty)"  # the API refuses an empty text


class EndpointEncoder:
    """`llm` gives the cap and the prices, and the endpoint too if `base_url` is None."""

    def __init__(self, model: str, base_url: str | None, llm: LlmSettings, raw: Path) -> None:
        settings = llm.model_copy(update={"model": model, "base_url": base_url or llm.endpoint})
        self._client = Client(settings, raw)
        self._settings = self._client.settings

    def encode(self, texts: Sequence[str]) -> np.ndarray:
        """Unit rows, shape (texts, dimensions). A text too long for the API is the mean of its pieces."""
        split = [self._pieces(text) for text in texts]
        wanted = {key: piece for parts in split for key, piece in parts.items()}
        if batches := self._batches(wanted):
            self._client.buy(self._call(wanted, batch) for batch in batches)
        vectors = {}
        for key, record in self._client.ledger.records(list(wanted)).items():
            if record.value is None:
                raise IdeationError(
                    f"'{self._settings.model}' at {self._client.host} gave no usable vectors "
                    f"({record.status}) for the call with the text {wanted[key][:60]!r}. Check that it is "
                    f"an embedding model that takes texts of this length. {KEPT}"
                )
            vectors[key] = np.frombuffer(record.value, "<f4")
        if len({len(vector) for vector in vectors.values()}) > 1:
            raise IdeationError(
                f"'{self._settings.model}' at {self._client.host} has given vectors of different lengths. "
                "If the model behind that name changed, serve it under a new name."
            )
        rows = [sum(len(piece) * unit(vectors[key]) for key, piece in parts.items()) for parts in split]
        return unit(np.array(rows, np.float32)) if rows else np.empty((0, 0), np.float32)

    def estimate(self, texts: Sequence[str]) -> Estimate:
        wanted = {key: piece for text in texts for key, piece in self._pieces(text).items()}
        if not (batches := self._batches(wanted)):
            return Estimate()
        tokens = sum(len(wanted[key]) for batch in batches for key in batch) // CHARS_PER_TOKEN
        return Estimate(len(batches), tokens, 0, Usage(tokens).cost(self._client.price))

    def _pieces(self, text: str) -> dict[str, str]:
        parts = [text] if len(text.encode()) <= TEXT_BYTES else pieces(text, TEXT_BYTES // 4)
        parts = [part if part.strip() else BLANK for part in parts]
        return {digest(self._settings.endpoint, self._settings.model, part): part for part in parts}

    def _batches(self, wanted: Mapping[str, str]) -> list[list[str]]:
        missing = self._client.ledger.unanswered(list(wanted))
        return list(packed(((key, len(wanted[key].encode())) for key in missing), CALL_BYTES, TEXTS_PER_CALL))

    def _call(self, wanted: Mapping[str, str], keys: list[str]) -> Call:
        texts = [wanted[key] for key in keys]
        body = {"model": self._settings.model, "input": texts, "encoding_format": "base64"}
        ceiling = Usage(sum(len(text.encode()) + SPECIAL_TOKENS for text in texts))
        read = partial(_read, len(keys))
        return Call("embedding", "/embeddings", body, keys, ceiling, read, is_reply_kept=False)


def _read(count: int, body: Any) -> list[Reading]:
    try:
        by_index = {row["index"]: row["embedding"] for row in body["data"]}
        vectors = np.array([_vector(by_index[index]) for index in range(count)], "<f4")
        if vectors.ndim == 2 and vectors.size and np.isfinite(vectors).all():
            return [Reading(ANSWERED, vector.tobytes()) for vector in vectors]
    except LookupError, TypeError, ValueError:
        pass
    return [Reading("invalid")] * count


def _vector(embedding: str | list[float]) -> np.ndarray | list[float]:
    """Some servers send a list of numbers whatever was asked for."""
    return np.frombuffer(base64.b64decode(embedding), "<f4") if isinstance(embedding, str) else embedding
