"""What in a vault is due for grooming."""

import time
from collections.abc import Sequence, Sized
from typing import NamedTuple

from clew.vault import catalog, queue
from clew.vault.catalog import Session, Task
from clew.vault.registry import Registry, Vault


class Triage(NamedTuple):
    done: list[Session]
    cold: list[Session]
    stale: list[Session]
    bloated: list[Session]
    stale_tasks: list[Task]


def checkpoint_due(registry: Registry, session: Session) -> bool:
    return session.lines > registry.bloat_lines and session.status in ("active", "parked")


def stale_tasks(registry: Registry, ready: list[Task]) -> list[Task]:
    limit = _days_ago(registry.task_stale_days)
    return [task for task in ready if task.updated <= limit]


def assess(
    registry: Registry, vault: Vault, sessions: list[Session] | None = None, tasks: list[Task] | None = None
) -> Triage:
    sessions = catalog.sessions(vault) if sessions is None else sessions
    cold, stale = _days_ago(registry.cold_days), _days_ago(registry.stale_active_days)
    return Triage(
        [each for each in sessions if each.status == "done"],
        [each for each in sessions if each.status == "parked" and each.updated <= cold],
        [each for each in sessions if each.status == "active" and each.updated <= stale],
        [each for each in sessions if checkpoint_due(registry, each)],
        stale_tasks(registry, queue.load(vault, tasks).ready),
    )


def counts(
    registry: Registry, vault: Vault, sessions: list[Session] | None = None, tasks: list[Task] | None = None
) -> str:
    """Such as `2 done to archive, 1 parked cold >21d`. Empty when nothing is due."""
    wordings = (
        "done to archive",
        f"parked cold >{registry.cold_days}d",
        f"active stale >{registry.stale_active_days}d",
        f"checkpoint due >{registry.bloat_lines}L",
        f"task stale >{registry.task_stale_days}d",
    )
    lists: Sequence[Sized] = assess(registry, vault, sessions, tasks)
    return ", ".join(f"{len(due)} {wording}" for due, wording in zip(lists, wordings, strict=True) if due)


def _days_ago(days: int) -> float:
    return time.time() - days * 86400
