"""Semantic Scholar's batch endpoint."""

import hashlib

from tests.stand_ins.faults import StandIn
from tests.stand_ins.server import Reply


def _paper_id(name):
    return name and hashlib.sha1(name.encode()).hexdigest()


class SemanticScholar(StandIn):
    def __init__(self):
        super().__init__()
        # By a name such as ARXIV:2301.00001. None is a withheld list, or an unmatched entry in one.
        self.references = {}

    def answer(self, request):
        names = request.json()["ids"]
        if request.query["fields"] != "references.paperId" or len(names) > 500:
            return Reply({"error": "Unrecognized or unsupported fields"}, 400)
        if self.references.keys().isdisjoint(names):
            return Reply({"error": "No valid paper ids given"}, 400)
        papers, room = [], 9999
        for name in names:
            cited = self.references.get(name)
            entries = cited and [{"paperId": _paper_id(other)} for other in cited[:room]]
            room -= len(entries or ())
            papers.append(
                {"paperId": _paper_id(name), "references": entries} if name in self.references else None
            )
        return Reply(papers)
