"""Runs a local model. On a CPU each text has a call of its own, so a vector never depends on its batch."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import numpy as np

from ideation_space_eval.encoding.pooling import Reading, unit
from ideation_space_eval.encoding.spec import EncoderSpec, read_json
from ideation_space_eval.errors import IdeationError
from ideation_space_eval.hardware import cores

# By device. On a CPU, padding costs more than a batch saves, and PyTorch spreads one call over the cores.
BATCH_SIZES = {"cpu": 1, "cuda": 64}


class Int8Reader:
    def __init__(self, spec: EncoderSpec, folder: Path, graph: Path) -> None:
        from tokenizers import Tokenizer

        from ideation_space_eval.encoding.int8 import int8_session

        if spec.pooling is None or not (folder / "tokenizer.json").exists():
            raise IdeationError(
                f"int8 needs a tokenizer.json and plain mean or CLS pooling, which {spec.model} lacks. "
                'Set precision = "fp32" for it.'
            )
        self.spec = spec
        self.session = int8_session(folder, graph)
        self.max_tokens = _limit(spec, folder) or min(
            read_json(folder / "sentence_bert_config.json").get("max_seq_length")
            or read_json(folder / "tokenizer_config.json").get("model_max_length", np.inf),
            read_json(folder / "config.json")["max_position_embeddings"],
        )
        self.tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        self.tokenizer.no_padding()
        self.tokenizer.enable_truncation(self.max_tokens)
        self.threads = ThreadPoolExecutor(cores())

    def read(self, texts: Sequence[str], role: str) -> list[Reading]:
        return list(self.threads.map(partial(self._reading, self.spec.prefix(role)), texts))

    def _reading(self, prefix: str, text: str) -> Reading:
        tokens = self.tokenizer.encode(prefix + text)
        ids = np.array([tokens.ids])
        states = self.session.run(None, {"ids": ids, "positions": np.arange(ids.size)[None]})[0][0]
        vector = states.mean(0) if self.spec.pooling == "mean" else states[0]
        return Reading(
            unit(vector), bool(tokens.overflowing), states, np.array(tokens.offsets)[:, 1] - len(prefix)
        )


class TorchReader:
    """The model as sentence-transformers runs it."""

    def __init__(self, spec: EncoderSpec, folder: Path) -> None:
        from sentence_transformers import SentenceTransformer
        from transformers.utils import logging

        logging.disable_progress_bar()
        logging.set_verbosity_error()
        self.spec = spec
        self.model = SentenceTransformer(str(folder), device=spec.device)
        if spec.pooling:
            self.model[1].pooling_mode = spec.pooling
        if _limit(spec, folder):
            self.model.max_seq_length = spec.max_tokens
        self.max_tokens = self.model.max_seq_length

    def read(self, texts: Sequence[str], role: str) -> list[Reading]:
        import torch

        prefix, device = self.spec.prefix(role), self.model.device.type
        encode: Callable = self.model.encode_query if role == "query" else self.model.encode_document
        with torch.autocast(device, torch.float16, enabled=self.spec.precision == "fp16"):
            outputs = encode(
                list(texts),
                prompt=prefix,
                batch_size=BATCH_SIZES[device],
                output_value=None,
                show_progress_bar=False,
            )

        def fetched(name: str) -> list[np.ndarray]:
            """Each text's part, in one copy: every copy from a GPU makes it wait."""
            parts = [output[name] for output in outputs]
            return np.split(torch.cat(parts).float().cpu().numpy(), np.cumsum(list(map(len, parts)))[:-1])

        vectors = map(unit, fetched("sentence_embedding"))
        if "token_embeddings" not in outputs[0]:  # static embeddings, which cut nothing
            return [Reading(vector, False, np.empty(0), np.empty(0)) for vector in vectors]
        tokens = self.model.tokenizer([prefix + text for text in texts], return_offsets_mapping=True)
        readings = []
        for vector, padded, mask, offsets in zip(
            vectors,
            fetched("token_embeddings"),
            fetched("attention_mask"),
            tokens["offset_mapping"],
            strict=True,
        ):
            states = padded[mask > 0]
            ends = np.array([end for _, end in offsets[: len(states) - 1]] + [0]) - len(prefix)
            readings.append(Reading(vector, len(offsets) > len(states), states, ends))
        return readings


def _limit(spec: EncoderSpec, folder: Path) -> int | None:
    most = read_json(folder / "config.json").get("max_position_embeddings", np.inf)
    if spec.max_tokens and spec.max_tokens > most:
        raise IdeationError(
            f"max_tokens is {spec.max_tokens}, but {spec.model} reads {most} at most. Lower it."
        )
    return spec.max_tokens
