"""The records of a Copilot CLI transcript, as events."""

import os
import re
from contextlib import suppress

from clew.errors import ClewError
from clew.harnesses import foreign_database, tools
from clew.harnesses.events import FAILED, NOT_RUN
from clew.harnesses.protocol import Json
from clew.harnesses.reading import Reading

ENDED = r"(?m)^<(?:shellId: \S+ completed|exited) with exit code (\d+)>"
STILL_RUNNING = r"(?m)^<command (?:started in [\w ]+ )?with shellId: ([\w-]+)"
ANSWERED = ("User selected: ", "User responded: ")


def parse(record: Json, reading: Reading) -> None:
    kind, data = record["type"], record.get("data", {})
    reading.stamp(record.get("timestamp"))
    reading.agent = record.get("agentId") or data.get("parentToolCallId") or ""
    match kind:
        case "tool.execution_start":
            _call(data["toolCallId"], data["toolName"], data.get("arguments") or {}, reading)
        case "tool.execution_complete":
            _result(data, reading)
        case _ if reading.agent:
            return
        case "session.start":
            context = data.get("context", {})
            reading.describe(
                conversation=data["sessionId"], cwd=context.get("cwd"), branch=context.get("branch")
            )
        case "session.resume" | "session.context_changed":
            reading.describe(branch=data.get("context", data).get("branch"))
        # A source means that a skill, a hook or another agent wrote it.
        case "user.message" if data["content"] and data.get("source") in (None, "user"):
            reading.add("request", record.get("id", ""), data["content"])
        case "assistant.message" if data.get("content"):
            reading.add("reply", record.get("id", ""), data["content"])
        case "session.task_complete" if data.get("summary"):
            reading.add("reply", record.get("id", ""), data["summary"])
        case "session.compaction_complete" if data.get("success"):
            reading.add("compaction", record.get("id", ""), body=data.get("summaryContent") or "")


def _call(id: str, name: str, given: Json | str, reading: Reading) -> None:
    tools.add_call(reading, id, name, given)
    # It waits on a command that an earlier call left running, so its result is that call's.
    if name in ("read_bash", "write_bash") and isinstance(given, dict):
        reading.remember("calls", id, reading.memory.get("running", {}).pop(given.get("shellId"), id))


def _result(data: Json, reading: Reading) -> None:
    id = reading.memory.get("calls", {}).get(data["toolCallId"], data["toolCallId"])
    if not data["success"]:
        error = data.get("error", {})
        status = NOT_RUN if error.get("code") in ("denied", "rejected") else FAILED
        reading.add("result", id, body=error.get("message", ""), status=status)
        return
    result = data.get("result", {})
    output, code = result.get("content", ""), 0
    if endings := list(re.finditer(ENDED, output)):
        output, code = output[: endings[-1].start()], int(endings[-1][1])
    elif running := re.search(STILL_RUNNING, output):
        reading.remember("running", running[1], id)
        reading.add("result", id, body=output[: running.start()])
        return
    reading.add("result", id, body=output, status=data.get("shellExecution", {}).get("exitCode", code))
    if output.startswith(ANSWERED):
        reading.add("answer", id, output.partition(": ")[2].partition("\n")[0])
    elif (shown := result.get("detailedContent", "")).startswith("SQL: ") and "todos" in shown:
        _todos(id, reading)


def _todos(id: str, reading: Reading) -> None:
    """The agent keeps them by SQL, so only the database beside the transcript says where they stand."""
    path = os.path.join(os.path.dirname(reading.path), "session.db")
    with suppress(ClewError), foreign_database.opened(path, ("todos",)) as db:
        rows = db.execute("SELECT title, status FROM todos ORDER BY rowid")
        reading.add_todos(id, [{"title": title, "status": status} for title, status in rows], "title")
