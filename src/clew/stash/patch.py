"""Taking uncommitted work as a patch, and putting it into another tree. Neither touches the real index."""

import hashlib
import os
import shutil
import tempfile
from collections.abc import Collection, Sequence
from typing import NamedTuple

from clew import files, git
from clew.errors import ClewError
from clew.git import Repo
from clew.stash import commit, plumbing, shelf
from clew.stash.shelf import PATCH
from clew.stash.sidecars import LIMITS

MAX_FILES = 5000
# Whatever the person's settings say, apply it to the byte.
_APPLY = ("apply", "--whitespace=nowarn", "--no-ignore-whitespace")
# A pointer would be of no use elsewhere, since no server has the content of a file that was never committed.
_WITHOUT_LFS = ("-c", "filter.lfs.process=", "-c", "filter.lfs.clean=", "-c", "filter.lfs.required=false")


class Trial(NamedTuple):
    """A patch that is known to apply: the files that it concerns as trees, before and after."""

    before: str
    after: str
    env: dict[str, str]  # leads git to the index and the objects of the trial


class Applied(NamedTuple):
    paths: list[str]  # none if the tree had the work already
    differing: list[str]  # from the files that were stashed: merged with other changes, or converted by git


def capture(repo: Repo, anchor: str, paths: Collection[str]) -> bytes:
    """From the anchor to what is on disk, staged or not. No content enters git's object store."""
    if not paths:
        return b""
    present = [path for path in paths if plumbing.is_file(repo, path)]
    size = sum(os.lstat(os.path.join(repo.root, path)).st_size for path in present)
    if len(paths) > MAX_FILES or size > LIMITS[PATCH]:
        limits = f"{MAX_FILES} files and {LIMITS[PATCH] >> 20} MiB"
        raise ClewError(
            f"the uncommitted work is over the limit of {limits}; commit some of it, or use --leave"
        )
    with tempfile.TemporaryDirectory() as folder:
        env = plumbing.LITERAL | {"GIT_INDEX_FILE": os.path.join(folder, "index"), "GIT_DIFF_OPTS": ""}
        git.run(repo.root, "read-tree", anchor, env=env)
        if present:
            git.run(repo.root, "add", "--intent-to-add", "--force", "--sparse", "--", *present, env=env)
        exact = ("--patch", "--binary", "--full-index", "--find-renames", "--no-ext-diff", "--no-textconv")
        return git.run(repo.root, *_WITHOUT_LFS, "diff-index", *exact, anchor, "--", *paths, env=env)


def contents(repo: Repo, path: str) -> bytes | None:
    """None unless it is a regular file."""
    path = os.path.join(repo.root, path)
    if os.path.islink(path) or not os.path.isfile(path):
        return None
    with open(path, "rb") as file:
        return file.read()


def hashes(repo: Repo, paths: Collection[str]) -> list[str]:
    return sorted(_hash(path, data) for path in paths if (data := contents(repo, path)) is not None)


def filtered(repo: Repo, paths: Collection[str]) -> list[str]:
    """The files of which a patch holds only what a filter, such as nbstripout, gives git."""
    said = plumbing.entries(repo, "check-attr", "-z", "--stdin", "filter", stdin=plumbing.joined(paths))
    return [
        path
        for path, value in zip(said[::3], said[2::3], strict=True)
        if value not in ("unspecified", "unset", "lfs")
    ]


def try_out(repo: Repo, patch: bytes, anchor: str, superseded: set[str]) -> Trial:
    """Merge the patch with the files as they are now, apart from them. It lasts as long as the turn.

    A file whose hash is among the `superseded` is an earlier state of this same work, and gives way.
    """
    paths = _paths(repo, patch)
    os.makedirs(objects := commit.scratch(repo, "objects"))
    files.write(os.path.join(objects, "info", "alternates"), os.path.join(repo.common_dir, "objects\n"))
    env = {"GIT_INDEX_FILE": commit.scratch(repo, "before"), "GIT_OBJECT_DIRECTORY": objects}
    present = plumbing.joined(path for path in paths if plumbing.is_file(repo, path))
    git.run(
        repo.root, *plumbing.ANY_LINE_ENDS, "update-index", "--add", "-z", "--stdin", stdin=present, env=env
    )
    before = plumbing.line(repo, "write-tree", env=env)
    merging = env | {"GIT_INDEX_FILE": shutil.copy(env["GIT_INDEX_FILE"], commit.scratch(repo, "after"))}
    if outdated := [path for path in paths if superseded and superseded & {*hashes(repo, [path])}]:
        git.run(repo.root, "reset", "--quiet", "HEAD", "--", *outdated, env=merging | plumbing.LITERAL)
    try:
        # `--3way --check` would pass a patch that conflicts, so it is really applied.
        git.run(repo.root, *_APPLY, "--cached", "--3way", stdin=patch, env=merging)
        trial = Trial(before, plumbing.line(repo, "write-tree", env=merging), env)
        _check_out(repo, trial, "--dry-run")
    except git.GitError as error:
        if _is_in_tree(repo, patch):
            return Trial(before, before, env)
        raise ClewError(_conflict(repo, str(error), anchor)) from None
    _check_filters(repo, trial)
    return trial


def apply(repo: Repo, trial: Trial, stashed: Sequence[str]) -> Applied:
    """`stashed` has the hashes of the files as they were when stashed, if those are known."""
    _check_out(repo, trial)
    changes = _changes(repo, trial)
    differing = [
        path
        for path, status in changes.items()
        if stashed and not _made_exact(repo, path, status == "A", stashed)
    ]
    return Applied(list(changes), differing)


def targets(repo: Repo, patch: bytes, *options: str) -> list[str]:
    """The file that each part of the patch writes, in order."""
    try:
        listed = plumbing.entries(repo, *_APPLY, "--numstat", "-z", *options, stdin=patch) if patch else []
    except git.GitError as error:
        raise ClewError(f"{PATCH} is not a patch that git can read: {error}") from None
    return [entry.split("\t", 2)[2] for entry in listed]


def _paths(repo: Repo, patch: bytes) -> set[str]:
    paths = {*targets(repo, patch), *targets(repo, patch, "--reverse")}  # with the old names of renamed files
    for path in paths:
        if {"", ".", "..", ".git"} & set(path.lower().split("/")) or files.is_within(path, shelf.FOLDER):
            raise ClewError(
                f"{PATCH} would write {path!r}, which is outside the files that a session may change"
            )
        files.contained(repo.root, os.path.dirname(path))
    return paths


def _changes(repo: Repo, trial: Trial) -> dict[str, str]:
    """Each file that the trial changes, with git's letter for how."""
    listing = ("diff-tree", "-r", "-z", "--name-status", trial.before, trial.after)
    said = plumbing.entries(repo, *listing, env=trial.env)
    return dict(zip(said[1::2], said[::2], strict=True))


def _check_filters(repo: Repo, trial: Trial) -> None:
    """A dry run tries no filter, and git removes the old file before it finds that one fails."""
    for path in filtered(repo, [path for path, how in _changes(repo, trial).items() if how != "D"]):
        try:
            git.run(repo.root, "cat-file", "--filters", f"{trial.after}:{path}", env=trial.env)
        except git.GitError as error:
            raise ClewError(
                f"the git filter of {path!r} fails here, so nothing was changed: {error}"
            ) from None


def _check_out(repo: Repo, trial: Trial, *options: str) -> None:
    # Commit hooks may have set files aside and put them back, which changes their times.
    git.run(repo.root, "update-index", "-q", "--refresh", env=trial.env)
    two_way = ("-m", "-u", "--no-sparse-checkout", *options, trial.before, trial.after)
    git.run(repo.root, "read-tree", *two_way, env=trial.env)


def _is_in_tree(repo: Repo, patch: bytes) -> bool:
    try:
        git.run(repo.root, *_WITHOUT_LFS, *_APPLY, "--reverse", "--check", stdin=patch)
    except git.GitError:
        return False
    return True


def _conflict(repo: Repo, said: str, anchor: str) -> str:
    causes = [
        line for line in said.partition("failed: ")[2].split("\n") if line.startswith(("U ", "error: "))
    ]
    listed = "".join(f"\n  {'conflict in ' + line[2:] if line[0] == 'U' else line}" for line in causes[:20])
    has_anchor = plumbing.resolve(repo, f"{anchor}^{{commit}}")[0]
    base = f"commit {anchor[:12]}" + ("" if has_anchor else ", which this clone lacks; fetch it")
    return (
        f"the patch conflicts with this tree, which was left as it is:{listed or ' ' + said}\nIt was made on {base}. "
        "Set your own changes aside and try again, or go without --apply and merge by hand from "
        f"`clew stash show NAME {PATCH}`"
    )


def _made_exact(repo: Repo, path: str, is_new: bool, stashed: Sequence[str]) -> bool:
    """Git may have converted line ends on the way. They are put back, unless git would take that for an edit."""
    data = contents(repo, path)
    if data is None or _hash(path, data) in stashed:
        return True
    plain = data.replace(b"\r\n", b"\n")
    for original in (plain, plain.replace(b"\n", b"\r\n")):
        if _hash(path, original) in stashed and (
            is_new or _blob(repo, path, original) == _blob(repo, path, data)
        ):
            return files.write(os.path.join(repo.root, path), original)
    return False


def _blob(repo: Repo, path: str, data: bytes) -> bytes:
    return git.run(repo.root, "hash-object", "--stdin", f"--path={path}", stdin=data)


def _hash(path: str, data: bytes) -> str:
    return hashlib.sha256(os.fsencode(path) + b"\0" + data).hexdigest()
