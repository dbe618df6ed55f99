"""Which uncommitted changes are this session's. Its own evidence decides, never a file's time."""

import fnmatch
import os
import time
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from clew import files, harnesses
from clew.database import Connection
from clew.errors import ClewError
from clew.git import Repo
from clew.harnesses.events import NOT_RUN
from clew.journal import conversations, evidence, ingest
from clew.journal.conversations import Conversation
from clew.stash import mentions, plumbing, shelf

MOST_LISTED = 5000
NEW, CHANGED, DELETED = "new", "changed", "deleted"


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
    untravelled: list[str]  # edited, but ignored by git, in a submodule or outside the worktree
    settled: list[str]  # edited, with nothing left to commit
    read: list[str]
    named: list[str]  # in commands


class _Touch(NamedTuple):
    path: str  # relative to the worktree if it lies inside
    at: float
    event: int  # tells it from any other at that time, also in a fork's copy
    how: str  # "edit", or "shell" for a glob or folder that a command changed, or "named"


def build(db: Connection, repo: Repo, own: Sequence[Conversation], choices: Choices) -> FileMap:
    dirty, renames = _dirty(repo)
    tracked = set(plumbing.entries(repo, "ls-files", "-z"))
    touches = [touch for conversation in own for touch in _touches(db, repo, conversation)]
    edited = {touch.path for touch in touches if touch.how == "edit"}
    mine = set(_latest_changes(touches, dirty))
    mine |= {path for pair in renames if mine & set(pair) for path in pair if path in dirty}
    for given in (*choices.add, *choices.include):
        mine |= _chosen(repo, given, dirty, tracked)
    left = {path for path in dirty if _is_under(path, choices.leave)}
    others = _uncommitted(repo, dict(_changed_by_others(db, repo, own, touches, dirty)))
    contested = {
        path: others[path]
        for path in sorted(mine - left)
        if path in others and not _is_under(path, choices.include)
    }
    read = {
        _placed(repo, conversation.root, path)
        for conversation in own
        for path in evidence.files_touched(db, conversation, "read")
    }
    clean = edited - dirty.keys()
    return FileMap(
        carried={path: dirty[path] for path in sorted(mine - left - contested.keys())},
        contested=contested,
        left=sorted(left),
        unclaimed=sorted(dirty.keys() - mine - left - others.keys()),
        untravelled=sorted(path for path in clean - tracked if plumbing.is_file(repo, path)),
        settled=sorted(clean & tracked),
        read=sorted(read - edited - mine),
        named=sorted({touch.path for touch in touches} & tracked - edited - mine - read),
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


def _placed(repo: Repo, root: str, path: str) -> str:
    return os.path.join(root, path).removeprefix(repo.root + "/")


def _touches(db: Connection, repo: Repo, conversation: Conversation) -> Iterator[_Touch]:
    query = (
        "SELECT kind, text, at, digest FROM events WHERE conversation = ? AND "
        "(kind = 'edit' AND coalesce(status, 0) = 0 OR kind = 'command' AND status IS NOT ?)"
    )
    cwd = os.path.realpath(conversation.cwd)
    for kind, words, at, event in db.execute(query, (conversation.number, NOT_RUN)):
        if kind == "edit":
            yield _Touch(_placed(repo, conversation.root, words), at, event, "edit")
            continue
        for path, is_changed in mentions.in_script(words, cwd):
            yield _Touch(_placed(repo, "", path), at, event, "shell" if is_changed else "named")


def _latest_changes(touches: Sequence[_Touch], dirty: dict[str, str]) -> dict[str, float]:
    """When each of the uncommitted files was last changed by these."""
    latest: dict[str, float] = {}
    distinct = {(touch.path, touch.how): touch.at for touch in sorted(touches, key=lambda touch: touch.at)}
    for (given, how), at in distinct.items():
        paths = [given] if how != "named" and given in dirty else []
        if how == "shell" and not paths:
            # Moving or removing a folder makes files new or deleted, and changes none.
            paths = fnmatch.filter(dirty, given) if "*" in given else []
            paths += (path for path in dirty if path.startswith(given + "/") and dirty[path] != CHANGED)
        for path in paths:
            latest[path] = max(at, latest.get(path, 0))
    return latest


def _changed_by_others(
    db: Connection, repo: Repo, own: Sequence[Conversation], mine: list[_Touch], dirty: dict[str, str]
) -> Iterator[tuple[str, tuple[str, float]]]:
    """Each file with who changed it and when, the latest last."""
    numbers, events = {each.number for each in own}, {(touch.at, touch.event) for touch in mine}
    # An agent that began elsewhere may have written here too.
    nearby = conversations.select(
        db, "root = ? OR updated > ?", repo.root, time.time() - ingest.RECENT_SECONDS
    )
    found = []
    for other in (each for each in nearby if dirty and each.number not in numbers):
        touches = [touch for touch in _touches(db, repo, other) if (touch.at, touch.event) not in events]
        who = f"{harnesses.load(other.harness).LABEL} {other.short_id}"
        found += [(path, (who, at)) for path, at in _latest_changes(touches, dirty).items()]
    yield from sorted(found, key=lambda entry: entry[1][1])


def _uncommitted(repo: Repo, changes: dict[str, tuple[str, float]]) -> dict[str, str]:
    """Who made each change that no later commit to its file has taken in. One with no known time counts."""
    committed: dict[str, int] = {}
    if times := [at for _, at in changes.values() if at]:
        log = ("log", "-z", "--name-only", "--no-renames", "--format=/%ct", f"--max-age={int(min(times))}")
        moment = 0
        for entry in plumbing.entries(repo, *log):
            if entry.startswith("/"):  # as no path does
                moment = int(entry[1:])
            else:
                committed.setdefault(entry.removeprefix("\n"), moment)
    return {path: who for path, (who, at) in changes.items() if not at or committed.get(path, 0) <= at}


def _is_under(path: str, places: Sequence[str]) -> bool:
    return any(place == "." or files.is_within(path, place) for place in places)


def _chosen(repo: Repo, given: str, dirty: dict[str, str], tracked: set[str]) -> set[str]:
    if given not in dirty and given not in tracked and plumbing.is_file(repo, given):
        dirty[given] = NEW  # git ignores it, but it was asked for by name
    if not (paths := {path for path in dirty if _is_under(path, [given])}):
        raise ClewError(f"{given} has no uncommitted change to add")
    return paths
