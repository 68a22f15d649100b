"""Vectors for the corpus or for a dataset's queries, as matrices in the order of their rows."""

from collections.abc import Iterable, Sequence
from functools import partial
from itertools import batched, islice
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from ideation_space_eval.config.llm import LlmSettings
from ideation_space_eval.encoding.encoder import VERSION, TextEncoder, input_texts
from ideation_space_eval.encoding.heads import Heads
from ideation_space_eval.encoding.roles import FACETS, WEIGHTS, facet_columns
from ideation_space_eval.encoding.spec import EncoderSpec
from ideation_space_eval.encoding.stored import StoredTexts, batches
from ideation_space_eval.retrieval.search import load_views
from ideation_space_eval.retrieval.systems import System
from ideation_space_eval.tables.accounting import NOTICES
from ideation_space_eval.tables.facets import FACET_TEXTS
from ideation_space_eval.tables.queries import QUERIES
from ideation_space_eval.tables.sources import PAPERS
from ideation_space_eval.tasks.shards import spread
from ideation_space_eval.tasks.step import step
from ideation_space_eval.workspace.artifacts import Artifact, Output
from ideation_space_eval.workspace.layout import Workspace

CORPUS = "the corpus"
TEXTS_PER_SHARD = 2_000
TEXTS_IN_FLIGHT = 500_000  # a cluster's scheduler holds all that it is given


def views_of(workspace: Workspace, system: System, name: str, source: Artifact) -> list[Artifact]:
    """The artifacts that hold a system's vectors of `source`, for `load_views`."""
    if not system.encoder:
        return []
    facets = system.facets
    views = []
    if "vectors" in system.needs or (facets and (facets.heads or not facets.encoders)):
        roles = WEIGHTS if system.pools_facets else None
        views.append(encode(workspace, name, source, system.encoder, system.input, roles))
    if facets:
        texts = facet_texts_of(workspace, name, source, facets.rewriter)
        if facets.encoders:
            views.append(encode_facets(workspace, name, source, texts, facets.encoders))
        if facets.heads:
            views.append(project(workspace, name, views, facets.heads))
    return views


def facet_texts_of(
    workspace: Workspace, name: str, source: Artifact, rewriter: LlmSettings | None
) -> Artifact:
    if not rewriter:
        return decompose(workspace, name, source, WEIGHTS)
    from ideation_space_eval.encoding.rewrite import PROMPT

    return decompose(workspace, name, source, WEIGHTS, rewriter, PROMPT.hash)


@step("Encode {name} ({spec.model}, {input})", VERSION)
def encode(
    out: Output, name: str, source: Artifact, spec: EncoderSpec, input: str, roles: Path | None
) -> None:
    """`roles`, the weights that give sentences their roles, has the facets pooled in the same pass."""
    encoder = TextEncoder(out.workspace, spec, _role(source), pools_facets=bool(roles))
    paths = [out.folder / f"{view}.npy" for view in encoder.views]
    facts = _save(encoder, StoredTexts.of_input(_file(source), input), paths)
    out.write(NOTICES, [{"notice": f"{spec.model} on {name} ({input}): {fact}."} for fact in facts])


@step("Split {name} into facets", version=3)
def decompose(
    out: Output,
    name: str,
    source: Artifact,
    roles: Path,
    rewriter: LlmSettings | None = None,
    prompt_hash: str | None = None,
) -> None:
    """The rows are in the order of `source`, and not sorted, so that they are written as they are made."""
    rewrites = iter(_rewrite(out, name, source, rewriter) if rewriter else ())
    is_corpus = _role(source) == "document"
    about = ["paper_id"] if is_corpus else ["query_id", "kind", "dataset"]
    schema = FACET_TEXTS.schema
    with pq.ParquetWriter(out.file(FACET_TEXTS), schema, compression="zstd") as writer:
        for rows in batches(_file(source), [*about, "title", "abstract"]):
            columns = facet_columns(input_texts(rows)) | {
                "item_id": rows[about[0]],
                "kind": pa.repeat("paper", len(rows)) if is_corpus else rows["kind"],
                "dataset": pa.repeat("", len(rows)) if is_corpus else rows["dataset"],
                "split_by": pa.repeat("sentence roles", len(rows)),
            }
            if rewriter:
                rewritten = [
                    [*texts, rewriter.model] if texts else None for texts in islice(rewrites, len(rows))
                ]
                for at, column in enumerate([*FACETS, "split_by"]):
                    preferred = pa.array([row and row[at] for row in rewritten], pa.string())
                    columns[column] = pc.coalesce(preferred, columns[column])
            writer.write(pa.table(columns, schema))


def _rewrite(out: Output, name: str, source: Artifact, rewriter: LlmSettings) -> Sequence[list[str] | None]:
    """All at once, so that the whole bill is held against the cap before any of it is spent."""
    from ideation_space_eval.encoding.rewrite import rewrite_facets
    from ideation_space_eval.llm.ask import Llm

    rewrites = rewrite_facets(Llm(rewriter, out.workspace.raw), list(StoredTexts.of_input(_file(source))))
    if failed := rewrites.count(None):
        notice = f"{rewriter.model} could not rewrite {failed:,} texts of {name}, split by role instead."
        out.write(NOTICES, [{"notice": notice}])
    return rewrites


@step("Encode the facet texts of {name}", VERSION)
def encode_facets(
    out: Output, name: str, source: Artifact, texts: Artifact, specs: Sequence[EncoderSpec]
) -> None:
    notices = []
    for facet, spec in zip(FACETS, specs, strict=True):
        facts = _save(
            TextEncoder(out.workspace, spec, _role(source)),
            StoredTexts.of_column(texts.file(FACET_TEXTS), facet),
            [out.folder / f"{facet}.npy"],
        )
        notices += [{"notice": f"{spec.model} on {name} ({facet}): {fact}."} for fact in facts]
    out.write(NOTICES, notices)


@step("Apply the trained heads to {name}")
def project(out: Output, name: str, views: Sequence[Artifact], heads: Path) -> None:
    Heads.load(heads).project_into(out.folder, load_views(*(artifact.folder for artifact in views)))


def _save(encoder: TextEncoder, texts: Iterable[str], paths: Sequence[Path]) -> list[str]:
    # Only local models go to a cluster: an endpoint's spending is capped in one process.
    if (cluster := encoder.workspace.cluster) and encoder.spec.folder:
        for wave in batched(texts, TEXTS_IN_FLIGHT):
            shards = list(batched(encoder.cache.missing(wave), TEXTS_PER_SHARD))
            spread(cluster, partial(encoder.cache.add, encode=encoder.encode), shards)
    return encoder.save(texts, paths)


def _role(source: Artifact) -> str:
    return "document" if source.file(PAPERS).exists() else "query"


def _file(source: Artifact) -> Path:
    return source.file(PAPERS if _role(source) == "document" else QUERIES)
