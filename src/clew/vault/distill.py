"""Moving what lasts out of a session, to its project or to a note under a MOC."""

import os
from collections.abc import Sequence
from typing import NamedTuple

from clew import files
from clew.errors import ClewError, UsageError
from clew.markdown import edit
from clew.markdown.document import Document, Item, title_key
from clew.redact import redact
from clew.vault import catalog, changes, fields, projects, sessions, topics, writing
from clew.vault.catalog import Project, Session
from clew.vault.registry import Vault
from clew.vault.sessions import COLLAPSED_FILE, DECISIONS, LOG, PINNED, POINTER, SPINE, Note, is_pointer

Numbers = Sequence[int] | None  # from 1, among a section's entries that are not pointers; None is all


class Selection(NamedTuple):
    log: Numbers = ()
    decisions: Numbers = ()
    sections: Sequence[str] = ()  # the titles of topical sections, each taken whole


class Target(NamedTuple):
    note: str = ""  # a project or note; by default the session's project
    moc: str = ""  # the MOC that lists the note, which is made if there is none of that name
    pinned: bool = False  # a project's Pinned rather than its Decisions


class Checkpoint(NamedTuple):
    target: str
    collapsed: bool  # false if this very checkpoint had been made already
    kept_in: str
    lines: int
    left: int  # entries that stay, since they hold what looks like a credential


def undistilled(note: Note) -> list[str]:
    return note.own_decisions


def undistilled_of_project(project: Project) -> list[str]:
    document = Document(redact(files.read(project.path)))
    held = [entry for title in (PINNED, DECISIONS) for entry in sessions.entries(document, title)]
    return [entry for entry in held if not is_pointer(entry)]


def candidates(document: Document, title: str) -> list[Item]:
    """What may be collapsed, redacted: each entry of the log or the decisions, or a topical section as one."""
    section = document.section(title)
    if title in (LOG, DECISIONS):
        items = [item for item in document.items(section) if not is_pointer(item.text)]
    elif section and title in topical_sections(document):
        end = document.content_end(section.body_start, section.end)
        items = [Item(document.body(section), section.body_start, end)]
    else:
        items = []
    return [item._replace(text=redact(item.text)) for item in items]


def topical_sections(document: Document) -> list[str]:
    """The titles of those outside the spine that hold more than a pointer."""
    spine = [section for section in document.sections if title_key(section.title) in map(title_key, SPINE)]
    return [
        section.title
        for section in document.sections
        if section.level == 2
        and not any(section.start <= each.start < section.end for each in spine)
        and not all(map(is_pointer, document.body(section).splitlines()))
    ]


def checkpoint(vault: Vault, thread: str, summary: str, selection: Selection, target: Target) -> Checkpoint:
    """Write the summary to the target, keep the entries beside the session, and only then collapse them."""
    import hashlib

    if not (summary := writing.clean(summary)):
        raise UsageError("--summary must say what should outlast the session")
    # The same command again must finish its work, and not take the entries that now have those numbers.
    request = hashlib.sha256(repr((summary, selection, target)).encode()).hexdigest()[:8]
    with writing.locked(vault):
        session = catalog.session(vault, thread)
        kept_in = os.path.join(os.path.dirname(session.path), COLLAPSED_FILE)
        kept = _kept(kept_in, request)
        chosen = kept or _chosen(Document(files.read(session.path)), selection)
        path, link = _write_target(vault, session, summary, target)
        if not kept:
            writing.change(
                vault, kept_in, lambda text: _with_kept(text, session, request, link, chosen), True
            )
        collapsed = writing.change(vault, session.path, lambda text: _collapsed(text, chosen, link))
        is_repeat = bool(kept) and not collapsed
        left = _count_left(Document(files.read(session.path)), chosen)
        return Checkpoint(path, not is_repeat, kept_in, catalog.session(vault, thread).lines, left)


def _chosen(document: Document, selection: Selection) -> dict[str, list[str]]:
    """The text of the entries, by section."""
    wanted = {LOG: selection.log, DECISIONS: selection.decisions}
    topical = {title_key(title): title for title in topical_sections(document)}
    for title in selection.sections:
        if title_key(title) not in topical:
            raise UsageError(f"no topical section {title!r} to collapse; `clew checkpoint` lists them")
        wanted[topical[title_key(title)]] = None
    chosen = {}
    for title, numbers in wanted.items():
        entries = {number: item.text for number, item in enumerate(candidates(document, title), 1)}
        if beyond := set(numbers or ()) - entries.keys():
            raise UsageError(
                f"{title} has no entry {min(beyond)}; `clew checkpoint` numbers its {len(entries)}"
            )
        chosen[title] = [text for number, text in entries.items() if numbers is None or number in numbers]
    if not any(chosen.values()):
        raise UsageError("choose entries with --log, --decision or --section; `clew checkpoint` lists them")
    return chosen


def _write_target(vault: Vault, session: Session, summary: str, target: Target) -> tuple[str, str]:
    """The target's path, and a link that resolves to it."""
    if not (name := target.note or session.project):
        raise ClewError(f"{session.thread} has no project; name a target with --to NOTE --moc TOPIC")
    if target.moc and not target.note:
        raise UsageError("--moc needs --to, with the title of the note that it should list")
    entry = f"{summary} (from [[{session.thread}]])"
    writing.change(vault, session.path, lambda text: writing.with_alias(text, session.thread))
    if project := catalog.find_project(vault, name):
        title = PINNED if target.pinned else DECISIONS

        def alter(text: str) -> str:
            text = changes.add_entries(writing.with_alias(text, project.name), title, [entry])
            return edit.set_fields(text, {"updated": fields.today()})

        writing.change(vault, project.path, alter)
        return project.path, projects.link(catalog.project(vault, name))
    if target.pinned:
        raise UsageError(f"--pin is for projects, and there is none named {name}")
    return topics.add_to(vault, name, target.moc, entry)


def _kept(path: str, request: str) -> dict[str, list[str]] | None:
    document = Document(files.read_if_present(path) or "")
    for block in document.sections:
        if block.title.endswith(f"({request})"):
            parts = [part for part in document.sections if block.start < part.start < block.end]
            return {part.title: [item.text for item in document.items(part)] for part in parts}
    return None


def _with_kept(text: str, session: Session, request: str, link: str, chosen: dict[str, list[str]]) -> str:
    text = text or f"# Entries collapsed from [[{session.thread}]]\n"
    lines = ["", f"## {fields.now()} → {link} ({request})"]
    for title, entries in chosen.items():
        lines += [f"### {title}", *map(edit.item, entries)] if entries else []
    return edit.splice_lines(text, len(text), len(text), "\n".join(lines))


def _collapsed(text: str, chosen: dict[str, list[str]], link: str) -> str:
    """Entries are found again by their text, since an editor may have moved them."""
    before = text
    for title, entries in chosen.items():
        document, wanted, items = Document(text), [entry.split() for entry in entries], []
        for item in candidates(document, title):
            if item.text.split() in wanted:
                wanted.remove(item.text.split())
                # Its copy is redacted, so this is the only place that holds all of its words.
                items += [] if _holds_credential(text[item.start : item.end]) else [item]
        pointer = f"- {POINTER} {link}"
        for item in reversed(items):
            follows_pointer = text[: item.start].rstrip().endswith(pointer)
            new = pointer if item is items[0] and not follows_pointer else ""
            text = edit.splice_lines(text, item.start, item.end, new)
    return text if text == before else edit.set_fields(text, {"updated": fields.now()})


def _count_left(document: Document, chosen: dict[str, list[str]]) -> int:
    still = (item for title in chosen for item in candidates(document, title) if item.text in chosen[title])
    return sum(_holds_credential(document.text[item.start : item.end]) for item in still)


def _holds_credential(text: str) -> bool:
    return redact(text) != text
