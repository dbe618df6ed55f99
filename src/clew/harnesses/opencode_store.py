"""The sessions in OpenCode's database. Each is a transcript, named `path#id`."""

import json
import zlib
from collections.abc import Iterator
from contextlib import AbstractContextManager
from typing import NamedTuple

from apsw import Connection

from clew.errors import ClewError
from clew.harnesses import documents, file_of, foreign_database, jsonl, opencode_records
from clew.harnesses.events import Batch
from clew.harnesses.protocol import Json
from clew.harnesses.reading import MISSHAPEN, Reading, decode

# For each version of OpenCode, the newer first: its table of sessions, and the query for one session's messages
# from a position on. A message comes as its position, whether it is the assistant's, and its JSON as exported.
# That is in bytes, so that one which is not UTF-8 does not end the query.
MESSAGES = {
    "session_v2": """
        SELECT seq, type = 'assistant', CAST('{"type": "' || type || '", ' || substr(data, 2) AS BLOB)
        FROM session_message WHERE session_id = ? AND seq >= ? ORDER BY seq
    """,
    "session": """
        SELECT time_created, instr(data, '"role":"assistant"'), CAST('{"info": ' || data || ', "parts": [' || coalesce(
            (SELECT group_concat(data ORDER BY id) FROM part WHERE message_id = message.id), ''
        ) || ']}' AS BLOB)
        FROM message WHERE session_id = ? AND time_created >= ? ORDER BY time_created, id
    """,
}
TABLES = (*MESSAGES, "message", "part", "session_message")
DEEPEST_SUBAGENT = 20


class Session(NamedTuple):
    id: str
    root: str  # differs for a subagent's, and the fields below are the root's
    table: str
    directory: str
    title: str | None
    headless: bool


def listed(path: str, cwd: str = "", since: float = 0) -> list[str]:
    """The oldest first, so that a parent comes before its forks."""
    where = "?1 IN ('', directory) AND time_updated >= ?2"
    with _opened(path) as db:
        return [f"{path}#{id}" for id in _ids(db, where, cwd, since * 1000)]


def under(transcript: str) -> list[str]:
    """A session's subagents, or all the sessions of a database."""
    path, id = _split(transcript)
    if not id:
        return listed(path)
    family = [id]
    with _opened(path) as db:
        for parent in family:
            family += [child for child in _ids(db, "parent_id = ?1", parent) if child not in family]
    return [f"{path}#{child}" for child in family[1:]]


def find(path: str, id: str) -> Session | None:
    with _opened(path) as db:
        return _find(db, id)


def has_begun(path: str, session: Session) -> bool:
    with _opened(path) as db:
        return any(
            is_assistant for _, is_assistant, _ in db.execute(MESSAGES[session.table], (session.id, 0))
        )


def read(transcript: str, cursor: Json) -> Iterator[Batch]:
    path, id = _split(transcript)
    with open(path, "rb") as file:
        is_export = file.read(len(foreign_database.MAGIC)) != foreign_database.MAGIC
    if is_export:
        yield from documents.read(path, opencode_records.parse_export_header, opencode_records.parse)
        return
    with _opened(path) as db:
        if session := _find(db, id):
            yield from _batches(db, session, cursor if cursor.get("table") == session.table else {})


def _batches(db: Connection, session: Session, cursor: Json) -> Iterator[Batch]:
    """Rows change while the assistant works, so each reading goes back to its latest message."""
    reading = Reading("", {})
    opencode_records.describe(
        session.id, session.root, session.directory, session.title, session.headless, reading
    )
    position = cursor.get("position", 0)
    fingerprint = untouched = zlib.crc32(repr(session.title).encode())
    size = misread = 0
    for place, is_assistant, message in db.execute(MESSAGES[session.table], (session.id, position)):
        if is_assistant:
            position, fingerprint = place, untouched
            if size >= jsonl.BATCH_BYTES:
                yield reading.batch({"table": session.table, "position": position}, size, misread)
                size = misread = 0
        fingerprint, size = zlib.crc32(message, fingerprint), size + len(message)
        try:
            opencode_records.parse(decode(message), reading)
        except MISSHAPEN:
            misread += 1
    if size and (position, fingerprint) != (cursor.get("position"), cursor.get("fingerprint")):
        yield reading.batch(
            {"table": session.table, "position": position, "fingerprint": fingerprint}, size, misread
        )


def _split(transcript: str) -> tuple[str, str]:
    path = file_of(transcript)
    return path, transcript[len(path) + 1 :]


def _opened(path: str) -> AbstractContextManager[Connection]:
    return foreign_database.opened(path, TABLES)


def _session_tables(db: Connection) -> list[str]:
    present = {name for (name,) in db.execute("SELECT name FROM sqlite_master WHERE type = 'table'")}
    if not present & MESSAGES.keys():
        raise ClewError(f"{db.filename} is not OpenCode's database: it has no table of sessions")
    return [table for table in MESSAGES if table in present]


def _ids(db: Connection, where: str, *values: str | float) -> list[str]:
    selects = (f"SELECT id, time_created FROM {table} WHERE {where}" for table in _session_tables(db))
    return list(dict.fromkeys(id for id, _ in db.execute(f"{' UNION '.join(selects)} ORDER BY 2", values)))


def _find(db: Connection, id: str) -> Session | None:
    for table in _session_tables(db):
        query = f"SELECT parent_id, directory, title, permission FROM {table} WHERE id = ?"
        if not (row := db.execute(query, (id,)).get):
            continue
        root = id
        for _ in range(DEEPEST_SUBAGENT):
            if row[0] and (parent := db.execute(query, (row[0],)).get):
                root, row = row[0], parent
        _, directory, title, permissions = row
        return Session(
            id, root, table, directory, title, opencode_records.is_headless(json.loads(permissions or "[]"))
        )
    return None
