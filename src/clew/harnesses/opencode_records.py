"""OpenCode's messages, as events. They are given no id, because a fork copies them under new ones."""

import re

from clew.harnesses import tools
from clew.harnesses.events import FAILED, NOT_RUN
from clew.harnesses.protocol import Json
from clew.harnesses.reading import Reading, text_of

UNTITLED = ("Child session - ", "New session - ")
ANSWERED = "User has answered your questions: "


def describe(id: str, root: str, cwd: str, title: str | None, headless: bool, reading: Reading) -> None:
    reading.agent = id if id != root else ""
    reading.describe(conversation=root, cwd=cwd, headless=headless, subagent=id != root)
    if title and not title.startswith(UNTITLED):
        reading.describe(title=title)


def is_headless(permissions: list[Json]) -> bool:
    """`opencode run` has nobody to ask, and so forbids its sessions to."""
    return any(rule.get("permission") == "question" and rule.get("action") == "deny" for rule in permissions)


def parse_export_header(export: Json, reading: Reading) -> None:
    info = export["info"]
    cwd = info.get("directory") or info["location"]["directory"]
    headless = not info.get("parentID") and is_headless(info.get("permission") or [])
    describe(info["id"], info.get("parentID") or info["id"], cwd, info.get("title"), headless, reading)


def parse(message: Json, reading: Reading) -> None:
    if "info" in message:
        _version_1(message["info"], message["parts"], reading)
    else:
        _version_2(message, reading)


def _version_1(info: Json, parts: list[Json], reading: Reading) -> None:
    reading.stamp(info["time"]["created"])
    for part in parts:
        if part["type"] == "tool":
            _tool(part["callID"], part["tool"], part["state"], reading)
        elif part["type"] != "text" or part.get("synthetic") or part.get("ignored") or reading.agent:
            continue
        elif info["role"] == "user":
            _request(part["text"], reading)
        elif "end" not in part.get("time", ("end",)):  # still streaming
            continue
        elif info.get("summary") is True:
            reading.add("compaction", "", body=part["text"])
        else:
            reading.add("reply", "", part["text"])


def _version_2(message: Json, reading: Reading) -> None:
    reading.stamp(message["time"]["created"])
    match message["type"]:
        case "assistant":
            for part in message["content"]:
                if part["type"] == "tool":
                    _tool(part["id"], part["name"], part["state"], reading)
                elif part["type"] == "text" and not reading.agent:
                    reading.add("reply", "", part["text"])
        case _ if reading.agent:
            return
        case "user":
            _request(message["text"], reading)
        case "skill":
            reading.add("skill", "", message["name"])
        case "compaction" if message.get("status") == "completed":
            reading.add("compaction", "", body=message["summary"])


def _request(text: str, reading: Reading) -> None:
    # `opencode run` puts quotes around an argument that has spaces.
    if quoted := re.fullmatch(r'(?s)"((?:[^"\\]|\\"|\\)*+)"\s*', text):
        text = quoted[1].replace('\\"', '"')
    reading.add("request", "", text)


def _tool(id: str, name: str, state: Json, reading: Reading) -> None:
    if state["status"] not in ("running", "completed", "error"):
        return  # its input is still arriving
    tools.add_call(reading, id, name, state["input"])
    if state["status"] == "error":
        error = state["error"]
        reading.add("result", id, body=error if isinstance(error, str) else error["message"], status=NOT_RUN)
    elif state["status"] == "completed":
        output = tools.without_hook_context(state.get("output") or text_of(state.get("content")))
        metadata = state.get("metadata") or {}
        status = metadata.get("exit", None if metadata.get("status") == "running" else 0)
        if status is None and "exit" in metadata:  # killed, or out of time
            status = NOT_RUN if "User aborted the command" in output else FAILED
        reading.add("result", id, body=re.sub(r"\n?Exited with code \d+\Z", "", output), status=status)
        if output.startswith(ANSWERED):
            reading.add("answer", id, output.removeprefix(ANSWERED).rpartition(". You can now")[0])
