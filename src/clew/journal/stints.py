"""Which piece of work a conversation's evidence belongs to.

One conversation may finish a session and go on to another. Its evidence is then cut in two, and the earlier
part stays with the earlier session as a stint.
"""

import time
from typing import NamedTuple

from clew import database
from clew.database import Connection
from clew.journal import conversations, evidence
from clew.journal.conversations import Conversation

# With more files than this edited, and most of them new, it has not taken up the work that it was shown.
UNRELATED_EDITS = 8


class LastSave(NamedTuple):
    """Of the session that a conversation is leaving."""

    at: float
    parked: bool


def bind(
    db: Connection,
    conversation: Conversation,
    vault: str,
    thread: str,
    continues: int = 0,
    saved: LastSave | None = None,
) -> Conversation:
    """Unnamed work is adopted as it is. Work for another session stays there."""
    with database.transaction(db):
        if conversation.finished and not (thread and thread == conversation.thread):
            conversation = _cut(db, conversation, _before_request(db, conversation, conversation.finished))
        elif conversation.thread and (conversation.vault, conversation.thread) != (vault, thread):
            conversation = _cut(db, conversation, _end_of_stint(db, conversation, saved))
        return conversations.update(
            db,
            conversation,
            vault=vault,
            thread=thread,
            finished=0,
            continues=continues or conversation.continues,
        )


def finish(db: Connection, members: list[Conversation]) -> None:
    for member in members:
        if not member.until:
            conversations.update(db, member, finished=time.time())


def left_behind(db: Connection) -> set[tuple[str, str]]:
    """The vault and thread of all work that has a stint. Both are empty for unnamed work."""
    return set(db.execute("SELECT vault, thread FROM stints"))


def review(db: Connection, conversation: Conversation) -> None:
    """Follow what new evidence shows, since the agent may never say so."""
    if conversation.finished and _has_gone_on(db, conversation):
        _cut(db, conversation, _before_request(db, conversation, conversation.finished))
    elif conversation.shown and (shown := conversations.get(db, conversation.shown)):
        edited = set(evidence.files_touched(db, conversation, "edit"))
        shared = edited.intersection(evidence.files_touched(db, shown, "edit"))
        if 0 < len(edited) <= 2 * len(shared) or evidence.says_go_on(
            evidence.first_request(db, conversation)
        ):
            conversations.update(db, conversation, continues=conversation.continues or shown.number, shown=0)
        elif len(edited) > UNRELATED_EDITS:
            conversations.update(db, conversation, shown=0)


def _has_gone_on(db: Connection, conversation: Conversation) -> bool:
    """To other work: a word of thanks is none."""
    query = "SELECT text FROM events WHERE conversation = ? AND kind = 'request' AND at > ?"
    requests = [words for (words,) in db.execute(query, (conversation.number, conversation.finished))]
    edits = requests and evidence.count_since(db, conversation, conversation.finished, ("edit",))
    return bool(edits) or any(map(evidence.is_substantial, requests))


def _last_event(db: Connection) -> int:
    return db.execute("SELECT max(number) FROM events").get or 0


def _before_request(db: Connection, conversation: Conversation, moment: float) -> int:
    query = "SELECT min(number) - 1 FROM events WHERE conversation = ? AND kind = 'request' AND at > ?"
    return db.execute(query, (conversation.number, moment)).get or _last_event(db)


def _end_of_stint(db: Connection, conversation: Conversation, saved: LastSave | None) -> int:
    """The request to switch belongs to the new work, unless the old was edited after it."""
    if saved and saved.parked and (parked := _before_request(db, conversation, saved.at)) < _last_event(db):
        return max(parked, conversation.after)
    query = "SELECT coalesce(max(number), 0) FROM events WHERE conversation = ? AND kind = ?"
    request, edit = (db.execute(query, (conversation.number, kind)).get for kind in ("request", "edit"))
    # A session that came with /clear and was never saved to has a claim only to its own files.
    is_inherited = saved is not None and saved.at < conversation.started
    is_old_turn = edit > request and (not is_inherited or _edits_sessions_files(db, conversation, request))
    return _last_event(db) if is_old_turn or request <= conversation.after else int(request) - 1


def _edits_sessions_files(db: Connection, conversation: Conversation, after: int) -> bool:
    query = """
        SELECT text FROM events WHERE kind = 'edit' AND number > ?2 AND conversation = ?1 INTERSECT
        SELECT text FROM events WHERE kind = 'edit' AND number < ?2
            AND conversation IN (SELECT number FROM conversations WHERE thread = ?3 AND thread != '')
    """
    return bool(db.execute(query, (conversation.number, after, conversation.thread)).fetchone())


def _cut(db: Connection, conversation: Conversation, last: int) -> Conversation:
    db.execute(
        "INSERT INTO stints SELECT ?1, ?2, ?3, ?4, ?5, max(at) FROM events "
        "WHERE conversation = ?1 AND number > ?4 AND number <= ?5 HAVING count(*)",
        (conversation.number, conversation.vault, conversation.thread, conversation.after, last),
    )
    return conversations.update(
        db, conversation, after=last, vault="", thread="", finished=0, continues=0, shown=0
    )
