"""For harnesses that have no command hooks: a script of theirs passes each event to `clew hook`."""

import json
import os

from clew import files
from clew.harnesses import command_hooks
from clew.harnesses.protocol import Call, Json, Moment, OwnFile

FOLDER = os.path.join(os.path.dirname(__file__), "js")


def file(path: str, harness: str, program: str, project: str) -> OwnFile:
    """The harness's script, after the part that all share."""
    shared, own = (files.read(os.path.join(FOLDER, f"{name}.js")) for name in ("hook", harness))
    command = json.dumps([program, *command_hooks.arguments(project, harness)])
    return OwnFile(path, shared.replace("[/* command */]", command) + "\n" + own)


def parse(harness: str, event: str, payload: Json, moments: dict[str, Moment]) -> Call | None:
    if payload.get("harness") != harness or event not in moments:
        return None
    call = Call(moments[event], event, payload["conversation"], payload["cwd"])
    if "tool" not in payload:
        return call
    from clew.harnesses import tools

    edits = tools.edits(payload["tool"], payload.get("input") or {})
    return call._replace(edits=tuple(edits), hears=call.moment != "before_tool")


def answer(call: Call, context: str, denial: str) -> Json:
    return {"context": context, "denial": denial}
