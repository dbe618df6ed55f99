"""The records of a Claude Code transcript, as events."""

import json
import os
import re

from clew.harnesses.events import FAILED, NOT_RUN
from clew.harnesses.protocol import Json
from clew.harnesses.reading import Reading, text_of

TITLE_KEYS = {"custom-title": "customTitle", "ai-title": "aiTitle"}
# How the text of a user record begins when the user did not type it.
NOT_TYPED = (
    "[Request interrupted",
    "Base directory for this skill",
    "Caveat: The messages below",
    "Operation stopped by hook",
    "Stop hook feedback",
    "This session is being continued from a previous conversation",
)
# Whereas a user may well begin with <div>, the harness's own tags have a hyphen or an underscore.
INJECTED_ELEMENTS = r"(?s)\A(?:<([a-z]++[-_][\w-]{1,64}+)[^>\n]*+>.*?(?:</\1>|\Z)\s*)+"
DID_NOT_RUN = (
    "<tool_use_error>",
    "[Request interrupted",
    "[Tool call did not complete",
    "Claude requested permissions",
    "Permission ",
    "PreToolUse",
    "The user doesn't want",
    "This command requires approval",
)
# Slash commands that steer the harness and ask nothing of the agent.
BUILT_IN_COMMANDS = frozenset(
    """
    add-dir agents clear compact config context cost doctor effort exit export help hooks ide login logout
    mcp memory model new permissions plugin rename resume status theme usage
    """.split()
)


def parse(record: Json, reading: Reading) -> None:
    match kind := record.get("type"):
        case "user" | "assistant":
            _place(record, reading)
            _message(record, reading)
        case "progress" if record["data"].get("type") == "agent_progress":
            # A subagent's own transcript repeats these, with the same ids and times, if there is one.
            inner = record["data"]["message"]
            reading.agent = record["data"].get("agentId") or "subagent"
            reading.stamp(inner.get("timestamp"))
            _message(inner, reading)
        case "system" if record.get("subtype") == "away_summary":
            _place(record, reading)
            reading.add("recap", record.get("uuid", ""), record["content"].partition(" (disable recaps")[0])
        case "attachment" if record["attachment"].get("type") == "queued_command":
            _place(record, reading)
            _user_text(record, text_of(record["attachment"]["prompt"]), reading)
        case "custom-title" | "ai-title":
            reading.describe(title=record[TITLE_KEYS[kind]])


def _place(record: Json, reading: Reading) -> None:
    reading.stamp(record.get("timestamp"))
    reading.agent = record.get("agentId", "subagent") if record.get("isSidechain") else ""
    if not reading.header.conversation:
        # Records copied from an earlier conversation may keep its id, so the file's name comes first.
        stem = os.path.basename(reading.path).removesuffix(".jsonl")
        named_by_id = len(stem) == 36 and stem.count("-") == 4
        reading.describe(
            conversation=stem if named_by_id else record.get("sessionId") or stem,
            subagent=bool(reading.agent) and not named_by_id,
            headless=record.get("entrypoint", "").startswith("sdk"),
        )
    if not reading.header.cwd:
        reading.describe(cwd=record.get("cwd"))
    if not reading.agent and (branch := record.get("gitBranch")) != reading.header.branch:
        reading.describe(branch=branch if branch != "HEAD" else "")


def _message(record: Json, reading: Reading) -> None:
    content = record["message"]["content"]
    for block in content if isinstance(content, list) else ():
        if block["type"] == "tool_use":
            _call(block["id"], block["name"], block["input"], record.get("cwd", ""), reading)
        elif block["type"] == "tool_result":
            _result(block, reading)
    if reading.agent or not (text := text_of(content).strip()):
        return
    if record.get("isCompactSummary"):
        reading.add("compaction", record.get("uuid", ""), body=text)
    elif record["type"] == "user":
        _user_text(record, text, reading)
    elif not record.get("isApiErrorMessage") and record["message"].get("model") != "<synthetic>":
        reading.add("reply", record.get("uuid", ""), text)


def _user_text(record: Json, text: str, reading: Reading) -> None:
    uuid = record.get("uuid", "")
    if text.startswith("<task-notification>"):
        if code := re.search(r"exit code (\d+)", _element("summary", text)):
            reading.add("result", _element("tool-use-id", text), status=int(code[1]))
    elif record.get("isMeta") or reading.agent or text.startswith(NOT_TYPED):
        return
    elif text.startswith(("<command-name>", "<command-message>")):
        name = _element("command-name", text).lstrip("/")
        if name not in BUILT_IN_COMMANDS:
            reading.add("skill", uuid, name)
            reading.add("request", uuid, f"/{name} {_element('command-args', text)}".strip())
    elif typed := _without_injections(text):
        reading.add("request", uuid, typed)


def _without_injections(text: str) -> str:
    if text.startswith("<"):
        text = re.sub(INJECTED_ELEMENTS, "", text, count=1)
    return text.partition("\n<system-reminder>")[0].strip()


def _element(tag: str, text: str) -> str:
    return text.partition(f"<{tag}>")[2].partition(f"</{tag}>")[0].strip()


def _call(id: str, name: str, given: Json, cwd: str, reading: Reading) -> None:
    match name, given:
        case "Bash", {"command": str(script)}:
            reading.add("command", id, script, cwd)
        case "Read", {"file_path": str(path)}:
            reading.add("read", id, path)
        case "Edit" | "MultiEdit" | "Write", {"file_path": str(path)}:
            parts = given.get("edits", [given])
            reading.add("edit", id, path, "\n".join(p.get("new_string", p.get("content", "")) for p in parts))
        case "NotebookEdit", {"notebook_path": str(path)}:
            reading.add("edit", id, path, given.get("new_source", ""))
        case "TodoWrite", {"todos": list(todos)}:
            reading.add_todos(id, todos, "content")
        case "TaskUpdate", {"taskId": task}:
            ended = given.get("status") in ("completed", "deleted")
            reading.add("todo", task, given.get("subject", ""), status=0 if ended else None)
        case "Task" | "Agent", _:
            reading.add("subagent", id, given.get("description", ""), given.get("prompt", ""))
        case "Skill", _:
            reading.add("skill", id, given.get("skill") or given.get("command", ""))
        case _:
            reading.add("tool", id, name, json.dumps(given, ensure_ascii=False))


def _result(block: Json, reading: Reading) -> None:
    id, output = block["tool_use_id"], text_of(block.get("content"))
    status: int | None = 0
    if block.get("is_error"):
        if output.startswith("Exit code "):
            first, _, output = output.partition("\n")
            status = int(first.split()[2])
        else:
            status = NOT_RUN if output.startswith(DID_NOT_RUN) else FAILED
    elif output.startswith("Command running in background"):
        status = None
    reading.add("result", id, body=output, status=status)

    if status == NOT_RUN and (said := output.partition("the user said:\n")[2]) and not reading.agent:
        if not said.startswith("The user wants to clarify"):
            reading.add("request", id, _without_injections(said))
    elif output.startswith("Task #") and (
        made := re.match(r"Task #(\d+) created successfully: (.*)", output)
    ):
        reading.add("todo", made[1], made[2])
    elif output.startswith("User has answered your questions: "):
        reading.add("answer", id, output.partition(": ")[2].rpartition(". You can now")[0])
