"""Lists a venue, draws its sample, and stores each drawn submission's discussion and PDF."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import batched

from ideation_space_eval.config.sources import ServiceSettings
from ideation_space_eval.errors import IdeationError
from ideation_space_eval.progress import progress
from ideation_space_eval.sources.http import connect
from ideation_space_eval.sources.openreview.api import Api
from ideation_space_eval.sources.openreview.notes import Note, is_settled
from ideation_space_eval.sources.openreview.pdfs import BATCH, fetch_pdfs
from ideation_space_eval.sources.openreview.venues import Venue
from ideation_space_eval.sources.raw_store import RawStore
from ideation_space_eval.workspace.files import digest


@dataclass(frozen=True)
class Selection:
    """The given `ids`, else `sample` submissions drawn by `seed`, else all."""

    ids: tuple[str, ...] = ()
    sample: int | None = None
    seed: int = 0


def fetch_venue(store: RawStore, venue: Venue, selection: Selection, settings: ServiceSettings) -> list[str]:
    """Stores what is new, and returns the selected ids."""
    for version in store.state("api versions", venue.api_versions):
        url = settings.openreview_v1_url if version == 1 else settings.openreview_url
        with connect("OpenReview", url, settings.openreview_pause_s, settings) as service:
            api = Api(service)
            listed = {
                id for invitation in venue.invitations(version) for id in _listing(api, store, invitation)
            }
            if not listed:  # which is also what the wrong host answers
                continue
            store.remember("api versions", [version])
            ids = sorted(selection.ids or _drawn(store, listed, selection))
            if listed.isdisjoint(ids):
                raise IdeationError(
                    f"{venue.id} lists none of the ids in the file `ids`, such as '{ids[0]}'."
                )
            fetch_pdfs(api, store, _forums(api, store, [id for id in ids if id in listed]))
            store.remember("forums asked", [])
            return ids
    raise IdeationError(
        f"OpenReview lists no submissions for {venue.id}. Check the venue's id, that its submissions are "
        "public yet, and OpenReview's addresses under [services]."
    )


def draw(listed: Iterable[str], drawn: Sequence[str], size: int, seed: int) -> list[str]:
    """`drawn`, filled up to `size` with the ids of lowest hash. What is drawn may be paid for, and stays."""
    others = sorted(set(listed) - set(drawn), key=lambda id: digest(seed, id))
    return [*drawn, *others[: max(size - len(drawn), 0)]]


def _drawn(store: RawStore, listed: set[str], selection: Selection) -> Iterable[str]:
    if not selection.sample:
        return listed
    name = f"drawn with seed {selection.seed}"
    store.remember(name, draw(listed, store.state(name, []), selection.sample, selection.seed))
    return store.state(name)[: selection.sample]


def _listing(api: Api, store: RawStore, invitation: str) -> list[str]:
    """Brings one listing up to date, and returns its ids."""
    cursor = store.state(invitation, {})
    total = api.count(invitation)

    def created() -> dict[str, int]:
        return {id: json.loads(note).get("tcdate") or 0 for id, note in store.items(invitation)}

    if "since" in cursor:
        for page in api.pages(invitation, mintcdate=cursor["since"]):
            store.put(invitation, _records(page))
    times = created()
    # A note that became public late has an old date, and only the count gives it away.
    if "since" not in cursor or total - len(times) > cursor["shortfall"]:
        with progress("OpenReview listing", total) as advance:
            for page in api.pages(invitation, after=cursor.get("after")):
                store.put(invitation, _records(page))
                store.remember(invitation, {"after": page[-1]["id"]})
                advance(len(page))
        times = created()
    store.remember(invitation, {"since": max(times.values(), default=0) + 1, "shortfall": total - len(times)})
    return list(times)


def _forums(api: Api, store: RawStore, ids: list[str]) -> list[Note]:
    """The submissions with their replies. Only those still under review are asked for again."""

    def stored(id: str) -> Note:
        return json.loads(store.get("forum", id) or "{}")

    # `asked` lets an interrupted fetch go on where it stopped.
    asked = set(store.state("forums asked", []))
    due = [id for id in ids if id not in asked and not is_settled(stored(id))]
    with progress("OpenReview reviews", len(due)) as advance:
        for batch in batched(due, BATCH):
            store.put("forum", _records(api.forums(batch)))
            asked.update(batch)
            store.remember("forums asked", sorted(asked))
            advance(len(batch))
    return [note | {"details": {}} for note in map(stored, ids) if note]  # the replies would fill the memory


def _records(notes: list[Note]) -> list[tuple[str, str]]:
    return [(note["id"], json.dumps(note)) for note in notes]
