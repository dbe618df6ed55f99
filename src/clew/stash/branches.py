"""Stashes as other branches and remotes have them."""

from collections import defaultdict
from typing import NamedTuple

from clew import git
from clew.errors import ClewError
from clew.git import Repo
from clew.stash import plumbing, shelf
from clew.stash.shelf import Stash


class Sighting(NamedTuple):
    stash: Stash
    ref: str
    is_closed: bool  # consumed or converted there

    @property
    def branch(self) -> str:
        return self.ref.split("/", 2)[2]


def sightings(repo: Repo, given: str = "") -> list[Sighting]:
    """Of every stash or just the one, on every local and remote-tracking branch."""
    listing = "--format=%(if)%(symref)%(then)%(else)%(refname)%(end)"
    refs = plumbing.line(repo, "for-each-ref", listing, "refs/heads", "refs/remotes").split()
    holders = defaultdict(list)
    for ref, tree in zip(
        refs, plumbing.resolve(repo, *(f"{ref}:{shelf.FOLDER}" for ref in refs)), strict=True
    ):
        if tree:
            holders[tree].append(ref)
    found = []
    for tree, same in holders.items():
        paths = set(plumbing.entries(repo, "ls-tree", "-r", "-z", "--name-only", tree))
        for folder in (path.removesuffix(f"/{shelf.ROUTER}") for path in paths):
            place, _, name = folder.rpartition("/")
            if shelf.is_name(name) and place in ("", shelf.BACKLOG, shelf.CONSUMED):
                is_closed = place == shelf.CONSUMED or f"{folder}/{shelf.CROSS_REFERENCE}" in paths
                found += [
                    Sighting(Stash(repo.root, name, place or shelf.ACTIVE), ref, is_closed) for ref in same
                ]
    return sorted(sighting for sighting in found if not given or sighting.stash.answers_to(given))


def locate(repo: Repo, given: str) -> Stash:
    """The stash in this worktree, or an error that says where else it is."""
    if stash := shelf.find(repo.root, given):
        return stash
    if seen := sightings(repo, given):
        where = ", ".join(sighting.branch for sighting in seen)
        raise ClewError(
            f"{seen[0].stash.name} is not checked out here; switch to or merge a branch with it: {where}"
        )
    raise ClewError(f"there is no stash {given!r} on any branch; `git fetch`, then see `clew stash list`")


def remote_of(repo: Repo, seen: list[Sighting]) -> str:
    """The remote that a stash was pushed to, or "" if it never left this clone."""
    for remote in _remotes(repo):
        if any(sighting.ref.startswith(f"refs/remotes/{remote}/") for sighting in seen):
            return remote
    # A single-branch clone keeps no record of the other branches that it pushes or pulls.
    for remote in _remotes(repo)[:1]:
        if "*" not in plumbing.line(repo, "config", "--default=", "--get", f"remote.{remote}.fetch", r"\*"):
            return remote
    return ""


def push_command(repo: Repo, stash: Stash) -> list[str]:
    """What sends the commit just made on its way. Empty if there is no remote."""
    remotes = _remotes(repo)
    if not remotes or not repo.branch:
        return ["git", "push", remotes[0], f"HEAD:refs/heads/stash/{stash.slug}"] if remotes else []
    own = plumbing.line(repo, "for-each-ref", "--format=%(push:remotename)", f"refs/heads/{repo.branch}")
    return ["git", "push", own if own in remotes else remotes[0], repo.branch]


def unpushed(repo: Repo, commit: str) -> int:
    """How many commits, up to this one, no remote is known to have."""
    return int(git.run(repo.root, "rev-list", "--count", commit, "--not", "--remotes"))


def _remotes(repo: Repo) -> list[str]:
    return sorted(plumbing.line(repo, "remote").split(), key=lambda remote: remote != "origin")
