"""From sources to labels."""

import os

from ideation_space_eval.config import Config
from ideation_space_eval.llm.client import Client
from ideation_space_eval.llm.prices import FREE
from ideation_space_eval.progress import say
from ideation_space_eval.retrieval.systems import System, resolve_system
from ideation_space_eval.tables.ground_truth import BY_EVIDENCE
from ideation_space_eval.tasks.content_id import record_content_id
from ideation_space_eval.tasks.evidence import label_by_evidence
from ideation_space_eval.tasks.fetch import load_citations, load_papers, load_submissions
from ideation_space_eval.tasks.llm import label_by_llm
from ideation_space_eval.tasks.pool import pool_results
from ideation_space_eval.tasks.qrels import count_unknown_queries, make_qrels
from ideation_space_eval.tasks.queries import make_queries, refuse_shared_ids
from ideation_space_eval.tasks.references import (
    find_own_versions,
    gather_candidates,
    index_titles,
    resolve_references,
)
from ideation_space_eval.tasks.sources import import_labels
from ideation_space_eval.workspace.artifacts import Artifact
from ideation_space_eval.workspace.build import Dataset, GroundTruth
from ideation_space_eval.workspace.layout import Workspace


def build_ground_truth(workspace: Workspace, config: Config, refresh: bool) -> GroundTruth:
    pools = {label_set: pool_of(workspace, config, label_set) for label_set in config.labels}
    _check_api_key(workspace, config)
    truth = gather_evidence(workspace, config, refresh)
    for label_set, settings in config.labels.items():
        for name, data in truth.datasets.items():
            pooled = pool_results(workspace, pools[label_set], truth, name)
            made_by, labels = _label(workspace, config, truth, label_set, name, pooled)
            data.qrels[label_set] = make_qrels(
                workspace,
                label_set,
                name,
                made_by,
                settings.drop_missing,
                labels,
                truth.corpus,
                data.queries,
                data.own_versions,
            )
    record_content_id(workspace, truth)
    truth.artifacts = list(workspace.used.values())
    return truth


def gather_evidence(workspace: Workspace, config: Config, refresh: bool) -> GroundTruth:
    """All of the ground truth but its labels. Without `refresh`, a source once fetched is not asked again."""
    # Submissions first, so that a missing or wrong password shows before hours of harvesting arXiv.
    loaded = {
        name: load_submissions(workspace, name, settings, config.services, config.corpus.no_cutoff, refresh)
        for name, settings in config.submissions.items()
    }
    corpus = load_papers(workspace, config.corpus, config.services, refresh)
    citations = load_citations(workspace, config.corpus, config.services, corpus, refresh)
    titles = index_titles(workspace, corpus)
    datasets = {}
    for name, (submissions, *_) in loaded.items():
        queries = make_queries(workspace, name, "submission", submissions)
        own_versions = find_own_versions(workspace, name, corpus, titles, queries)
        references = resolve_references(workspace, name, corpus, titles, submissions)
        candidates = gather_candidates(workspace, name, corpus, titles, submissions, references, own_versions)
        datasets[name] = Dataset(
            submissions=submissions,
            queries=queries,
            own_versions=own_versions,
            references=references,
            candidates=candidates,
        )
    refuse_shared_ids({name: data.queries for name, data in datasets.items()})
    return GroundTruth(corpus=corpus, citations=citations, titles=titles, datasets=datasets)


def pool_of(workspace: Workspace, config: Config, label_set: str) -> list[tuple[System, int]]:
    settings = config.labels[label_set]
    return [(resolve_system(name, config, workspace.folder), settings.pool_depth) for name in settings.pool]


def _check_api_key(workspace: Workspace, config: Config) -> None:
    """The labeller itself would ask only after hours of fetching."""
    is_fetched = not config.corpus.files or any(s.openreview for s in config.submissions.values())
    if not is_fetched or all(settings.labeller != "llm" for settings in config.labels.values()):
        return
    client = Client(config.llm, workspace.raw)
    if not client.ledger.path.exists():
        client.buy([])  # sends nothing, and refuses a missing key or price
    elif not os.environ.get("OPENAI_API_KEY") and client.price != FREE:
        say("OPENAI_API_KEY is not set. Stored verdicts need none, but a new pair will stop this run.")


def _label(
    workspace: Workspace,
    config: Config,
    truth: GroundTruth,
    label_set: str,
    dataset: str,
    pooled: Artifact | None,
) -> tuple[str, Artifact]:
    settings, data = config.labels[label_set], truth.datasets[dataset]
    if settings.labeller == "evidence":
        labels = label_by_evidence(workspace, dataset, truth.corpus, data.submissions, data.candidates)
        return BY_EVIDENCE, labels
    if settings.labeller == "llm":
        labels = label_by_llm(
            workspace, label_set, dataset, config.llm, truth.corpus, data.submissions, data.candidates, pooled
        )
        return f"model-labelled by {config.llm.model}", labels
    labels = import_labels(workspace, label_set, settings.files)
    count_unknown_queries(
        workspace, label_set, "label", labels, [other.queries for other in truth.datasets.values()]
    )
    return settings.made_by, labels
