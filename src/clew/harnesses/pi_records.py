"""The entries of a pi transcript, as events.

They form a tree, and all its branches are read: going back in the conversation does not undo an edit.
Messages are given no id, because pi adds ids to an old file when it opens it.
"""

import re

from clew.harnesses import tools
from clew.harnesses.events import FAILED, NOT_RUN
from clew.harnesses.protocol import Json
from clew.harnesses.reading import Reading, text_of

SKILL = r'(?s)<skill name="([^"]+)".*?</skill>\s*'
ATTACHED_FILES = r'(?s)(?:<file name="[^"]*">.*?</file>\s*)*'


def parse(entry: Json, reading: Reading) -> None:
    reading.stamp(entry.get("timestamp"))
    reading.agent = ""
    match entry["type"]:
        case "session":
            reading.describe(conversation=entry["id"], cwd=entry["cwd"])
        case "session_info":
            reading.describe(title=entry.get("name"))
        case "compaction":
            reading.add("compaction", "", body=entry["summary"])
        case "message":
            _message(entry["message"], reading)


def _message(message: Json, reading: Reading) -> None:
    match message["role"]:
        case "user":
            _request(text_of(message["content"]), reading)
        case "assistant":
            _assistant(message, reading)
        case "toolResult":
            _result(message, reading)
        # The person's own `!command`. With `!!` they chose to keep it from the agent.
        case "bashExecution" if not message.get("excludeFromContext"):
            id, status = str(reading.at), NOT_RUN if message.get("cancelled") else message.get("exitCode")
            reading.agent = "user"  # so that it is not taken for a turn left half done
            reading.add("command", id, message["command"])
            reading.add("result", id, body=message["output"], status=status)


def _request(text: str, reading: Reading) -> None:
    if skill := re.match(SKILL, text):
        reading.add("skill", "", skill[1])
        text = f"/skill:{skill[1]} {text[skill.end() :]}"
    reading.add("request", "", re.sub(ATTACHED_FILES, "", text, count=1))


def _assistant(message: Json, reading: Reading) -> None:
    if said := text_of(message["content"]).strip():
        reading.add("reply", "", said)
    # The calls of a message that was cut short are never run.
    if message.get("stopReason") not in ("aborted", "error"):
        for block in message["content"]:
            if block["type"] == "toolCall":
                tools.add_call(reading, block["id"], block["name"], block["arguments"])


def _result(message: Json, reading: Reading) -> None:
    output, status = tools.without_hook_context(text_of(message["content"])).rstrip(), 0
    if message.get("isError"):
        printed, _, last_line = output.rpartition("\n")
        if code := re.fullmatch(r"Command exited with code (\d+)", last_line):
            output, status = printed, int(code[1])
        else:
            status = FAILED if last_line.startswith(("Command timed out", "Command terminated")) else NOT_RUN
    reading.add("result", message["toolCallId"], body=output, status=status)
