"""One module per harness, each behind the Protocol in `protocol`."""

import importlib
import os
from typing import cast

from clew.errors import ClewError, UsageError
from clew.harnesses.protocol import Harness

NAMES = ("claude", "codex", "gemini", "copilot", "opencode", "pi", "cursor")
HEAD_BYTES = 1 << 16


def load(name: str) -> Harness:
    if name not in NAMES:
        raise UsageError(f"no harness is called {name!r}; there are {', '.join(NAMES)}")
    return cast(Harness, importlib.import_module(f"clew.harnesses.{name}"))


def file_of(transcript: str) -> str:
    """The file that holds a transcript, which may be named `path#id`."""
    return transcript if os.path.exists(transcript) else transcript.rpartition("#")[0] or transcript


def identify(transcript: str) -> Harness | None:
    """The harness that wrote this transcript."""
    path = file_of(transcript)
    if not os.path.isfile(path):
        raise ClewError(f"{transcript}: no such file")
    with open(path, "rb") as file:
        head = file.read(HEAD_BYTES)
    # Claude Code's transcripts have no header to know them by, so it is asked last.
    return next((harness for harness in map(load, reversed(NAMES)) if harness.recognises(head)), None)


def must_identify(transcript: str) -> Harness:
    if harness := identify(transcript):
        return harness
    if not os.path.getsize(file_of(transcript)):
        return load(NAMES[0])  # any of them reads an empty file as an empty conversation
    labels = ", ".join(load(name).LABEL for name in NAMES)
    raise ClewError(f"{transcript} is not a UTF-8 transcript of a harness that clew knows ({labels})")
