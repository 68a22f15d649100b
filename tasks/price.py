"""What a retrieval system would still buy. Nothing here calls an endpoint."""

from collections.abc import Iterable

from ideation_space_eval.encoding.encoder import input_texts
from ideation_space_eval.encoding.endpoint import EndpointEncoder
from ideation_space_eval.encoding.rewrite import estimate_rewrite
from ideation_space_eval.encoding.stored import StoredTexts
from ideation_space_eval.llm.ask import Llm
from ideation_space_eval.llm.prices import Estimate
from ideation_space_eval.retrieval.systems import System
from ideation_space_eval.tables.queries import QUERIES
from ideation_space_eval.tables.sources import PAPERS
from ideation_space_eval.workspace.build import GroundTruth
from ideation_space_eval.workspace.layout import Workspace

Bill = dict[str, Estimate | None]  # by what is bought; None where it cannot be priced


def price_systems(workspace: Workspace, systems: Iterable[System], truth: GroundTruth) -> Bill:
    """What several systems share is on the bill once."""

    def texts(input: str) -> dict[str, list[str]]:
        queries = (data.queries.read(QUERIES) for data in truth.datasets.values())
        return {
            "document": list(StoredTexts.of_input(truth.corpus.file(PAPERS), input)),
            "query": [text for rows in queries for text in input_texts(rows, input)],
        }

    bill: Bill = {}
    for system in systems:
        facets, spec = system.facets, system.encoder
        if facets and facets.rewriter and (line := f"rewrite by {facets.rewriter.model}") not in bill:
            wanted = [text for side in texts("both").values() for text in side]
            bill[line] = estimate_rewrite(Llm(facets.rewriter, workspace.raw), wanted)
        if not (spec and spec.endpoint):
            continue
        if facets and any(encoder.endpoint for encoder in facets.encoders):
            bill[f"facet embeddings by {spec.model}"] = None
        affixes = (spec.query_prefix + spec.document_prefix).strip()
        reads = f"{system.input}, {affixes}" if affixes else system.input
        line = f"embeddings by {spec.revision} ({reads})"
        if "vectors" in system.needs and line not in bill:
            wanted = [
                spec.prefix(role) + text.replace("\n", spec.separator)
                for role, side in texts(system.input).items()
                for text in side
            ]
            endpoint = EndpointEncoder(spec.model, spec.endpoint.base_url, spec.endpoint, workspace.raw)
            bill[line] = endpoint.estimate(wanted)
    return bill
