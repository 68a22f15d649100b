"""From sources to labels."""

from ideation_space_eval.config import Config
from ideation_space_eval.config.labels import LabelSettings
from ideation_space_eval.retrieval.systems import resolve_system
from ideation_space_eval.tasks.fetch import load_citations, load_papers, load_submissions
from ideation_space_eval.tasks.llm import label_by_llm
from ideation_space_eval.tasks.pool import pool_results
from ideation_space_eval.tasks.qrels import count_unknown_queries, make_qrels
from ideation_space_eval.tasks.queries import make_queries, refuse_shared_ids
from ideation_space_eval.tasks.references import (
    find_own_versions,
    gather_candidates,
    index_titles,
    label_by_evidence,
    resolve_references,
)
from ideation_space_eval.tasks.sources import import_labels
from ideation_space_eval.workspace.artifacts import Artifact
from ideation_space_eval.workspace.build import Dataset, GroundTruth
from ideation_space_eval.workspace.layout import Workspace


def gather_evidence(workspace: Workspace, config: Config, refresh: bool) -> GroundTruth:
    """All of the ground truth but its labels. Without `refresh`, a source once fetched is not asked again."""
    corpus = load_papers(workspace, config.corpus, config.services, refresh)
    citations = load_citations(workspace, config.corpus, config.services, corpus, refresh)
    titles = index_titles(workspace, corpus)
    datasets = {}
    for name, settings in config.submissions.items():
        submissions, *_ = load_submissions(
            workspace, name, settings, config.services, config.corpus.no_cutoff, refresh
        )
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


def add_labels(workspace: Workspace, config: Config, truth: GroundTruth) -> GroundTruth:
    for label_set, settings in config.labels.items():
        for name, data in truth.datasets.items():
            made_by, labels = _label(workspace, config, truth, label_set, name)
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
    return truth


def pooled_results(
    workspace: Workspace, config: Config, truth: GroundTruth, settings: LabelSettings, dataset: str
) -> Artifact | None:
    systems = [resolve_system(name, config, workspace.folder) for name in settings.pool]
    return pool_results(workspace, systems, truth, dataset, settings.pool_depth) if systems else None


def _label(
    workspace: Workspace, config: Config, truth: GroundTruth, label_set: str, dataset: str
) -> tuple[str, Artifact]:
    settings, data = config.labels[label_set], truth.datasets[dataset]
    if settings.labeller == "evidence":
        return "citation evidence", label_by_evidence(
            workspace, dataset, truth.corpus, data.submissions, data.candidates
        )
    if settings.labeller == "llm":
        pooled = pooled_results(workspace, config, truth, settings, dataset)
        labels = label_by_llm(
            workspace, label_set, dataset, config.llm, truth.corpus, data.submissions, data.candidates, pooled
        )
        return f"model-labelled by {config.llm.model}", labels
    labels = import_labels(workspace, label_set, settings.files)
    count_unknown_queries(
        workspace, label_set, "label", labels, [other.queries for other in truth.datasets.values()]
    )
    return settings.made_by, labels
