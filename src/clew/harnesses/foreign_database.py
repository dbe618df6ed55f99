"""Looking into a SQLite file that is a harness's own."""

import os
from collections.abc import Iterator
from contextlib import closing, contextmanager

import apsw

from clew.errors import ClewError
from clew.harnesses.reading import MISSHAPEN

MAGIC = b"SQLite format 3\0"
WAIT_MILLISECONDS = 200


@contextmanager
def opened(path: str, tables: tuple[str, ...]) -> Iterator[apsw.Connection]:
    """Read-only, and SQLite itself refuses to read any table but these: others may hold credentials."""

    def authorize(action: int, table: str | None, *_: str | None) -> int:
        forbidden = action == apsw.SQLITE_READ and table not in (*tables, "sqlite_master")
        return apsw.SQLITE_DENY if forbidden else apsw.SQLITE_OK

    # With no log beside it nobody is writing, and an ordinary reader would leave a new log there.
    in_use = any(os.path.exists(os.path.realpath(path) + log) for log in ("-wal", "-journal"))
    escaped = "".join(f"%{byte:02x}" for byte in os.fsencode(path))
    try:
        uri = f"file:{escaped}?immutable={int(not in_use)}"
        with closing(apsw.Connection(uri, flags=apsw.SQLITE_OPEN_READONLY | apsw.SQLITE_OPEN_URI)) as db:
            db.set_busy_timeout(WAIT_MILLISECONDS)
            db.authorizer = authorize
            yield db
    except (apsw.Error, *MISSHAPEN) as error:
        raise ClewError(f"cannot read {path}: {error}") from None
