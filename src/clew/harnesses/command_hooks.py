"""The hook format that Claude Code began and other harnesses follow."""

import os

from clew import processes
from clew.harnesses.protocol import Call, Entry, Json, Moment, Source

MOMENTS: dict[str, Moment] = {
    "SessionStart": "start",
    "UserPromptSubmit": "prompt",
    "PreToolUse": "before_tool",
    "PostToolUse": "after_tool",
    "Stop": "stop",
    "SessionEnd": "end",
}
SOURCES: dict[str, Source] = {"clear": "clear", "resume": "resume", "fork": "fork", "compact": "compact"}


def parse(event: str, payload: Json, moments: dict[str, Moment] = MOMENTS) -> Call | None:
    name = event or payload["hook_event_name"]
    if name not in moments:
        return None
    return Call(
        moments[name],
        name,
        conversation=payload["session_id"],
        cwd=payload["cwd"],
        transcript=payload.get("transcript_path") or "",
        source=SOURCES.get(payload.get("source", ""), "fresh"),
        agent=payload.get("agent_id") or "",
    )


def client_arguments() -> set[str]:
    """Of the process that fired the hook, with `--flag=value` cut down to the flag."""
    client = processes.caller()
    return {word.partition("=")[0] for word in processes.arguments(client.pid)} if client else set()


def answer(call: Call, context: str, denial: str) -> Json:
    output = {"hookEventName": call.name}
    if denial:
        output |= {"permissionDecision": "deny", "permissionDecisionReason": denial}
    if context:
        output["additionalContext"] = context
    return {"hookSpecificOutput": output}


def arguments(project: str, *words: str) -> list[str]:
    """A project's hooks say that they are, so that they can stand back where the person has their own."""
    return ["hook", *words, *["--project"] * bool(project)]


def command(program: str, project: str, *words: str) -> str:
    """A shell command for the hook. It succeeds, silently, even once clew is uninstalled."""
    import shlex

    return f"{shlex.join((program, *arguments(project, *words)))} 2>/dev/null || true"


def entries(
    path: str,
    command: str,
    edit_tools: str,
    moments: dict[str, Moment] = MOMENTS,
    second: int = 1,
    after_every_tool: bool = False,
) -> list[Entry]:
    """The settings that run `command` at each moment, and by default at no tool call but an edit."""
    found = []
    for name, moment in moments.items():
        timeout = (3 if moment == "end" else 10) * second
        only_edits = moment == "before_tool" or (moment == "after_tool" and not after_every_tool)
        group: Json = {"matcher": edit_tools} if only_edits else {}
        group["hooks"] = [{"type": "command", "command": command, "timeout": timeout}]
        found.append(Entry(path, ("hooks", name), group, in_list=True))
    return found


def mcp_server(program: str) -> Json:
    return {"command": program, "args": ["mcp"]}


def shared_skills(folder: str) -> str:
    """Where every harness but Claude Code looks for skills: in a project, or by default in the home."""
    return os.path.join(folder or os.path.expanduser("~"), ".agents", "skills")
