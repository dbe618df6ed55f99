"""Keeping the index level with the files and the journal. Each search looks, so nothing is ever stale."""

import os
from collections.abc import Iterable
from contextlib import suppress
from typing import NamedTuple

from clew import files, index
from clew.database import Connection
from clew.errors import ClewError
from clew.journal.conversations import Conversation
from clew.records import folder as records_folder
from clew.search import passages, store
from clew.search.store import Entry
from clew.vault import fields, notes
from clew.vault.catalog import SESSION_FILE
from clew.vault.fields import is_conflict_copy
from clew.vault.registry import ARCHIVE, PROJECTS, TASKS, Vault

JOURNAL = "journal"
ARTIFACTS = ("decision", "finding", "insight", "hypothesis", "milestone")
KINDS = ("conversation", "session", "task", "project", "moc", *ARTIFACTS, "note", "record")


class Facts(NamedTuple):
    """What a Markdown file says of itself. Lists are joined by tabs."""

    kind: str
    title: str
    updated: str
    session: str
    project: str
    repo_names: str
    names: str  # the keys that a link may know it by
    links: str  # the keys of the notes that it links to

    @property
    def repos(self) -> list[str]:
        return self.repo_names.split("\t") if self.repo_names else []

    @staticmethod
    def of(entry: Entry) -> "Facts":
        return Facts._make(entry.facts.split("\n"))


class Listing(NamedTuple):
    """A folder's Markdown files as they are now."""

    root: str
    stamps: dict[str, int]  # by name
    vault: Vault | None = None  # none for records


def list_vault(vault: Vault) -> Listing:
    names = [name for name in notes.among(notes.walk(vault)) if not is_conflict_copy(name)]
    return Listing(vault.root, index.stamps(vault.root, names), vault)


def list_records(cwd: str) -> Listing:
    folder, names = record_names(cwd)
    return Listing(folder, index.stamps(folder, names))


def record_names(cwd: str) -> tuple[str, list[str]]:
    found = records_folder.locate(cwd)
    return os.path.join(found.root, records_folder.NAME, records_folder.SESSIONS), found.names()


def entries(db: Connection, listing: Listing) -> dict[str, Entry]:
    """By name."""
    held, current = store.entries(db, listing.root), {}
    for name, stamp in listing.stamps.items():
        if (entry := held.get(name)) and entry.stamp == stamp:
            current[name] = entry
        else:
            with suppress(OSError, ClewError):
                current[name] = _read(db, listing, name)
    store.drop(db, (held[name] for name in held.keys() - current.keys()))
    return current


def conversations(db: Connection, journal: Connection, wanted: Iterable[Conversation]) -> list[Entry]:
    """In the order asked for. The others are left as they are, unless the journal has lost them."""
    held, found = store.entries(db, JOURNAL), []
    existing = {str(number) for (number,) in journal.execute("SELECT number FROM conversations")}
    store.drop(db, (entry for name, entry in held.items() if name not in existing))
    for each in wanted:
        name, stamp = str(each.number), f"{each.id} {each.revision} {each.updated} {each.title} {each.branch}"
        entry = held.get(name)
        if not entry or entry.stamp != stamp:
            entry = store.put(db, JOURNAL, name, stamp, passages.of_conversation(journal, each))
        found.append(entry)
    return found


def readable(path: str) -> str:
    """A file's text, fit to store and to show."""
    from clew.redact import redact

    text = files.read(path).replace("\r\n", "\n").replace("\r", "\n")
    if "\0" in text:
        raise ClewError(f"{path} is not UTF-8 text")
    return redact(files.encode(text).decode(errors="replace"))


def _read(db: Connection, listing: Listing, name: str) -> Entry:
    from clew.redact import redact

    root, vault, path = listing.root, listing.vault, os.path.join(listing.root, name)
    note = notes.parsed(readable(path))
    front, kind = note.front, _kind_by_place(vault, name) if vault else "record"
    stem = os.path.basename(name.removesuffix("/" + SESSION_FILE)).removesuffix(".md")
    stem = redact(fields.plain_name(os.fsencode(stem).decode(errors="replace")))
    if kind not in ("session", "record") and front.get("type").lower() in (*ARTIFACTS, "moc"):
        kind = front.get("type").lower()
    facts = Facts(
        kind,
        fields.without_glyph(note.h1.title) if note.h1 else stem,
        str(
            fields.parse_date(front.get("updated") or front.get("date") or stem[:10])
            or os.path.getmtime(path)
        ),
        stem if kind == "session" else fields.plain_name(front.get("session")) or _thread(vault, name),
        stem if kind == "project" else fields.plain_name(front.get("project")),
        "\t".join(front.get_list("repos")),
        "\t".join(map(fields.name_key, (stem, *front.get_list("aliases")))),
        "\t".join(fields.name_key(f"[[{target}]]") for target in notes.link_targets(note)),
    )
    lines = "\n".join(fact.replace("\n", " ") for fact in facts)
    return store.put(db, root, name, listing.stamps[name], passages.of_note(stem, note), lines)


def _kind_by_place(vault: Vault, name: str) -> str:
    if name.startswith(vault.sessions + "/") and name.endswith("/" + SESSION_FILE):
        return "session"
    folders = {PROJECTS: "project", TASKS: "task", vault.mocs: "moc"}
    return next((kind for folder, kind in folders.items() if name.startswith(folder + "/")), "note")


def _thread(vault: Vault | None, name: str) -> str:
    """Of a note that is kept in a session's folder."""
    folder = os.path.dirname(name) + "/"
    if not vault or not folder.startswith(vault.sessions + "/"):
        return ""
    inside = folder.removeprefix(vault.sessions + "/").removeprefix(ARCHIVE + "/")
    return os.fsencode(inside.partition("/")[0]).decode(errors="replace")
