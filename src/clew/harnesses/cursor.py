"""Cursor. Built from its documentation: it has never been run against clew."""

import os
from collections.abc import Iterator, Mapping
from typing import Any

from clew import folders
from clew.harnesses import command_hooks, jsonl
from clew.harnesses.events import Batch
from clew.harnesses.protocol import OPAQUE_DAEMON, Call, Entry, Json, Moment, Wiring

NAME = "cursor"
LABEL = "Cursor"
PROGRAM = "cursor-agent"
CONVERSATION_VARIABLE = ""
REPORTS_COMPACTION = True

# One name that Cursor does not know is said to void its whole hooks.json.
MOMENTS: dict[str, Moment] = {
    "sessionStart": "start",
    "beforeSubmitPrompt": "prompt",
    "preToolUse": "before_tool",
    "postToolUse": "after_tool",
    "postToolUseFailure": "after_tool",
    "afterAgentResponse": "stop",
    "preCompact": "compacted",
    # The editor outlives its conversations, so each is live only during a turn.
    "stop": "end",
    "sessionEnd": "end",
}


def home() -> str:
    return os.path.expanduser("~/.cursor")


def transcripts() -> Iterator[str]:
    for project in folders.folders_in(os.path.join(home(), "projects")):
        yield from folders.files_under(os.path.join(project, "agent-transcripts"))


def recent(cwd: str, since: float) -> Iterator[str]:
    folder = os.path.join(home(), "projects", slug(cwd)[:255], "agent-transcripts")
    for conversation in folders.folders_in(folder):
        yield from folders.files_in(conversation, since=since)


def slug(path: str) -> str:
    return "-".join(
        "".join(letter if letter.isascii() and letter.isalnum() else " " for letter in path).split()
    )


def companions(transcript: str) -> list[str]:
    return folders.files_in(os.path.join(os.path.dirname(transcript), "subagents"))


def recognises(head: bytes) -> bool:
    return jsonl.opens_with(head, rb'^(?:"role":"(?:user|assistant)",?|"message":,?){2}$')


def read(transcript: str, cursor: Json) -> Iterator[Batch]:
    from clew.harnesses import cursor_records

    return cursor_records.read(transcript, cursor)


def parse_hook(event: str, payload: Json) -> Call | None:
    """Cursor can run Claude Code's hooks too. Those name no event, and lack some that the evidence needs."""
    if "cursor_version" not in payload or event not in MOMENTS or not payload.get("workspace_roots"):
        return None
    from clew.harnesses import cursor_records

    events = cursor_records.of_hook(event, payload)
    return Call(
        MOMENTS[event],
        event,
        conversation=payload["conversation_id"],
        cwd=payload["workspace_roots"][0],
        edits=tuple(found.text for found in events if found.kind == "edit"),
        headless=bool(payload.get("is_background_agent")),
        daemon=OPAQUE_DAEMON,
        hears=event in ("sessionStart", "postToolUse"),
        events=() if event == "preToolUse" else tuple(events),
    )


def answer(call: Call, context: str, denial: str) -> Json:
    return {"permission": "deny", "agent_message": denial} if denial else {"additional_context": context}


def mcp_caller(meta: Mapping[str, Any]) -> str:
    return ""


def wiring(program: str, project: str) -> Wiring:
    folder = os.path.join(project, ".cursor") if project else home()
    path = os.path.join(folder, "hooks.json")
    hooks = [Entry(path, ("version",), 1)]
    for name in MOMENTS:
        hook = {"command": command_hooks.command(program, project, NAME, name), "timeout": 10}
        only_edits = {"matcher": "Write|Delete"} if name == "preToolUse" else {}
        hooks.append(Entry(path, ("hooks", name), hook | only_edits, in_list=True))
    server = Entry(
        os.path.join(folder, "mcp.json"), ("mcpServers", "clew"), command_hooks.mcp_server(program)
    )
    return Wiring([*hooks, server], command_hooks.shared_skills(project))
