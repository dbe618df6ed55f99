"""GitHub Copilot CLI."""

import json
import os
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any

from clew import folders, settings
from clew.harnesses import command_hooks, jsonl
from clew.harnesses.events import Batch
from clew.harnesses.protocol import OPAQUE_DAEMON, Call, Entry, Json, OwnFile, Wiring

NAME = "copilot"
LABEL = "Copilot CLI"
PROGRAM = "copilot"
CONVERSATION_VARIABLE = "COPILOT_AGENT_SESSION_ID"
REPORTS_COMPACTION = False

TRANSCRIPT = "events.jsonl"


def home() -> str:
    return settings.folder_from("COPILOT_HOME", "~/.copilot")


def transcripts() -> Iterator[str]:
    return recent("", 0)


def recent(cwd: str, since: float) -> Iterator[str]:
    for folder in folders.folders_in(os.path.join(home(), "session-state")):
        with suppress(FileNotFoundError):
            if os.path.getmtime(path := f"{folder}/{TRANSCRIPT}") >= since:
                yield path


def companions(transcript: str) -> list[str]:
    return []


def recognises(head: bytes) -> bool:
    return jsonl.opens_with(head, rb'"type":"session\.\w+"')


def read(transcript: str, cursor: Json) -> Iterator[Batch]:
    from clew.harnesses import copilot_records

    return jsonl.read(transcript, cursor, copilot_records.parse)


def parse_hook(event: str, payload: Json) -> Call | None:
    """Hooks are registered under Claude Code's names for events, which gets payloads much like its own."""
    named = payload.get("transcript_path", TRANSCRIPT) or ""
    if not {"timestamp", "hook_event_name"} <= payload.keys() or not named.endswith(TRANSCRIPT):
        return None
    if not (call := command_hooks.parse(event, payload)):
        return None
    conversation = payload.get("parent_agent_id") or call.conversation
    transcript = os.path.join(home(), "session-state", conversation, TRANSCRIPT)
    if call.agent and not os.path.exists(transcript):
        return None  # a subagent's subagent, whose payload does not lead to the conversation
    arguments = command_hooks.client_arguments()
    own_process = not arguments & {"--acp", "--headless", "--server"}
    if tool := payload.get("tool_name"):
        from clew.harnesses import tools

        call = call._replace(edits=tuple(tools.edits(tool, payload.get("tool_input") or {})))
    return call._replace(
        conversation=conversation,
        transcript=transcript,
        # /clear starts as a launch does. They differ only in whether the process had a conversation before.
        source="clear" if payload.get("source") == "new" and own_process else call.source,
        headless=bool(arguments & {"-p", "--prompt"}),
        daemon=None if own_process else OPAQUE_DAEMON,
    )


def answer(call: Call, context: str, denial: str) -> Json:
    """Claude Code's fields, but not nested: Copilot ignores nested ones at a start."""
    fields: Json = command_hooks.answer(call, context, denial)["hookSpecificOutput"]
    del fields["hookEventName"]
    return fields


def mcp_caller(meta: Mapping[str, Any]) -> str:
    return ""


def wiring(program: str, project: str) -> Wiring:
    folder = os.path.join(project, ".github") if project else home()
    hook = {"type": "command", "command": command_hooks.command(program, project, NAME), "timeoutSec": 10}
    hooks = {name: [hook] for name in command_hooks.MOMENTS} | {
        "PreToolUse": [hook | {"matcher": "Edit|Write"}]
    }
    own = json.dumps({"version": 1, "hooks": hooks}, indent=2) + "\n"
    server = {"type": "local", **command_hooks.mcp_server(program), "tools": ["*"]}
    servers = os.path.join(folder, "mcp.json" if project else "mcp-config.json")
    return Wiring(
        [
            OwnFile(os.path.join(folder, "hooks", "clew.json"), own),
            Entry(servers, ("mcpServers", "clew"), server),
        ],
        command_hooks.shared_skills(project),
    )
