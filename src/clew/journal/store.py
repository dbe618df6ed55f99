"""The journal's file and its tables."""

import os

from clew import database, settings
from clew.database import Connection

# The journal outlives the transcripts it was read from. Change its tables only by adding to this list.
MIGRATIONS = (
    """
    CREATE TABLE conversations (
        number INTEGER PRIMARY KEY AUTOINCREMENT,
        harness TEXT NOT NULL,
        id TEXT NOT NULL,
        cwd TEXT NOT NULL,
        repo TEXT NOT NULL,
        root TEXT NOT NULL,
        remote TEXT NOT NULL,
        common_dir TEXT NOT NULL,
        clone TEXT NOT NULL,
        headless INTEGER NOT NULL,
        transcript TEXT NOT NULL DEFAULT '',
        branch TEXT NOT NULL DEFAULT '',
        title TEXT NOT NULL DEFAULT '',
        started REAL NOT NULL DEFAULT 0,
        updated REAL NOT NULL DEFAULT 0,
        revision INTEGER NOT NULL DEFAULT 0,
        forked_from INTEGER NOT NULL DEFAULT 0,
        cleared_from INTEGER NOT NULL DEFAULT 0,
        continues INTEGER NOT NULL DEFAULT 0,
        shown INTEGER NOT NULL DEFAULT 0,
        after INTEGER NOT NULL DEFAULT 0,
        vault TEXT NOT NULL DEFAULT '',
        thread TEXT NOT NULL DEFAULT '',
        finished REAL NOT NULL DEFAULT 0,
        pid INTEGER NOT NULL DEFAULT 0,
        pid_started TEXT NOT NULL DEFAULT '',
        own_process INTEGER NOT NULL DEFAULT 1,
        seen REAL NOT NULL DEFAULT 0,
        ended REAL NOT NULL DEFAULT 0,
        owed_brief TEXT NOT NULL DEFAULT '',
        UNIQUE (id, harness)
    ) STRICT;
    CREATE INDEX conversations_by_repo ON conversations (repo, max(updated, seen));
    CREATE INDEX conversations_by_clone ON conversations (clone, repo, common_dir);
    CREATE INDEX conversations_by_thread ON conversations (thread) WHERE thread != '';
    CREATE INDEX conversations_by_pid ON conversations (pid) WHERE pid != 0;

    CREATE TABLE events (
        number INTEGER PRIMARY KEY AUTOINCREMENT,
        conversation INTEGER NOT NULL,
        at REAL NOT NULL,
        digest INTEGER NOT NULL,
        kind TEXT NOT NULL,
        id TEXT NOT NULL,
        agent TEXT NOT NULL,
        text TEXT NOT NULL,
        names TEXT NOT NULL,
        status INTEGER,
        error TEXT NOT NULL,
        inherited INTEGER NOT NULL DEFAULT 0,
        UNIQUE (at, digest, conversation)
    ) STRICT;
    CREATE INDEX events_by_kind ON events (conversation, kind);

    CREATE TABLE stints (
        conversation INTEGER NOT NULL,
        vault TEXT NOT NULL,
        thread TEXT NOT NULL,
        after INTEGER NOT NULL,
        until INTEGER NOT NULL,
        updated REAL NOT NULL
    ) STRICT;

    CREATE TABLE sources (
        transcript TEXT PRIMARY KEY,
        harness TEXT NOT NULL,
        conversation INTEGER NOT NULL,
        cursor TEXT NOT NULL,
        stamp TEXT NOT NULL,
        size INTEGER NOT NULL,
        events INTEGER NOT NULL,
        misread INTEGER NOT NULL
    ) STRICT, WITHOUT ROWID;

    CREATE TABLE forgotten (
        scope TEXT NOT NULL,
        subject TEXT NOT NULL,
        since REAL NOT NULL,
        until REAL NOT NULL
    ) STRICT;

    -- A forgotten conversation's events may come again, as copies in a fork.
    CREATE TABLE forgotten_events (at REAL, digest INTEGER, PRIMARY KEY (at, digest)) STRICT, WITHOUT ROWID;
    CREATE TRIGGER stay_forgotten BEFORE INSERT ON events
    WHEN EXISTS (SELECT 1 FROM forgotten_events WHERE at = new.at AND digest = new.digest)
    BEGIN SELECT raise(IGNORE); END;

    CREATE TABLE told (
        conversation INTEGER NOT NULL,
        what TEXT NOT NULL,
        PRIMARY KEY (conversation, what)
    ) STRICT, WITHOUT ROWID;
    """,
)


def path() -> str:
    return os.path.join(settings.data_dir(), "journal.db")


def connect() -> Connection:
    return database.connect(path(), MIGRATIONS)


def temporary() -> Connection:
    return database.in_memory(MIGRATIONS)
