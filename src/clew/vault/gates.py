"""Deferred tasks, and whose time is coming."""

from typing import NamedTuple

from clew.text import shorten
from clew.vault import fields, queue
from clew.vault.catalog import Task
from clew.vault.registry import Vault
from clew.vault.scope import Scope

APPROACHING_DAYS = 14


class Approach(NamedTuple):
    task: Task
    reason: str

    def line(self, limit: int) -> str:
        """Such as `drop-v1 (due in 3 days): the last client has moved`, with `limit` bytes for the condition."""
        said = f"{self.task.slug} ({self.reason})"
        return f"{said}: {shorten(self.task.gate, limit)}" if limit and self.task.gate else said


def condition(task: Task) -> str:
    """What it is deferred until. Empty if it has no gate."""
    date = fields.day(task.gate_date) if task.gate_date else ""
    return task.gate if date in task.gate else f"{date}: {task.gate}" if task.gate else date


def approaching(scope: Scope, tasks: list[Task]) -> list[Approach]:
    """Gates with a near or past date, soonest first, then those whose blocker is active or done."""
    gated = [task for task in tasks if (task.gate or task.gate_date) and task.status in queue.WAITING]
    gated = list(filter(scope.holds, gated))
    states = _states(scope.vault, tasks, {name for task in gated for name in task.blocked_by})
    found = []
    for task in sorted(gated, key=lambda each: (not each.gate_date, each.gate_date, each.slug)):
        is_near = task.gate_date and fields.days_until(task.gate_date) <= APPROACHING_DAYS
        reasons = [fields.due(task.gate_date)] if is_near else []
        reasons += [f"{name} is {states[name]}" for name in task.blocked_by if name in states]
        if reasons:
            found.append(Approach(task, ", ".join(reasons)))
    return found


def _states(vault: Vault, tasks: list[Task], names: set[str]) -> dict[str, str]:
    """Of those tasks, the active and the done."""
    active = {fields.name_key(task.slug) for task in tasks if task.status == "active"} if names else set()
    states = {name: "active" for name in names if fields.name_key(name) in active}
    return states | dict.fromkeys(queue.finished_names(vault, tasks, names), "done")
