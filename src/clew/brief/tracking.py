"""What the brief says of findings, the last sessions, milestones and gates.

Most vaults have no milestones or gates, so their code is imported only where there is one.
"""

import os
import time
from collections.abc import Callable, Iterator
from itertools import islice

from clew import text
from clew.brief.layout import Item, Section, lines
from clew.here import Here
from clew.journal import evidence, ingest
from clew.report import pieces
from clew.report.pieces import Piece
from clew.vault import artifacts, catalog, sessions
from clew.vault.catalog import Task
from clew.vault.registry import MILESTONES
from clew.vault.scope import Scope
from clew.vault.sessions import Note

FINDINGS = lines(72, "Open findings", is_surrounding=True)
LATEST = lines(82, "Recent sessions", is_surrounding=True)
GOALS = Section(84, "Milestones: ", "; ", is_surrounding=True)
GATES = Section(86, "Gates near: ", "; ", is_surrounding=True)

SHOWN_SESSIONS = 3
MOST_LISTED = 30
MOST_EXAMINED = 20
RECENT_DAYS = 30


def findings(scope: Scope) -> Iterator[Item]:
    found = artifacts.urgent(scope, artifacts.listed(scope.vault, ["finding"]))
    for number, finding in enumerate(found[:MOST_LISTED]):
        rank = _rank(number, 24 if finding.severity == "S1" else 36, 46)
        for length, extra in ((80, 0), (300, 45)):
            yield Item(
                FINDINGS, number, f"{finding.severity} {text.shorten(finding.title, length)}", rank + extra
            )
    if len(found) > 2:  # a list that was cut must not pass for the whole
        yield Item(FINDINGS, "count", f"{len(found)} in all: `clew recent`", 37)


def milestones(here: Here, scope: Scope, tasks: list[Task]) -> Iterator[Item]:
    if not os.path.isdir(scope.vault.path(MILESTONES)):
        return
    from clew.vault.milestones import active

    for number, progress in enumerate(active(scope, here.picker.sessions, tasks)[:MOST_LISTED]):
        if progress.total:
            yield Item(
                GOALS,
                number,
                f"{progress.milestone.name} ({progress.done}/{progress.total})",
                _rank(number, 42.5, 64),
            )
        yield Item(GOALS, number, progress.line, _rank(number, 43.5, 65))


def gates(scope: Scope, tasks: list[Task]) -> Iterator[Item]:
    if not any(task.gate or task.gate_date for task in tasks):
        return
    from clew.vault.gates import approaching

    for number, gate in enumerate(approaching(scope, tasks)[:MOST_LISTED]):
        for length, extra in ((0, 0), (100, 28)):
            yield Item(GATES, number, gate.line(length), _rank(number, 43, 65) + extra)


def latest(here: Here, scope: Scope, is_told: Callable[[str], bool]) -> Iterator[Item]:
    """`is_told` says of a thread or a short id whether the brief speaks of that work elsewhere."""
    untold = (
        piece
        for piece in _candidates(here, scope)
        if not is_told(piece.name) and not any(is_told(each.short_id) for each in piece.conversations)
    )
    shown = list(islice((piece for piece in untold if _is_worth_a_line(here, piece)), SHOWN_SESSIONS))
    named = [piece.session for piece in shown if piece.session]
    notes = {note.session.thread: note for note in sessions.read_each(here.vault, named)}
    for number, piece in enumerate(shown):
        note = notes.get(piece.name)
        if about := (note and (note.summary or note.goal)) or pieces.goal(here, piece):
            label, step = _label(piece, note), note and note.next_step
            yield Item(LATEST, number, f"{label}: {text.shorten(about, 60)}", _rank(number, 42, 51))
            fuller = text.shorten(about, 160) + (f" · Next: {text.shorten(step, 100)}" if step else "")
            yield Item(LATEST, number, f"{label}: {fuller}", 82 + 4 * number)


def _rank(number: int, first: float, second: float) -> float:
    """The first of each kind comes ahead of the second of any, so that no kind goes unmentioned."""
    return second + 12 * (number - 1) if number else first


def _label(piece: Piece, note: Note | None) -> str:
    if not note:
        facts = text.ago(piece.at)
    elif note.session.status == "done":
        facts = f"{note.outcome}, {text.ago(piece.at)}"
    else:  # the picker has its age and status
        facts = note.fields.get("outcome", "")
    return f"{piece.name} ({text.shorten(facts, 50)})" if facts else piece.name


def _candidates(here: Here, scope: Scope) -> list[Piece]:
    since = time.time() - RECENT_DAYS * 86400
    told = pieces.visible_conversations(here, scope, since, MOST_EXAMINED)
    threads = {each.thread for each in told if each.thread}
    bound = [each for each in here.picker.sessions if each.thread in threads] if threads else []
    # The journal tells which sessions in the archive are recent, and spares reading the others.
    archived = catalog.archived_sessions(here.vault, threads - {each.thread for each in bound})
    newest = sorted(
        (each for each in here.picker.sessions if each.updated > since), key=lambda each: -each.updated
    )
    return pieces.assemble(
        scope, [*archived, *bound, *islice(filter(scope.holds, newest), MOST_EXAMINED)], told
    )


def _is_worth_a_line(here: Here, piece: Piece) -> bool:
    """Not what a live agent is doing. Unnamed work must have changed something, lately, and not be dismissed."""
    if any(each.is_live for each in piece.conversations):
        return False
    since = time.time() - ingest.RECENT_SECONDS
    return piece.session is not None or any(
        not (each.headless or each.finished)
        and evidence.count_since(here.journal, each, since, ("edit", "commit"))
        for each in piece.conversations
    )
