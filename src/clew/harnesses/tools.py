"""The tools of Gemini CLI, Copilot, OpenCode, pi and Cursor, which differ in little but their spelling."""

import json
import os
from typing import Any

from clew.harnesses import patches
from clew.harnesses.events import DELETED
from clew.harnesses.protocol import Json
from clew.harnesses.reading import Reading

SHELLS = ("bash", "powershell", "run_shell_command", "shell")
READERS = ("read", "read_file", "view")
EDITORS = ("create", "delete", "edit", "multiedit", "replace", "strreplace", "write", "write_file")
PATCHERS = ("apply_patch", "applypatch", "patch")
PATH_KEYS = ("file_path", "filePath", "path", "absolute_path")
WRITTEN_KEYS = ("new_string", "newString", "new_str", "newText", "content", "contents", "file_text")


def add_call(reading: Reading, id: str, name: str, given: Json | str) -> None:
    tool = name.lower()
    if written := edits(name, given):
        for path, added in written.items():
            reading.add("edit", id, path, added)
    elif isinstance(given, str):
        reading.add("tool", id, name, given)
    elif tool in SHELLS and "command" in given:
        reading.add("command", id, given["command"], _first(given, "workdir", "dir_path", "cwd"))
    elif tool in READERS and (path := _first(given, *PATH_KEYS)) and not _is_folder(path):
        reading.add("read", id, os.path.expanduser(path))
    elif (
        tool in ("todowrite", "write_todos")
        and isinstance(given.get("todos"), list)
        and not given.get("merge")
    ):
        reading.add_todos(id, given["todos"], "description" if tool == "write_todos" else "content")
    elif tool in ("invoke_agent", "subagent", "task"):
        reading.add("subagent", id, _first(given, "description", "agent_name"), _first(given, "prompt"))
    elif tool in ("activate_skill", "skill"):
        reading.add("skill", id, _first(given, "name", "skill", "id"))
    else:
        reading.add("tool", id, name, json.dumps(given, ensure_ascii=False))


def edits(name: str, given: Json | str) -> dict[str, str]:
    """Each file that the call writes, with what it writes there."""
    tool = name.lower()
    if tool not in EDITORS + PATCHERS:
        return {}
    if isinstance(given, str):
        return patches.edits(given, "")
    if not (path := _first(given, *PATH_KEYS)):
        return patches.edits(_first(given, "patchText", "patch", "input"), "")
    if tool == "delete":
        return {path: DELETED}
    parts = given["edits"] if isinstance(given.get("edits"), list) else [given]
    return {os.path.expanduser(path): "\n".join(_first(part, *WRITTEN_KEYS) for part in parts)}


def without_hook_context(output: str) -> str:
    """A tool's output, less what a hook added to it."""
    return output.partition("\n\n<hook_context>")[0] if output.endswith("</hook_context>") else output


def _is_folder(path: str) -> bool:
    return os.path.isabs(path) and os.path.isdir(path)


def _first(given: Json, *keys: str) -> Any:
    return next((given[key] for key in keys if given.get(key)), "")
