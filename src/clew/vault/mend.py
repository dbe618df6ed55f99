"""Mending what takes no judgement: glyphs, aliases, project rows, and fields that repeat a note's place."""

import os
from collections.abc import Callable, Iterator
from typing import NamedTuple

from clew.errors import ClewError
from clew.markdown import edit
from clew.markdown.document import Document
from clew.vault import catalog, fields, lints, notes, projects, roster, writing
from clew.vault.registry import Vault
from clew.vault.resolve import Resolver

MENDABLE = {"MISSING-FM", "NOALIAS", "GLYPH-DESYNC", "GLYPHED-FOLDER", "INDEX-DRIFT"}


class Mend(NamedTuple):
    path: str  # relative, as it was before
    changes: list[str]  # lines that begin with - or +, and renames
    failure: str


def mend(vault: Vault) -> list[Mend]:
    with writing.locked(vault):
        codes: dict[str, set[str]] = {}
        for finding in lints.check(Resolver(vault)):
            if finding.code in MENDABLE:
                codes.setdefault(os.path.relpath(finding.path, vault.root), set()).add(finding.code)
        statuses = {
            each.thread: each.status for each in catalog.sessions(vault) if each.status in fields.GLYPHS
        }
        mends = [_mend_note(vault, path, found, statuses) for path, found in codes.items()]
    return [each for each in mends if each.changes or each.failure]


def _mend_note(vault: Vault, path: str, codes: set[str], statuses: dict[str, str]) -> Mend:
    kind, name = lints.kind_of(vault, path)
    changes: list[str] = []
    try:
        if kind == "session":
            changes += _session(vault, path, name, codes)
        elif kind == "project":
            changes += _project(vault, path, name, statuses)
    except (ClewError, OSError) as error:
        return Mend(path, changes, str(error))
    return Mend(path, changes, "")


def _session(vault: Vault, path: str, folder: str, codes: set[str]) -> Iterator[str]:
    thread = fields.without_glyph(folder)

    def alter(text: str) -> str:
        front = Document(text).front
        absent = {
            key: value for key, value in (("thread", thread), ("status", "active")) if not front.get(key)
        }
        text = edit.set_fields(text, absent)
        text = writing.with_glyph(text, fields.status_of(front.get("status"), "active"), thread)
        return writing.with_alias(text, thread) if "NOALIAS" in codes else text

    yield from _rewrite(vault, path, alter)
    if thread != folder:
        source, target = os.path.dirname(path), os.path.join(vault.sessions, thread)
        writing.move(vault, vault.path(source), vault.path(target))
        yield _renamed(source, target)


def _project(vault: Vault, path: str, stem: str, statuses: dict[str, str]) -> Iterator[str]:
    name = fields.without_glyph(stem)
    project = next((each for each in catalog.projects(vault) if each.stem == stem), None)
    # A status that is not written is taken for active, which is no reason to rename anything.
    has_status = notes.document(vault.path(path)).front.get("status")
    glyph = fields.GLYPHS.get(project.status) if project and has_status else None
    is_misnamed = glyph is not None and fields.glyph_of(stem) not in ("", glyph)

    def alter(text: str) -> str:
        note = Document(text)
        status = fields.status_of(note.front.get("status"), "")
        archived = {row.thread: row.status for row in roster.rows(note) if row.status == "archived"}
        text = writing.with_glyph(roster.with_status(text, statuses | archived), status, name)
        if status and not note.front.get("type"):
            text = edit.set_fields(text, {"type": "project"})
        return writing.with_alias(text, name) if is_misnamed else text

    yield from _rewrite(vault, path, alter)
    if project and is_misnamed:
        yield _renamed(
            path, os.path.relpath(projects.rename_to_glyph(vault, project, project.status), vault.root)
        )


def _rewrite(vault: Vault, path: str, alter: Callable[[str], str]) -> list[str]:
    from difflib import unified_diff

    versions: list[str] = []

    def watched(text: str) -> str:
        versions[:] = text, alter(text)
        return versions[1]

    writing.change(vault, vault.path(path), watched)
    before, after = (text.removeprefix("\ufeff").splitlines() for text in versions)
    return [f"{line[0]} {line[1:]}" for line in list(unified_diff(before, after, n=0))[2:] if line[0] != "@"]


def _renamed(source: str, target: str) -> str:
    return f"renamed {source} → {target}"
