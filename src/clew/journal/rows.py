"""The door of the journal: events become rows, redacted and cut down to what a later reader needs."""

import os
import zlib
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from clew import files, text
from clew.harnesses.events import DELETED, FAILED, NOT_RUN, Event, Kind
from clew.journal import digest, shell
from clew.journal.conversations import Conversation
from clew.redact import redact

LONGEST_MESSAGE = 20_000
LONGEST_SCRIPT = 2_000
LONGEST_ERROR_LINE = 240
# How far past a limit the redactor looks, so that a secret which straddles the cut is still known.
REDACTION_MARGIN = 4_000
AWAITED_CALLS = 300
CALLS = ("command", "edit", "read")


class Row(NamedTuple):
    at: float
    digest: int  # with `at`, tells this event from any other, in whichever transcript it is met
    kind: Kind
    id: str
    agent: str
    text: str  # a path is relative to the worktree, if it lies inside
    names: str = ""  # one a line: an edit's symbols, or a command's project steps
    status: int | None = None
    error: str = ""  # one a line, the most telling first


COLUMNS = ", ".join(Row._fields)


def from_events(
    events: Iterable[Event], conversation: Conversation, calls: dict[str, list[Row]]
) -> list[Row]:
    """The rows to store. A result gives its call's rows again, completed; `calls` keeps those awaiting one."""
    rows: dict[tuple[float, int], Row] = {}
    for event in events:
        if event.kind == "result":
            made = list(_completed(calls.get(event.id, []), event))
        else:
            made = list(_rows(event, conversation))
        if event.kind in CALLS:
            # The files of one patch share its id.
            calls[event.id] = [row for row in calls.pop(event.id, ()) if row.at == event.at] + made
            if len(calls) > AWAITED_CALLS:
                del calls[next(iter(calls))]
        rows.update(((row.at, row.digest), row) for row in made)
    return list(rows.values())


def clean(words: str, limit: int) -> str:
    """Text fit to store: none of it clew's own, no credentials, and valid Unicode."""
    if text.FENCE_OPEN in words:
        before, *fenced = words.split(text.FENCE_OPEN)
        words = before + "".join(part.rpartition(text.FENCE_CLOSE)[2] for part in fenced)
    return text.encodable(redact(words[: limit + REDACTION_MARGIN].replace("\0", ""))[:limit].strip())


def _row(event: Event, kind: Kind, words: str, names: Iterable[str] = ()) -> Row:
    key = zlib.crc32(f"{kind} {event.id} {words}".encode("utf-8", "replace"))
    id = event.id if kind == "todo" or event.kind in CALLS else ""
    return Row(event.at, key, kind, id, event.agent, words, "\n".join(names), event.status)


def _rows(event: Event, conversation: Conversation) -> Iterator[Row]:
    match event.kind:
        case "command":
            yield from _command_rows(event, conversation)
        case "edit" | "read":
            symbols = [DELETED] if event.body == DELETED else event.body and digest.symbols(event.body)
            yield _row(event, event.kind, _path(event.text, conversation), (clean(s, 100) for s in symbols))
        case _:
            words = clean(event.text, LONGEST_MESSAGE)
            if words or event.kind in ("compaction", "todo", "todos"):
                yield _row(event, event.kind, words)


def _command_rows(event: Event, conversation: Conversation) -> Iterator[Row]:
    script = clean(event.text, LONGEST_MESSAGE)
    steps = shell.steps(script)
    project_steps = shell.project_steps(steps)
    if shell.runs_clew(script) and not project_steps and not shell.changes_history(script):
        return
    for kind, path in shell.files_touched(steps):
        yield _row(
            event, "edit" if kind == "edit" else "read", _path(os.path.join(event.body, path), conversation)
        )
    yield _row(event, "command", (_going_to(event, conversation) + script)[:LONGEST_SCRIPT], project_steps)


def _going_to(command: Event, conversation: Conversation) -> str:
    """A shell stays in the folder that it was sent to, and some tools take one. The script alone hides that."""
    folder = os.path.normpath(os.path.join(conversation.cwd, command.body))
    if folder == conversation.cwd or not folder.startswith("/") or command.text.startswith("cd /"):
        return ""
    import shlex

    return f"cd {shlex.quote(clean(folder, LONGEST_SCRIPT))} && "


def _path(path: str, conversation: Conversation) -> str:
    cwd, root = (folder.replace("\\", "/") for folder in (conversation.cwd, conversation.root))
    from_windows = path[1:3] in (":\\", ":/")
    path = path.replace("\\", "/") if from_windows else os.path.normpath(os.path.join(cwd, path))
    if not root:
        return clean(path, LONGEST_SCRIPT)
    if not files.is_within(path, root) and files.is_within(path, cwd):
        path = os.path.realpath(cwd) + path[len(cwd) :]  # the worktree was entered through a link
    return clean(path.removeprefix(root.rstrip("/") + "/"), LONGEST_SCRIPT)


def _completed(call: list[Row], result: Event) -> Iterator[Row]:
    script_ran = result.status != NOT_RUN and any(row.kind == "command" for row in call)
    for row in call:
        if not script_ran:
            yield row._replace(status=result.status)
        elif row.kind == "command":
            yield from _completed_command(row, result)
        else:  # a script may well write its file and fail at a later step
            yield row._replace(status=0 if row.kind == "edit" else result.status)


def _completed_command(row: Row, result: Event) -> Iterator[Row]:
    status = result.status
    hidden = bool(row.names) and (status is None or any(sign in row.text for sign in "|;\n"))
    output = digest.plain(result.body) if status or hidden else result.body
    if not status and hidden and digest.reports_failure(output):
        status = FAILED
    lines = digest.error_lines(clean(output, len(output))) if status else ()
    yield row._replace(
        status=status, error="\n".join(text.shorten(line, LONGEST_ERROR_LINE) for line in lines)
    )
    # Dated by the call, so that a result which is written twice still makes one row.
    made = Event("result", row.id, row.at, agent=row.agent)
    for commit in digest.commits(row.text, output):
        yield _row(made, "commit", clean(commit, 200))
    for address in digest.pull_requests(row.text, output):
        yield _row(made, "pull_request", clean(address, 200))
