"""Gathering what a stash holds, and writing it into a folder."""

import functools
import os
import time
from collections.abc import Callable, Iterator
from typing import NamedTuple

import msgspec

from clew import files
from clew.database import Connection
from clew.errors import ClewError
from clew.git import Repo
from clew.journal.conversations import Conversation
from clew.redact import redact, scrub
from clew.stash import filemap, patch, refs, router, shelf, sidecars, transcript
from clew.stash.arrivals import Arrival
from clew.stash.filemap import FileMap
from clew.stash.project import Key
from clew.stash.review import Review
from clew.stash.shelf import FILE_MAP, GIT_TAG, MANIFEST, PATCH, RESUME, TRANSCRIPT, Stash
from clew.stash.sidecars import Intent, Manifest
from clew.text import encodable

# Given the name of a file and some of its text, gives the text that may be stored.
Cleaner = Callable[[str, str], str]


class Session(NamedTuple):
    journal: Connection
    conversations: list[Conversation]  # the oldest first
    intent: Intent
    resume: str
    arrivals: list[Arrival]  # of its earlier stashes, in this worktree


class Load(NamedTuple):
    """Everything that goes into a stash, but for the transcript, which is streamed."""

    session: Session
    anchor: str
    file_map: FileMap
    patch: bytes
    refs: dict[str, bytes]


def write_encrypted(repo: Repo, load: Load, stash: Stash, topic: str, keys: list[Key], folder: str) -> None:
    writer = sidecars.Writer(folder, [key.public_key for key in keys])
    if load.refs:
        writer.add(refs.ARCHIVE, [refs.pack(load.refs)])
    _write(repo, load, stash, topic, keys, writer, lambda _, words: redact(words))


def write_scrubbed(repo: Repo, load: Load, stash: Stash, topic: str, review: Review, folder: str) -> None:
    writer = sidecars.Writer(folder, [])
    for name, data in load.refs.items():
        writer.add(scrub(name), [files.encode(review.scrub(name, files.decode(data)))])
    _write(repo, load, stash, topic, [], writer, review.scrub)


def check_scrubbable(load: Load) -> None:
    if binary := [name for name, data in load.refs.items() if b"\0" in data]:
        raise ClewError(
            f"{binary[0]} is not UTF-8 text, so it cannot be scrubbed; leave it out, or encrypt the stash"
        )


def review_all(repo: Repo, load: Load) -> Review:
    """Look through everything, and write nothing."""
    review = Review()
    review.note_patch(repo, load.patch)
    for name, data in load.refs.items():
        review.scrub(name, files.decode(data))
    _texts(load, review.scrub)
    for _ in _transcript(load, review.scrub):
        pass
    return review


def _texts(load: Load, clean: Cleaner) -> dict[str, bytes]:
    written = {
        RESUME: load.session.resume,
        FILE_MAP: filemap.text(load.file_map),
        GIT_TAG: f"{load.anchor}\n",
    }
    return {name: clean(name, words).encode("utf-8", "replace") for name, words in written.items()}


def _transcript(load: Load, clean: Cleaner) -> Iterator[bytes]:
    session = load.session
    cleaner = functools.partial(clean, TRANSCRIPT)
    return transcript.chunks(session.journal, session.conversations, session.intent, cleaner)


def _write(
    repo: Repo, load: Load, stash: Stash, topic: str, keys: list[Key], writer: sidecars.Writer, clean: Cleaner
) -> None:
    held = _texts(load, clean) | {PATCH: load.patch}
    for name, data in held.items():
        writer.add(name, [data])
    writer.add(TRANSCRIPT, _transcript(load, clean))
    writer.finish(
        Manifest(
            name=stash.name,
            topic=topic,
            created=round(time.time()),
            session=_cleaned(load.session.intent, clean),
            conversations=[conversation.id for conversation in load.session.conversations],
            patched=patch.hashes(repo, load.file_map.carried),
            supersedes=sorted({each for arrival in load.session.arrivals for each in arrival.hashes}),
        )
    )
    words = router.text(stash, keys, list(writer.sha256), held, writer.transcript)
    sidecars.check_router(words, f"the new {shelf.ROUTER}")
    files.write(os.path.join(writer.folder, shelf.ROUTER), words)


def _cleaned(intent: Intent, clean: Cleaner) -> Intent:
    def safe(words: str) -> str:
        return encodable(clean(MANIFEST, words))

    values = msgspec.structs.asdict(intent).items()
    cleaned = {name: safe(value) if isinstance(value, str) else [*map(safe, value)] for name, value in values}
    return msgspec.convert(cleaned, Intent)
