"""Which tasks are ready, and what the others wait for."""

from typing import NamedTuple

from clew.vault import catalog, fields
from clew.vault.catalog import Task
from clew.vault.registry import Vault

WAITING = ("next", "backlog")


class Blocked(NamedTuple):
    task: Task
    blockers: list[str]


class Queue(NamedTuple):
    ready: list[Task]
    blocked: list[Blocked]
    deferred: list[Task]  # those that only their gate holds back


def order(task: Task) -> tuple[int, float, str]:
    return WAITING.index(task.status), task.updated, task.slug


def load(vault: Vault, tasks: list[Task] | None = None) -> Queue:
    tasks = catalog.tasks(vault) if tasks is None else tasks
    waiting = [task for task in tasks if task.status in WAITING]
    waiting.sort(key=order)
    done = finished_names(vault, tasks, {name for task in waiting for name in task.blocked_by})
    queue = Queue([], [], [])
    for task in waiting:
        if names := [name for name in task.blocked_by if name not in done]:
            queue.blocked.append(Blocked(task, names))
        elif _is_deferred(task):
            queue.deferred.append(task)
        else:
            queue.ready.append(task)
    return queue


def blockers(vault: Vault, task: Task) -> list[str]:
    """Those of its blockers that are not finished."""
    done = finished_names(vault, catalog.tasks(vault), set(task.blocked_by)) if task.blocked_by else set()
    return [name for name in task.blocked_by if name not in done]


def finished(vault: Vault, tasks: list[Task]) -> list[Task]:
    """Its session owns a promoted task's state, and may have been marked done in an editor."""
    done = catalog.done_threads(
        vault, {task.session for task in tasks if task.status == "active" and task.session}
    )
    return [
        task for task in tasks if task.status == "done" or (task.status == "active" and task.session in done)
    ]


def finished_names(vault: Vault, tasks: list[Task], names: set[str]) -> set[str]:
    """A name that no task has is not among them: that may be a slip, which `doctor` reports."""
    if not names:
        return set()
    live = {fields.name_key(task.slug): task for task in tasks}
    keys = {name: fields.name_key(name) for name in names}
    done = {
        fields.name_key(task.slug)
        for task in finished(vault, [live[key] for key in keys.values() if key in live])
    }
    if not live.keys() >= set(keys.values()):
        done |= catalog.archived_task_keys(vault) - live.keys()
    return {name for name, key in keys.items() if key in done}


def cycles(tasks: list[Task]) -> list[list[str]]:
    """Rings of unfinished tasks that wait for each other. Each starts and ends with the same slug."""
    from graphlib import CycleError, TopologicalSorter

    slugs = {
        fields.name_key(task.slug): task.slug for task in tasks if task.status != "done" and task.blocked_by
    }
    graph = {
        task.slug: [slugs[key] for key in map(fields.name_key, task.blocked_by) if key in slugs]
        for task in sorted(tasks)
        if task.status != "done" and task.blocked_by
    }
    found = []
    while True:
        try:
            TopologicalSorter(graph).prepare()
        except CycleError as error:
            ring: list[str] = error.args[1][::-1]
            found.append(ring)
            graph[ring[0]] = [slug for slug in graph[ring[0]] if slug != ring[1]]
        else:
            return found


def _is_deferred(task: Task) -> bool:
    """A gate opens on its date. With none it opens with the task's blockers, and with neither, by hand."""
    return (
        fields.days_until(task.gate_date) > 0 if task.gate_date else bool(task.gate and not task.blocked_by)
    )
