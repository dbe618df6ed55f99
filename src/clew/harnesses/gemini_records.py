"""The records of a Gemini CLI transcript, as events.

It is a log of changes, in which a message is written again, under the same id and time, whenever it gains a
tool call or a result. Removals are ignored: what was done stays done. Older versions wrote one document.
"""

import os
import re
from collections.abc import Iterator

from clew import files
from clew.harnesses import documents, jsonl, tools
from clew.harnesses.events import FAILED, NOT_RUN, Batch
from clew.harnesses.protocol import Json
from clew.harnesses.reading import Reading, text_of

HEADER_BYTES = 4096
NOT_TYPED = (
    "<session_context>",
    "<state_snapshot>",
    "System: ",
    "[System: ",
    "Here is the user's editor context",
)
NUDGE = "Please continue."
IN_BACKGROUND = ("Command is running in background", "Command moved to background")


def read(path: str, cursor: Json) -> Iterator[Batch]:
    with open(path, "rb") as file:
        if jsonl.opens_with(file.read(HEADER_BYTES), rb'"messages":'):
            return documents.read(path, _header, _message)
    held: list[Json] = []
    known_as = cursor.get("memory", {}).get("conversation") or os.path.splitext(os.path.basename(path))[0]

    def parse(record: Json, reading: Reading) -> None:
        # A Gemini that starts deletes the log of another that has had no prompt yet, header and all.
        if not reading.header.conversation and "projectHash" not in record:
            _header({"sessionId": known_as, "projectHash": ""}, reading)
        _parse(record, held, reading)

    return jsonl.read(path, cursor, parse)


def _parse(record: Json, held: list[Json], reading: Reading) -> None:
    """A compression has no marker. It reopens the log, adds a summary and copies of the latest messages as
    if they were new, and removes the rest. So the messages after a reopening are `held` until it is known.
    """
    if "projectHash" in record:
        _header(record, reading)
    elif "type" in record and reading.memory.get("reopened"):
        held.append(record)
    elif "type" in record:
        _message(record, reading)
    else:
        changed, messages = record.get("$set", {}), held.copy()
        held.clear()
        reading.memory["reopened"] = "sessionId" in changed
        reading.describe(title=changed.get("summary"))
        if "$patch" not in record:
            for message in messages:
                _message(message, reading)
        elif messages and record["$patch"].get("removeIds"):
            reading.stamp(messages[0]["timestamp"])
            reading.add("compaction", messages[0]["id"], body=text_of(messages[0]["content"]))


def _header(header: Json, reading: Reading) -> None:
    folder = os.path.dirname(reading.path)
    is_subagent = header.get("kind") == "subagent" and os.path.basename(os.path.dirname(folder)) == "chats"
    project = os.path.dirname(os.path.dirname(folder) if is_subagent else folder)
    reading.memory.update(hash=header["projectHash"], agent=header["sessionId"] if is_subagent else "")
    reading.describe(
        conversation=os.path.basename(folder) if is_subagent else header["sessionId"],
        cwd=(files.read_if_present(os.path.join(project, ".project_root")) or "").strip(),
        title=header.get("summary"),
        subagent=is_subagent,
    )


def _message(message: Json, reading: Reading) -> None:
    reading.stamp(message.get("timestamp"))
    reading.agent = reading.memory.get("agent", "")
    content = message.get("content")
    if message["type"] == "user" and not reading.agent:
        _request(message["id"], text_of(message.get("displayContent") or content), reading)
    # What the model said is a string. A list is Gemini's own filler, or a copy.
    elif message["type"] == "gemini" and not reading.agent and content and isinstance(content, str):
        reading.add("reply", message["id"], content)
    for call in message.get("toolCalls") or ():
        _locate(call, reading)
        tools.add_call(reading, call["id"], call["name"], call["args"])
        if call.get("status") in ("success", "error", "cancelled"):
            _result(call, reading)


def _request(id: str, text: str, reading: Reading) -> None:
    typed = re.sub(r"(?s)<hook_context>.*?(?:</hook_context>|\Z)", "", text)
    typed = typed.partition("--- Content from referenced files ---")[0].strip()
    if typed and typed != NUDGE and not typed.startswith(NOT_TYPED):
        reading.add("request", id, typed)


def _result(call: Json, reading: Reading) -> None:
    responses = (
        part["functionResponse"]["response"]
        for part in call.get("result") or ()
        if "functionResponse" in part
    )
    response: Json = next(responses, {})
    output = tools.without_hook_context(str(response.get("output") or response.get("error") or ""))
    status: int | None = {"success": 0, "cancelled": NOT_RUN}.get(call["status"], FAILED)
    if call["name"] == "run_shell_command":
        output, status = _shell_outcome(output, status)
    elif call["name"] == "ask_user" and not status and isinstance(shown := call.get("resultDisplay"), str):
        reading.add("answer", call["id"], shown.removeprefix("**User answered:**"))
    reading.add("result", call["id"], body=output, status=status)


def _shell_outcome(output: str, status: int | None) -> tuple[str, int | None]:
    """A command that ran is a success whatever its exit code, which is among the fields after its output."""
    output = output.removeprefix("<untrusted_context>\n").removesuffix("\n</untrusted_context>")
    if output.startswith(IN_BACKGROUND):
        return output, None
    fields = {}
    for name in ("Process Group PGID", "Background PIDs", "Signal", "Exit Code"):
        before, _, last_line = output.rpartition("\n")
        if last_line.startswith(f"{name}: "):
            output, fields[name] = before, last_line.partition(": ")[2]
    if fields.get("Exit Code", "").isdecimal():
        status = int(fields["Exit Code"])
    elif fields.get("Signal", "0") not in ("0", "(none)"):
        status = FAILED
    elif status == FAILED and not fields:
        status = NOT_RUN
    printed = output.partition("Output: ")[2] or output
    return printed.removeprefix("(empty)").removesuffix("\nError: (none)"), status


def _locate(call: Json, reading: Reading) -> None:
    """Old transcripts name their folder only by its hash, so try those that their tools' paths lead through."""
    if reading.header.cwd or "hash" not in reading.memory:
        return
    import hashlib

    shown = call.get("resultDisplay")
    for path in (*call["args"].values(), shown.get("filePath") if isinstance(shown, dict) else None):
        while isinstance(path, str) and path.startswith("/") and path.strip("/") and len(path) < HEADER_BYTES:
            if hashlib.sha256(path.encode("utf-8", "replace")).hexdigest() == reading.memory["hash"]:
                reading.describe(cwd=path)
            path = os.path.dirname(path)
