"""The search index: passages, their words and their vectors. All of it can be made again."""

import json
import os
from collections.abc import Callable, Iterable
from contextlib import closing, suppress
from typing import NamedTuple, TypeVar

import apsw

from clew import database, files, index
from clew.database import Connection
from clew.errors import ClewError
from clew.search import words
from clew.search.passages import Passage

T = TypeVar("T")

PREFIX = "search-"
# Raise this whenever the tables or the way that text is cut change. The old file is then replaced.
_EDITION = 1
# A passage's id is its source's number, then its place in that source. So neighbours have neighbouring ids.
PLACE_BITS = 20
_SCHEMA = (
    """
    CREATE TABLE sources (
        number INTEGER PRIMARY KEY AUTOINCREMENT, shelf BLOB, name BLOB, stamp,
        passages INTEGER, length INTEGER, facts TEXT, UNIQUE (shelf, name)
    );
    CREATE TABLE passages (id INTEGER PRIMARY KEY, line INTEGER, at REAL, speaker TEXT, text TEXT);
    CREATE TABLE vectors (source INTEGER PRIMARY KEY, model TEXT, signs BLOB);
    CREATE TABLE numbering AS SELECT random() AS token;
    CREATE VIRTUAL TABLE words USING fts5 (
        spaced, humped, content = '', contentless_delete = 1, tokenize = 'porter unicode61 remove_diacritics 2'
    );
    """,
)


class Entry(NamedTuple):
    """A note, a record or a conversation, as the index holds it."""

    number: int
    stamp: int | str  # changes when the original does
    passages: int
    length: int
    facts: str  # one a line


def using(work: Callable[[Connection], T]) -> T:
    """Do the work on the index. If that cannot be written to, do it on a copy in memory.

    The file is opened anew each time, so a server that runs for days sees what others add, and an erasure.
    """
    try:
        try:
            with closing(_connect()) as db:
                return work(db)
        except (apsw.CorruptError, apsw.NotADBError, apsw.SQLError):
            index.erase(PREFIX)
            with closing(_connect()) as db:
                return work(db)
    except (apsw.ReadOnlyError, apsw.CantOpenError, apsw.FullError, apsw.IOError, apsw.BusyError, OSError):
        with closing(_copy_in_memory()) as db:
            return work(db)


def first_id(source: int) -> int:
    return source << PLACE_BITS


def numbering(db: Connection) -> int:
    """While this stays the same, so does the number of every source."""
    return int(db.execute("SELECT token FROM numbering").get)


def entries(db: Connection, shelf: str) -> dict[str, Entry]:
    """By name. A shelf is a folder of Markdown files, or the journal."""
    rows = db.execute(
        f"SELECT name, {', '.join(Entry._fields)} FROM sources WHERE shelf = ?", (files.encode(shelf),)
    )
    return {files.decode(row[0]): Entry._make(row[1:]) for row in rows}


def put(
    db: Connection, shelf: str, name: str, stamp: int | str, passages: list[Passage], facts: str = ""
) -> Entry:
    """Only passages that differ are written, so a conversation that has grown costs little."""
    passages = passages[: (1 << PLACE_BITS) - 1]
    values = (stamp, len(passages), sum(len(passage.text) for passage in passages), facts)
    with database.transaction(db):
        number: int = db.execute(
            "INSERT INTO sources VALUES (NULL, ?1, ?2, ?3, ?4, ?5, ?6) ON CONFLICT DO UPDATE "
            "SET stamp = ?3, passages = ?4, length = ?5, facts = ?6 RETURNING number",
            (files.encode(shelf), files.encode(name), *values),
        ).get
        _replace_passages(db, number, passages)
    return Entry(number, *values)


def drop(db: Connection, gone: Iterable[Entry]) -> None:
    for entry in gone:
        with database.transaction(db):
            _replace_passages(db, entry.number, [])
            db.execute("DELETE FROM sources WHERE number = ?", (entry.number,))
            _renumber(db)


def passages_of(db: Connection, source: int) -> dict[int, Passage]:
    return _select(db, "id >= ? AND id < ? ORDER BY id", first_id(source), first_id(source + 1))


def passages_by_id(db: Connection, ids: Iterable[int]) -> dict[int, Passage]:
    return _select(db, "id IN (SELECT value FROM json_each(?))", json.dumps(list(ids)))


def matching(db: Connection, match: str) -> list[int]:
    """The ids of the passages, in order. One JSON array crosses into Python far faster than its rows would."""
    ids: list[int] = json.loads(
        db.execute("SELECT json_group_array(rowid) FROM words WHERE words MATCH ?", (match,)).get
    )
    return ids


def vectors(db: Connection, model: str, sources: list[int]) -> dict[int, bytes]:
    """Of those sources that have them."""
    query = "SELECT source, signs FROM vectors WHERE model = ? AND source IN (SELECT value FROM json_each(?))"
    return dict(db.execute(query, (model, json.dumps(sources))))


def keep_vectors(db: Connection, model: str, source: int, signs: bytes) -> None:
    db.execute("REPLACE INTO vectors VALUES (?, ?, ?)", (source, model, signs))


def compact(db: Connection) -> None:
    with database.transaction(db):
        db.execute("INSERT INTO words (words) VALUES ('optimize')")


def _renumber(db: Connection) -> None:
    db.execute("UPDATE numbering SET token = random()")


def _select(db: Connection, where: str, *values: int | str) -> dict[int, Passage]:
    rows = db.execute(f"SELECT * FROM passages WHERE {where}", values)
    return {row[0]: Passage._make(row[1:]) for row in rows}


def _replace_passages(db: Connection, source: int, passages: list[Passage]) -> None:
    old, new = passages_of(db, source), dict(enumerate(passages, first_id(source)))
    stale = [(id,) for id, passage in old.items() if new.get(id) != passage]
    fresh = [(id, *passage) for id, passage in new.items() if old.get(id) != passage]
    db.executemany("DELETE FROM words WHERE rowid = ?", stale)
    db.executemany("DELETE FROM passages WHERE id = ?", stale)
    db.executemany("INSERT INTO passages VALUES (?, ?, ?, ?, ?)", fresh)
    db.executemany(
        "INSERT INTO words (rowid, spaced, humped) VALUES (?, ?, ?)",
        ((id, words.spaced(text), words.humped(text)) for id, *_, text in fresh),
    )
    if stale or fresh:
        db.execute("DELETE FROM vectors WHERE source = ?", (source,))


def _path() -> str:
    return os.path.join(index.folder(), f"{PREFIX}{_EDITION}.db")


def _connect() -> Connection:
    if not os.path.exists(_path()):
        for edition in range(_EDITION):
            index.erase(f"{PREFIX}{edition}.")
    db = database.connect(_path(), _SCHEMA)
    db.execute("PRAGMA mmap_size = 1000000000").fetchall()  # a new connection has no pages cached
    return db


def _copy_in_memory() -> Connection:
    copy = database.in_memory(_SCHEMA)
    with (
        suppress(apsw.Error, OSError, ClewError),
        closing(_connect()) as original,
        copy.backup("main", original, "main") as backup,
    ):
        backup.step()
    _renumber(copy)
    return copy
