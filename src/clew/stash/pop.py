"""Taking a stash up. Everything is checked before anything changes, and a pop that is killed can be run again."""

from collections.abc import Callable
from typing import NamedTuple

from clew.errors import ClewError
from clew.git import Repo
from clew.stash import (
    arrivals,
    branches,
    claim,
    commit,
    listing,
    patch,
    plumbing,
    refs,
    shelf,
    sidecars,
    tiers,
    tombstone,
)
from clew.stash.patch import Applied
from clew.stash.shelf import PATCH, Stash
from clew.stash.sidecars import Manifest, Opened
from clew.stash.tiers import Passage
from clew.vault import fields


class Options(NamedTuple):
    window: int = tiers.DEFAULT_WINDOW
    apply: bool = False
    offline: bool = False
    agent: str = ""  # the label of the harness that pops


class Popped(NamedTuple):
    name: str
    path: str
    thread: str
    passages: list[Passage]
    refs: int
    has_patch: bool
    applied: Applied | None
    anchor: str
    has_anchor: bool
    is_verified: bool  # by a manifest
    claim: str  # the ref
    remote: str  # where that was created, beside this clone
    skipped_remote: str
    push: list[str]


def pop(repo: Repo, given: str, options: Options, adopt: Callable[[Opened, list[str]], str]) -> Popped:
    """`adopt` is given the stash and the files that were patched, binds the session, and names its thread."""
    with commit.turn(repo):
        stash = branches.locate(repo, given)
        seen = branches.sightings(repo, stash.name)
        is_finishing = stash.place == shelf.CONSUMED and claim.is_unfinished(repo, stash.name)
        if not is_finishing:
            claim.check_open(repo, stash, seen)
            commit.check_possible(repo)
        opened = sidecars.open_stash(repo, stash)
        diff = opened.held[PATCH]
        trial = _try_out(repo, opened) if options.apply and diff.strip() else None
        remote = branches.remote_of(repo, seen)
        consumed = stash._replace(place=shelf.CONSUMED)
        if not is_finishing:
            _consume(repo, opened, consumed, "" if options.offline else remote, options.agent)
        applied = _apply(repo, opened, trial) if trial else None
        thread = adopt(opened, applied.paths if applied else [])
        popped = Popped(
            name=stash.name,
            path=consumed.relative,
            thread=thread,
            passages=list(tiers.passages(tiers.for_window(options.window), opened.held, opened.transcript)),
            refs=sum(name.startswith(refs.FOLDER) for name in opened.held),
            has_patch=bool(diff.strip()),
            applied=applied,
            anchor=opened.anchor,
            has_anchor=bool(plumbing.resolve(repo, f"{opened.anchor}^{{commit}}")[0]),
            is_verified=opened.manifest is not None,
            claim=f"{shelf.CLAIMS}/{stash.name}",
            remote="" if options.offline else remote,
            skipped_remote=remote if options.offline else "",
            push=branches.push_command(repo, stash),
        )
        claim.finish(repo, stash.name)
        return popped


def apply_later(repo: Repo, given: str) -> Applied:
    """The patch of a stash that was taken, here or elsewhere. That of an open one comes only with its pop."""
    with commit.turn(repo):
        stash = branches.locate(repo, given)
        if not stash.is_closed and not claim.is_taken(repo, stash.name, branches.sightings(repo, stash.name)):
            raise ClewError(f"{stash.name} has not been popped; use `clew stash pop {stash.name} --apply`")
        opened = sidecars.open_stash(repo, stash)
        if not opened.held[PATCH].strip():
            raise ClewError(f"{stash.name} holds no uncommitted work")
        return _apply(repo, opened, _try_out(repo, opened))


def _try_out(repo: Repo, opened: Opened) -> patch.Trial:
    superseded = set(opened.manifest.supersedes if opened.manifest else ())
    return patch.try_out(repo, opened.held[PATCH], opened.anchor, superseded)


def _apply(repo: Repo, opened: Opened, trial: patch.Trial) -> Applied:
    manifest = opened.manifest or Manifest(name=opened.stash.name)
    applied = patch.apply(repo, trial, manifest.patched)
    arrivals.note_patched(repo, manifest.name, applied.paths, manifest.patched + manifest.supersedes)
    return applied


def _consume(repo: Repo, opened: Opened, consumed: Stash, remote: str, agent: str) -> None:
    stone = tombstone.text(consumed.name, fields.today(), agent)
    texts = {
        f"{consumed.relative}/{shelf.TOMBSTONE}": stone,
        listing.PATH: listing.after(consumed, is_plain=not opened.keys),
    }
    with claim.taken(repo, consumed.name, remote):
        commit.move(repo, opened.stash.folder, consumed, texts, f"Pop stash {consumed.name}")
