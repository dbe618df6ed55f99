"""Making a stash and committing it."""

import os
import re
import time
from collections.abc import Sequence
from itertools import count
from typing import NamedTuple

from clew import text
from clew.errors import ClewError, DecisionNeeded, UsageError
from clew.git import Repo
from clew.redact import scrub
from clew.stash import (
    branches,
    commit,
    filemap,
    history,
    keys,
    listing,
    packing,
    patch,
    plumbing,
    project,
    refs,
    review,
    shelf,
)
from clew.stash.filemap import Choices, FileMap
from clew.stash.packing import Load, Session
from clew.stash.project import Key
from clew.stash.shelf import Stash
from clew.vault import fields

ATTRIBUTES_PATH = f"{shelf.FOLDER}/.gitattributes"
ATTRIBUTES = """\
# A stash's files must reach every clone byte for byte.
*/** -text -filter -ident
# Two clones that each add a stash both keep their row.
/README.md merge=union
"""
# GitHub refuses a larger file, and other hosts have limits like it.
HOSTED_FILE_BYTES = 100 << 20


class Request(NamedTuple):
    slug: str
    topic: str = ""  # one line, in plaintext
    choices: Choices = Choices()
    refs: Sequence[str] = ()


class Contents(NamedTuple):
    """What the operator is told of a stash."""

    files: FileMap
    refs: list[str]
    conversations: int
    expired: int  # conversations whose transcript is gone
    filtered: list[str]


class Committed(NamedTuple):
    name: str
    path: str
    commit: str
    branch: str
    push: list[str]  # the command
    unpushed: int  # commits below the stash's own
    oversized: list[str]


class Pushed(NamedTuple):
    committed: Committed
    contents: Contents
    is_for_others: bool  # no key of this person's opens it


def encrypted(repo: Repo, session: Session, request: Request) -> Pushed:
    shared = project.load(repo.root)
    try:
        confirmed = keys.for_push(repo, shared.keys)
    except keys.NoKey as error:
        raise DecisionNeeded(_risks(repo, _load(repo, session, request), str(error))) from None
    load, recipients = gather(repo, session, request), [each.key for each in confirmed]
    with commit.turn(repo):
        stash, folder = named(repo, request.slug), commit.scratch(repo, "stash")
        packing.write_encrypted(repo, load, stash, topic_of(request), recipients, folder)
        committed = shelve(repo, folder, stash, topic_of(request), recipients)
    return Pushed(committed, contents(repo, load), not any(each.source for each in confirmed))


def preview(repo: Repo, session: Session, request: Request) -> Contents:
    return contents(repo, _load(repo, session, request))


def gather(repo: Repo, session: Session, request: Request) -> Load:
    """What would travel, once nothing is left for the operator to decide."""
    commit.check_possible(repo)
    load = _load(repo, session, request)
    if contested := load.file_map.contested:
        listed = "".join(f"\n  {filemap.shown(path)}, by {who}" for path, who in contested.items())
        raise DecisionNeeded(
            f"these files also hold another session's uncommitted edits:{listed}\n"
            "A patch takes a file whole. Should each travel with those edits (--include PATH), "
            "or stay behind (--leave PATH)? Nothing was created."
        )
    return load


def named(repo: Repo, slug: str) -> Stash:
    taken = {stash.name for stash in shelf.stashes(repo.root)}
    name = f"{time.strftime('%Y-%m-%d_%H-%M')}-{slug}"
    names = (f"{name}-{number}" if number > 1 else name for number in count(1))
    return Stash(repo.root, next(name for name in names if name not in taken))


def checked_slug(given: str) -> str:
    slug = fields.slug(given)
    if not slug or scrub(given) != given or not re.fullmatch(r"[\w -]+", given):
        raise UsageError(
            "a stash's name is plaintext in git: give two to five ordinary words, such as fix-login"
        )
    return slug


def topic_of(request: Request) -> str:
    return text.shorten(scrub(request.topic), 160) or request.slug.replace("-", " ")


def contents(repo: Repo, load: Load) -> Contents:
    own = load.session.conversations
    expired = sum(map(history.is_expired, own))
    return Contents(
        load.file_map, list(load.refs), len(own), expired, patch.filtered(repo, load.file_map.carried)
    )


def shelve(repo: Repo, folder: str, stash: Stash, topic: str, recipients: list[Key]) -> Committed:
    """Put a finished folder in its place, list it, and commit it."""
    mode = project.ENCRYPTED if recipients else project.UNENCRYPTED
    texts = {
        listing.PATH: listing.after(stash, not recipients, topic),
        shelf.SETTINGS: project.with_stash(
            keys.with_keys(project.load(repo.root), recipients), stash.name, mode
        ),
        ATTRIBUTES_PATH: shelf.read(repo.root, ATTRIBUTES_PATH) or ATTRIBUTES,
    }
    sizes = {name: os.path.getsize(os.path.join(folder, name)) for name in shelf.contents(folder)}
    oversized = [name for name, size in sizes.items() if size > HOSTED_FILE_BYTES]
    made = commit.move(repo, folder, stash, texts, f"Stash session {stash.name}")
    command = branches.push_command(repo, stash)
    unpushed = branches.unpushed(repo, f"{made}^") if command else 0
    return Committed(stash.name, stash.relative, made, repo.branch, command, unpushed, oversized)


def _load(repo: Repo, session: Session, request: Request) -> Load:
    (anchor,) = plumbing.resolve(repo, "HEAD")
    if not anchor:
        raise ClewError("this repository has no commit for a stash to be based on; make one first")
    patched = [path for arrival in session.arrivals for path in arrival.patched]
    found = filemap.build(session.journal, repo, session.conversations, patched, request.choices)
    return Load(session, anchor, found, patch.capture(repo, anchor, found.carried), refs.gather(request.refs))


def _risks(repo: Repo, load: Load, cause: str) -> str:
    return (
        f"{cause}. An unencrypted stash would put the full transcript, patch and refs in the repository as "
        f"plaintext. Nothing was created.\n\nWhat looks secret or private in this session (values withheld):\n"
        f"{review.table(packing.review_all(repo, load).exposures)}\n"
        "Scrubbing takes those out of all but the patch. It misses what has no known shape: the conversation, "
        "code, names and business details would stay readable, for good.\n\n"
        "The operator must choose, in a terminal:\n"
        "  clew stash key    make a key for this project, then push again\n"
        f"  clew stash key {keys.SOURCE_OPTIONS}    use a key that exists\n"
        "  the same push with --unencrypted    prepare a scrubbed stash, to review and then confirm"
    )
