"""Claude Code."""

import os
import re
from collections.abc import Iterator, Mapping
from typing import Any

from clew import folders, processes, settings
from clew.harnesses import command_hooks, jsonl
from clew.harnesses.events import Batch
from clew.harnesses.protocol import Call, Entry, Json, Wiring

NAME = "claude"
LABEL = "Claude Code"
PROGRAM = "claude"
CONVERSATION_VARIABLE = "CLAUDE_CODE_SESSION_ID"
REPORTS_COMPACTION = True


def home() -> str:
    return settings.folder_from("CLAUDE_CONFIG_DIR", "~/.claude")


def transcripts() -> Iterator[str]:
    return folders.files_under(os.path.join(home(), "projects"))


def recent(cwd: str, since: float) -> Iterator[str]:
    slug = "".join(letter if letter.isascii() and letter.isalnum() else "-" for letter in cwd)
    return iter(folders.files_in(os.path.join(home(), "projects", slug[:255]), since=since))


def companions(transcript: str) -> list[str]:
    return list(folders.files_under(os.path.join(transcript.removesuffix(".jsonl"), "subagents")))


def recognises(head: bytes) -> bool:
    return bool(re.search(rb'"(?:parentUuid|sessionId|leafUuid|messageId)" *:', head))


def read(transcript: str, cursor: Json) -> Iterator[Batch]:
    from clew.harnesses import claude_records

    return jsonl.read(transcript, cursor, claude_records.parse)


def parse_hook(event: str, payload: Json) -> Call | None:
    # Codex's payloads look the same, and Copilot and Cursor also run the hooks in Claude Code's settings.
    transcript = os.path.basename(payload.get("transcript_path") or "")
    if transcript.startswith("rollout-") or {"cursor_version", "timestamp", "turn_id"} & payload.keys():
        return None
    if not (call := command_hooks.parse(event, payload)):
        return None
    given = payload.get("tool_input") or {}
    path = given.get("file_path") or given.get("notebook_path")
    return call._replace(
        edits=(path,) if path and payload.get("tool_name") != "Read" else (),
        project=os.environ.get("CLAUDE_PROJECT_DIR", ""),
        forked_from=_resumed_id() if call.source == "fork" else "",
        headless=os.environ.get("CLAUDE_CODE_ENTRYPOINT", "").startswith("sdk"),
    )


def _resumed_id() -> str:
    client = processes.caller()
    named = client and re.search(
        r" (?:-r|--resume)[ =]([\w-]{36})\b", " ".join(processes.arguments(client.pid))
    )
    return named[1] if named else ""


answer = command_hooks.answer


def mcp_caller(meta: Mapping[str, Any]) -> str:
    return ""


def wiring(program: str, project: str) -> Wiring:
    folder = os.path.join(project, ".claude") if project else home()
    if project:
        servers = os.path.join(project, ".mcp.json")
    else:
        servers = os.path.join(settings.folder_from("CLAUDE_CONFIG_DIR", "~"), ".claude.json")
    hooks = command_hooks.entries(
        os.path.join(folder, "settings.json"),
        command_hooks.command(program, project, NAME),
        "Edit|MultiEdit|NotebookEdit|Write",
    )
    server = Entry(servers, ("mcpServers", "clew"), command_hooks.mcp_server(program))
    return Wiring([*hooks, server], os.path.join(folder, "skills"))
