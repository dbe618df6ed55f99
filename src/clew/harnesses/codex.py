"""Codex CLI."""

import os
import re
import time
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any

from clew import folders, settings
from clew.errors import ClewError
from clew.harnesses import command_hooks, foreign_database, jsonl, patches
from clew.harnesses.events import Batch
from clew.harnesses.protocol import Call, Daemon, Entry, Json, Wiring

NAME = "codex"
LABEL = "Codex"
PROGRAM = "codex"
CONVERSATION_VARIABLE = "CODEX_SESSION_ID"
REPORTS_COMPACTION = True

DAY = 86400


def home() -> str:
    return settings.folder_from("CODEX_HOME", "~/.codex")


def transcripts() -> Iterator[str]:
    for folder in ("archived_sessions", "sessions"):
        yield from folders.files_under(os.path.join(home(), folder))


def recent(cwd: str, since: float) -> Iterator[str]:
    sessions = os.path.join(home(), "sessions")
    for day in range(int(since), int(time.time()) + DAY, DAY):
        yield from folders.files_in(os.path.join(sessions, time.strftime("%Y/%m/%d", time.localtime(day))))


def companions(transcript: str) -> list[str]:
    """Subagents' files lie among all the others, where `recent` finds them."""
    return []


def recognises(head: bytes) -> bool:
    return bool(
        re.search(rb'"(?:type" *: *"(?:session_meta|response_item|event_msg)"|record_type" *:)', head)
    )


def read(transcript: str, cursor: Json) -> Iterator[Batch]:
    from clew.harnesses import codex_records

    return jsonl.read(transcript, cursor, codex_records.parse)


def parse_hook(event: str, payload: Json) -> Call | None:
    # Other harnesses' payloads look the same, but for the transcript's name.
    if not os.path.basename(payload.get("transcript_path") or "rollout-").startswith("rollout-"):
        return None
    if "timestamp" in payload or "cursor_version" in payload:
        return None
    if not (call := command_hooks.parse(event, payload)):
        return None
    arguments = command_hooks.client_arguments()
    patch = payload["tool_input"]["command"] if payload.get("tool_name") == "apply_patch" else ""
    return call._replace(
        edits=tuple(patches.edits(patch, call.cwd)),
        headless="exec" in arguments,
        daemon=Daemon(made_at, _terminal_of, _loaded) if "app-server" in arguments else None,
    )


def made_at(id: str) -> float:
    """The time within a version 7 UUID, as Codex's ids are; 0 for any other."""
    digits = id.replace("-", "")
    return int(digits[:12], 16) / 1000 if len(digits) == 32 and digits[12] == "7" else 0


def _terminal_of(id: str) -> str:
    """The daemon's debug log names each terminal's connection, some ten seconds after the event."""
    query = (
        "SELECT process_uuid, feedback_log_body FROM logs WHERE thread_id = ? AND instr(feedback_log_body, ?)"
    )
    mark = "app_server.connection_id="
    # The log is no promised interface, and may not be there.
    with (
        suppress(ClewError),
        foreign_database.opened(os.path.join(home(), "logs_2.sqlite"), ("logs",)) as log,
    ):
        for daemon, line in log.execute(query, (id, mark)):
            if number := re.match(r"\d+", line.partition(mark)[2]):
                return f"{daemon} {number[0]}"
    return ""


def _loaded() -> list[str]:
    locks = folders.files_in(os.path.join(home(), "thread-writer-locks"), ".lock")
    ids = (os.path.basename(path).removesuffix(".lock") for path in locks)
    return [id for id in ids if not id.startswith(".")]


answer = command_hooks.answer


def mcp_caller(meta: Mapping[str, Any]) -> str:
    return str(meta.get("x-codex-turn-metadata", {}).get("session_id", ""))


def wiring(program: str, project: str) -> Wiring:
    folder = os.path.join(project, ".codex") if project else home()
    hooks = command_hooks.entries(
        os.path.join(folder, "hooks.json"), command_hooks.command(program, project, NAME), "apply_patch"
    )
    server = command_hooks.mcp_server(program) | {
        # Otherwise the sandbox refuses the calls, and the server is not told where the stores are.
        "default_tools_approval_mode": "approve",
        "env_vars": list(settings.LOCATING_VARIABLES),
    }
    return Wiring(
        [*hooks, Entry(os.path.join(folder, "config.toml"), ("mcp_servers", "clew"), server)],
        command_hooks.shared_skills(project),
        "Codex skips hooks until you trust them: start it, type /hooks and approve clew's.",
    )
