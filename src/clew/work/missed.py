"""Starts that found the journal locked. Each waits in a file for its conversation's next hook."""

import os
import zlib
from contextlib import suppress
from typing import cast

from clew import files, settings
from clew.harnesses.protocol import Call, Source


def keep(start: Call) -> None:
    files.write(_path(start), start.source)


def start_before(call: Call) -> Call | None:
    """It is made unheard, so that its brief is left for a hook that can still give one."""
    if call.moment == "start" or call.agent or not (source := files.read_if_present(_path(call))):
        return None
    return call._replace(moment="start", source=cast(Source, source), hears=False, edits=(), events=())


def drop(start: Call) -> None:
    with suppress(FileNotFoundError):
        os.unlink(_path(start))


def _path(call: Call) -> str:
    name = f"{zlib.crc32(files.encode(call.conversation)):08x}"
    return os.path.join(settings.data_dir(), "missed-starts", name)
