"""arXiv's OAI-PMH endpoint."""

from datetime import date
from urllib.parse import parse_qsl, urlencode
from xml.sax.saxutils import escape

from tests.stand_ins.faults import StandIn
from tests.stand_ins.server import Reply


class Arxiv(StandIn):
    def __init__(self):
        super().__init__()
        self.records = {}  # by id: the datestamp, the sets and the XML
        self.today, self.page_size = "2026-01-10", 2500

    def publish(self, id, title, abstract, versions, authors="A. Writer", sets=("cs:cs:LG",)):
        """`versions` are dates. The record was last changed on the last of them."""
        history = "".join(
            f'<version version="v{number}">'
            f"<date>{day:%a}, {day.day} {day:%b %Y} 17:00:00 GMT</date></version>"
            for number, day in enumerate(map(date.fromisoformat, versions), 1)
        )
        metadata = (
            f'<metadata><arXivRaw xmlns="http://arxiv.org/OAI/arXivRaw/"><id>{id}</id>{history}'
            f"<title>{escape(title)}</title><authors>{escape(authors)}</authors>"
            f"<abstract>  {escape(abstract)}\n</abstract></arXivRaw></metadata>"
        )
        self._store(id, versions[-1], sets, "<header>", metadata)

    def delete(self, id):
        self._store(id, self.today, self.records[id][1], '<header status="deleted">', "")

    def _store(self, id, datestamp, sets, header, metadata):
        header += f"<identifier>oai:arXiv.org:{id}</identifier><datestamp>{datestamp}</datestamp></header>"
        self.records[id] = (datestamp, sets, f"<record>{header}{metadata}</record>\n")

    def page(self, content):
        return Reply(
            '<?xml version="1.0" encoding="UTF-8"?><OAI-PMH xmlns="http://www.openarchives.org/OAI/2.0/">'
            f"<responseDate>{self.today}T12:00:00Z</responseDate>{content}</OAI-PMH>",
            headers={"Content-Type": "text/xml"},
        )

    def error(self, code):
        return self.page(f'<error code="{code}">The request cannot be answered.</error>')

    def answer(self, request):
        query = request.query
        if "resumptionToken" in query:
            if set(query) != {"verb", "resumptionToken"}:
                return self.error("badArgument")
            query = dict(parse_qsl(query["resumptionToken"]))
            if query["issued"] != self.today:
                return self.error("badResumptionToken")
        if (query["verb"], query["metadataPrefix"]) != ("ListRecords", "arXivRaw"):
            return self.error("badArgument")
        found = [
            xml
            for datestamp, sets, xml in sorted(self.records.values(), key=lambda record: record[::2])
            if datestamp >= query.get("from", "")
            and any(f"{name}:".startswith(f"{query['set']}:") for name in sets)
        ]
        if not found:
            return self.error("noRecordsMatch")
        start = int(query.get("skip", 0))
        end = start + self.page_size
        token = urlencode(query | {"skip": end, "issued": self.today}) if end < len(found) else ""
        ending = f"<resumptionToken>{escape(token)}</resumptionToken>" if token or start else ""
        return self.page(f"<ListRecords>{''.join(found[start:end])}{ending}</ListRecords>")
