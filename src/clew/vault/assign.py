"""Setting a note's fields, with whatever each kind of note must keep in step."""

from collections.abc import Callable
from typing import NamedTuple

from clew.errors import ClewError, DecisionNeeded, UsageError
from clew.markdown import frontmatter
from clew.text import one_line
from clew.vault import (
    artifacts,
    catalog,
    changes,
    enrolling,
    fields,
    lifecycle,
    milestones,
    producing,
    projects,
    tasks,
    topics,
    writing,
)
from clew.vault.changes import Changes
from clew.vault.registry import Vault
from clew.vault.resolve import Resolver

LIST_FIELDS = ("aliases", "repos", "tags", "blocked_by")
# The fields that change what clew does, in which a slip would quietly do nothing.
MEANINGFUL = (*LIST_FIELDS, "status", "project", "milestone", "severity", "gate_date", "target_date")
Given = dict[str, str]  # as typed; an empty value removes the field


class Assigned(NamedTuple):
    kind: str
    name: str
    path: str


def assign(vault: Vault, name: str, values: Given) -> Assigned:
    """`name` may say its kind, as in `task:fix-login`. Whatever can be refused is refused before any write."""
    with writing.locked(vault):
        kind, name = _identify(vault, name)
        values = {_spelled(key, value): value for key, value in values.items()}
        changes.with_fields("", _typed(values))
        path = KINDS[kind](vault, name, values)
        return Assigned(artifacts.kind_at(vault, path) or kind, name, path)


def _identify(vault: Vault, name: str) -> tuple[str, str]:
    kind, _, rest = name.partition(":")
    if kind in KINDS and rest:
        return kind, rest
    session, task = catalog.find_session(vault, name), catalog.find_task(vault, name)
    is_promoted = session and task and session.task == task.slug  # and so its session owns the state
    found = {
        "session": session,
        "task": None if is_promoted else task,
        "project": catalog.find_project(vault, name),
        "milestone": milestones.find(vault, name),
    }
    kinds = [kind for kind, note in found.items() if note]
    if len(kinds) > 1:
        options = " or ".join(f"{kind}:{name}" for kind in kinds)
        raise DecisionNeeded(f"{len(kinds)} notes are named {name}. Which do you mean, {options}?")
    if kinds:
        return kinds[0], name
    artifact = None if Resolver(vault).find(name) else producing.by_title(vault, name)
    return "note", artifact.name if artifact else name


def _spelled(key: str, value: str) -> str:
    """`blocked-by` is how `add` spells it. A misspelt field can still be removed."""
    from difflib import get_close_matches

    known = (*MEANINGFUL, *(name for names in producing.PROSE.values() for name in names))
    if (joined := key.replace("-", "_")) in known:
        return joined
    if value and (meant := get_close_matches(key, MEANINGFUL, 1, cutoff=0.82)):
        raise UsageError(f"no field {key!r}; did you mean {meant[0]!r}? If not, add it in an editor")
    return key


def _typed(values: Given) -> fields.Values:
    if "updated" in values and fields.parse_date(values["updated"]) is None:
        raise UsageError(f"updated must be a date such as {fields.now()}, not {values['updated']!r}")
    for key in ("thread", "type", "task", "session"):
        if key in values:
            raise UsageError(f"{key} says what the note is, and cannot be set")
    return {key: (_as_list(value) if key in LIST_FIELDS else value) or None for key, value in values.items()}


def _as_list(value: str) -> list[str]:
    """`a,b`, `[a, b]` and `[[a]], [[b]]` mean here what they would in the note."""
    return frontmatter.read(f"---\nlist: {one_line(value)}\n---\n").get_list("list")


def _session(vault: Vault, name: str, values: Given) -> str:
    status = fields.check_status(values.pop("status"), tuple(fields.GLYPHS)) if "status" in values else ""
    if values.get("milestone"):
        values["milestone"] = milestones.named(vault, values["milestone"]).name
    if "project" in values:
        lifecycle.reassign(vault, name, values.pop("project"))
    last, step, still_open, goal = (values.pop(key, None) for key in ("last", "next", "open", "goal"))
    session = lifecycle.save(
        vault, name, Changes(last, step, still_open, goal, fields=_typed(values)), status
    )
    if "milestone" in values:
        enrolling.move(vault, session.thread, session.milestone)
    return session.path


def _task(vault: Vault, name: str, values: Given) -> str:
    task = catalog.task(vault, name)
    new = {"updated": fields.now(), **_filed(vault, values)}
    if "status" in values:
        new["status"] = tasks.checked_status(vault, task, values["status"])
    if blockers := new.get("blocked_by"):
        new["blocked_by"] = tasks.checked_blockers(vault, task.slug, blockers)
    if values.get("milestone"):
        new["milestone"] = milestones.named(vault, values["milestone"]).name
    if values.get("gate_date"):
        new["gate_date"] = fields.check_date(values["gate_date"], "gate_date")
    writing.change(vault, task.path, lambda text: changes.with_fields(text, new))
    if "milestone" in values:
        enrolling.move(vault, task.slug, values["milestone"])
    if task.archived and new.get("status", "done") != "done":
        lifecycle.unarchive_task(vault, task)
    return catalog.task(vault, task.slug).path


def _project(vault: Vault, name: str, values: Given) -> str:
    project, status = catalog.project(vault, name), values.pop("status", None)
    new = {"updated": fields.today(), **_typed(values)}
    if values.get("moc"):
        new["moc"] = topics.moc_link(vault, values["moc"])
    if status is not None:
        project = projects.set_status(vault, name, status)

    def alter(text: str) -> str:
        text = changes.with_fields(text, new)
        return writing.with_alias(text, project.name) if "aliases" in new else text

    writing.change(vault, project.path, alter)
    return project.path


def _milestone(vault: Vault, name: str, values: Given) -> str:
    milestone = milestones.named(vault, name)
    writing.change(vault, milestone.path, lambda text: enrolling.with_values(text, _filed(vault, values)))
    return milestone.path


def _filed(vault: Vault, values: Given) -> fields.Values:
    typed = _typed(values)
    if values.get("project"):
        typed["project"] = (project := projects.choose(vault, values["project"])) and project.name
    return typed


def _note(vault: Vault, name: str, values: Given) -> str:
    found = Resolver(vault).find(name)
    if not found or not found.endswith(".md"):
        raise ClewError(f"no session, task, project or note is named {name} (vault {vault.id})")
    path = vault.path(found)
    # Reached by a path or an alias, a note of one of those kinds must still go by its own rules.
    for archived in (False, True):
        for listed, setter in (
            (catalog.sessions, _session),
            (catalog.tasks, _task),
            (catalog.projects, _project),
        ):
            if own_name := next((each[0] for each in listed(vault, archived) if each.path == path), None):
                return setter(vault, own_name, values)
    if milestone := next((each for each in milestones.listed(vault) if each.path == path), None):
        return _milestone(vault, milestone.name, values)
    if kind := artifacts.kind_at(vault, path):
        writing.change(vault, path, lambda text: producing.with_values(text, kind, _filed(vault, values)))
    else:
        writing.change(vault, path, lambda text: changes.with_fields(writing.touched(text), _typed(values)))
    return path


KINDS: dict[str, Callable[[Vault, str, Given], str]] = {
    "session": _session,
    "task": _task,
    "project": _project,
    "milestone": _milestone,
    "note": _note,
}
