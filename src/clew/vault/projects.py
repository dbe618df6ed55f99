"""Projects: which one a repository belongs to, and making, changing and retiring them."""

import os
from collections.abc import Sequence

from clew import git
from clew.errors import ClewError, DecisionNeeded
from clew.markdown import edit
from clew.markdown.document import Document
from clew.vault import catalog, changes, fields, notes, scaffold, scope, topics, writing
from clew.vault.catalog import Project
from clew.vault.registry import PROJECTS, Vault
from clew.vault.resolve import Resolver, key


def choose(vault: Vault, name: str | None, repo: git.Repo | None = None) -> Project | None:
    """The project for new work: the one named, none for "none", or else the one that lists the repository."""
    if name is None:
        return listing(vault, repo) if repo else None
    project = None if name.lower() in ("", "none") else catalog.project(vault, name)
    check_not_retired(project)
    return project


def listing(vault: Vault, repo: git.Repo) -> Project | None:
    """The project whose `repos` names this repository. Active ones come before parked ones."""
    fitting = [
        project
        for project in catalog.projects(vault)
        if project.status != "done" and any(scope.names_repo(written, repo) for written in project.repos)
    ]
    fitting = [project for project in fitting if project.status == "active"] or fitting
    if len(fitting) > 1:
        options = "".join(f'\n  --project "{project.name}"' for project in fitting)
        raise DecisionNeeded(
            f"{len(fitting)} projects list {repo.name}. Which does this belong to?{options}\n  --project none"
        )
    return fitting[0] if fitting else None


def check_not_retired(project: Project | None) -> None:
    if project and (project.archived or project.status == "done"):
        raise ClewError(
            f'project {project.name} is retired; reopen it: clew set "{project.name}" status=active'
        )


def link(project: Project) -> str:
    """By its plain name where an alias allows, since that outlasts a change of glyph."""
    return f"[[{project.name if project.name in project.aliases else project.stem}]]"


def add(
    vault: Vault, name: str, about: str = "", repos: Sequence[str] = (), linear: str = "", moc: str = ""
) -> Project:
    name = fields.check_title(name, "project")
    title = f"{fields.GLYPHS['active']} {name}"
    front: fields.Values = {
        "type": "project",
        "status": "active",
        "vault": vault.id,
        "repos": list(repos),
        "aliases": [name],
        "linear": linear or None,
        "moc": topics.moc_link(vault, moc) if moc else None,
        "updated": fields.today(),
    }
    goal = f"**Goal:** {writing.clean_line(about)}\n" if about else ""
    body = f"# {title}\n{goal}{scaffold.PROJECT_SPINE}"
    with writing.locked(vault):
        if existing := catalog.find_project(vault, name):
            raise ClewError(f"project {existing.name} already exists: {existing.path}")
        if moc:
            topics.list_in_moc(vault, topics.find_moc(vault, moc), f"[[{name}]]", "Projects")
        writing.create(vault, vault.path(PROJECTS, f"{title}.md"), changes.with_fields(body, front))
        return catalog.project(vault, name)


def set_status(vault: Vault, name: str, status: str) -> Project:
    status = fields.check_status(status, tuple(fields.GLYPHS))
    with writing.locked(vault):
        project = catalog.project(vault, name)
        unfinished = [each for each in catalog.sessions_of(vault, project) if each.status != "done"]
        if status == "done" and unfinished:
            listed = "".join(f"\n  {session.thread} ({session.status})" for session in unfinished)
            raise ClewError(
                f"{project.name} cannot retire until these are done or in another project:{listed}"
            )
        rename_to_glyph(vault, project, status)
        return catalog.project(vault, project.name)


def rename_to_glyph(vault: Vault, project: Project, status: str) -> str:
    """Give the note that status, with its glyph in the H1 and the file's name. Returns the new path."""
    folder = os.path.dirname(project.path) if status == "done" else vault.path(PROJECTS)
    target = os.path.join(folder, f"{fields.GLYPHS[status]} {fields.without_glyph(project.stem)}.md")
    if target != project.path and os.path.lexists(target):
        raise ClewError(f"cannot rename {project.path}: {target} already exists")

    def alter(text: str) -> str:
        if status != project.status:
            text = edit.set_fields(text, {"status": status, "updated": fields.today()})
        return writing.with_alias(writing.with_glyph(text, status, project.name), project.name)

    # The alias goes in first, so that links resolve at every moment.
    writing.change(vault, project.path, alter)
    if target != project.path:
        if fields.glyph_of(project.stem):
            _follow_rename(vault, project.stem, notes.stem(target))
        writing.move(vault, project.path, target)
    return target


def _follow_rename(vault: Vault, old: str, new: str) -> None:
    """Links that spell out the old glyph would be left dangling."""

    def is_old(target: str) -> bool:
        return key(target.rpartition("/")[2]) == key(old)

    def alter(text: str) -> str:
        for link in reversed(Document(text).links()):
            if is_old(link.target):
                at = text.index(fields.glyph_of(old), link.start)
                text = edit.splice(text, at, at + 1, fields.glyph_of(new))
        return text

    for path, note in Resolver(vault).notes.items():
        if any(map(is_old, note.links)) and not fields.is_conflict_copy(path):
            writing.change(vault, vault.path(path), alter)
