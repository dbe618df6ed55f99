"""One vault's bridge: a SQLite file, or a team's PostgreSQL database. Both run the same SQL."""

import os
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, Protocol, TypeVar

from clew import database, settings
from clew.here import Here
from clew.text import encodable

T = TypeVar("T")

# Change the tables only by adding to this list, in SQL that both databases take.
MIGRATIONS = (
    """
    CREATE TABLE bridge_agents (
        id TEXT PRIMARY KEY,
        harness TEXT NOT NULL,
        repo TEXT NOT NULL,
        project TEXT NOT NULL,
        machine TEXT NOT NULL,
        root TEXT NOT NULL,
        branch TEXT NOT NULL,
        process TEXT NOT NULL,
        watched INTEGER NOT NULL,
        conversation TEXT NOT NULL,
        thread TEXT NOT NULL,
        task TEXT NOT NULL,
        profile TEXT NOT NULL,
        status TEXT NOT NULL,
        started DOUBLE PRECISION NOT NULL,
        seen DOUBLE PRECISION NOT NULL,
        expires DOUBLE PRECISION NOT NULL,
        heard BIGINT NOT NULL
    );
    CREATE TABLE bridge_edits (
        agent TEXT NOT NULL,
        repo TEXT NOT NULL,
        root TEXT NOT NULL,
        path TEXT NOT NULL,
        at DOUBLE PRECISION NOT NULL,
        PRIMARY KEY (repo, path, agent)
    );
    CREATE TABLE bridge_claims (
        id BIGINT NOT NULL,
        agent TEXT NOT NULL,
        repo TEXT NOT NULL,
        root TEXT NOT NULL,
        path TEXT NOT NULL,
        level TEXT NOT NULL,
        action TEXT NOT NULL,
        reason TEXT NOT NULL,
        at DOUBLE PRECISION NOT NULL,
        PRIMARY KEY (repo, path, agent)
    );
    CREATE TABLE bridge_messages (
        id BIGINT PRIMARY KEY,
        author TEXT NOT NULL,
        type TEXT NOT NULL,
        repo TEXT NOT NULL,
        project TEXT NOT NULL,
        visibility TEXT NOT NULL,
        text TEXT NOT NULL,
        details TEXT NOT NULL,
        topic TEXT NOT NULL UNIQUE,
        at DOUBLE PRECISION NOT NULL,
        expires DOUBLE PRECISION
    );
    CREATE INDEX bridge_messages_by_expiry ON bridge_messages (expires);
    CREATE TABLE bridge_counter (latest BIGINT NOT NULL);
    INSERT INTO bridge_counter VALUES (0);
    """,
)


class Store(Protocol):
    machine: str  # tells this installation's rows from a teammate's

    def now(self) -> float:
        """By the store's clock, which is the only one that its rows are compared with."""

    def run(self, sql: str, *values: Any) -> list[Any]:
        """The rows of one statement."""

    def atomically(self, work: Callable[[], T]) -> T:
        """Run `work` in a transaction, one at a time. May be nested.

        After a lost connection it runs again, even if it had committed, so twice must be as good as once.
        """


class Local:
    machine = ""

    def __init__(self, db: database.Connection) -> None:
        self.db = db

    def now(self) -> float:
        return time.time()

    def run(self, sql: str, *values: Any) -> list[Any]:
        return self.db.execute(sql, values).fetchall()

    def atomically(self, work: Callable[[], T]) -> T:
        with database.transaction(self.db):
            return work()


def path(vault_id: str, suffix: str = ".db") -> str:
    return os.path.join(settings.data_dir(), f"bridge-{vault_id.replace('/', '%2F')}{suffix}")


def teams() -> dict[str, object]:
    """The setting that gives a vault's id its server."""
    return settings.get("team", default={})


def is_shared(here: Here) -> bool:
    return here.vault.id in teams()


@contextmanager
def opened(here: Here, hurried: bool = False, only_reading: bool = False) -> Iterator[Store]:
    """The bridge of the caller's vault. A `hurried` caller has other work, which a server must not hold up."""
    if is_shared(here):
        from clew.bridge import team

        with team.connected(here, hurried) as server:
            yield server
    elif only_reading and not os.path.exists(path(here.vault.id)):
        yield Local(database.in_memory(MIGRATIONS))
    else:
        yield Local(database.connect(path(here.vault.id), MIGRATIONS))


def next_id(store: Store) -> int:
    """Inside `atomically`, so that ids rise in the order in which their rows appear."""
    ((id,),) = store.run("UPDATE bridge_counter SET latest = latest + 1 RETURNING latest")
    return int(id)


def insert(store: Store, table: str, rows: list[Any], on_conflict: str = "") -> None:
    """Named tuples whose fields are the table's columns, in one statement."""
    if rows:
        columns, each = ", ".join(rows[0]._fields), ", ".join([marks(rows[0])] * len(rows))
        values = (value for row in rows for value in row)
        store.run(f"INSERT INTO {table} ({columns}) VALUES {each} {on_conflict}", *values)


def marks(values: Any) -> str:
    return f"({', '.join('?' * len(values))})"


def storable(text: str) -> str:
    """Neither database takes bytes that are not UTF-8, and PostgreSQL takes no NUL."""
    return encodable(text).replace("\0", "")
