"""Forks. Each holds its whole history, with its parent's part marked so that it counts only once."""

from clew.database import Connection
from clew.journal import conversations
from clew.journal.conversations import Conversation
from clew.journal.rows import COLUMNS, Row


def copy_history(db: Connection, fork: Conversation, parent: Conversation, moment: float) -> None:
    db.execute(
        f"INSERT OR IGNORE INTO events (conversation, inherited, {COLUMNS}) SELECT ?, 1, {COLUMNS} "
        "FROM events WHERE conversation = ? AND at <= ? ORDER BY number",
        (fork.number, parent.number, moment),
    )
    _mark_fork(db, fork, parent)


def mark_copies(db: Connection, conversation: Conversation, first: Row, after: int) -> None:
    """A fork that copies its parent's records is known by its first event, which the parent has too."""
    if not conversation.updated and not conversation.forked_from and first.at:
        holders = "SELECT conversation FROM events WHERE at = ? AND digest = ?"
        where = f"number IN ({holders}) AND number != ?"
        if parents := conversations.select(db, where, first.at, first.digest, conversation.number, limit=1):
            conversation = _mark_fork(db, conversation, parents[0])
    if conversation.forked_from:
        db.execute(
            "UPDATE events AS own SET inherited = 1 WHERE number > ? AND EXISTS "
            "(SELECT 1 FROM events WHERE at = own.at AND digest = own.digest AND conversation = ?)",
            (after, conversation.forked_from),
        )


def _mark_fork(db: Connection, fork: Conversation, parent: Conversation) -> Conversation:
    own = fork if fork.thread else parent
    return conversations.update(
        db, fork, forked_from=parent.number, vault=own.vault, thread=own.thread, continues=own.continues
    )
