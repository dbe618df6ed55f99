"""Reading a transcript that is one JSON document, which cannot be streamed."""

import os
from collections.abc import Iterator

from clew.errors import ClewError
from clew.harnesses.events import Batch
from clew.harnesses.reading import MISSHAPEN, Parser, Reading, decode

MAX_BYTES = 64 << 20


def read(path: str, parse_header: Parser, parse_message: Parser) -> Iterator[Batch]:
    """All of its `messages` every time, since any of them may have been rewritten."""
    size = os.path.getsize(path)
    if size > MAX_BYTES:
        raise ClewError(f"{path} is larger than the limit of {MAX_BYTES >> 20} MiB for one JSON document")
    reading = Reading(path, {})
    try:
        with open(path, "rb") as file:
            document = decode(file.read())
        parse_header(document, reading)
        messages = list(document["messages"])
    except RecursionError:
        raise ClewError(f"{path} is damaged: it is nested too deeply") from None
    except MISSHAPEN as error:
        raise ClewError(f"{path} is damaged, or is still being written ({error})") from None
    misread = 0
    for message in messages:
        try:
            parse_message(message, reading)
        except MISSHAPEN:
            misread += 1
    yield reading.batch({}, size, misread)
