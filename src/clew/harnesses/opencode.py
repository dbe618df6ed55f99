"""OpenCode 1 and 2. They share a command, a settings file and a database, but not its tables."""

import os
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any

from clew import processes, settings
from clew.errors import ClewError
from clew.harnesses import command_hooks, jsonl, shims
from clew.harnesses.events import Batch
from clew.harnesses.protocol import OPAQUE_DAEMON, Call, Entry, Json, Moment, Wiring

NAME = "opencode"
LABEL = "OpenCode"
PROGRAM = "opencode"
CONVERSATION_VARIABLE = "OPENCODE_SESSION_ID"
REPORTS_COMPACTION = True

MOMENTS: dict[str, Moment] = {
    "start": "start",
    "prompt": "prompt",
    "before_tool": "before_tool",
    "after_tool": "after_tool",
    "idle": "stop",
    "compacted": "start",
}


def home() -> str:
    usual = os.path.join(settings.folder_from("XDG_CONFIG_HOME", "~/.config"), "opencode")
    return settings.folder_from("OPENCODE_CONFIG_DIR", usual)


def _database() -> str:
    data = settings.folder_from("XDG_DATA_HOME", "~/.local/share")
    return os.path.join(data, "opencode", os.environ.get("OPENCODE_DB") or "opencode.db")


def transcripts() -> Iterator[str]:
    return recent("", 0)


def recent(cwd: str, since: float) -> Iterator[str]:
    if not os.path.isfile(_database()):
        return
    from clew.harnesses import opencode_store

    try:
        yield from opencode_store.listed(_database(), cwd, since)
    except ClewError:
        yield _database()  # whoever reads it will say what is wrong


def companions(transcript: str) -> list[str]:
    from clew.harnesses import opencode_store

    with suppress(ClewError):
        return opencode_store.under(transcript)
    return []


def recognises(head: bytes) -> bool:
    from clew.harnesses import foreign_database

    is_export = jsonl.opens_with(head, rb'^(?:"messages":,)?"info":(?:,|$)') and b'"ses_' in head
    return is_export or head.startswith(foreign_database.MAGIC)


def read(transcript: str, cursor: Json) -> Iterator[Batch]:
    from clew.harnesses import opencode_store

    return opencode_store.read(transcript, cursor)


def parse_hook(event: str, payload: Json) -> Call | None:
    if not (call := shims.parse(NAME, event, payload, MOMENTS)):
        return None
    from clew.harnesses import opencode_store

    if not (session := opencode_store.find(_database(), call.conversation)):
        raise ClewError(f"{_database()} has no session {call.conversation}")
    command = _client_command()
    own_process = command not in ("acp", "serve", "web")
    call = call._replace(
        conversation=session.root,
        transcript=f"{_database()}#{session.root}",
        agent=session.id if session.id != session.root else "",
        headless=command == "run" or (not own_process and session.headless),
        daemon=None if own_process else OPAQUE_DAEMON,
    )
    if call.agent:
        return call if call.moment in ("before_tool", "after_tool") else None
    if event == "compacted":
        return call._replace(source="compact")
    if event == "start" and opencode_store.has_begun(_database(), session):
        return call._replace(source="resume", hears=False)
    if event == "start":
        # /new starts as a launch does. They differ only in whether the process had a conversation before.
        return call._replace(source="clear" if own_process else "fresh", hears=False)
    # A shared server never learns that a terminal has closed, so a conversation is live only during a turn.
    return call._replace(moment="end") if event == "idle" and not own_process else call


def _client_command() -> str:
    """The subcommand that the person ran, looking through the private server that --standalone starts."""
    client = processes.caller()
    arguments = processes.arguments(client.pid) if client else []
    if client and "--stdio" in arguments:
        arguments = processes.arguments(client.parent)
    return next((word for word in arguments if word in ("acp", "run", "serve", "web")), "")


answer = shims.answer


def mcp_caller(meta: Mapping[str, Any]) -> str:
    return str(meta.get("ai.opencode/sessionID", ""))


def wiring(program: str, project: str) -> Wiring:
    folder = os.path.join(project, ".opencode") if project else home()
    config = os.path.join(project or home(), "opencode.json")
    if not os.path.exists(config) and os.path.exists(config + "c"):
        config += "c"
    return Wiring(
        [
            shims.file(os.path.join(folder, "plugins", "clew.js"), NAME, program, project),
            Entry(config, ("mcp", "clew"), {"type": "local", "command": [program, "mcp"]}),
        ],
        command_hooks.shared_skills(project),
    )
