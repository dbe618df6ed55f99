"""Cursor's evidence, as events.

Its transcript has no ids, times or results. So evidence comes from its hooks, and the transcript is read only
for a conversation that fired none.
"""

import json
import os
import time
from collections.abc import Iterator
from contextlib import suppress

from clew import folders
from clew.harnesses import jsonl, tools
from clew.harnesses.cursor import slug
from clew.harnesses.events import FAILED, NOT_RUN, Batch, Event
from clew.harnesses.protocol import Json
from clew.harnesses.reading import Reading, text_of

# Stands for the model's reasoning.
HIDDEN = "[REDACTED]"


def of_hook(event: str, payload: Json) -> list[Event]:
    reading = Reading("", {"at": time.time()})
    if event == "beforeSubmitPrompt":
        reading.add("request", "", payload["prompt"])
    elif event == "afterAgentResponse":
        reading.add("reply", "", payload["text"])
    elif event == "preCompact":
        reading.add("compaction", "")
    elif "tool_name" in payload:
        id = payload.get("tool_use_id", "")
        tools.add_call(reading, id, payload["tool_name"], payload.get("tool_input") or {})
        _result(id, payload, reading)
    return reading.events


def _result(id: str, payload: Json, reading: Reading) -> None:
    if "error_message" in payload:
        refused = payload.get("is_interrupt") or payload.get("failure_type") == "permission_denied"
        reading.add("result", id, body=payload["error_message"], status=NOT_RUN if refused else FAILED)
        return
    output, status = payload.get("tool_output") or "", 0
    with suppress(ValueError, AttributeError):  # plain text
        ran = json.loads(output)
        status = ran.get("exitCode", 0)
        output = "\n".join(
            ran[key] for key in ("output", "stdout", "stderr") if isinstance(ran.get(key), str)
        )
    reading.add("result", id, body=output, status=status)


def read(path: str, cursor: Json) -> Iterator[Batch]:
    folder, name = os.path.split(os.path.splitext(path)[0])
    is_subagent = os.path.basename(folder) == "subagents"
    conversation = os.path.basename(os.path.dirname(folder)) if is_subagent else name
    project, inside, _ = path.rpartition("/agent-transcripts/")
    cwd = _unslug("/", os.path.basename(project)) if inside else ""
    written = os.path.getmtime(path)

    def parse(record: Json, reading: Reading) -> None:
        reading.describe(conversation=conversation, cwd=cwd, subagent=is_subagent, last_resort=True)
        reading.at, reading.agent = written, name if is_subagent else ""
        reading.memory["line"] = reading.memory.get("line", 0) + 1
        if "role" in record:
            _message(str(reading.memory["line"]), record["role"], record["message"]["content"], reading)

    return jsonl.read(path, cursor, parse)


def _unslug(folder: str, rest: str) -> str:
    """The folder under this one that the rest of a slug stands for, if it still exists."""
    with suppress(OSError):
        for child in folders.folders_in(folder):
            name = slug(os.path.basename(child))
            if name == rest:
                return child
            if name and rest.startswith(f"{name}-") and (found := _unslug(child, rest[len(name) + 1 :])):
                return found
    return ""


def _message(id: str, role: str, content: list[Json], reading: Reading) -> None:
    text = "" if reading.agent else text_of(content).strip()
    if role == "user" and "<user_query>" in text:
        reading.add("request", id, text.partition("<user_query>")[2].partition("</user_query>")[0].strip())
    elif role == "user" and text and not text.startswith("<"):
        reading.add("request", id, text)
    elif role == "assistant" and (said := text.removesuffix(HIDDEN).strip()):
        reading.add("reply", id, said)
    for number, block in enumerate(content):
        if block["type"] == "tool_use":
            tools.add_call(reading, f"{id}.{number}", block["name"], block["input"])
