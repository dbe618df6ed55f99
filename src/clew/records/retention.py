"""Deleting old records, as far as git can give them back."""

import os
from datetime import date
from typing import NamedTuple

from clew import git
from clew.records import reading
from clew.records.folder import SESSIONS, Folder

# Command lines have a limit.
NAMES_PER_CALL = 500


class Pruned(NamedTuple):
    days: int
    deleted: list[str]
    unfinished: list[str]  # among the deleted
    kept: dict[str, str]  # those that are old or of no known age, and why each stays
    warning: str


def prune(folder: Folder, dry_run: bool) -> Pruned:
    config = folder.config() if folder.exists else None
    if not config or not config.resume or not config.session_retention_days:
        return Pruned(0, [], [], {}, config.problem if config else "")
    days, ages = config.session_retention_days, {name: _age(name) for name in sorted(folder.names())}
    kept = {name: "its name has no real date" for name, age in ages.items() if age is None}
    old = [name for name, age in ages.items() if age is not None and age > days]
    if not old:
        return Pruned(days, [], [], kept, config.problem)
    unfinished = {each.name for each in reading.still_open(folder)}
    kept |= _not_in_git(folder.path(SESSIONS), old)
    if len(old) == len(ages) and old[-1] in unfinished:
        kept.setdefault(old[-1], "it is the latest, and unfinished")
    deleted = [name for name in old if name not in kept]
    for name in () if dry_run else deleted:
        os.unlink(folder.path(SESSIONS, name))
    return Pruned(days, deleted, [name for name in deleted if name in unfinished], kept, config.problem)


def _age(name: str) -> int | None:
    try:
        return (date.today() - date.fromisoformat(reading.date_of(name))).days
    except ValueError:
        return None


def _not_in_git(sessions: str, names: list[str]) -> dict[str, str]:
    """Compares contents with HEAD's, since `git status` can be told to overlook a change."""
    try:
        listing = git.run(sessions, "ls-tree", "-z", "HEAD")
    except git.GitError:
        return dict.fromkeys(names, "it was never committed")
    rows = (os.fsdecode(row).partition("\t") for row in listing.split(b"\0") if row)
    committed = {name: facts.split()[2] for facts, _, name in rows}
    reasons = {name: "it was never committed" for name in names if name not in committed}
    names = [name for name in names if name in committed]
    for start in range(0, len(names), NAMES_PER_CALL):
        batch = names[start : start + NAMES_PER_CALL]
        hashes = git.run(sessions, "hash-object", "--", *batch).decode().split()
        changed = (name for name, now in zip(batch, hashes, strict=True) if now != committed[name])
        reasons |= dict.fromkeys(changed, "it has changes that are not committed")
    return reasons
