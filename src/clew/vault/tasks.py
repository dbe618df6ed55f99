"""Adding, changing, removing and promoting tasks."""

import os
from collections.abc import Sequence
from itertools import count
from typing import NamedTuple

from clew.errors import ClewError, UsageError
from clew.markdown import edit
from clew.vault import (
    catalog,
    changes,
    enrolling,
    fields,
    lifecycle,
    milestones,
    projects,
    queue,
    roster,
    writing,
)
from clew.vault.catalog import Project, Task
from clew.vault.changes import Changes
from clew.vault.registry import TASKS, Vault
from clew.vault.sessions import PROMOTED

TRASH = ".trash"  # where Obsidian puts what is deleted


class Draft(NamedTuple):
    title: str
    slug: str = ""  # by default, made from the title
    brief: str = ""
    criteria: Sequence[str] = ()
    status: str = "backlog"
    project: Project | None = None
    repos: Sequence[str] = ()
    linear: str = ""
    blocked_by: Sequence[str] = ()
    milestone: str = ""
    gate: str = ""
    gate_date: str = ""


def add(vault: Vault, draft: Draft) -> Task:
    title = writing.clean_line(draft.title)
    if not (slug := draft.slug or fields.slug(title)):
        raise UsageError("a task's title needs a word or two")
    slug = fields.check_slug(slug, "task")
    brief = writing.clean(draft.brief)
    text = f"# {title}\n" + (f"\n{brief}\n" if brief else "")
    if criteria := [edit.item(f"[ ] {each}") for each in map(writing.clean, draft.criteria) if each]:
        text = edit.append(text, "Acceptance criteria", "\n".join(criteria))
    with writing.locked(vault):
        # A task and its session share one name, so neither kind may have it yet.
        if taken := catalog.find_task(vault, slug) or catalog.find_session(vault, slug):
            raise ClewError(f"{taken.path} already exists; choose another name with --slug")
        front: fields.Values = {
            "type": "task",
            "status": fields.check_status(draft.status, queue.WAITING),
            "project": draft.project.name if draft.project else "",
            "repos": list(draft.repos or (draft.project.repos if draft.project else ())),
            "linear": draft.linear or None,
            "blocked_by": checked_blockers(vault, slug, draft.blocked_by),
            "milestone": milestones.named(vault, draft.milestone).name if draft.milestone else None,
            "gate": draft.gate or None,
            "gate_date": fields.check_date(draft.gate_date, "gate_date") if draft.gate_date else None,
            "updated": fields.now(),
        }
        writing.create(vault, vault.path(TASKS, f"{slug}.md"), changes.with_fields(text, front))
        if draft.milestone:
            enrolling.enrol(vault, slug, draft.milestone)
        return catalog.task(vault, slug)


def checked_blockers(vault: Vault, slug: str, names: Sequence[str]) -> str | list[str] | None:
    """The value for `blocked_by`. The blockers must exist, and must not themselves wait for this task."""
    slugs = list(dict.fromkeys(catalog.task(vault, name).slug for name in names))
    proposed = [
        each._replace(blocked_by=slugs) if each.slug == slug else each for each in catalog.tasks(vault)
    ]
    for ring in queue.cycles(proposed):
        if slug in ring:
            raise ClewError(f"that would make a cycle: {' → '.join(ring)}")
    return slugs[0] if len(slugs) == 1 else slugs or None


def checked_status(vault: Vault, task: Task, written: str) -> str:
    status = fields.check_status(written, fields.TASK_STATUSES)
    session = catalog.find_session(vault, task.session) if task.session else None
    if session and status != ("done" if session.status == "done" else "active"):
        raise ClewError(f"{task.slug} follows its session: clew set session:{session.thread} status=…")
    if status == "active" and not session:
        raise ClewError(f"a task becomes active by promotion: clew task {task.slug} --promote --apply")
    return status


def remove(vault: Vault, slug: str) -> str:
    """Move the note to the vault's trash and return its path there. Tasks that waited for it no longer do."""
    with writing.locked(vault):
        task = catalog.task(vault, slug)
        if task.session and catalog.find_session(vault, task.session):
            raise ClewError(f"{task.slug} is the brief of session {task.session}; finish that instead")
        for other in catalog.tasks(vault):
            rest = [name for name in other.blocked_by if fields.name_key(name) != fields.name_key(task.slug)]
            if rest != other.blocked_by:
                writing.set_fields(vault, other.path, {"blocked_by": rest or None})
        if not catalog.find_session(vault, task.slug):
            enrolling.enrol(vault, task.slug, "")
        names = (vault.path(TRASH, f"{task.slug}{f' {number}' if number else ''}.md") for number in count())
        target = next(path for path in names if not os.path.lexists(path))
        writing.move(vault, task.path, target)
        return target


def promote(vault: Vault, slug: str) -> tuple[str, str, str]:
    """Write the session, the project's row and last the task, and return their paths.

    Until that last write the promotion is unfinished and may be run again. After it, any other is refused.
    """
    with writing.locked(vault):
        task = catalog.task(vault, slug)
        if blockers := queue.blockers(vault, task):
            raise ClewError(f"{task.slug} is blocked by {', '.join(blockers)}")
        session = catalog.find_session(vault, task.slug)
        if session and not (session.task == task.slug and task.status in queue.WAITING):
            raise ClewError(f"session {session.thread} already exists; resume it")
        if task.archived or task.status == "done":
            raise ClewError(f"{task.slug} is done; reopen it first: clew set task:{task.slug} status=next")
        if not task.project:
            raise ClewError(f"{task.slug} has no project; give it one: clew set {task.slug} project=NAME")
        if not (project := catalog.find_project(vault, task.project)):
            raise ClewError(f"its project {task.project} does not resolve; `clew projects` lists them")
        projects.check_not_retired(project)
        thread = fields.check_title(task.slug, "session")
        first = Changes(
            PROMOTED, f"read the brief: clew task {thread}", goal=task.title, fields={"task": thread}
        )
        session = session or lifecycle.write_new(vault, thread, project, task.repos or project.repos, first)
        summary = f"{PROMOTED}, {task.linear}" if task.linear else PROMOTED
        writing.change(
            vault, project.path, lambda text: roster.with_row(text, thread, summary, "active", True)
        )
        writing.set_fields(vault, task.path, {"status": "active", "session": thread, "updated": fields.now()})
        return session.path, project.path, task.path
