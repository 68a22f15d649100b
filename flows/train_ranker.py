"""Trains the ranker behind `best`."""

from pathlib import Path

from prefect import flow

from ideation_space_eval.errors import IdeationError, unknown
from ideation_space_eval.flows.ground_truth import gather_evidence
from ideation_space_eval.flows.session import opened
from ideation_space_eval.retrieval.systems import System, default_encoder
from ideation_space_eval.tasks.index import index
from ideation_space_eval.tasks.sources import import_labels
from ideation_space_eval.tasks.train import deliver
from ideation_space_eval.tasks.train_ranker import RANKER, train_ranker


@flow(name="train-ranker")
def train_best(workspace: str | None = None, out: str | None = None) -> Path:
    """Fits the ranker to the datasets that `[training]` names, and returns its file."""
    with opened(workspace) as (space, config):
        names = config.training.submissions
        if not names:
            raise IdeationError(
                "A ranker learns from submissions. Name some as `submissions` under [training]."
            )
        for name in set(names) - set(config.submissions):
            raise unknown("dataset in [training] submissions:", name, config.submissions)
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
            default_encoder(config, space.folder),
            config.training.seed,
        )
        folder = Path(out).resolve() if out else space.folder / "trained"
        deliver(folder, fitted)
        return folder / RANKER
