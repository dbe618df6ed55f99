"""Listing and finding sessions, projects and tasks by their frontmatter, which comes from the index."""

import os
import re
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, NamedTuple

from clew import files, index
from clew.errors import ClewError
from clew.vault import fields
from clew.vault.fields import is_conflict_copy
from clew.vault.registry import ARCHIVE, PROJECTS, TASKS, Vault

if TYPE_CHECKING:
    from clew.markdown.document import Document

SESSION_FILE = "_index.md"
_IN_FOLDER = "/" + SESSION_FILE  # what follows a thread in its note's path, as .md follows a slug


class Session(NamedTuple):
    thread: str
    path: str
    archived: bool
    status: str
    project: str  # the plain name, or empty
    updated: float
    lines: int
    task: str
    repos: list[str]
    milestone: str


class Project(NamedTuple):
    stem: str
    path: str
    archived: bool
    status: str
    type: str
    repos: list[str]
    aliases: list[str]
    linear: str
    moc: str

    @property
    def name(self) -> str:
        return fields.plain_name(self.stem)

    @property
    def keys(self) -> set[str]:
        """The keys of all the names that a session or task may know it by."""
        return {fields.name_key(name) for name in (self.stem, *self.aliases)}


class Task(NamedTuple):
    slug: str
    path: str
    archived: bool
    status: str
    project: str
    updated: float
    title: str
    repos: list[str]
    linear: str
    blocked_by: list[str]
    session: str
    milestone: str
    gate: str  # the condition that it is deferred until
    gate_date: float  # or 0


def sessions(vault: Vault, archived: bool = False) -> list[Session]:
    """The live sessions, or else the archived ones, in no order."""
    found = notes_in(_session_facts, _folder(vault, vault.sessions, archived), _IN_FOLDER)
    return [Session(name, path, archived, *facts) for name, path, facts in found]


def projects(vault: Vault, archived: bool = False) -> list[Project]:
    found = notes_in(_project_facts, _folder(vault, PROJECTS, archived))
    listed = (Project(name, path, archived, *facts) for name, path, facts in found)
    return sorted((each for each in listed if each.type != "moc"), key=lambda each: each.name.casefold())


def tasks(vault: Vault, archived: bool = False) -> list[Task]:
    found = notes_in(_task_facts, _folder(vault, TASKS, archived))
    return [Task(name, path, archived, *facts) for name, path, facts in found]


def archived_task_keys(vault: Vault) -> set[str]:
    return {fields.name_key(name) for name in _names(vault.path(TASKS, ARCHIVE), ".md")}


def archived_thread_keys(vault: Vault) -> set[str]:
    return {fields.name_key(name) for name in _names(vault.path(vault.sessions, ARCHIVE), _IN_FOLDER)}


def archived_sessions(vault: Vault, threads: set[str]) -> list[Session]:
    """Of those threads. No other note is looked at."""
    return _sessions_named(vault, threads, True)


def done_threads(vault: Vault, threads: set[str]) -> set[str]:
    """Those whose session is done or archived. Only their notes are looked at."""
    if not threads:
        return set()
    live = _sessions_named(vault, threads.intersection(_names(vault.path(vault.sessions), _IN_FOLDER)), False)
    archived = threads.intersection(_names(vault.path(vault.sessions, ARCHIVE), _IN_FOLDER))
    done = {each.thread for each in live if each.status == "done"}
    return done | archived.difference(each.thread for each in live)


def sessions_of(vault: Vault, parent: Project) -> list[Session]:
    """The project's live sessions, newest first."""
    listed, keys = sessions(vault), parent.keys
    names = {name for name in {each.project for each in listed} if fields.name_key(name) in keys}
    return sorted((each for each in listed if each.project in names), key=lambda each: -each.updated)


def find_session(vault: Vault, thread: str) -> Session | None:
    """The live session of that name, or else the archived one."""
    found = _named(_session_facts, vault.path(vault.sessions), _IN_FOLDER, thread)
    return Session(*found) if found else None


def find_task(vault: Vault, slug: str) -> Task | None:
    found = _named(_task_facts, vault.path(TASKS), ".md", slug)
    return Task(*found) if found else None


def find_project(vault: Vault, name: str) -> Project | None:
    for archived in (False, True):
        if project := by_key(projects(vault, archived)).get(fields.name_key(name)):
            return project
    return None


def by_key(listed: list[Project]) -> dict[str, Project]:
    """Each project under every name of its. One's file name beats another's alias."""
    aliased = {key: project for project in listed for key in project.keys}
    return aliased | {fields.name_key(project.stem): project for project in listed}


def session(vault: Vault, thread: str) -> Session:
    if found := find_session(vault, thread):
        return found
    if thread in _names(vault.path(vault.sessions), _IN_FOLDER):
        files.read_if_present(vault.path(vault.sessions, thread, SESSION_FILE))  # says why it cannot be read
    raise ClewError(f"no such session: {thread} (vault {vault.id}); `clew sessions --all` lists them")


def task(vault: Vault, slug: str) -> Task:
    if found := find_task(vault, slug):
        return found
    raise ClewError(f"no task: {slug} (vault {vault.id}); `clew next` lists them")


def project(vault: Vault, name: str) -> Project:
    if found := find_project(vault, name):
        return found
    raise ClewError(f"no such project: {name} (vault {vault.id}); `clew projects` lists them")


def notes_in(
    parse: Callable[[index.File], Any], folder: str, suffix: str = ".md"
) -> list[tuple[str, str, Any]]:
    """The name and path of each note in a folder, and what `parse` makes of it."""
    if not os.path.isdir(folder):
        return []
    found = index.facts(parse, folder, [name + suffix for name in _names(folder, suffix)], whole=True)
    return [(name[: -len(suffix)], f"{folder}/{name}", facts) for name, facts in found.items()]


def _folder(vault: Vault, name: str, archived: bool) -> str:
    return vault.path(name, ARCHIVE) if archived else vault.path(name)


def _sessions_named(vault: Vault, threads: set[str], archived: bool) -> list[Session]:
    folder = _folder(vault, vault.sessions, archived)
    found = index.facts(_session_facts, folder, [thread + _IN_FOLDER for thread in threads])
    return [
        Session(name.removesuffix(_IN_FOLDER), f"{folder}/{name}", archived, *facts)
        for name, facts in found.items()
    ]


def _names(folder: str, suffix: str, only: str | None = None) -> list[str]:
    try:
        names = os.listdir(folder)
    except (FileNotFoundError, NotADirectoryError):
        return []
    if only is not None:
        entry = only + suffix.partition("/")[0]
        names = [entry] if entry in names else []
    if suffix == ".md":
        names = [name[:-3] for name in names if name.endswith(".md") and name != SESSION_FILE]
    return [
        name for name in names if name and name[0] != "." and name != ARCHIVE and not is_conflict_copy(name)
    ]


def _named(parse: Callable[[index.File], Any], live: str, suffix: str, wanted: str) -> tuple[Any, ...] | None:
    """Only names that the folder lists are tried, so that none can lead out of it."""
    key = fields.name_key(wanted)
    for folder in (live, os.path.join(live, ARCHIVE)):
        exact = _names(folder, suffix, only=wanted)
        for name in exact or sorted(n for n in _names(folder, suffix) if fields.name_key(n) == key):
            for facts in index.facts(parse, folder, [name + suffix]).values():
                return name, f"{folder}/{name}{suffix}", folder != live, *facts
    return None


def _common_facts(file: index.File, document: "Document", default: str) -> tuple[str, str, float]:
    get = document.front.get
    updated = fields.parse_date(get("updated")) or file.mtime
    return fields.status_of(get("status"), default), fields.plain_name(get("project")), updated


def _session_facts(file: index.File) -> tuple[Any, ...]:
    document = file.parsed()
    front = document.front
    return (
        *_common_facts(file, document, "active"),
        file.text.count("\n"),
        fields.plain_name(front.get("task")),
        front.get_list("repos"),
        fields.plain_name(front.get("milestone")),
    )


def _project_facts(file: index.File) -> tuple[Any, ...]:
    front = file.parsed().front
    status, kind = fields.status_of(front.get("status"), "active"), front.get("type").lower()
    return (
        status,
        kind,
        front.get_list("repos"),
        front.get_list("aliases"),
        front.get("linear"),
        front.get("moc"),
    )


def _task_facts(file: index.File) -> tuple[Any, ...]:
    document = file.parsed()
    front = document.front
    return (
        *_common_facts(file, document, "backlog"),
        document.h1.title if document.h1 else "",
        front.get_list("repos"),
        front.get("linear"),
        [fields.plain_name(blocker) for blocker in front.get_list("blocked_by")],
        fields.plain_name(front.get("session")),
        fields.plain_name(front.get("milestone")),
        *_gate(front.get("gate"), front.get("gate_date")),
    )


def _gate(condition: str, date: str) -> tuple[str, float]:
    """The date may also stand in the condition. One that cannot be read defers the task all the same."""
    if not date and (found := re.search(r"\d{4}-\d\d-\d\d", condition)):
        date = found[0]
    moment = fields.parse_date(date) or 0
    return ("" if condition == date else condition) if moment else condition or date, moment
