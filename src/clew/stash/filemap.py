"""file-map.md: which uncommitted changes are this session's and travel with it, and which stay behind."""

from collections.abc import Sequence
from typing import NamedTuple

from clew import files
from clew.database import Connection
from clew.errors import ClewError
from clew.git import Repo
from clew.journal.conversations import Conversation
from clew.stash import plumbing, shelf, touches
from clew.stash.touches import CHANGED, DELETED, NEW

MOST_LISTED = 5000


class Choices(NamedTuple):
    """Files or folders, relative to the worktree."""

    add: Sequence[str] = ()
    include: Sequence[str] = ()  # even with another session's edits
    leave: Sequence[str] = ()


class FileMap(NamedTuple):
    carried: dict[str, str]  # in the patch, with what happened to each
    contested: dict[str, str]  # also edited by another session, which is named; not yet decided
    left: list[str]  # by choice
    unclaimed: list[str]  # uncommitted, and in no conversation's evidence
    foreign: list[str]  # changed only by another session
    untravelled: list[str]  # edited, but ignored by git, in a submodule or outside the worktree
    settled: list[str]  # edited, with nothing left to commit
    read: list[str]
    named: list[str]  # in commands


def build(
    db: Connection, repo: Repo, own: Sequence[Conversation], patched: Sequence[str], choices: Choices
) -> FileMap:
    dirty, renames = _dirty(repo)
    tracked = set(plumbing.entries(repo, "ls-files", "-z"))
    touched = [touch for conversation in own for touch in touches.of(db, repo, conversation)]
    edited = {touch.path for touch in touched if touch.how == "edit"}
    mine = touches.latest_changes(touched, dirty).keys() | (dirty.keys() & patched)
    mine |= {path for pair in renames if mine & set(pair) for path in pair if path in dirty}
    for given in (*choices.add, *choices.include):
        if given not in dirty and given not in tracked and plumbing.is_file(repo, given):
            dirty[given] = NEW  # git ignores it, but it was asked for by name
        mine |= _chosen(given, dirty, "add")
    left = {path for given in choices.leave for path in _chosen(given, dirty, "leave")}
    others = touches.by_others(db, repo, own, touched, dirty)
    contested = {
        path: others[path]
        for path in sorted(mine - left)
        if path in others and not _is_under(path, choices.include)
    }
    read = {touch.path for touch in touched if touch.how == "read"}
    clean = edited - dirty.keys()
    return FileMap(
        carried={path: dirty[path] for path in sorted(mine - left - contested.keys())},
        contested=contested,
        left=sorted(left),
        unclaimed=sorted(dirty.keys() - mine - left - others.keys()),
        foreign=sorted(others.keys() - mine - left),
        untravelled=sorted(path for path in clean - tracked if plumbing.is_file(repo, path)),
        settled=sorted(clean & tracked),
        read=sorted(read - edited - mine),
        named=sorted({touch.path for touch in touched} & tracked - edited - mine - read),
    )


def text(found: FileMap) -> str:
    sections = {
        "In the patch": [f"{shown(path)} ({state})" for path, state in found.carried.items()],
        "Uncommitted, but left out of the patch": list(map(shown, found.left)),
        "Edited, but not carried: ignored by git, or outside its worktree": list(
            map(shown, found.untravelled)
        ),
        "Edited, with nothing uncommitted": list(map(shown, found.settled)),
        "Read": list(map(shown, found.read)),
        "Named in commands": list(map(shown, found.named)),
    }
    parts = ["# File map\n"]
    for title, entries in sections.items():
        rest = [f"and {len(entries) - MOST_LISTED} more"] * (len(entries) > MOST_LISTED)
        if entries:
            parts.append(
                f"## {title}\n\n" + "".join(f"- {entry}\n" for entry in entries[:MOST_LISTED] + rest)
            )
    return "\n".join(parts)


def shown(path: str) -> str:
    return f"`{path}`" if path.isprintable() and "`" not in path else ascii(path)


def _dirty(repo: Repo) -> tuple[dict[str, str], list[tuple[str, str]]]:
    """Every uncommitted file, and the renames that are staged."""
    options = ("--porcelain", "-z", "--renames", "--untracked-files=all", "--ignore-submodules=all")
    entries = iter(plumbing.entries(repo, "status", *options))
    is_new: dict[str, bool] = {}
    renames = []
    for entry in entries:
        code, path = entry[:2], entry[3:]
        is_new.setdefault(path, bool(set(code) & set("?ARC")))
        if "R" in code or "C" in code:
            renames.append((origin := next(entries), path))
            is_new[origin] = False
    return {
        path: (NEW if new else CHANGED) if plumbing.is_file(repo, path) else DELETED
        for path, new in is_new.items()
        if not files.is_within(path, shelf.FOLDER) and (not new or plumbing.is_file(repo, path))
    }, renames


def _is_under(path: str, places: Sequence[str]) -> bool:
    return any(place == "." or files.is_within(path, place) for place in places)


def _chosen(given: str, dirty: dict[str, str], verb: str) -> set[str]:
    """A mistyped path is refused, or the file that was meant to stay would travel."""
    if not (paths := {path for path in dirty if _is_under(path, [given])}):
        raise ClewError(f"{given} has no uncommitted change to {verb}")
    return paths
