"""Starting a session, saving to it and changing its status, with all that must stay in step.

Each step is atomic and may be repeated, so a command that was killed is finished by running it again.
"""

import os

from clew import files, git
from clew.errors import ClewError, UsageError
from clew.markdown import edit
from clew.markdown.document import Document
from clew.vault import (
    catalog,
    changes,
    fields,
    meta,
    projects,
    queue,
    roster,
    scaffold,
    sessions,
    writing,
)
from clew.vault.catalog import Project, Session, Task
from clew.vault.changes import Changes
from clew.vault.registry import TASKS, Vault

# Other files depend on these, so a save cannot set them as it sets the rest.
GUARDED_FIELDS = ("thread", "status", "project")
# What a save said of the outcome, and a change to each status makes untrue.
_OVERTAKEN_OUTCOMES = {
    "active": ("completed", "aborted", "deferred"),
    "parked": ("in_progress",),
    "done": ("in_progress", "partial"),
}


def create(
    vault: Vault, thread: str, goal: str, repo: git.Repo | None, project: str | None = None
) -> Session:
    """With no `project` it joins the one that lists the repository, and with "none" it joins none.

    A task and its session share one name, so a waiting task of this name is taken up, with its project.
    """
    thread = fields.check_slug(thread, "session")
    with writing.locked(vault):
        if existing := catalog.find_session(vault, thread):
            is_same_start = sessions.read(vault, thread).goal == writing.clean_line(goal)
            if existing.status != "active" or existing.archived or not is_same_start:
                raise ClewError(
                    f"session {existing.thread} already exists; resume it, or choose another name"
                )
            _update_project(vault, existing, goal)
            _update_task(vault, existing)
            return existing
        first = Changes(last=sessions.STARTED, goal=goal)
        if (task := catalog.find_task(vault, thread)) and task.status in queue.WAITING and not task.archived:
            first = first._replace(fields={"task": task.slug})
            if project is None and catalog.find_project(vault, task.project):
                project = task.project
        parent = projects.choose(vault, project, repo)
        repos = (parent and parent.repos) or ([repo.name] if repo and repo.git_dir else [])
        session = write_new(vault, thread, parent, repos, first)
        _update_project(vault, session, goal)
        _update_task(vault, session)
        return session


def write_new(
    vault: Vault, thread: str, project: Project | None, repos: list[str], first: Changes
) -> Session:
    """The note alone."""
    moc = [project.moc] if project and project.moc else []
    links = writing.link_if_resolves(vault, [*moc, *map(writing.clean_line, repos)])
    labels = {
        "Project": projects.link(project) if project else "",
        "MOCs": links.pop(0) if moc else "",
        "Task": f"[[{thread}]]" if "task" in first.fields else "",
    }
    header = "**Goal:**" + "".join(f"   **{label}:** {value}" for label, value in labels.items() if value)
    header += f"\n**Repos:** {', '.join(links)}" if links else ""
    front: fields.Values = {
        "thread": thread,
        "project": project.name if project else "",
        "vault": vault.id,
        "status": "active",
        "aliases": [thread],
        "repos": [fields.plain_name(repo) for repo in repos] or None,
        "updated": fields.now(),
    }
    text = changes.with_fields(
        f"# {fields.GLYPHS['active']} {thread}\n{header}\n{scaffold.SESSION_SPINE}", front
    )
    writing.create(
        vault, vault.path(vault.sessions, thread, catalog.SESSION_FILE), changes.apply(text, first)
    )
    return catalog.session(vault, thread)


def save(vault: Vault, thread: str, new: Changes, status: str = "") -> Session:
    """One write to the note, which also sets `status` if that is given."""
    status = status and fields.check_status(status, tuple(fields.GLYPHS))
    if guarded := [key for key in new.fields if key.lower() in GUARDED_FIELDS]:
        raise UsageError(f"a save cannot change {guarded[0]}; see `clew set --help`")
    with writing.locked(vault):
        session = catalog.session(vault, thread)

        def alter(text: str) -> str:
            wanted = changes.without_repeats(text, new) if status == session.status else new
            text = changes.apply(edit.set_fields(text, {"updated": fields.now()}), wanted)
            if status not in ("", session.status) and "outcome" not in new.fields:
                text = _without_overtaken_outcome(text, status)
            if status:
                text = writing.with_glyph(edit.set_fields(text, {"status": status}), status, session.thread)
            return writing.with_alias(text, session.thread) if status or "aliases" in new.fields else text

        revived = session.archived and status not in ("", "done")
        if revived and session.project:
            projects.check_not_retired(catalog.find_project(vault, session.project))
        writing.change(vault, session.path, alter)
        if revived:
            writing.move(vault, os.path.dirname(session.path), vault.path(vault.sessions, session.thread))
        note = sessions.read(vault, session.thread)
        _update_project(
            vault, note.session, note.goal, touch=bool(status), aliases=note.fields.get("aliases", "")
        )
        if status:
            _update_task(vault, note.session)
        if status == "active":
            meta.set_statuses(vault, {session.thread: status})
        elif status:
            meta.record_park(vault, note)
        return note.session


def reassign(vault: Vault, thread: str, name: str) -> None:
    """Move the session, and its row, to another project or to none."""
    with writing.locked(vault):
        note = sessions.read(vault, thread)
        session = note.session
        old = catalog.find_project(vault, session.project) if session.project else None
        new = projects.choose(vault, name)
        name = new.name if new else ""
        if old and new:
            source = files.read(old.path)
            writing.change(vault, new.path, lambda text: roster.with_row_from(text, source, session.thread))
        _update_project(vault, session._replace(project=name), note.goal)
        if old and not (new and new.path == old.path):
            copy = files.read(new.path) if new else ""
            writing.change(vault, old.path, lambda text: roster.without_row(text, session.thread, copy))

        def alter(text: str) -> str:
            text = edit.set_fields(text, {"project": name})
            return changes.with_header(text, "Project", projects.link(new) if new else "")

        writing.change(vault, session.path, alter)


def unarchive_task(vault: Vault, task: Task) -> None:
    writing.move(vault, task.path, vault.path(TASKS, f"{task.slug}.md"))


def _without_overtaken_outcome(text: str, status: str) -> str:
    is_overtaken = Document(text).front.get("outcome") in _OVERTAKEN_OUTCOMES[status]
    return edit.set_fields(text, {"outcome": None}) if is_overtaken else text


def _update_project(
    vault: Vault, session: Session, goal: str, touch: bool = False, aliases: str = ""
) -> None:
    project = catalog.find_project(vault, session.project) if session.project else None
    if not project:
        return

    def alter(text: str) -> str:
        status = "archived" if session.archived else session.status
        if status in (*fields.GLYPHS, "archived"):
            name = _name_in_row(vault, Document(text), session.thread, aliases)
            text = roster.with_row(text, name, writing.clean_line(goal), status)
        return (
            edit.set_fields(text, {"updated": fields.today()}) if touch and Document(text).front.end else text
        )

    writing.change(vault, project.path, alter)


def _name_in_row(vault: Vault, project: Document, thread: str, aliases: str) -> str:
    """The row may be from before the session's folder was renamed."""
    former = (
        name
        for name in aliases.split(", ")
        if name and name != thread and not catalog.find_session(vault, name)
    )
    return next((name for name in (thread, *former) if roster.rows_of(project, name)), thread)


def _update_task(vault: Vault, session: Session) -> None:
    """A task is done when its session is, and open again when that is resumed."""
    task = catalog.find_task(vault, session.task) if session.task else None
    # The task may name it as it was called before its folder was renamed.
    owner = catalog.find_session(vault, task.session) if task and task.session else None
    if not task or (owner and owner.path != session.path):
        return
    status = "done" if session.status == "done" else "active"
    if task.status != status:
        values: fields.Values = {"status": status, "session": session.thread, "updated": fields.now()}
        writing.set_fields(vault, task.path, values)
    if task.archived and status != "done":
        unarchive_task(vault, task)
