"""Vectors for the corpus or for a dataset's queries, as matrices in the order of their rows."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from ideation_space_eval.config.llm import LlmSettings
from ideation_space_eval.encoding.encoder import VERSION, TextEncoder, input_texts
from ideation_space_eval.encoding.heads import Heads
from ideation_space_eval.encoding.roles import FACETS, facet_texts
from ideation_space_eval.encoding.spec import EncoderSpec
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


def views_of(workspace: Workspace, system: System, name: str, source: Artifact) -> list[Artifact]:
    """The artifacts that hold a system's vectors of `source`, for `load_views`."""
    if not system.encoder:
        return []
    facets = system.facets
    views = []
    if "vectors" in system.needs or (facets and (facets.heads or not facets.encoders)):
        views.append(encode(workspace, name, source, system.encoder, system.input, system.pools_facets))
    if facets:
        texts = decompose(workspace, name, source, facets.rewriter)
        if facets.encoders:
            views.append(encode_facets(workspace, name, source, texts, facets.encoders))
        if facets.heads:
            views.append(project(workspace, name, views, facets.heads))
    return views


@step("Encode {name} ({spec.model}, {input})", VERSION)
def encode(
    out: Output, name: str, source: Artifact, spec: EncoderSpec, input: str, pools_facets: bool
) -> None:
    encoder = TextEncoder(out.workspace, spec, _role(source), pools_facets)
    paths = [out.folder / f"{view}.npy" for view in encoder.views]
    facts = _save(encoder, input_texts(_rows(source), input), paths)
    out.write(NOTICES, [{"notice": f"{spec.model} on {name} ({input}): {fact}."} for fact in facts])


@step("Split {name} into facets")
def decompose(out: Output, name: str, source: Artifact, rewriter: LlmSettings | None) -> None:
    rows = _rows(source)
    texts = input_texts(rows)
    rewrites: Sequence[list[str] | None] = [None] * len(texts)
    if rewriter:
        from ideation_space_eval.encoding.rewrite import rewrite_facets
        from ideation_space_eval.llm.ask import Llm

        rewrites = rewrite_facets(Llm(rewriter, out.workspace.raw), texts)
        if failed := rewrites.count(None):
            notice = f"{rewriter.model} could not rewrite {failed:,} texts of {name}, split by role instead."
            out.write(NOTICES, [{"notice": notice}])
    facets = [rewrite or facet_texts(text) for rewrite, text in zip(rewrites, texts, strict=True)]
    columns = dict(zip(FACETS, zip(*facets, strict=True), strict=True))
    columns["split_by"] = tuple(
        rewriter.model if rewriter and rewrite else "sentence roles" for rewrite in rewrites
    )
    if _role(source) == "document":
        out.write(FACET_TEXTS, {**columns, "item_id": rows["paper_id"]}, kind="paper", dataset="")
    else:
        about = {"item_id": rows["query_id"], "kind": rows["kind"], "dataset": rows["dataset"]}
        out.write(FACET_TEXTS, {**columns, **about})


@step("Encode the facet texts of {name}", VERSION)
def encode_facets(
    out: Output, name: str, source: Artifact, texts: Artifact, specs: Sequence[EncoderSpec]
) -> None:
    ids = _rows(source)["paper_id" if _role(source) == "document" else "query_id"]
    rows = texts.read(FACET_TEXTS)
    rows = rows.take(pc.index_in(ids, rows["item_id"]))
    notices = []
    for facet, spec in zip(FACETS, specs, strict=True):
        facts = _save(
            TextEncoder(out.workspace, spec, _role(source)),
            rows[facet].to_pylist(),
            [out.folder / f"{facet}.npy"],
        )
        notices += [{"notice": f"{spec.model} on {name} ({facet}): {fact}."} for fact in facts]
    out.write(NOTICES, notices)


@step("Apply the trained heads to {name}")
def project(out: Output, name: str, views: Sequence[Artifact], heads: Path) -> None:
    Heads.load(heads).project_into(out.folder, load_views(*(artifact.folder for artifact in views)))


def _save(encoder: TextEncoder, texts: Sequence[str], paths: Sequence[Path]) -> list[str]:
    # Only local models go to a cluster: an endpoint's spending is capped in one process.
    if (cluster := encoder.workspace.cluster) and encoder.spec.folder:
        missing = encoder.cache.missing(texts)
        shards = [
            missing[start : start + TEXTS_PER_SHARD] for start in range(0, len(missing), TEXTS_PER_SHARD)
        ]
        spread(cluster, partial(encoder.cache.add, encode=encoder.encode), shards)
    return encoder.save(texts, paths)


def _role(source: Artifact) -> str:
    return "document" if source.file(PAPERS).exists() else "query"


def _rows(source: Artifact) -> pa.Table:
    return (
        source.read(PAPERS, ["paper_id", "title", "abstract"])
        if _role(source) == "document"
        else source.read(QUERIES)
    )
