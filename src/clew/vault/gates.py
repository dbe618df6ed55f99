"""Deferred tasks, and whose time is coming."""

from typing import NamedTuple

from clew.text import shorten
from clew.vault import catalog, fields, queue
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
    states = _states(
        scope.vault, tasks, {fields.name_key(name) for task in gated for name in task.blocked_by}
    )
    found = []
    for task in sorted(gated, key=lambda each: (not each.gate_date, each.gate_date, each.slug)):
        is_near = task.gate_date and fields.days_until(task.gate_date) <= APPROACHING_DAYS
        reasons = [fields.due(task.gate_date)] if is_near else []
        reasons += [
            f"{name} is {state}" for name in task.blocked_by if (state := states.get(fields.name_key(name)))
        ]
        if reasons:
            found.append(Approach(task, ", ".join(reasons)))
    return found


def _states(vault: Vault, tasks: list[Task], keys: set[str]) -> dict[str, str]:
    """Of those tasks, the active and the done."""
    live = {key: task for task in tasks if (key := fields.name_key(task.slug)) in keys} if keys else {}
    done = {fields.name_key(task.slug) for task in queue.finished(vault, list(live.values()))}
    if absent := keys - live.keys():
        done |= absent & catalog.archived_task_keys(vault)
    return {key: "active" for key, task in live.items() if task.status == "active"} | dict.fromkeys(
        done, "done"
    )
