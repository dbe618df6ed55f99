"""Tasks and sessions as cards, in a lane for each project."""

from collections.abc import Iterator
from typing import NamedTuple

from clew.vault import catalog, fields, gates, queue, sessions
from clew.vault.catalog import Session, Task
from clew.vault.scope import Scope

COLUMNS = ("backlog", "next", "active", "parked", "done")


class Card(NamedTuple):
    kind: str  # task or session
    name: str
    title: str
    status: str
    project: str
    updated: float
    milestone: str
    next: str = ""
    waits_for: str = ""


class Lane(NamedTuple):
    project: str  # empty for work that has none
    cards: list[Card]  # the latest first


def lanes(scope: Scope, listed: list[Session], tasks: list[Task]) -> list[Lane]:
    """The project with the latest change comes first, and work with no project last. Archives are left out."""
    live = [each for each in listed if not each.archived]
    cards = [*_of_sessions(scope, live, tasks), *_of_tasks(scope, listed, tasks)]
    projects = catalog.by_key(catalog.projects(scope.vault))
    found: dict[str, Lane] = {}
    for card in sorted(cards, key=lambda each: (not each.project, -each.updated, each.name)):
        project = projects.get(fields.name_key(card.project))
        name = project.name if project else card.project
        found.setdefault(fields.name_key(name), Lane(name, [])).cards.append(card)
    return list(found.values())


def _of_sessions(scope: Scope, live: list[Session], tasks: list[Task]) -> Iterator[Card]:
    inherited = {task.session: task.milestone for task in tasks}
    for session, goal, step, _ in sessions.overviews(scope.vault, live):
        yield Card(
            "session",
            session.thread,
            goal,
            session.status if session.status in COLUMNS else "active",
            session.project,
            session.updated,
            session.milestone or inherited.get(session.thread, ""),
            next="" if session.status == "done" else step,
        )


def _of_tasks(scope: Scope, listed: list[Session], tasks: list[Task]) -> Iterator[Card]:
    """A promoted task is shown as its session."""
    threads = {each.thread for each in listed}
    waiting = queue.load(scope.vault, tasks)
    reasons = {task.slug: gates.condition(task) for task in waiting.deferred}
    reasons |= {task.slug: ", ".join(blockers) for task, blockers in waiting.blocked}
    for task in filter(scope.holds, tasks):
        if task.session not in threads:
            status = task.status if task.status in COLUMNS else "backlog"
            waits_for = reasons.get(task.slug, "")
            yield Card(
                "task",
                task.slug,
                task.title,
                status,
                task.project,
                task.updated,
                task.milestone,
                waits_for=waits_for,
            )
