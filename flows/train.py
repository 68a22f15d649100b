"""Trains the three facet spaces on the citation graph, or the ranker of `best` on submissions."""

from pathlib import Path

from prefect import flow

from ideation_space_eval.config import Config
from ideation_space_eval.encoding.roles import FACETS
from ideation_space_eval.errors import IdeationError, unknown
from ideation_space_eval.flows.ground_truth import gather_evidence
from ideation_space_eval.flows.pricing import statement
from ideation_space_eval.flows.session import opened
from ideation_space_eval.retrieval.systems import System, default_encoder, untrained_system
from ideation_space_eval.tasks.encode import CORPUS, facet_texts_of, views_of
from ideation_space_eval.tasks.index import index
from ideation_space_eval.tasks.price import price_systems
from ideation_space_eval.tasks.sources import import_labels
from ideation_space_eval.tasks.train import (
    HEADS,
    check_destination,
    deliver,
    find_pairs,
    label_pairs,
    price_pairs,
    train_heads,
    train_models,
    training_cutoff,
)
from ideation_space_eval.tasks.train_ranker import RANKER, train_ranker
from ideation_space_eval.workspace.layout import Workspace


@flow(name="train")
def train(workspace: str | None = None, out: str | None = None, full: bool = False) -> list[Path]:
    """Fits heads, or with `full` three whole encoders. Returns the file or the three folders."""
    with opened(workspace) as (space, config):
        system, settings = _system_to_train(space, config), config.training
        assert system.encoder and system.facets
        folder = _destination(space, out)
        if full:
            _check_tunable(system)
            check_destination(folder)
        truth = gather_evidence(space, config, refresh=False)
        mined = find_pairs(space, truth, settings)
        sources = {CORPUS: truth.corpus} | {n: truth.datasets[n].queries for n in settings.submissions}
        views = {name: views_of(space, system, name, source) for name, source in sources.items()}
        scored = label_pairs(space, mined, views, config.llm if settings.labeller == "llm" else None)
        if not full:
            deliver(folder, scored, train_heads(space, system, mined, scored, views, settings))
            return [folder / HEADS]
        texts = {n: facet_texts_of(space, n, rows, system.facets.rewriter) for n, rows in sources.items()}
        deliver(folder, scored, train_models(space, system, system.encoder, mined, scored, texts, settings))
        return [folder / facet for facet in FACETS]


@flow(name="price-train")
def price_training(workspace: str | None = None) -> str:
    with opened(workspace) as (space, config):
        system = _system_to_train(space, config)
        truth = gather_evidence(space, config, refresh=False)
        mined = find_pairs(space, truth, config.training)
        truth.datasets = {name: truth.datasets[name] for name in config.training.submissions}
        bill = price_systems(space, [system], truth)
        if config.training.labeller == "llm":
            bill[f"facet labels by {config.llm.model}"] = price_pairs(space, mined, config.llm)
        return statement(space, config, bill)


@flow(name="train-ranker")
def train_best(workspace: str | None = None, out: str | None = None) -> Path:
    """Fits the ranker to the datasets that `[training]` names, and returns its file."""
    with opened(workspace) as (space, config):
        names = config.training.submissions
        if not names:
            raise IdeationError(
                "A ranker learns from submissions. Name some as `submissions` under [training]."
            )
        _check_datasets(config)
        truth = gather_evidence(space, config, refresh=False)
        datasets = {name: truth.datasets[name] for name in names}
        first_stage = System("best-lexical", "best-lexical")
        fitted = train_ranker(
            space,
            [
                index(space, first_stage, truth, name, d.queries, d.own_versions)
                for name, d in datasets.items()
            ],
            [data.candidates for data in datasets.values()],
            [
                import_labels(space, name, labels.files)
                for name, labels in config.labels.items()
                if labels.files
            ],
            [data.own_versions for data in truth.datasets.values()],
            training_cutoff(truth, config.training),
            default_encoder(config, space.folder),
            config.training.seed,
        )
        folder = _destination(space, out)
        deliver(folder, fitted)
        return folder / RANKER


def _system_to_train(workspace: Workspace, config: Config) -> System:
    _check_datasets(config)
    return untrained_system(config, workspace.folder)


def _check_datasets(config: Config) -> None:
    for name in config.training.submissions:
        if name not in config.submissions:
            raise unknown("dataset in [training] submissions:", name, config.submissions)


def _destination(workspace: Workspace, out: str | None) -> Path:
    return Path(out).resolve() if out else workspace.folder / "trained"


def _check_tunable(system: System) -> None:
    if system.encoder and not system.encoder.folder:
        raise IdeationError(
            f"{system.encoder.model} is not a local model, so it cannot be fine-tuned. "
            "Leave out --full to fit heads on its vectors, or name another `model` under [encoder]."
        )
