"""A cache of what was parsed from files. It is never stale, and losing it costs only time.

It lives in one folder, where other disposable databases may be kept too, so that `erase` reaches them all.
"""

import marshal
import os
import time
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import lru_cache
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar, cast
from zlib import crc32

import apsw

from clew import database, files, settings
from clew.errors import ClewError

if TYPE_CHECKING:
    from clew.markdown.document import Document

T = TypeVar("T")

_SCHEMA = (
    """CREATE TABLE facts (
        parser TEXT, folder BLOB, stamp INTEGER, value BLOB, name BLOB, PRIMARY KEY (parser, folder, name)
    ) WITHOUT ROWID""",
)
# A hook that runs out of time keeps what it had parsed up to the last commit.
_COMMIT_SECONDS = 0.05
_LOCK_WAIT_MS = 20


class File(NamedTuple):
    name: str  # as it was asked for
    saved: str  # its text as it is on disk
    mtime: float

    @property
    def text(self) -> str:
        return legible(self.saved)

    def parsed(self) -> "Document":
        from clew.markdown.document import Document

        return Document(self.text)


def legible(text: str) -> str:
    """For reading only: a file whose first line ends in CR alone is given line feeds."""
    if "\r" not in text.partition("\n")[0].rstrip("\r"):
        return text
    return text.replace("\r\n", "\n").replace("\r", "\n")


def folder() -> str:
    return os.path.join(settings.cache_dir(), "index")


def erase(prefix: str = "") -> None:
    """Delete the index, or only its files whose names start with `prefix`."""
    with suppress(FileNotFoundError):
        for name in os.listdir(folder()):
            if name.startswith(prefix) and not name.endswith(".lock"):
                with suppress(FileNotFoundError):
                    os.unlink(os.path.join(folder(), name))


def facts(
    parse: Callable[[File], Any], root: str, names: Collection[str], whole: bool = False
) -> dict[str, Any]:
    """What `parse` makes of each file under `root`, by name. Files that cannot be read are left out.

    `parse` is a module's own function, and runs only for files that changed. It returns text, numbers,
    lists, tuples and dictionaries. Text comes back redacted, and a named tuple as a plain one.
    `whole` says that `names` are all the files it is wanted for, so that others can be dropped.
    """
    # What was parsed also depends on the code that did it, and on the time zone.
    current = stamps(root, names, hash((os.stat(parse.__code__.co_filename).st_mtime_ns, time.timezone)))
    if not current and not whole:
        return {}
    shelf = (f"{parse.__module__}.{parse.__qualname__}", os.fsencode(root))
    db = _opened()
    known = _recall(db, shelf, None if whole or len(current) > 200 else current)
    found = {name: known[stamp] for name, stamp in current.items() if stamp in known}
    if whole and len(known) > len(found):
        _drop(db, shelf, known.keys() - current.values())
    if len(found) == len(current):
        return found
    changed = {name: stamp for name, stamp in current.items() if name not in found}
    found |= _learn(db, shelf, parse, root, changed)
    return {name: found[name] for name in current if name in found}


def remembered(parse: Callable[[str], T], text: str) -> T:
    """What `parse` makes of the text, for a small file that every run needs and whose parser is slow to import."""
    path, data = os.path.join(folder(), parse.__module__), files.encode(text)
    key = (len(data), crc32(data), os.stat(parse.__code__.co_filename).st_mtime_ns)
    with suppress(OSError, EOFError, ValueError, TypeError), open(path, "rb") as file:
        saved: tuple[object, T] = marshal.loads(file.read())
        if saved[0] == key:
            return saved[1]
    parsed: Any = parse(text)
    with suppress(OSError, ValueError):
        os.makedirs(folder(), 0o700, exist_ok=True)
        files.write(path, marshal.dumps((key, parsed)), 0o600)
    return cast(T, parsed)


def stamps(root: str, names: Iterable[str], edition: int = 0) -> dict[str, int]:
    """For each of those files that exists, a number of its own that changes whenever it does."""
    try:
        handle = os.open(root, os.O_RDONLY | os.O_DIRECTORY)
    except (FileNotFoundError, NotADirectoryError):
        return {}
    found, now = {}, time.time()
    try:
        for name in names:
            try:
                stat = os.stat(name, dir_fd=handle)
            except OSError:
                continue
            changed, named = stat.st_ctime, crc32(name.encode("utf-8", "surrogateescape"))
            # Within one tick of its clock it could change again unseen, so until then no two looks agree.
            if now - changed < 2 and (now - changed < 0.02 or not changed % 1):
                changed = now
            found[name] = hash((stat.st_size, stat.st_mtime_ns, changed, stat.st_ino, named, edition))
    finally:
        os.close(handle)
    return found


def _opened() -> database.Connection | None:
    path = os.path.join(folder(), "facts-1.db")
    with _forgiving():
        if not os.path.exists(path):
            database.connect(path, _SCHEMA).close()
        return _connect(path, os.stat(path).st_ino)
    return None


@lru_cache(maxsize=1)
def _connect(path: str, inode: int) -> database.Connection:
    """A brief asks a dozen times. The inode tells a long-running server when the file was replaced."""
    db = database.connect(path, _SCHEMA)
    db.set_busy_timeout(_LOCK_WAIT_MS)
    return db


@contextmanager
def _forgiving() -> Iterator[None]:
    """The files are the truth, so no trouble with the cache is an error."""
    try:
        yield
    except (apsw.CorruptError, apsw.NotADBError, apsw.SQLError, EOFError, ValueError, TypeError):
        with suppress(OSError):
            erase("facts-")
    except (apsw.Error, OSError, ClewError):
        pass


def _recall(
    db: database.Connection | None, shelf: tuple[str, bytes], names: Collection[str] | None
) -> dict[int, Any]:
    query = "SELECT stamp, value FROM facts WHERE parser = ? AND folder = ?"
    with _forgiving():
        if db and names is None:
            return {stamp: marshal.loads(value) for stamp, value in db.execute(query, shelf)}
        if db and names:
            rows = db.executemany(query + " AND name = ?", [(*shelf, os.fsencode(name)) for name in names])
            return {stamp: marshal.loads(value) for stamp, value in rows}
    return {}


def _learn(
    db: database.Connection | None,
    shelf: tuple[str, bytes],
    parse: Callable[[File], Any],
    root: str,
    changed: dict[str, int],
) -> dict[str, Any]:
    from clew.redact import redact_within

    insert = "INSERT OR REPLACE INTO facts VALUES (?, ?, ?, ?, ?)"
    found, rows, committed = {}, [], time.monotonic()
    for name, stamp in changed.items():
        path = os.path.join(root, name)
        try:
            file = File(name, files.read(path), os.path.getmtime(path))
        except (OSError, ClewError):
            continue
        found[name] = redact_within(parse(file))
        rows.append((*shelf, stamp, marshal.dumps(found[name]), os.fsencode(name)))
        if time.monotonic() - committed > _COMMIT_SECONDS:
            _write(db, insert, rows)
            rows, committed = [], time.monotonic()
    _write(db, insert, rows)
    return found


def _drop(db: database.Connection | None, shelf: tuple[str, bytes], outdated: set[int]) -> None:
    listed = ",".join(map(str, outdated))
    _write(db, f"DELETE FROM facts WHERE parser = ? AND folder = ? AND stamp IN ({listed})", [shelf])


def _write(db: database.Connection | None, statement: str, rows: list[Any]) -> None:
    if db and rows:
        with _forgiving(), database.transaction(db):
            db.executemany(statement, rows)
