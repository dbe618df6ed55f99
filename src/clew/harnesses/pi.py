"""pi."""

import os
from collections.abc import Iterator, Mapping
from typing import Any

from clew import folders, settings
from clew.harnesses import command_hooks, jsonl, shims
from clew.harnesses.events import Batch
from clew.harnesses.protocol import Call, Entry, Json, Moment, Source, Wiring

NAME = "pi"
LABEL = "pi"
PROGRAM = "pi"
CONVERSATION_VARIABLE = "PI_SESSION_ID"
REPORTS_COMPACTION = True

MOMENTS: dict[str, Moment] = {
    "session_start": "start",
    "before_agent_start": "prompt",
    "tool_call": "before_tool",
    "tool_result": "after_tool",
    "agent_end": "stop",
    "session_compact": "compacted",
    "session_shutdown": "end",
}
# A resume or a fork from the command line is a "startup" too; only its history shows it.
SOURCES: dict[str, Source] = {"new": "clear", "resume": "resume", "fork": "fork"}


def home() -> str:
    return settings.folder_from("PI_CODING_AGENT_DIR", "~/.pi/agent")


def _sessions(subfolder: str = "") -> str:
    """A folder that the person chose holds every project's, with no subfolders."""
    return settings.folder_from("PI_CODING_AGENT_SESSION_DIR", os.path.join(home(), "sessions", subfolder))


def transcripts() -> Iterator[str]:
    return folders.files_under(_sessions())


def recent(cwd: str, since: float) -> Iterator[str]:
    slug = cwd.removeprefix("/").translate(str.maketrans("/\\:", "---"))
    return iter(
        folders.files_in(_sessions(f"--{slug}--"), since=since) if len(os.fsencode(slug)) < 252 else ()
    )


def companions(transcript: str) -> list[str]:
    return []


def recognises(head: bytes) -> bool:
    return jsonl.opens_with(head, rb'"type":"session"')


def read(transcript: str, cursor: Json) -> Iterator[Batch]:
    from clew.harnesses import pi_records

    return jsonl.read(transcript, cursor, pi_records.parse)


def parse_hook(event: str, payload: Json) -> Call | None:
    reason = payload.get("reason", "")
    if not (call := shims.parse(NAME, event, payload, MOMENTS)) or reason == "reload":
        return None
    return call._replace(
        transcript=payload.get("transcript") or "",
        source=SOURCES.get(reason, "fresh"),
        headless=not payload["hasUI"],
        hears=call.moment in ("prompt", "after_tool"),
    )


answer = shims.answer


def mcp_caller(meta: Mapping[str, Any]) -> str:
    return ""


def wiring(program: str, project: str) -> Wiring:
    folder = os.path.join(project, ".pi") if project else home()
    # Otherwise the tools are reached only through a script.
    server = command_hooks.mcp_server(program) | {"exposure": "direct"}
    return Wiring(
        [
            shims.file(os.path.join(folder, "extensions", "clew.js"), NAME, program, project),
            Entry(os.path.join(folder, "mcp.json"), ("mcpServers", "clew"), server),
        ],
        command_hooks.shared_skills(project),
        "pi loads a project's extensions only once you trust the project." if project else "",
    )
