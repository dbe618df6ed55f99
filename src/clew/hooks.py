"""`clew hook`: the door for harnesses. Whatever happens, it exits 0, and soon."""

import json
import os
import signal
import sys
from typing import NoReturn

import apsw

from clew import database, files, git, harnesses
from clew.errors import ClewError
from clew.harnesses.protocol import Harness, Json
from clew.here import Here
from clew.work import missed, moments

# A last resort. Each slow step has a much shorter limit of its own.
TIME_BOX_SECONDS = 4
LOCK_WAIT_SECONDS = 0.7
MAX_PAYLOAD_BYTES = 64 << 20


def main(words: list[str]) -> NoReturn:
    name, event = [*(word for word in words if word != "--project"), "", ""][:2]
    signal.signal(signal.SIGALRM, lambda *_: _give_up(name, f"took more than {TIME_BOX_SECONDS} s"))
    signal.alarm(TIME_BOX_SECONDS)
    database.set_patience(LOCK_WAIT_SECONDS)
    try:
        if output := _run(name, event, _payload(), "--project" in words):
            sys.stdout.write(json.dumps(output) + "\n")
            sys.stdout.flush()
    except BaseException as error:
        _give_up(name, _describe(error))
    # Everything is committed, and tearing the interpreter down would be a tenth of the hook's time.
    os._exit(0)


def _payload() -> Json:
    data = sys.stdin.buffer.read(MAX_PAYLOAD_BYTES + 1)
    if len(data) > MAX_PAYLOAD_BYTES:
        raise ClewError(f"the payload is larger than the limit of {MAX_PAYLOAD_BYTES >> 20} MiB")
    payload: Json = json.loads(data)
    return payload


def _run(name: str, event: str, payload: Json, of_project: bool) -> Json | None:
    if not payload:
        return None
    # A plugin cannot know which harness runs it. Claude Code's payloads have nothing to know them by.
    for harness in map(harnesses.load, harnesses.NAMES[::-1] if name == "auto" else [name]):
        if call := harness.parse_hook(event, payload):
            break
    else:
        return None
    # Once stored, it would fail every later start.
    if any("\0" in each for each in (call.conversation, call.cwd, call.transcript, *call.edits)):
        raise ClewError("a path or an id in the payload holds a NUL")
    # Of several hooks for one moment only one works: the person's, else the project's, else the plugin's.
    if (of_project or name == "auto") and _is_set_up(harness, ""):
        return None
    if name == "auto" and _is_set_up(harness, call.project or git.locate(call.cwd).root):
        return None
    here = Here(call.cwd, call.conversation, bounded=True)
    if moments.switch() == "off":
        moments.switched_off(call, here)
        return None
    try:
        answer = moments.handle(harness, call, here)
    except (apsw.Error, OSError, ClewError) as error:
        _log(harness.NAME, _describe(error))
        answer = moments.without_stores(call)
        if isinstance(error, apsw.BusyError) and call.moment == "start" and not answer.context:
            missed.keep(call)
    return harness.answer(call, *answer) if any(answer) else None


def _is_set_up(harness: Harness, project: str) -> bool:
    written = files.read_if_present(harness.wiring("clew", project).changes[0].path) or ""
    return f" hook {harness.NAME}" in written or f'"hook", "{harness.NAME}"' in written


def _describe(error: BaseException) -> str:
    return str(error) if isinstance(error, ClewError) else f"{type(error).__name__}: {error}"


def _log(name: str, message: str) -> None:
    from clew.journal import mishaps

    mishaps.log(name, message)


def _give_up(name: str, message: str) -> NoReturn:
    try:
        _log(name, message)
    finally:
        os._exit(0)
