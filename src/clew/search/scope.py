"""What a search may look at. This is settled before any ranking, so that nothing else can crowd it out."""

from typing import NamedTuple

from clew.database import Connection
from clew.here import Here
from clew.journal import conversations
from clew.journal.conversations import Conversation
from clew.search import shelves, store
from clew.search.periods import Period
from clew.search.shelves import Facts, Listing
from clew.search.store import Entry
from clew.vault.scope import Scope


class Filters(NamedTuple):
    everywhere: bool = False
    kinds: tuple[str, ...] = ()
    harnesses: tuple[str, ...] = ()
    period: Period = Period()
    file: str = ""


class Source(NamedTuple):
    """What a row of the answer stands for."""

    kind: str
    title: str
    session: str
    file: str
    conversation: Conversation | None
    started: float
    updated: float
    length: int
    ids: range  # of the passages that may be looked at

    @property
    def opening(self) -> int:
        """The first passage after the title."""
        return (self.ids[1:] or self.ids)[0]


# A server's last sorting of the files, under all that it depended on.
_latest: tuple[object, dict[int, Source]] = (None, {})


def sources(db: Connection, here: Here, filters: Filters) -> dict[int, Source]:
    """By their numbers in the index, which is first brought up to date."""
    vault, repo = here.vault, here.repo
    held = conversations.select(here.journal, "updated") if here.has_journal else []
    place = Scope(vault, None if filters.everywhere else repo, here.cwd)
    bound = {each.thread for each in held if each.repo == repo.id and each.vault == vault.id}
    records = shelves.list_records(here.cwd) if here.registry.route(repo) == vault else None
    found = _of_files(db, place, bound, records).copy()
    if place.repo:
        threads = {source.session for source in found.values() if source.kind == "session"}
        held = [c for c in held if c.repo == repo.id or (c.vault == vault.id and c.thread in threads)]
    if held := here.visible(held):
        for each, entry in zip(held, shelves.conversations(db, here.journal, held), strict=True):
            found[entry.number] = _of_conversation(each, entry, vault.id)
    if filters == Filters(filters.everywhere):
        return found
    return {
        number: _within(db, source, filters.period)
        for number, source in found.items()
        if _passes(source, filters)
    }


def _of_files(db: Connection, place: Scope, bound: set[str], records: Listing | None) -> dict[int, Source]:
    global _latest
    listing = shelves.list_vault(place.vault)
    grounds = (store.numbering(db), listing, records, place.repo, bound)
    if grounds == _latest[0]:
        return _latest[1]
    entries = shelves.entries(db, listing)
    notes = {name: Facts.of(entry) for name, entry in entries.items()}
    notes = _belonging(notes, place, bound) if place.repo else notes
    found = {entries[name].number: _of_file(listing.root, name, entries[name], notes[name]) for name in notes}
    if records:
        for name, entry in shelves.entries(db, records).items():
            found[entry.number] = _of_file(records.root, name, entry, Facts.of(entry))
    _latest = grounds, found
    return found


def _belonging(notes: dict[str, Facts], place: Scope, bound: set[str]) -> dict[str, Facts]:
    """The notes of this repository, its projects and their sessions, and the unclaimed ones linked with those."""

    def is_claimed(facts: Facts) -> bool:
        return bool(facts.repo_names or facts.project or (facts.session and facts.kind != "session"))

    def is_ours(facts: Facts) -> bool:
        if facts.repo_names or facts.project:
            return place.holds(facts)
        return facts.kind not in ("note", "moc") and not is_claimed(facts)

    own = {name: facts for name, facts in notes.items() if is_ours(facts)}
    threads = ({facts.session for facts in own.values() if facts.kind == "session"} | bound) - {""}
    own |= {name: facts for name, facts in notes.items() if facts.session in threads}
    named = _keys(list(own.values()))
    linked = {key for facts in own.values() for key in facts.links.split("\t")}
    return own | {
        name: facts
        for name, facts in notes.items()
        if not is_claimed(facts)
        and not (linked.isdisjoint(facts.names.split("\t")) and named.isdisjoint(facts.links.split("\t")))
    }


def _keys(notes: list[Facts]) -> set[str]:
    return {key for facts in notes for key in facts.names.split("\t") if key}


def _ids(entry: Entry) -> range:
    first = store.first_id(entry.number)
    return range(first, first + entry.passages)


def _of_file(root: str, name: str, entry: Entry, facts: Facts) -> Source:
    at = float(facts.updated)
    return Source(
        facts.kind, facts.title, facts.session, f"{root}/{name}", None, at, at, entry.length, _ids(entry)
    )


def _of_conversation(each: Conversation, entry: Entry, vault_id: str) -> Source:
    thread, started = each.thread if each.vault == vault_id else "", each.started or each.updated
    return Source(
        "conversation", each.title, thread, "", each, started, each.updated, entry.length, _ids(entry)
    )


def _passes(source: Source, filters: Filters) -> bool:
    harness = source.conversation.harness if source.conversation else ""
    return (
        (not filters.kinds or source.kind in filters.kinds)
        and (not filters.harnesses or harness in filters.harnesses)
        and filters.period.overlaps(source.started, source.updated)
    )


def _within(db: Connection, source: Source, period: Period) -> Source:
    """Of a conversation that runs past either end of the period, the part inside it."""
    if period.start <= source.started and source.updated < period.end:
        return source
    held = store.passages_of(db, source.ids.start >> store.PLACE_BITS)
    inside = [id for id, passage in held.items() if period.overlaps(passage.at, passage.at)]
    return source._replace(ids=range(inside[0], inside[-1] + 1) if inside else range(0))
