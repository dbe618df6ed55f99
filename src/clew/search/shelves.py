"""Keeping the index level with the files and the journal. Each search looks, so nothing is ever stale."""

import os
import time
from collections.abc import Iterable
from contextlib import suppress
from typing import NamedTuple

from clew import files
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


def vault_notes(db: Connection, vault: Vault) -> dict[str, Entry]:
    """By their names in the vault."""
    names = [name for name in notes.among(notes.walk(vault)) if not is_conflict_copy(name)]
    return _files(db, vault.root, names, vault)


def records(db: Connection, cwd: str) -> tuple[str, dict[str, Entry]]:
    """Their folder, and each by its name there."""
    folder, names = record_names(cwd)
    return folder, _files(db, folder, names, None)


def record_names(cwd: str) -> tuple[str, list[str]]:
    found = records_folder.locate(cwd)
    return os.path.join(found.root, records_folder.NAME, records_folder.SESSIONS), found.names()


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


def _files(db: Connection, root: str, names: list[str], vault: Vault | None) -> dict[str, Entry]:
    held, current = store.entries(db, root), {}
    for name in names:
        with suppress(OSError, ClewError):
            facts = os.stat(f"{root}/{name}")
            stamp = f"{facts.st_size} {facts.st_mtime_ns} {facts.st_ctime_ns}"
            entry = held.get(name)
            current[name] = (
                entry if entry and entry.stamp == stamp else _read(db, root, name, stamp, facts, vault)
            )
    store.drop(db, (entry for name, entry in held.items() if name not in current))
    return current


def _read(
    db: Connection, root: str, name: str, stamp: str, stat: os.stat_result, vault: Vault | None
) -> Entry:
    from clew.redact import redact

    # A file could change again within the same tick of its clock, and keep its stamp.
    is_settled = time.time() - stat.st_ctime > (0.02 if stat.st_ctime % 1 else 2)
    note = notes.parsed(readable(os.path.join(root, name)))
    front, kind = note.front, _kind_by_place(vault, name) if vault else "record"
    stem = os.path.basename(name.removesuffix("/" + SESSION_FILE)).removesuffix(".md")
    stem = redact(fields.plain_name(os.fsencode(stem).decode(errors="replace")))
    if kind not in ("session", "record") and front.get("type").lower() in (*ARTIFACTS, "moc"):
        kind = front.get("type").lower()
    facts = Facts(
        kind,
        fields.without_glyph(note.h1.title) if note.h1 else stem,
        str(fields.parse_date(front.get("updated") or front.get("date") or stem[:10]) or stat.st_mtime),
        stem if kind == "session" else fields.plain_name(front.get("session")) or _thread(vault, name),
        stem if kind == "project" else fields.plain_name(front.get("project")),
        "\t".join(front.get_list("repos")),
        "\t".join(map(fields.name_key, (stem, *front.get_list("aliases")))),
        "\t".join(fields.name_key(f"[[{target}]]") for target in notes.link_targets(note)),
    )
    lines = "\n".join(fact.replace("\n", " ") for fact in facts)
    return store.put(db, root, name, stamp if is_settled else "", passages.of_note(stem, note), lines)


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
