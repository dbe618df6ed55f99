"""The records of a Codex transcript, as events.

Most things are written twice: as the model saw them (`response_item`) and as the interface did
(`event_msg`). Calls are taken from the first, which is written before they run. Messages, and calls that
were made from inside a script, are taken from the second.
"""

import json
import os
import re
from typing import Any

from clew.harnesses import patches
from clew.harnesses.codex import made_at
from clew.harnesses.events import DELETED, FAILED, NOT_RUN
from clew.harnesses.protocol import Json
from clew.harnesses.reading import Reading, text_of

SHELL_TOOLS = ("exec_command", "local_shell", "shell", "shell_command")
# An old fork copies its parent's records in one burst, before any of its own.
COPYING_SECONDS = 2
DID_NOT_RUN = ("aborted", "exec command rejected", "Command blocked", "Tool call blocked", "patch rejected")
SCRIPTED_COMMAND = r"""tools\.exec_command\(\{\s*"?cmd"?\s*:\s*("(?:[^"\\]|\\.)*")"""


def parse(record: Json, reading: Reading) -> None:
    reading.stamp(record.get("timestamp"))
    reading.agent = reading.memory.get("agent", "")
    kind, payload = record.get("type"), record.get("payload")
    if kind == "session_meta" or (kind is None and "id" in record):
        _header(payload or record, reading)
    elif payload is None:
        _earliest_format(record, reading)
    elif _is_copy(payload, reading):
        return
    elif kind == "response_item":
        _model_item(payload, reading)
    elif kind == "event_msg":
        _interface_event(payload, reading)
    elif kind == "turn_context":
        reading.memory["cwd"] = payload["cwd"]
    elif kind == "compacted":
        reading.add("compaction", "", body=payload.get("message") or "")


def _header(meta: Json, reading: Reading) -> None:
    if reading.header.conversation:
        if meta["id"] != reading.memory["id"]:
            reading.memory["copied_until"] = reading.at + COPYING_SECONDS
        return
    source, parent = meta.get("source"), meta.get("parent_thread_id")
    if isinstance(source, dict) and isinstance(spawn := source.get("subagent"), dict):
        parent = parent or spawn.get("thread_spawn", {}).get("parent_thread_id")
    reading.memory.update(
        id=meta["id"],
        agent=meta["id"] if parent else "",
        cwd=meta.get("cwd", ""),
        items=meta.get("history_mode") == "paginated",
    )
    reading.describe(
        conversation=meta.get("session_id") or parent or meta["id"],
        cwd=meta.get("cwd"),
        branch=(meta.get("git") or {}).get("branch"),
        headless=source == "exec" or meta.get("originator") == "codex_exec",
        subagent=bool(parent),
        forked_from="" if parent else meta.get("forked_from_id"),
        forked_at=reading.at,
    )


def _is_copy(payload: Json, reading: Reading) -> bool:
    if "copied_until" not in reading.memory:
        return False
    own_turn = made_at(payload.get("turn_id") or "") >= made_at(reading.memory["id"]) > 0
    if own_turn or reading.at > reading.memory["copied_until"]:
        del reading.memory["copied_until"]
        return False
    return True


def _earliest_format(item: Json, reading: Reading) -> None:
    """The model's items stood alone, with no interface events beside them."""
    if item.get("type") != "message":
        _model_item(item, reading)
        return
    text = text_of(item["content"])
    if cwd := re.search(r"<cwd>([^<\n]*)</cwd>", text):
        reading.memory["cwd"] = cwd[1]
        reading.describe(cwd=cwd[1])
    elif item["role"] == "assistant":
        reading.add("reply", "", text)
    elif item["role"] == "user" and not text.startswith("<user_instructions>"):
        _request(text, reading)


def _model_item(item: Json, reading: Reading) -> None:
    match item.get("type"):
        case "function_call":
            _call(item["call_id"], item["name"], item["arguments"], reading)
        case "local_shell_call":
            _call(item["call_id"], "local_shell", json.dumps(item["action"]), reading)
        case "custom_tool_call":
            _call(item["call_id"], item["name"], item["input"], reading)
        case "function_call_output" | "custom_tool_call_output":
            _output(item["call_id"], text_of(item["output"]), reading)


def _call(id: str, name: str, arguments: str, reading: Reading) -> None:
    reading.remember("calls", id, id)
    given = json.loads(arguments) if arguments.startswith("{") and name != "exec" else {}
    if name in SHELL_TOOLS:
        _command(id, given.get("cmd") or given["command"], given.get("workdir") or "", reading)
    elif name == "apply_patch":
        _patch(id, given.get("input", arguments), "", reading)
    elif name == "write_stdin":
        # It waits on a command that an earlier call left running, so its result is that call's.
        reading.remember("calls", id, reading.memory.get("running", {}).get(str(given["session_id"]), id))
    elif name == "update_plan":
        reading.add_todos(id, given["plan"], "step")
    elif name == "spawn_agent":
        reading.add("subagent", id, given.get("message", "").partition("\n")[0], given.get("message", ""))
    elif name == "exec" and not reading.memory.get("items"):
        for literal in re.findall(SCRIPTED_COMMAND, arguments):
            _command(id, json.loads(literal.replace("\\'", "'"), strict=False), "", reading)
    else:
        reading.add("tool", id, name, arguments)


def _command(id: str, command: str | list[str], workdir: str, reading: Reading) -> None:
    if isinstance(command, list):
        through_shell = len(command) == 3 and command[1] in ("-c", "-lc", "-Command")
        command = command[2] if through_shell else " ".join(command)
    if command.lstrip().startswith(("apply_patch", "applypatch")) and patches.BEGIN in command:
        _patch(id, command.replace(patches.BEGIN, "\n"), workdir, reading)
    else:
        reading.add("command", id, command, os.path.join(reading.memory.get("cwd", ""), workdir))


def _patch(id: str, patch: str, workdir: str, reading: Reading) -> None:
    for path, added in patches.edits(patch, os.path.join(reading.memory.get("cwd", ""), workdir)).items():
        reading.add("edit", id, path, added)


def _output(id: str, output: str, reading: Reading) -> None:
    id = reading.memory.get("calls", {}).get(id, id)
    status: int | None = None
    preamble, divider, body = output.partition("Output:\n")
    if output.startswith('{"output"'):
        wrapped = json.loads(output)
        body, status = wrapped["output"], wrapped.get("metadata", {}).get("exit_code")
    elif not divider:
        body = output
        if output.startswith(DID_NOT_RUN):
            status = NOT_RUN
        elif " failed" in output[:40]:
            status = FAILED
    elif code := re.search(r"(?m)^(?:Process exited with code|Exit code:) (-?\d+)$", preamble):
        status = int(code[1]) if int(code[1]) >= 0 else FAILED
    elif running := re.search(r"(?m)^Process running with session ID (\d+)$", preamble):
        reading.remember("running", running[1], id)
    reading.add("result", id, body=body, status=status)


def _interface_event(event: Json, reading: Reading) -> None:
    match event.get("type"):
        case "user_message" if not reading.memory.get("items"):
            _request(event["message"], reading)
        case "agent_message" if not reading.memory.get("items"):
            reading.add("reply", "", event["message"])
        case "exec_command_end":
            _finished_command(event["call_id"], event, reading)
        case "patch_apply_end":
            _finished_patch(event["call_id"], event.get("changes", {}), event["success"], reading)
        case "thread_name_updated":
            reading.describe(title=event["thread_name"])
        case "item_completed":
            reading.memory["items"] = reading.memory.get("items") or event["item"]["type"] == "UserMessage"
            _interface_item(event["item"], reading)


def _interface_item(item: Json, reading: Reading) -> None:
    match item["type"]:
        case "UserMessage":
            _request(text_of(item["content"]), reading)
        case "AgentMessage":
            reading.add("reply", "", text_of(item["content"]))
        case "CommandExecution":
            _finished_command(item["id"], item, reading)
        case "FileChange":
            _finished_patch(
                item["id"], item["changes"], item.get("status", "completed") == "completed", reading
            )


def _request(text: str, reading: Reading) -> None:
    # An editor extension puts what is open ahead of the user's words.
    typed = text.rpartition("## My request for Codex:")[2].strip()
    if typed and not reading.agent and not typed.startswith("<hook_prompt"):
        reading.add("request", "", typed)


def _was_called(id: str, reading: Reading) -> bool:
    return id in reading.memory.get("calls", ()) or id in reading.memory.get("running", {}).values()


def _finished_command(id: str, run: Json, reading: Reading) -> None:
    if not _was_called(id, reading):
        _command(id, run["command"], _local_path(run.get("cwd", "")), reading)
    code = run.get("exit_code")
    status = NOT_RUN if run.get("status") == "declined" else FAILED if code and code < 0 else code
    reading.add("result", id, body=run.get("aggregated_output") or "", status=status)


def _local_path(place: str) -> str:
    if not place.startswith("file://"):
        return place
    if "%" not in place:
        return place.removeprefix("file://")
    from urllib.parse import unquote

    return unquote(place.removeprefix("file://"))


def _finished_patch(id: str, changes: dict[str, Any], applied: bool, reading: Reading) -> None:
    if not _was_called(id, reading):
        for path, change in changes.items():
            added = change.get("content") or patches.added_lines(change.get("unified_diff", ""))
            for name in filter(None, (path, change.get("move_path"))):
                reading.add("edit", id, name, DELETED if change.get("type") == "delete" else added)
    reading.add("result", id, status=0 if applied else FAILED)
