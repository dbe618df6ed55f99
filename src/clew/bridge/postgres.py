"""The bridge on PostgreSQL."""

import queue
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar

import psycopg

from clew.bridge.store import MIGRATIONS
from clew.bridge.team import Unreachable

T = TypeVar("T")

RETRY_SECONDS = 0.1
# The lock's number spells "clew". The timeout takes it from a client that was suspended while holding it.
BEGIN = """
    BEGIN ISOLATION LEVEL READ COMMITTED;
    SET LOCAL idle_in_transaction_session_timeout = '5s';
    SELECT pg_advisory_xact_lock(1668048247)
"""
GREETING = "SELECT version, date_part('epoch', clock_timestamp()) FROM bridge_version"
TOO_SLOW = "the server did not answer in time"
MALFORMED = "the URL is malformed; percent-encode any @, /, % or space in its password"
# The driver's messages quote parts of the URL, so they are only ever matched, and never shown.
LASTING_CAUSES = {
    "password": "the server refused the password, or wants one",
    "pg_hba.conf": "the server's pg_hba.conf does not admit this machine",
    "does not exist": "the role or the database does not exist",
    "permission denied": "the role may not make or use the bridge's tables",
    "resolve host": "the server's name does not resolve",
    "certificate": "the server's certificate was not accepted",
    "support ssl": "the server does not offer TLS",
    "invalid": MALFORMED,
}
PASSING_CAUSES = {
    "too many": "the server has no connection to spare",
    "the database system is": "the server is starting or stopping",
    "timeout": TOO_SLOW,
    "refused": "the server is not running, or refuses connections",
    "no such file": "the server is not running",
}


class Postgres:
    """One that does not `insist` waits `seconds` in all. One that does has as long for each call, and retries."""

    def __init__(self, url: str, machine: str, seconds: float, insist: bool) -> None:
        self.machine = machine
        self._url, self._seconds, self._insist = url, seconds, insist
        self.opened_at = time.monotonic()
        self._deadline = self.opened_at + seconds
        self._connection: psycopg.Connection[Any] | None = None
        self._in_transaction = False
        self._clock_offset = 0.0
        self._attempt(lambda: None)

    def now(self) -> float:
        return time.monotonic() + self._clock_offset

    def run(self, sql: str, *values: Any) -> list[Any]:
        if self._in_transaction:
            return self._execute(sql, *values)
        return self._attempt(lambda: self._execute(sql, *values))

    def atomically(self, work: Callable[[], T]) -> T:
        return work() if self._in_transaction else self._attempt(lambda: self._transact(work))

    def close(self) -> None:
        if self._connection:
            self._connection.close()
        self._connection = None

    def _attempt(self, work: Callable[[], T]) -> T:
        if self._insist:
            self._deadline = time.monotonic() + self._seconds
        while True:
            try:
                if not self._connection:
                    self._connect()
                return work()
            except psycopg.Error as error:
                self.close()
                cause, may_pass = _explain(error)
                if not (self._insist and may_pass and time.monotonic() + 5 * RETRY_SECONDS < self._deadline):
                    raise Unreachable(cause) from None
                time.sleep(RETRY_SECONDS)

    def _connect(self) -> None:
        try:
            self._connection = self._in_time(
                # Without prepared statements, a pooler may stand in between.
                lambda: psycopg.connect(
                    self._url, autocommit=True, prepare_threshold=None, client_encoding="utf8"
                )
            )
        except UnicodeError:
            raise Unreachable(MALFORMED) from None
        if self._version() < len(MIGRATIONS):
            self._transact(self._migrate)
            self._version()

    def _version(self) -> int:
        """Sets the clock as well, to save a round trip."""
        try:
            ((version, now),) = self._execute(GREETING)
        except psycopg.errors.UndefinedTable:
            return 0
        if version > len(MIGRATIONS):
            raise Unreachable("its tables were made by a newer clew; upgrade this one")
        self._clock_offset = now - time.monotonic()
        return int(version)

    def _migrate(self) -> None:
        self._execute("CREATE TABLE IF NOT EXISTS bridge_version AS SELECT 0 AS version")
        for script in MIGRATIONS[self._version() :]:
            self._execute(script)
        self._execute("UPDATE bridge_version SET version = ?", len(MIGRATIONS))

    def _transact(self, work: Callable[[], T]) -> T:
        self._execute(BEGIN)
        self._in_transaction = True
        try:
            result = work()
            self._execute("COMMIT")
            return result
        except BaseException:
            if self._connection:
                with suppress(psycopg.Error):
                    self._execute("ROLLBACK")
            raise
        finally:
            self._in_transaction = False

    def _execute(self, sql: str, *values: Any) -> list[Any]:
        connection = self._connection
        assert connection

        def fetch() -> list[Any]:
            cursor = connection.execute(sql.replace("?", "%s"), values or None)
            return cursor.fetchall() if cursor.description else []

        return self._in_time(fetch)

    def _in_time(self, call: Callable[[], T]) -> T:
        """In a thread: nothing else bounds a name lookup or a frozen server, and libpq's least timeout is 2 s."""
        outcomes: queue.SimpleQueue[T | Exception] = queue.SimpleQueue()

        def work() -> None:
            try:
                outcomes.put(call())
            except Exception as error:
                outcomes.put(error)

        threading.Thread(target=work, daemon=True).start()
        try:
            outcome = outcomes.get(timeout=max(0, self._deadline - time.monotonic()))
        except queue.Empty:
            self._connection = None  # the thread's now, and closed when that lets go of it
            raise Unreachable(TOO_SLOW) from None
        if isinstance(outcome, Exception):
            raise outcome
        return outcome


def _explain(error: psycopg.Error) -> tuple[str, bool]:
    """The cause, and whether trying again may help."""
    if isinstance(error, psycopg.ProgrammingError) and not error.sqlstate:
        return MALFORMED, False
    said = str(error).lower()
    for cue, cause in (LASTING_CAUSES | PASSING_CAUSES).items():
        if cue in said:
            return cause, cue in PASSING_CAUSES
    if isinstance(error, psycopg.OperationalError):
        return "the connection failed or was lost", True
    return f"the server answered {type(error).__name__}", False
