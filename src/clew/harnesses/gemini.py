"""Gemini CLI."""

import json
import os
from collections.abc import Iterator, Mapping
from typing import Any

from clew import files, folders, settings
from clew.harnesses import command_hooks, jsonl
from clew.harnesses.events import Batch
from clew.harnesses.protocol import OPAQUE_DAEMON, Call, Entry, Json, Moment, Wiring
from clew.harnesses.reading import MISSHAPEN

NAME = "gemini"
LABEL = "Gemini CLI"
PROGRAM = "gemini"
CONVERSATION_VARIABLE = ""
# PreCompress fires before every request, and nothing fires after a real compression.
REPORTS_COMPACTION = False

MOMENTS: dict[str, Moment] = {
    "SessionStart": "start",
    "BeforeAgent": "prompt",
    "BeforeTool": "before_tool",
    "AfterTool": "after_tool",
    "AfterAgent": "stop",
    "SessionEnd": "end",
}


def home() -> str:
    return os.path.join(settings.folder_from("GEMINI_CLI_HOME", "~"), ".gemini")


def transcripts() -> Iterator[str]:
    for project in folders.folders_in(os.path.join(home(), "tmp")):
        for suffix in (".json", ".jsonl"):
            yield from folders.files_under(os.path.join(project, "chats"), suffix)


def recent(cwd: str, since: float) -> Iterator[str]:
    try:
        slug = json.loads(files.read(os.path.join(home(), "projects.json")))["projects"][cwd]
        return iter(folders.files_in(os.path.join(home(), "tmp", slug, "chats"), since=since))
    except (OSError, *MISSHAPEN):
        return iter(())


def companions(transcript: str) -> list[str]:
    """They lie in a folder named by the conversation's id, whose start ends the transcript's name."""
    chats, name = os.path.split(transcript)
    start_of_id = os.path.splitext(name)[0][-8:]
    named = folders.folders_in(chats, start_of_id) if name.startswith("session-") else []
    return [path for folder in named for path in folders.files_in(folder)]


def recognises(head: bytes) -> bool:
    return jsonl.opens_with(head, rb'"projectHash":|"type":"(?:user|gemini|info)","content":')


def read(transcript: str, cursor: Json) -> Iterator[Batch]:
    from clew.harnesses import gemini_records

    return gemini_records.read(transcript, cursor)


def parse_hook(event: str, payload: Json) -> Call | None:
    # Only Copilot's payloads also have a timestamp, and they name no transcript at a start or an end.
    if "timestamp" not in payload or "transcript_path" not in payload:
        return None
    if not (call := command_hooks.parse(event, payload, MOMENTS)):
        return None
    arguments = command_hooks.client_arguments()
    if tool := payload.get("tool_name"):
        from clew.harnesses import tools

        by_subagent = tool != "invoke_agent" and _subagent_wrote_last(call.transcript)
        call = call._replace(
            edits=tuple(tools.edits(tool, payload["tool_input"])), agent="subagent" if by_subagent else ""
        )
    return call._replace(
        # On a resume, the start names a file that is about to be deleted.
        transcript="" if call.source == "resume" else call.transcript,
        headless=bool(arguments & {"-p", "--prompt"}),
        daemon=OPAQUE_DAEMON if arguments & {"--acp", "--experimental-acp"} else None,
        # Start context is lost after /clear. Headless, it is glued ahead of the prompt, and a resume then
        # drops both.
        hears=call.moment in ("prompt", "after_tool"),
    )


def _subagent_wrote_last(transcript: str) -> bool:
    """A subagent's tool calls bear no mark, but each is written to its own transcript before it runs."""
    written = [os.path.getmtime(path) for path in companions(transcript)]
    return bool(written) and max(written) > os.path.getmtime(transcript)


def answer(call: Call, context: str, denial: str) -> Json:
    return {"decision": "deny", "reason": denial} if denial else command_hooks.answer(call, context, "")


def mcp_caller(meta: Mapping[str, Any]) -> str:
    return ""


def wiring(program: str, project: str) -> Wiring:
    path = os.path.join(os.path.join(project, ".gemini") if project else home(), "settings.json")
    hooks = command_hooks.entries(
        path,
        command_hooks.command(program, project, NAME),
        "replace|write_file",
        MOMENTS,
        1000,
        after_every_tool=True,
    )
    server = Entry(path, ("mcpServers", "clew"), command_hooks.mcp_server(program))
    return Wiring([*hooks, server], command_hooks.shared_skills(project or os.path.dirname(home())))
