"""What setup has put where, kept so that it can be replaced or undone. It holds nothing of the person's."""

import json
import os
from contextlib import suppress
from typing import Any, NamedTuple

from clew import files, settings
from clew.errors import ClewError
from clew.harnesses.protocol import Entry, OwnFile
from clew.upkeep.entries import Origin

Change = Entry | OwnFile


class Hookup(NamedTuple):
    harness: str
    project: str  # empty if it holds in every folder
    program: str
    at: float  # when it last changed
    changes: list[Change]


class Receipt(NamedTuple):
    hookups: list[Hookup]
    origins: dict[str, Origin]  # by real path
    folders: list[str]  # that setup made


def path() -> str:
    return os.path.join(settings.data_dir(), "setup.json")


def load() -> Receipt:
    text = files.read_if_present(path())
    if text is None:
        return Receipt([], {}, [])
    try:
        hookups, origins, folders = json.loads(text)
        return Receipt(
            [
                Hookup(name, project, program, at, [*map(_change, changes)])
                for name, project, program, at, changes in hookups
            ],
            {os.path.realpath(file): Origin(*origin) for file, origin in origins.items()},
            folders,
        )
    except (ValueError, TypeError, AttributeError, RecursionError):
        raise ClewError(f"{path()} is damaged; delete it and run `clew setup` again") from None


def save(receipt: Receipt) -> None:
    if receipt.hookups or receipt.origins:
        files.write(path(), json.dumps(receipt), 0o600)
    else:
        with suppress(FileNotFoundError):
            os.unlink(path())


def _change(fields: list[Any]) -> Change:
    if len(fields) == len(OwnFile._fields):
        return OwnFile(*fields)
    file, keys, value, in_list = fields
    return Entry(file, tuple(keys), value, in_list)
