"""Milestones, and how far their tasks and sessions have come."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from clew import index
from clew.errors import ClewError
from clew.vault import catalog, fields
from clew.vault.catalog import Session, Task
from clew.vault.registry import MILESTONES, Vault
from clew.vault.scope import Scope

STATUSES = ("planned", "active", "done", "abandoned")
WORK = "Work"  # the section that links to its tasks and sessions
_SYNONYMS = {"in-progress": "active", "completed": "done"}


class Milestone(NamedTuple):
    name: str
    path: str
    status: str
    project: str
    repos: list[str]
    target_date: float  # or 0
    linked: list[str]


class Progress(NamedTuple):
    milestone: Milestone
    done: int
    total: int

    @property
    def line(self) -> str:
        """Such as `Beta (2/5 done, due in 9 days)`."""
        name, target = self.milestone.name, self.milestone.target_date
        facts = [f"{self.done}/{self.total} done"] if self.total else []
        facts += [fields.due(target)] if target else []
        return f"{name} ({', '.join(facts)})" if facts else name


def listed(vault: Vault) -> list[Milestone]:
    """The soonest first."""
    found = catalog.notes_in(_facts, vault.path(MILESTONES))
    every = (Milestone(fields.plain_name(name), path, *facts) for name, path, facts in found)
    return sorted(every, key=lambda each: (not each.target_date, each.target_date, each.name))


def find(vault: Vault, name: str) -> Milestone | None:
    return next((each for each in listed(vault) if fields.name_key(each.name) == fields.name_key(name)), None)


def named(vault: Vault, name: str) -> Milestone:
    if found := find(vault, name):
        return found
    known = ", ".join(each.name for each in listed(vault))
    raise ClewError(
        f"no milestone {name}; {f'there are {known}, and ' if known else ''}`clew add milestone` makes one"
    )


def status_of(written: str) -> str:
    status = fields.status_of(written, "active")
    return _SYNONYMS.get(fields.slug(status), status)


def active(scope: Scope, sessions: Sequence[Session], tasks: Sequence[Task]) -> list[Progress]:
    found = [each for each in listed(scope.vault) if each.status == "active" and scope.holds(each)]
    return progress(scope.vault, found, sessions, tasks)


def progress(
    vault: Vault, milestones: Sequence[Milestone], sessions: Sequence[Session], tasks: Sequence[Task]
) -> list[Progress]:
    """From the live sessions and tasks. Those in the archives are known by a milestone's links, and not read."""
    if not milestones:
        return []
    members = {fields.name_key(each.name): set(map(fields.name_key, each.linked)) for each in milestones}
    # A session follows its task here, so that under their one name it has the last word.
    work: list[Task | Session] = [*tasks, *sessions]
    for each in work:
        if each.milestone:
            members.get(fields.name_key(each.milestone), set()).add(fields.name_key(each[0]))
    wanted = set().union(*members.values())
    statuses = {key: each.status for each in work if (key := fields.name_key(each[0])) in wanted}
    if absent := wanted - statuses.keys():
        archived = catalog.archived_task_keys(vault) | catalog.archived_thread_keys(vault)
        statuses |= dict.fromkeys(absent & archived, "done")
    found = []
    for milestone in milestones:
        own = [statuses[key] for key in members[fields.name_key(milestone.name)] if key in statuses]
        found.append(Progress(milestone, own.count("done"), len(own)))
    return found


def _facts(file: index.File) -> tuple[Any, ...]:
    document = file.parsed()
    front, work = document.front, document.section(WORK)
    return (
        status_of(front.get("status")),
        fields.plain_name(front.get("project")),
        front.get_list("repos"),
        fields.parse_date(front.get("target_date")) or 0,
        [fields.name_in(link.target) for link in document.links(work)] if work else [],
    )
