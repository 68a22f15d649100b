"""From the citation graph to trained weights. Nothing that these steps make is published."""

import json
import shutil
from collections.abc import Iterator, Mapping, Sequence
from datetime import date
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from ideation_space_eval.config.llm import LlmSettings
from ideation_space_eval.config.training import TrainingSettings
from ideation_space_eval.encoding.heads import Heads, space_of
from ideation_space_eval.encoding.pooling import VIEWS
from ideation_space_eval.encoding.roles import FACETS
from ideation_space_eval.encoding.spec import TRAINING_RECORD, EncoderSpec
from ideation_space_eval.errors import IdeationError
from ideation_space_eval.ground_truth.llm_labeller import PROMPT, estimate_judging
from ideation_space_eval.llm.ask import Llm
from ideation_space_eval.llm.prices import Estimate
from ideation_space_eval.progress import say
from ideation_space_eval.retrieval.search import load_views
from ideation_space_eval.retrieval.systems import System
from ideation_space_eval.tables.facets import FACET_TEXTS
from ideation_space_eval.tables.ground_truth import CANDIDATES
from ideation_space_eval.tables.queries import OWN_VERSIONS, QUERIES
from ideation_space_eval.tables.sources import CITATIONS, PAPERS
from ideation_space_eval.tasks.encode import CORPUS
from ideation_space_eval.tasks.step import step
from ideation_space_eval.training.contrastive import Examples
from ideation_space_eval.training.facet_labels import evidence_scores, llm_scores, pairs_for_llm
from ideation_space_eval.training.heads import fit_heads
from ideation_space_eval.training.intents import WEIGHTS as INTENTS
from ideation_space_eval.training.pairs import mine_pairs, select_works
from ideation_space_eval.training.work_vectors import WorkVectors
from ideation_space_eval.workspace.artifacts import Artifact, Output, read_all
from ideation_space_eval.workspace.build import GroundTruth
from ideation_space_eval.workspace.layout import Workspace

HEADS = "heads.safetensors"

Views = Mapping[str, Sequence[Artifact]]  # for the corpus and each dataset that is trained on


def training_cutoff(truth: GroundTruth, settings: TrainingSettings) -> date | None:
    """Unless told otherwise, nothing is learnt that is later than any submission still to be scored."""
    held_out = [data.queries for name, data in truth.datasets.items() if name not in settings.submissions]
    return settings.cutoff or pc.min(read_all(held_out, QUERIES)["cutoff"]).as_py()


def find_pairs(workspace: Workspace, truth: GroundTruth, settings: TrainingSettings) -> Artifact:
    chosen = [data for name, data in truth.datasets.items() if name in settings.submissions]
    return mine(
        workspace,
        truth.corpus,
        truth.citations,
        [data.own_versions for data in truth.datasets.values()],
        [data.queries for data in chosen],
        [data.candidates for data in chosen],
        training_cutoff(truth, settings),
        settings.min_shared,
        settings.max_years,
    )


@step("Mine pairs from the citations")
def mine(
    out: Output,
    corpus: Artifact,
    citations: Artifact,
    own_versions: Sequence[Artifact],
    queries: Sequence[Artifact],
    candidates: Sequence[Artifact],
    cutoff: date | None,
    min_shared: int,
    max_years: int,
) -> None:
    submissions = [artifact.read(QUERIES) for artifact in queries]
    works = select_works(corpus.read(PAPERS), submissions, read_all(own_versions, OWN_VERSIONS), cutoff)
    edges = citations.read(CITATIONS)
    pairs = mine_pairs(works, edges, read_all(candidates, CANDIDATES), min_shared, max_years)
    if not len(pairs):
        raise IdeationError(
            f"There is no pair to train on, with {len(edges):,} citations in the corpus, min_shared = "
            f"{min_shared}, max_years = {max_years} and cutoff = {cutoff or 'none'}. Give `citations` under "
            "[corpus] or `submissions` under [training], or loosen those three there."
        )
    pq.write_table(works, out.folder / "works.parquet")
    pq.write_table(pairs, out.folder / "pairs.parquet")


def label_pairs(workspace: Workspace, mined: Artifact, views: Views, llm: LlmSettings | None) -> Artifact:
    return score_facets(workspace, mined, views, INTENTS, llm and llm.pinned(), llm and PROMPT.hash)


def price_pairs(workspace: Workspace, mined: Artifact, llm: LlmSettings) -> Estimate:
    return estimate_judging(Llm(llm, workspace.raw), pairs_for_llm(*_read(mined)))


@step("Score the pairs on each facet")
def score_facets(
    out: Output,
    mined: Artifact,
    views: Views,
    intents: Path,
    llm: LlmSettings | None,
    prompt_hash: str | None,
) -> None:
    works, pairs = _read(mined)
    scores = evidence_scores(pairs, _vectors(works, views, FACETS))
    if llm:
        verdicts = llm_scores(Llm(llm, out.workspace.raw), pairs_for_llm(works, pairs))
        if n_unjudged := np.isnan(verdicts).any(1).sum():
            say(f"{llm.model} gave no usable reply on {n_unjudged:,} pairs, which are scored by closeness.")
        scores = np.where(np.isnan(verdicts), scores, verdicts)
    ids = {f"{end}_id": works["work_id"].take(pairs[end]) for end in ("citing", "cited")}
    pq.write_table(pa.table(ids | dict(zip(FACETS, scores.T, strict=True))), out.folder / "pairs.parquet")


@step("Fit the heads")
def train_heads(
    out: Output, system: System, mined: Artifact, scored: Artifact, views: Views, settings: TrainingSettings
) -> None:
    assert system.encoder and system.facets
    examples = _examples(mined, scored)
    weights = fit_heads(examples, _vectors(examples.works, views, VIEWS), settings)
    fitted_for = space_of(system.encoder, is_rewritten=bool(system.facets.rewriter))
    Heads(weights, system.encoder.model, fitted_for, **_record(examples, system)).save(out.folder / HEADS)


@step("Fine-tune three copies of {base.model}")
def train_models(
    out: Output,
    system: System,
    base: EncoderSpec,
    mined: Artifact,
    scored: Artifact,
    texts: Mapping[str, Artifact],
    settings: TrainingSettings,
) -> None:
    from ideation_space_eval.training.fine_tuning import fine_tune  # sentence-transformers is slow to import

    examples = _examples(mined, scored)
    parts = []
    for source, works in _by_source(examples.works):
        rows = texts[source].read(FACET_TEXTS)  # in the order of the source, as the works are
        parts.append(rows.filter(pc.is_in(rows["item_id"], works["work_id"])).select(FACETS))
    for facet, model in fine_tune(examples, pa.concat_tables(parts).to_pydict(), base, settings).items():
        model.save(str(out.folder / facet), create_model_card=False)
        (out.folder / facet / TRAINING_RECORD).write_text(json.dumps(_record(examples, system)))


def check_destination(folder: Path) -> None:
    """Before hours of training, and since `deliver` replaces whole folders."""
    for path in (folder / facet for facet in FACETS):
        if path.exists() and not (path / TRAINING_RECORD).exists():
            raise IdeationError(f"{path} is in the way of a trained model. Move it, or give another --out.")


def deliver(folder: Path, *artifacts: Artifact) -> None:
    """Copies the artifacts' content out of the cache. A crash leaves no file or model half written."""
    folder.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(".partial", ".", folder) as scratch:
        for artifact in artifacts:
            shutil.copytree(artifact.folder, scratch, ignore=shutil.ignore_patterns(".*"), dirs_exist_ok=True)
        for path in sorted(Path(scratch).iterdir()):
            if path.is_dir() and (folder / path.name).exists():
                (folder / path.name).rename(path.with_suffix(".old"))
            path.replace(folder / path.name)


def _read(mined: Artifact) -> tuple[pa.Table, pa.Table]:
    works, pairs = (pq.ParquetFile(mined.folder / f"{name}.parquet").read() for name in ("works", "pairs"))
    return works, pairs


def _examples(mined: Artifact, scored: Artifact) -> Examples:
    scores = pq.ParquetFile(scored.folder / "pairs.parquet").read()
    return Examples(*_read(mined), np.column_stack([scores[facet] for facet in FACETS]))


def _by_source(works: pa.Table) -> Iterator[tuple[str, pa.Table]]:
    """The works in their order, as runs from one corpus or dataset."""
    sources = works["dataset"].fill_null(CORPUS)
    for source in dict.fromkeys(sources.to_pylist()):
        yield source, works.select(["work_id", "row"]).filter(pc.equal(sources, source))


def _vectors(works: pa.Table, views: Views, names: Sequence[str]) -> dict[str, WorkVectors]:
    parts = [
        (
            load_views(*(artifact.folder for artifact in views[source]), scattered=VIEWS),
            rows["row"].to_numpy(),
        )
        for source, rows in _by_source(works)
    ]
    return {name: WorkVectors([(matrices[name], rows) for matrices, rows in parts]) for name in names}


def _record(examples: Examples, system: System) -> dict[str, Any]:
    """Names the queries that the weights learnt from, with those that the encoder itself had."""
    anchors = examples.works.select(["work_id", "dataset", "published"]).take(list(examples.positives))
    n_papers = anchors["dataset"].null_count
    counts = {"papers": n_papers, "submissions": len(anchors) - n_papers}
    citing = " and ".join(f"{count:,} {kind}" for kind, count in counts.items() if count)
    account = f"{sum(map(len, examples.positives.values())):,} citations by {citing}"
    if latest := pc.max(anchors["published"]).as_py():
        account += f" up to {latest}"
    return {
        "trained_on": "; ".join(filter(None, [system.trained_on, account])),
        "training_ids": tuple(sorted({*system.training_ids, *anchors["work_id"].to_pylist()})),
    }
