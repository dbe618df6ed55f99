"""One pop only. Popping or converting claims a stash by a ref, in the clone and on the stash's remote."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import NamedTuple

from clew import files, git
from clew.errors import ClewError, DecisionNeeded
from clew.git import Repo
from clew.redact import redact
from clew.stash import branches, plumbing, shelf
from clew.stash.branches import Sighting
from clew.stash.shelf import Stash

# Refs under refs/worktree/ belong to one worktree, so only the one whose pop was killed can finish it.
UNFINISHED = "refs/worktree/clew/popping"
REMOTE_SECONDS = 30


class Claim(NamedTuple):
    name: str
    remote: str  # empty if it is made in this clone only
    commit: str

    @property
    def ref(self) -> str:
        return f"{shelf.CLAIMS}/{self.name}"


def is_unfinished(repo: Repo, name: str) -> bool:
    """Whether a pop in this worktree won the stash, and was then cut short."""
    holder, own = _holder_and_own(repo, name)
    return bool(own) and holder == own


def is_taken(repo: Repo, name: str, seen: list[Sighting]) -> bool:
    """By any pop or conversion, on whichever branch or clone."""
    if any(sighting.is_closed for sighting in seen) or _holder_and_own(repo, name)[0]:
        return True
    remote = branches.remote_of(repo, seen)
    return bool(remote and _holder_on_remote(repo, Claim(name, remote, "")))


def names_under(repo: Repo, refs: str) -> set[str]:
    return set(plumbing.line(repo, "for-each-ref", "--format=%(refname:lstrip=-1)", refs).split())


def check_open(repo: Repo, stash: Stash, seen: list[Sighting]) -> None:
    """Stop if this clone knows that the stash was taken."""
    name = stash.name
    if stash.is_closed:
        how = "popped" if stash.place == shelf.CONSUMED else "converted"
        raise ClewError(f"{name} was already {how}; {_still_readable(name)}")
    if closed := [sighting.branch for sighting in seen if sighting.is_closed]:
        raise ClewError(f"{name} was already popped or converted, on {closed[0]}; {_still_readable(name)}")
    holder, own = _holder_and_own(repo, name)
    if holder and holder != own:
        raise ClewError(f"{name} was already popped in this clone; {_still_readable(name)}")


@contextmanager
def taken(repo: Repo, name: str, remote: str) -> Iterator[None]:
    """The claim is given back if what is done under it fails."""
    claim = Claim(name, remote, _holder_and_own(repo, name)[1] or _begin(repo, name))
    if remote:
        _take_on_remote(repo, claim)
    git.run(repo.root, "update-ref", claim.ref, claim.commit)
    try:
        yield
    except ClewError:
        _release(repo, claim)
        raise


def finish(repo: Repo, name: str) -> None:
    git.run(repo.root, "update-ref", "-d", f"{UNFINISHED}/{name}")


def _release(repo: Repo, claim: Claim) -> None:
    """If the remote cannot be told, the claim stays for this worktree to use again."""
    with suppress(git.GitError):
        if claim.remote:
            _push(repo, claim, f":{claim.ref}", expected=claim.commit)
        git.run(repo.root, "update-ref", "-d", claim.ref)
        finish(repo, claim.name)


def _holder_and_own(repo: Repo, name: str) -> list[str]:
    """The commit of the claim that won in this clone, and that of this worktree's own attempt."""
    return plumbing.resolve(repo, f"{shelf.CLAIMS}/{name}", f"{UNFINISHED}/{name}")


def _begin(repo: Repo, name: str) -> str:
    # Pushing the object that a ref already holds succeeds, so no two pops may make the same commit.
    message = f"Pop {name}\n\nNonce: {os.urandom(16).hex()}"
    commit = plumbing.line(repo, "commit-tree", "-m", message, plumbing.line(repo, "mktree"))
    git.run(repo.root, "update-ref", f"{UNFINISHED}/{name}", commit)
    return commit


def _take_on_remote(repo: Repo, claim: Claim) -> None:
    try:
        _push(repo, claim, f"{claim.commit}:{claim.ref}", expected="")
    except git.GitError as error:
        holder = _holder_on_remote(repo, claim)
        if not holder:
            raise DecisionNeeded(
                f"cannot create {claim.ref} on {claim.remote}, so another clone may have popped this stash. "
                f"Nothing was changed.\n{redact(str(error))}\n"
                "Try again later, or go ahead anyway by adding --offline?"
            ) from None
        if holder != claim.commit:
            finish(repo, claim.name)
            raise ClewError(
                f"{claim.name} was already popped in another clone, or converted there: {claim.remote} has "
                f"{claim.ref}; {_still_readable(claim.name)}"
            ) from None


def _push(repo: Repo, claim: Claim, refspec: str, expected: str) -> None:
    # A pre-push hook has nothing to check in an empty commit, and may run a whole test suite.
    alone = ("--no-verify", "--no-follow-tags", "--recurse-submodules=no")
    lease = f"--force-with-lease={claim.ref}:{expected}"
    git.run(repo.root, "push", "--quiet", *alone, lease, "--", claim.remote, refspec, timeout=REMOTE_SECONDS)


def _holder_on_remote(repo: Repo, claim: Claim) -> str:
    try:
        listed = git.run(repo.root, "ls-remote", "--", claim.remote, claim.ref, timeout=REMOTE_SECONDS)
    except git.GitError:
        return ""
    return files.decode(listed).partition("\t")[0]


def _still_readable(name: str) -> str:
    return f"`clew stash show {name}` still reads it, and `clew stash apply {name}` gives its patch"
