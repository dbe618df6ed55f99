"""Which of a vault's notes belong to a repository and its projects."""

import os
from functools import cached_property
from typing import Protocol

from clew import files, git
from clew.vault import catalog, fields
from clew.vault.registry import Vault


class Filed(Protocol):
    @property
    def project(self) -> str: ...

    @property
    def repos(self) -> list[str]: ...


class Scope:
    """With no repository, or inside the vault's own folder, it is the whole vault."""

    def __init__(self, vault: Vault, repo: git.Repo | None, cwd: str) -> None:
        self.vault = vault
        self.repo = None if files.is_within(os.path.realpath(cwd), os.path.realpath(vault.root)) else repo
        self._verdicts: dict[tuple[str, ...], bool] = {}
        self._names: dict[str, bool] = {}

    def holds(self, note: Filed) -> bool:
        # Work that names no place at all could be anyone's, and would otherwise be nobody's.
        if not (self.repo and (note.project or note.repos)):
            return True
        place = (note.project, *note.repos)
        if place not in self._verdicts:
            self._verdicts[place] = self._lists_repo(note.repos) or (
                bool(note.project) and fields.name_key(note.project) in self._project_keys
            )
        return self._verdicts[place]

    def _lists_repo(self, repos: list[str]) -> bool:
        return any(map(self._is_repo, repos))

    def _is_repo(self, name: str) -> bool:
        if name not in self._names:
            self._names[name] = bool(self.repo and names_repo(name, self.repo))
        return self._names[name]

    @cached_property
    def _project_keys(self) -> set[str]:
        projects = (*catalog.projects(self.vault), *catalog.projects(self.vault, archived=True))
        return {key for project in projects if self._lists_repo(project.repos) for key in project.keys}


def names_repo(written: str, repo: git.Repo) -> bool:
    """By its name, `owner/name`, a URL or a path."""
    if written.startswith(("~", "/")):
        return git.locate(os.path.expanduser(written)).id == repo.id
    name = git.normalise_remote(written) or fields.name_key(written).removesuffix(".git")
    return name in (repo.name.casefold(), os.path.basename(repo.root).casefold()) or (
        bool(repo.remote) and f"/{repo.remote}".endswith(f"/{name}")
    )
