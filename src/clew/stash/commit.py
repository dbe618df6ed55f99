"""Changing the stash folder and committing that, wholly or not at all.

The plan of a change is saved before anything moves. A change that fails is undone at once, and one that was
killed is undone by the next stash command, unless its commit was made.
"""

import json
import os
import re
import shutil
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from typing import NamedTuple

from clew import files, git
from clew.errors import ClewError
from clew.git import Repo
from clew.stash import plumbing, shelf
from clew.stash.shelf import Stash

LOCK_SECONDS = 120
# Git would otherwise hold a large sidecar in memory, and spend its time compressing ciphertext.
_STREAMING = ("-c", "core.bigFileThreshold=16m", "-c", "core.compression=0")
_PATHS_ON_STDIN = ("--pathspec-from-file=-", "--pathspec-file-nul")
_CONVENTIONAL = r"(?:build|chore|ci|docs|feat|fix|perf|refactor|revert|style|test)(?:\([^)]*\))?!?: "
_TICKET = r"\b[A-Z][A-Z\d]+-\d+\b"
_UNDER_WAY = {
    "MERGE_HEAD": "merge",
    "CHERRY_PICK_HEAD": "cherry-pick",
    "rebase-merge": "rebase",
    "rebase-apply": "rebase",
}


class Plan(NamedTuple):
    source: str  # the folder that moves
    target: str  # where to, relative to the worktree
    untracked: list[str]  # the files that git first hears of
    was: str  # the id of what the last commit had at `target`, if anything
    texts: dict[str, tuple[str | None, str]]  # the files that are written: before, and after


@contextmanager
def turn(repo: Repo) -> Iterator[None]:
    """One stash command at a time changes a clone, in any of its worktrees."""
    with files.flocked(os.path.join(repo.common_dir, "clew-stash", "lock"), LOCK_SECONDS):
        _recover(repo)
        os.makedirs(scratch(repo))
        try:
            yield
        finally:
            shutil.rmtree(scratch(repo))


def scratch(repo: Repo, *parts: str) -> str:
    """A place that lasts for one turn."""
    return shelf.workroom(repo, "scratch", *parts)


def settle(repo: Repo) -> None:
    """Clear up after a command that was killed, so that what is read next is what was committed."""
    if os.path.exists(scratch(repo)) or os.path.exists(_plan_file(repo)):
        with turn(repo):
            pass


def check_possible(repo: Repo) -> None:
    for name, operation in _UNDER_WAY.items():
        if os.path.exists(os.path.join(repo.git_dir, name)):
            raise ClewError(
                f"a {operation} is under way, and a stash needs a commit of its own; finish it first"
            )


def move(repo: Repo, source: str, stash: Stash, texts: Mapping[str, str], message: str) -> str:
    """Move the folder `source` to the stash's place, write `texts`, and commit just that. Gives the commit."""
    if source != stash.folder and os.path.lexists(stash.folder):
        raise ClewError(f"{stash.relative} already exists")
    was = plumbing.resolve(repo, f"HEAD:{stash.relative}")[0]
    tracked = set(plumbing.entries(repo, "ls-files", "-z", "--", shelf.FOLDER, *texts))
    arriving = [*(f"{stash.relative}/{name}" for name in shelf.contents(source)), *texts]
    leaving = [path for path in tracked if files.is_within(os.path.join(repo.root, path), source)]
    before = {path: files.read_if_present(files.unlinked(repo.root, path)) for path in texts}
    untracked = [path for path in arriving if path not in tracked]
    plan = Plan(source, stash.relative, untracked, was, {path: (before[path], texts[path]) for path in texts})
    files.write(_plan_file(repo), json.dumps(plan))
    try:
        _carry_out(repo, plan)
        _commit(repo, plan, arriving + leaving, message)
    except git.GitError as error:
        cause = str(error).partition("failed:")[2].strip() or "a commit hook refused it"
        raise ClewError(f"the commit failed, so nothing was changed: {cause}") from None
    finally:
        _conclude(repo, plan, is_late=False)
    return plumbing.line(repo, "log", "-1", "--format=%h", "--", stash.relative)


def _carry_out(repo: Repo, plan: Plan) -> None:
    target = os.path.join(repo.root, plan.target)
    os.makedirs(os.path.dirname(target), exist_ok=True)
    if plan.source != target:
        shutil.move(plan.source, target)
    for path, (before, after) in plan.texts.items():
        if before != after:
            files.write(os.path.join(repo.root, path), after)


def _commit(repo: Repo, plan: Plan, paths: list[str], message: str) -> None:
    # Nothing is staged, so another agent's commit in the meantime takes none of it along.
    if plan.untracked:
        announcing = ("add", "--intent-to-add", "--force", "--sparse", *_PATHS_ON_STDIN)
        git.run(repo.root, *announcing, stdin=_literally(plan.untracked))
    committing = ("commit", "--quiet", "--only", "--message", _in_style(repo, message), *_PATHS_ON_STDIN)
    git.run(repo.root, *_STREAMING, *plumbing.ANY_LINE_ENDS, *committing, stdin=_literally(paths))
    _take_out_strays(repo, set(paths))


def _in_style(repo: Repo, message: str) -> str:
    """Where most subjects follow Conventional Commits or name a ticket, a hook may well insist on that."""
    subjects = plumbing.entries(repo, "log", "-z", "-10", "--no-merges", "--format=%s")
    if 2 * sum(bool(re.match(_CONVENTIONAL, subject)) for subject in subjects) > len(subjects):
        message = f"chore: {message[0].lower()}{message[1:]}"
    ticketed = [subject for subject in subjects if re.search(_TICKET, subject)]
    if 2 * len(ticketed) <= len(subjects):
        return message
    ticket = re.findall(_TICKET, f"{repo.branch} {ticketed[0]}")[0]
    lead = re.match(rf"\[?{_TICKET}\]?:? ", ticketed[0])
    return re.sub(_TICKET, ticket, lead[0]) + message if lead else f"{message} ({ticket})"


def _take_out_strays(repo: Repo, wanted: set[str]) -> None:
    """A hook that formats and then runs `git add` would publish the person's uncommitted work as plaintext."""
    listing = ("diff-tree", "-r", "-z", "--name-only", "--no-commit-id", "--no-renames", "HEAD")
    committed = set(plumbing.entries(repo, *listing))
    if committed <= wanted or committed.isdisjoint(wanted):  # the second is another agent's commit
        return
    env, strays = {"GIT_INDEX_FILE": scratch(repo, "amended")}, _literally(sorted(committed - wanted))
    git.run(repo.root, "read-tree", "HEAD", env=env)
    git.run(repo.root, "reset", "--quiet", *_PATHS_ON_STDIN, "HEAD^", stdin=strays, env=env)
    git.run(repo.root, "commit", "--quiet", "--amend", "--no-edit", "--no-verify", env=env)


def _conclude(repo: Repo, plan: Plan, is_late: bool) -> None:
    if plumbing.resolve(repo, f"HEAD:{plan.target}")[0] == plan.was:
        _undo(repo, plan, is_late)
    os.unlink(_plan_file(repo))


def _undo(repo: Repo, plan: Plan, is_late: bool) -> None:
    """A file that has changed since was reformatted by a hook or, if this is late, edited by the person."""
    for relative, (before, after) in plan.texts.items():
        path = os.path.join(repo.root, relative)
        now = files.read_if_present(path)
        if now != before and (now == after or not is_late):
            os.unlink(path) if before is None else files.write(path, before)
            _prune(os.path.dirname(path))
    target = os.path.join(repo.root, plan.target)
    if os.path.isdir(target) and not os.path.exists(plan.source):
        shutil.move(target, plan.source)
        _prune(os.path.dirname(target))
    forgetting = ("update-index", "--force-remove", "-z", "--stdin")
    git.run(repo.root, *forgetting, stdin=plumbing.joined(plan.untracked))


def _recover(repo: Repo) -> None:
    if saved := files.read_if_present(_plan_file(repo)):
        if os.path.exists(lock := os.path.join(repo.git_dir, "index.lock")):
            raise ClewError(
                f"an earlier stash command was cut short, and {lock} is still there. "
                "Once no git process is running, delete that file and try again"
            )
        _conclude(repo, Plan(*json.loads(saved)), is_late=True)
    shutil.rmtree(scratch(repo), ignore_errors=True)


def _prune(folder: str) -> None:
    with suppress(OSError):
        os.removedirs(folder)


def _literally(paths: list[str]) -> bytes:
    # By magic and not by the variable, which commit hooks would inherit.
    return plumbing.joined(f":(literal){path}" for path in paths)


def _plan_file(repo: Repo) -> str:
    return shelf.workroom(repo, "plan.json")
