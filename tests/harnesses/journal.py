"""Looking into the journal, for what no command shows: that a thing is there once, or not at all."""

from contextlib import closing

import apsw


def column(home, query, *values):
    path = home.data / "journal.db"
    if not path.exists():
        return []
    with closing(apsw.Connection(str(path), flags=apsw.SQLITE_OPEN_READONLY)) as db:
        return [value for (value,) in db.execute(query, values)]


def stored(home, kind, what="text"):
    """Of the events of one kind, oldest first."""
    events = "events JOIN conversations ON conversation = conversations.number"
    return column(home, f"SELECT {what} FROM {events} WHERE kind = ? ORDER BY events.number", kind)
