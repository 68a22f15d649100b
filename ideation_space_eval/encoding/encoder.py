"""Texts to unit vectors, whatever is behind the encoder, through the vector cache."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import compress
from pathlib import Path

import numpy as np
import pyarrow as pa

from ideation_space_eval.encoding.pooling import VIEWS, pool_views, unit
from ideation_space_eval.encoding.readers import Int8Reader, TorchReader
from ideation_space_eval.encoding.roles import WEIGHTS, paper_text
from ideation_space_eval.encoding.spec import EncoderSpec
from ideation_space_eval.encoding.vectors import VectorCache, new_matrix, text_key
from ideation_space_eval.errors import IdeationError
from ideation_space_eval.plugins import Encoder
from ideation_space_eval.workspace.artifacts import key_of
from ideation_space_eval.workspace.layout import Workspace

INPUTS = ("both", "title", "abstract")
VERSION = 1  # raise it whenever the same text and spec would give another vector


def input_texts(rows: pa.Table | pa.RecordBatch, input: str = "both") -> list[str]:
    """What a system reads of each paper or query. A blank abstract gives way to the title."""
    pairs = zip(rows["title"].to_pylist(), rows["abstract"].to_pylist(), strict=True)
    if input == "both":
        return [paper_text(title, abstract) for title, abstract in pairs]
    if input == "abstract":
        texts = (abstract.strip() or title for title, abstract in pairs)
    else:
        texts = (title or abstract for title, abstract in pairs)
    return [" ".join(text.split()) for text in texts]


class TextEncoder:
    def __init__(
        self, workspace: Workspace, spec: EncoderSpec, role: str, pools_facets: bool = False
    ) -> None:
        """`role` is "query" or "document". With `pools_facets`, a `paper_text` gives four views."""
        self.workspace, self.spec, self.role, self.pools_facets = workspace, spec, role, pools_facets
        self.views = VIEWS if pools_facets else VIEWS[:1]

    @cached_property
    def cache(self) -> VectorCache:
        key = key_of([VERSION, self.spec, self.role, self.pools_facets and WEIGHTS])
        return VectorCache(self.workspace.vectors / key)

    def save(self, texts: Iterable[str], paths: Sequence[Path]) -> list[str]:
        """Writes a (texts, dimensions) matrix per view, encoding only new texts. Returns facts to report."""
        keys = self._add_new(texts)
        matrices: list[np.memmap] = []
        n_cut = n_zero = 0
        for positions, vectors, is_cut in self.cache.gather(keys):
            shape = (len(keys), vectors.shape[2])
            matrices = matrices or [new_matrix(path, shape) for path in paths]
            for view, matrix in enumerate(matrices):
                matrix[positions] = vectors[:, view]
            n_cut += is_cut.sum()
            n_zero += (~vectors[:, 0].any(1)).sum()
        facts = (
            [f"{n_zero:,} of {len(keys):,} texts have a zero vector, and so similarity 0"] if n_zero else []
        )
        if n_cut:
            limit = self.spec.max_tokens or self.reader.max_tokens
            facts.append(f"{n_cut:,} of {len(keys):,} texts cut at {limit} tokens")
        return facts

    def cached(self, texts: Sequence[str]) -> np.ndarray:
        """Shape (texts, views, dimensions), in memory, encoding only new texts."""
        found = self.cache.gather(self._add_new(texts))
        positions, vectors, _ = map(np.concatenate, zip(*found, strict=True))
        return vectors[np.argsort(positions)]

    def _add_new(self, texts: Iterable[str]) -> list[bytes]:
        """Returns every text's key. The texts are gone through twice, so that they need not be held."""
        assert not isinstance(texts, Iterator)
        keys = list(map(text_key, texts))
        is_new = self.cache.lacks(keys)
        if total := sum(is_new):
            concurrency = self.spec.endpoint.concurrency if self.spec.endpoint else 1
            self.cache.add(compress(texts, is_new), self.encode, total, concurrency)
        return keys

    def encode(self, texts: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
        """Vectors of shape (texts, views, dimensions), and whether each text was cut."""
        texts = [text.replace("\n", self.spec.separator) for text in texts]
        if self.spec.folder:
            readings = self.reader.read(texts, self.role)
            is_cut = np.array([reading.is_cut for reading in readings])
            if self.pools_facets:
                vectors = pool_views(texts, readings)
            else:
                vectors = np.array([[reading.vector] for reading in readings])
        else:
            vectors = np.asarray(
                self._outside.encode([self.spec.prefix(self.role) + text for text in texts]), np.float32
            )
            if vectors.ndim != 2 or len(vectors) != len(texts):
                raise IdeationError(
                    f"{self.spec.model} gave shape {vectors.shape} for {len(texts)} texts. "
                    "Return one row per text."
                )
            vectors, is_cut = unit(vectors)[:, None], np.zeros(len(texts), bool)
        for row in np.flatnonzero(~np.isfinite(vectors).all((1, 2))):
            raise IdeationError(
                f"{self.spec.model} gave a vector that is not a number for the {self.role} "
                f"{texts[row][:80]!r}. Mend the model, or the text."
            )
        return vectors, is_cut

    @cached_property
    def reader(self) -> Int8Reader | TorchReader:
        assert self.spec.folder
        if self.spec.precision != "int8":
            return TorchReader(self.spec, self.spec.folder)
        graph = self.workspace.models / f"{key_of([VERSION, self.spec.revision])}.onnx"
        return Int8Reader(self.spec, self.spec.folder, graph)

    @cached_property
    def _outside(self) -> Encoder:
        if self.spec.plugin:
            return self.spec.plugin.encoder(self.role, self.spec.prefix(self.role))
        from ideation_space_eval.encoding.endpoint import EndpointEncoder

        assert self.spec.endpoint
        return EndpointEncoder(
            self.spec.model, self.spec.endpoint.base_url, self.spec.endpoint, self.workspace.raw
        )
