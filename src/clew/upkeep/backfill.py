"""Reading many transcripts at once."""

import os
from collections.abc import Callable, Iterable
from typing import NamedTuple

from clew import folders, harnesses
from clew.database import Connection
from clew.errors import ClewError
from clew.harnesses.protocol import Harness
from clew.journal import ingest, unwanted


class Source(NamedTuple):
    harness: Harness
    transcript: str
    size: int


class Tally(NamedTuple):
    transcripts: int  # that had something new
    bytes: int
    misread: int
    conversations: int  # in the whole journal
    problems: list[str]


def everything(names: Iterable[str] = harnesses.NAMES) -> list[Source]:
    return [
        _source(harness, path) for harness in map(harnesses.load, names) for path in harness.transcripts()
    ]


def found_at(paths: list[str]) -> list[Source]:
    """A file must be a transcript. In a folder, other files are passed over."""
    sources = []
    for path in paths:
        if os.path.isdir(path):
            candidates = (*folders.files_under(path), *folders.files_under(path, ".json"))
            sources += [
                _source(harness, file) for file in candidates if (harness := harnesses.identify(file))
            ]
        else:
            harness = harnesses.must_identify(path)
            sources += [_source(harness, file) for file in (path, *harness.companions(path))]
    return sources


def run(db: Connection, sources: list[Source], advance: Callable[[int], None]) -> Tally:
    excluded = unwanted.excluded_folders()
    changed = total = misread = 0
    problems = []
    for source in sources:
        size = 0
        try:
            for batch in ingest.batches(db, source.harness, source.transcript, excluded):
                size, misread = size + batch.size, misread + batch.misread
                advance(batch.size)
        except (ClewError, PermissionError) as error:  # one bad file should not hold up the rest
            problems.append(str(error))
        except UnicodeEncodeError:
            problems.append(f"the name {source.transcript!a} is not valid UTF-8; rename the file")
        advance(max(0, source.size - size))
        changed, total = changed + bool(size), total + size
    held = db.execute("SELECT count(*) FROM conversations WHERE updated").get
    return Tally(changed, total, misread, held, problems)


def _source(harness: Harness, transcript: str) -> Source:
    return Source(harness, transcript, os.path.getsize(transcript) if os.path.isfile(transcript) else 0)
