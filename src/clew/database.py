"""Opening SQLite files that many short-lived processes share."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress

import apsw

from clew import files
from clew.errors import ClewError

Connection = apsw.Connection

LOG_PAGES = 128

_patience = 30.0


def set_patience(seconds: float) -> None:
    """How long this process waits for another's lock. Hooks have far less time than commands."""
    global _patience
    _patience = seconds


def connect(path: str, migrations: Sequence[str]) -> Connection:
    """Open the file, making it or bringing it up to date first. Its version is the count of migrations run."""
    if os.path.exists(path):
        db = _open(path)
        if _version(db, path, migrations) == len(migrations):
            return db
        db.close()
    with files.flocked(path + ".lock", _patience):
        os.close(os.open(path, os.O_CREAT | os.O_RDONLY, 0o600))
        db = _open(path)
        db.pragma("journal_mode", "wal")
        _migrate(db, migrations, _version(db, path, migrations))
    return db


def in_memory(migrations: Sequence[str]) -> Connection:
    db = Connection(":memory:")
    _migrate(db, migrations, 0)
    return db


@contextmanager
def transaction(db: Connection) -> Iterator[None]:
    """Take the write lock at once, since a reader that turns writer fails without waiting. May be nested."""
    if db.in_transaction:
        yield
        return
    db.execute("BEGIN IMMEDIATE")
    try:
        yield
        db.execute("COMMIT")
    finally:
        if db.in_transaction:
            db.execute("ROLLBACK")


def _open(path: str) -> Connection:
    db = Connection(path, flags=apsw.SQLITE_OPEN_READWRITE)
    db.set_busy_timeout(int(_patience * 1000))
    # Leaves -wal and -shm in place, without which a read-only home could not open the file.
    db.config(apsw.SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1)
    db.execute("PRAGMA synchronous = NORMAL; PRAGMA secure_delete = ON; PRAGMA temp_store = MEMORY")
    db.set_wal_hook(_keep_log_short)
    return db


def _keep_log_short(db: Connection, name: str, pages: int) -> int:
    """A process that opens the file alone reads the whole log first, and SQLite would never empty it."""
    if pages > LOG_PAGES:
        patience = db.pragma("busy_timeout")
        db.set_busy_timeout(0)
        with suppress(apsw.BusyError, apsw.LockedError):
            db.wal_checkpoint(name, apsw.SQLITE_CHECKPOINT_TRUNCATE)
        db.set_busy_timeout(patience)
    return apsw.SQLITE_OK


def _version(db: Connection, path: str, migrations: Sequence[str]) -> int:
    version: int = db.pragma("user_version")
    if version > len(migrations):
        raise ClewError(f"{path} was written by a newer clew; upgrade this one")
    return version


def _migrate(db: Connection, migrations: Sequence[str], version: int) -> None:
    for number, script in enumerate(migrations[version:], version + 1):
        with transaction(db):
            db.execute(script).fetchall()
            db.pragma("user_version", number)
