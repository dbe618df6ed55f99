"""What changed in a repository after something was written about it."""

import os
import re
from collections.abc import Iterator
from typing import NamedTuple

from clew import git

MOST_COMMITS = 50
_CHANGES = {"D": "is gone", "A": "was added"}


class Drift(NamedTuple):
    commits: list[str]  # hash and subject, the latest first
    files: dict[str, str]  # each named file, and what became of it


def since(repo: git.Repo, moment: float, anchor: str, naming: str) -> Drift:
    """After the commit `anchor` if this clone has it, else after `moment`, to the files in the text `naming`."""
    commits: list[str] = []
    changes: list[tuple[str, str, str]] = []
    if not repo.git_dir:
        return Drift([], {})
    for entry in _log(repo, moment, anchor).split("\x01")[1:]:
        subject, _, names = entry.partition("\0")
        commits.append(subject)
        changes += _name_statuses(names)
    # A named file has a dot or a slash in it, and with none there is no need to ask.
    if re.search(r"\w[./]\w", naming):
        for change in _name_statuses(
            git.glance(repo.root, "diff-index", "-z", "-M", "--name-status", "HEAD") or ""
        ):
            if change[0] != "M" or _modified(os.path.join(repo.root, change[1])) > moment:
                changes.insert(0, change)
    files = {}
    for status, path, new_path in reversed(changes):
        if _is_named(path, naming):
            files[path] = f"moved to {new_path}" if new_path else _CHANGES.get(status, "changed")
    return Drift(commits, files)


def _log(repo: git.Repo, moment: float, anchor: str) -> str:
    if 0 < _modified(os.path.join(repo.git_dir, "logs", "HEAD")) < moment and not anchor:
        return ""  # HEAD has not moved
    log = ("log", "-z", "-M", "--name-status", "--format=%x01%h %s", f"--max-count={MOST_COMMITS}")
    anchored = (
        git.glance(repo.root, *log, f"{anchor}..HEAD") if re.fullmatch("[0-9a-f]{7,64}", anchor) else None
    )
    return (
        anchored if anchored is not None else git.glance(repo.root, *log, f"--since=@{moment + 1:.0f}") or ""
    )


def _name_statuses(listing: str) -> Iterator[tuple[str, str, str]]:
    words = iter(listing.strip("\0\n").split("\0"))
    for status in filter(None, words):
        yield status[0], next(words, ""), next(words, "") if status[0] in "RC" else ""


def _modified(path: str) -> float:
    return os.path.getmtime(path) if os.path.exists(path) else 0


def _is_named(path: str, text: str) -> bool:
    if path not in text:
        return False
    return bool(re.search(rf"(?<![\w/.-])(?:\./)?{re.escape(path)}(?![\w/-]|\.\w)", text))
