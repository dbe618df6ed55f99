"""A path as every worktree and machine knows it: by its repository, and from that one's top."""

import os
from collections.abc import Iterable
from typing import NamedTuple

from clew import files, git
from clew.bridge.store import storable
from clew.errors import UsageError
from clew.here import Here

WHOLE = "."
MOST = 200
LONGEST_BYTES = 1024


class Target(NamedTuple):
    repo: str
    root: str  # of the worktree that it was named in
    path: str


def covers(outer: str, inner: str) -> bool:
    return outer == WHOLE or files.is_within(inner, outer)


def overlap(one: str, other: str) -> bool:
    return covers(one, other) or covers(other, one)


def locate(here: Here, given: str) -> Target | None:
    """None for a path in no repository of this vault."""
    path = os.path.realpath(os.path.join(here.cwd, given.replace("\0", "")))
    if len(os.fsencode(path)) > LONGEST_BYTES:
        return None
    repo = git.locate(path)
    if not repo.git_dir:
        repo = here.repo
    if not files.is_within(path, repo.root) or (
        repo != here.repo and here.registry.route(repo) != here.vault
    ):
        return None
    return Target(*map(storable, (repo.id, repo.root, os.path.relpath(path, repo.root))))


def named(here: Here, given: Iterable[str]) -> list[Target]:
    """What someone typed. Whatever would quietly cover nothing is refused."""
    found = []
    for path in checked(given):
        if not (target := locate(here, os.path.expanduser(path))):
            raise UsageError(f"{path} is in no repository of the vault {here.vault.id}")
        found.append(target)
    return found


def checked(given: Iterable[str]) -> list[str]:
    paths = list(given)
    if len(paths) > MOST:
        raise UsageError(f"name at most {MOST} paths; a folder covers all that is in it")
    for path in paths:
        if not path.strip() or len(files.encode(storable(path))) > LONGEST_BYTES:
            raise UsageError(f"a path must be from 1 to {LONGEST_BYTES} bytes long")
        if "*" in path:
            raise UsageError(f"{path} is a pattern; name files, or a folder for all that is in it")
    return paths
