"""An unencrypted stash, in two steps. It waits outside the worktree until the operator confirms its content."""

import hashlib
import os
import shutil
from typing import NamedTuple

from clew import files
from clew.errors import ClewError
from clew.git import Repo
from clew.stash import commit, packing, push, review, shelf, sidecars
from clew.stash.packing import Session
from clew.stash.push import Committed, Contents, Request
from clew.stash.review import Exposure, Review
from clew.stash.shelf import Stash


class Draft(NamedTuple):
    name: str
    folder: str
    digest: str
    exposures: list[Exposure]
    contents: Contents


def prepare(repo: Repo, session: Session, request: Request) -> Draft:
    load, seen = push.gather(repo, session, request), Review()
    packing.check_scrubbable(load)
    seen.note_patch(repo, load.patch)
    if secrets := [exposure for exposure in seen.exposures if exposure.is_credential]:
        raise ClewError(
            f"the patch holds a secret, and a patch cannot be scrubbed:\n{review.table(secrets)}\n"
            "Take it out, --leave the file, or encrypt the stash. Nothing was created."
        )
    with commit.turn(repo):
        stash, written = push.named(repo, request.slug), commit.scratch(repo, "stash")
        packing.write_scrubbed(repo, load, stash, push.topic_of(request), seen, written)
        for earlier in drafts(repo):
            if earlier.slug == stash.slug:
                shutil.rmtree(folder_of(repo, earlier))
        os.makedirs(os.path.dirname(folder := folder_of(repo, stash)), exist_ok=True)
        os.rename(written, folder)
    return Draft(stash.name, folder, _digest(folder), seen.exposures, push.contents(repo, load))


def confirm(repo: Repo, given: str, digest: str) -> Committed:
    commit.check_possible(repo)
    with commit.turn(repo):
        stash = _find(repo, given)
        folder = folder_of(repo, stash)
        if digest != _digest(folder):
            raise ClewError(
                f"{digest} is not the digest of what is in {folder} now, so that is not what was reviewed. "
                "Push again with --unencrypted, and review what it prepares"
            )
        manifest = sidecars.parse_manifest(files.encode(files.read(os.path.join(folder, shelf.MANIFEST))))
        return push.shelve(repo, folder, stash, manifest.topic, [])


def discard(repo: Repo, given: str) -> str:
    with commit.turn(repo):
        stash = _find(repo, given)
        shutil.rmtree(folder_of(repo, stash))
    return stash.name


def drafts(repo: Repo) -> list[Stash]:
    folder = shelf.workroom(repo, "unconfirmed")
    names = os.listdir(folder) if os.path.isdir(folder) else []
    return [Stash(repo.root, name) for name in sorted(names) if shelf.is_name(name)]


def folder_of(repo: Repo, draft: Stash) -> str:
    return shelf.workroom(repo, "unconfirmed", draft.name)


def _find(repo: Repo, given: str) -> Stash:
    if found := next((draft for draft in drafts(repo) if draft.answers_to(given)), None):
        return found
    raise ClewError(
        f"no unencrypted stash called {given!r} awaits confirmation; `clew stash list` shows any that do"
    )


def _digest(folder: str) -> str:
    digest = hashlib.sha256()
    for name in shelf.contents(folder):
        with open(os.path.join(folder, name), "rb") as file:
            digest.update(os.fsencode(name) + b"\0" + hashlib.file_digest(file, "sha256").digest())
    return digest.hexdigest()[:16]
