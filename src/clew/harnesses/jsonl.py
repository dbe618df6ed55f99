"""Streaming a transcript of one JSON record a line, from where the last reading stopped."""

import os
import re
import zlib
from collections.abc import Iterator
from io import BufferedReader

from clew.errors import ClewError
from clew.harnesses.events import Batch
from clew.harnesses.protocol import Json
from clew.harnesses.reading import MISSHAPEN, Parser, Reading, decode

MAX_LINE_BYTES = 32 << 20
BATCH_BYTES = 2 << 20
# Enough to learn whose a transcript is, so that one which is not wanted costs little.
FIRST_BATCH_BYTES = 32 << 10
FINGERPRINT_BYTES = 256
_TOKEN = rb'"(?:[^"\\]++|\\.)*+"?|\S'


def read(path: str, cursor: Json, parse: Parser) -> Iterator[Batch]:
    with open(path, "rb") as file:
        offset = cursor.get("offset", 0)
        if cursor.get("fingerprint") != _fingerprint(file, offset):
            offset, cursor = 0, {}  # rewritten: begin again, and what is known already is not stored twice
        reading = Reading(path, cursor.get("memory", {}))
        file.seek(offset)
        begun, misread = offset, 0
        batch_bytes = BATCH_BYTES if offset else FIRST_BATCH_BYTES
        while line := file.readline(MAX_LINE_BYTES):
            if len(line) == MAX_LINE_BYTES:
                while (rest := file.readline(BATCH_BYTES)) and not rest.endswith(b"\n"):
                    pass
                misread += 1
            elif not line.isspace():
                try:
                    parse(decode(line), reading)
                except MISSHAPEN:
                    if line.endswith(b"\n"):
                        misread += 1
                    elif b"}\r{" in line:
                        raise ClewError(f"the lines of {path} end in CR alone; save it with LF") from None
                    else:
                        break  # still being written
            offset = file.tell()
            if offset - begun >= batch_bytes:
                yield reading.batch(_cursor(file, offset), offset - begun, misread)
                begun, misread, batch_bytes = offset, 0, BATCH_BYTES
        if offset > begun:
            yield reading.batch(_cursor(file, offset), offset - begun, misread)


def opens_with(head: bytes, field: bytes) -> bool:
    """Whether the pattern matches the first object's own fields, with spaces and what is nested left out."""
    opening = head.removeprefix(b"\xef\xbb\xbf").lstrip()
    own, depth = [], 0
    for token in re.finditer(_TOKEN, opening) if opening.startswith(b"{") else ():
        if token[0] in b"{[]}":
            depth += 1 if token[0] in b"{[" else -1
        elif depth == 1:
            own.append(token[0])
        if not depth:
            break
    return bool(re.search(field, b"".join(own)))


def _cursor(file: BufferedReader, offset: int) -> Json:
    return {"offset": offset, "fingerprint": _fingerprint(file, offset)}


def _fingerprint(file: BufferedReader, offset: int) -> int:
    """Of the bytes at both ends of what was read."""
    length = min(offset, FINGERPRINT_BYTES)
    return zlib.crc32(os.pread(file.fileno(), length, 0) + os.pread(file.fileno(), length, offset - length))
