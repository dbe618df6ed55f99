"""The log of hooks that failed. A plain file, since the failure may be the journal's."""

import os
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import NamedTuple

from clew import files, settings, text
from clew.errors import ClewError
from clew.redact import redact

KEPT_BYTES = 64 << 10


class Mishap(NamedTuple):
    at: float
    harness: str
    message: str


def path() -> str:
    return os.path.join(settings.data_dir(), "hook-failures.log")


def log(harness: str, message: str) -> None:
    line = f"{time.time():.0f}\t{text.one_line(harness)}\t{text.shorten(redact(message), 400)}\n"
    with suppress(OSError):
        os.makedirs(settings.data_dir(), 0o700, exist_ok=True)
        is_full = os.path.exists(path()) and os.path.getsize(path()) > KEPT_BYTES
        flags = os.O_WRONLY | os.O_CREAT | (os.O_TRUNC if is_full else os.O_APPEND)
        with open(os.open(path(), flags, 0o600), "wb") as file:
            file.write(line.encode("utf-8", "replace"))


@contextmanager
def logged(harness: str) -> Iterator[None]:
    """Carry on past a file that cannot be read."""
    try:
        yield
    except (ClewError, OSError, UnicodeEncodeError) as error:
        log(harness, str(error))


def read() -> list[Mishap]:
    """The oldest first."""
    lines = (line.split("\t", 2) for line in (files.read_if_present(path()) or "").splitlines())
    return [
        Mishap(float(parts[0]), *parts[1:]) for parts in lines if len(parts) == 3 and parts[0].isdecimal()
    ]
