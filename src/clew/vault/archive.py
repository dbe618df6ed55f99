"""Moving what is done into the archives."""

import os
from collections.abc import Iterator
from functools import cache, partial
from typing import NamedTuple

from clew.errors import ClewError
from clew.vault import catalog, enrolling, fields, meta, notes, queue, roster, writing
from clew.vault.catalog import Session, Task
from clew.vault.registry import ARCHIVE, PROJECTS, TASKS, Vault


class Move(NamedTuple):
    kind: str  # session, project or task
    name: str
    source: str  # relative to the vault, as the target is
    target: str
    row_in: str = ""  # the project whose row for this session is to say `archived`
    held_by: tuple[Session, ...] = ()  # the live sessions that keep this project from moving
    obstacle: str = ""  # any other reason why it stays

    @property
    def goes(self) -> bool:
        return not (self.held_by or self.obstacle)


def run(vault: Vault, dry_run: bool) -> list[Move]:
    """A dry run reports just what a real one would do, since both follow one plan."""
    if dry_run or not os.path.isdir(vault.root):
        return _plan(vault)
    with writing.locked(vault):
        moves = _plan(vault)
        # Rows first: once a session has moved, running this again would no longer find it.
        by_project: dict[str, dict[str, str]] = {}
        for move in moves:
            if move.goes and move.kind == "session":
                by_project.setdefault(move.row_in, {})[move.name] = "archived"
        for path in filter(None, by_project):
            writing.change(vault, vault.path(path), partial(roster.with_status, statuses=by_project[path]))
        meta.set_statuses(vault, {thread: "archived" for rows in by_project.values() for thread in rows})
        for task in _finished_tasks(vault):
            if task.status != "done" and not writing.problem_in(task.path):
                writing.set_fields(vault, task.path, {"status": "done", "updated": fields.now()})
        enrolling.enrol_finished(vault)
        return [_carry_out(vault, move) if move.goes else move for move in moves]


def _plan(vault: Vault) -> list[Move]:
    sessions = sorted(catalog.sessions(vault))
    moves = list(_session_moves(vault, [each for each in sessions if each.status == "done"]))
    leaving = {move.name for move in moves if move.goes}
    staying: dict[str, list[Session]] = {}
    for session in sessions:
        if session.thread not in leaving:
            staying.setdefault(fields.name_key(session.project), []).append(session)
    for project in catalog.projects(vault):
        if project.status == "done" and project.type == "project":
            held_by = tuple(sorted(session for key in project.keys for session in staying.get(key, ())))
            moves.append(_move(vault, "project", PROJECTS, project.stem, ".md")._replace(held_by=held_by))
    return moves + [_move(vault, "task", TASKS, task.slug, ".md") for task in _finished_tasks(vault)]


def _finished_tasks(vault: Vault) -> list[Task]:
    return queue.finished(vault, sorted(catalog.tasks(vault)))


def _session_moves(vault: Vault, done: list[Session]) -> Iterator[Move]:
    projects = catalog.by_key(catalog.projects(vault, archived=True))
    projects |= catalog.by_key(catalog.projects(vault))

    @cache
    def open_rows(path: str) -> set[str]:
        rows = roster.rows(notes.document(path))
        return {fields.name_key(row.thread) for row in rows if row.status != "archived"}

    problem_in = cache(writing.problem_in)
    for session in done:
        move = _move(vault, "session", vault.sessions, session.thread)
        project = projects.get(fields.name_key(session.project))
        if project and fields.name_key(session.thread) in open_rows(project.path):
            row_in = project.path.removeprefix(vault.path(""))
            move = move._replace(row_in=row_in, obstacle=move.obstacle or problem_in(project.path))
        yield move


def _move(vault: Vault, kind: str, folder: str, name: str, suffix: str = "") -> Move:
    target = f"{folder}/{ARCHIVE}/{name}{suffix}"
    obstacle = f"{target} already exists" if os.path.lexists(vault.path(target)) else ""
    return Move(kind, name, f"{folder}/{name}{suffix}", target, obstacle=obstacle)


def _carry_out(vault: Vault, move: Move) -> Move:
    """One note that cannot move does not keep the others from it."""
    try:
        writing.move(vault, vault.path(move.source), vault.path(move.target))
    except ClewError as error:
        return move._replace(obstacle=str(error))
    return move
