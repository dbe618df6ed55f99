"""The `*** Begin Patch` format, in which several harnesses' models write their edits."""

import os

from clew.harnesses.events import DELETED

BEGIN = "*** Begin Patch"
_FILE_HEADINGS = ("*** Add File: ", "*** Update File: ", "*** Delete File: ", "*** Move to: ")


def edits(patch: str, cwd: str) -> dict[str, str]:
    """Each file that the patch changes, with the lines added to it."""
    added: dict[str, list[str]] = {}
    lines: list[str] = []
    for line in patch.split("\n"):
        if line.startswith(_FILE_HEADINGS):
            lines = added.setdefault(os.path.join(cwd, line.partition(": ")[2].strip()), [])
            lines += [DELETED] if line.startswith("*** Delete") else []
        elif line.startswith("+"):
            lines.append(line[1:])
    return {path: "\n".join(lines) for path, lines in added.items()}


def added_lines(diff: str) -> str:
    """Of a unified diff."""
    return "\n".join(line[1:] for line in diff.split("\n") if line.startswith("+") and line[:4] != "+++ ")
