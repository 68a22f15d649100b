"""The dry run: fetches as the real run would, then prices what that would buy. It publishes nothing."""

from prefect import flow

from ideation_space_eval.config import Config
from ideation_space_eval.flows.ground_truth import gather_evidence, pool_of
from ideation_space_eval.flows.novelty import price_novelty
from ideation_space_eval.flows.session import opened
from ideation_space_eval.llm.ledger import Ledger
from ideation_space_eval.llm.prices import Estimate, dollars
from ideation_space_eval.novelty.spec import configured_scorers
from ideation_space_eval.retrieval.systems import System, configured_systems
from ideation_space_eval.tasks.llm import price_labels
from ideation_space_eval.tasks.pool import pool_results
from ideation_space_eval.tasks.price import Bill, price_systems
from ideation_space_eval.workspace.build import GroundTruth
from ideation_space_eval.workspace.frozen import thaw
from ideation_space_eval.workspace.layout import Workspace


@flow(name="price-rebuild-ground-truth")
def price_rebuild(workspace: str | None = None) -> str:
    with opened(workspace) as (space, config):
        pool = _whole_pool(space, config)
        truth = gather_evidence(space, config, refresh=True)
        return statement(space, config, _price_ground_truth(space, config, truth, pool))


@flow(name="price-evaluate")
def price_evaluation(workspace: str | None = None, frozen: str | None = None) -> str:
    with opened(workspace) as (space, config):
        systems = configured_systems(config, space.folder)
        if frozen := frozen or config.frozen:
            truth, bill = thaw(space, frozen), {}
        else:
            pool = _whole_pool(space, config)
            truth = gather_evidence(space, config, refresh=False)
            bill = _price_ground_truth(space, config, truth, pool)
        if config.ideas:
            systems += [scorer.system for scorer in configured_scorers(config, space.folder)]
            bill["novelty by an LLM"] = price_novelty(space, config, truth)
        if for_systems := price_systems(space, systems, truth):
            bill |= for_systems
            others = {"the ideas": config.ideas, "CSFCube": config.csfcube}
            bill |= {f"rewrites and embeddings of {name}": None for name in others if others[name]}
        return statement(space, config, bill)


def _whole_pool(workspace: Workspace, config: Config) -> list[tuple[System, int]]:
    """All label sets share one store of verdicts, so they are priced as one."""
    return [entry for label_set in config.labels for entry in pool_of(workspace, config, label_set)]


def _price_ground_truth(
    workspace: Workspace, config: Config, truth: GroundTruth, pool: list[tuple[System, int]]
) -> Bill:
    bill: Bill = {}
    if all(settings.labeller != "llm" for settings in config.labels.values()):
        return bill
    free = []
    for system, depth in pool:
        needed = price_systems(workspace, [system], truth)
        if all(estimate == Estimate() for estimate in needed.values()):
            free.append((system, depth))
        else:
            bill |= needed | {
                f"labels for the top {depth} of {system.name}, which must be bought first": None
            }
    for name, data in truth.datasets.items():
        pooled = pool_results(workspace, free, truth, name)
        bill[f"labels of {name} by {config.llm.model}"] = price_labels(
            workspace, config.llm, truth.corpus, data.submissions, data.candidates, pooled
        )
    return bill


def statement(workspace: Workspace, config: Config, bill: Bill) -> str:
    priced = {line: estimate for line, estimate in bill.items() if estimate}
    total = sum(priced.values(), Estimate())
    spent, cap = Ledger(workspace.raw).spent(), config.llm.spending_cap
    lines = [f"{line}: {estimate}" for line, estimate in priced.items()]
    lines += [f"Total: {total}", *(f"Not priced: {line}" for line in bill if line not in priced)]
    lines.append(f"Spent so far: {dollars(spent)} of a cap of {dollars(cap)}.")
    if total.cost and spent + total.cost > cap:
        needed = dollars(spent + total.cost)
        lines.append(f"The run would stop at the cap. Raise `spending_cap` under [llm] well past {needed}.")
    return "\n".join(lines)
