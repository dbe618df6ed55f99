"""Reading transcripts into the journal."""

import json
import math
import os
import time
from collections.abc import Iterable, Iterator
from itertools import islice

from clew import database, folders, git, harnesses, text
from clew.database import Connection
from clew.harnesses.events import Batch, Event, Header
from clew.harnesses.protocol import Harness
from clew.journal import conversations, forks, mishaps, rows, stints, unwanted
from clew.journal.conversations import Conversation
from clew.journal.rows import Row

RECENT_SECONDS = 3 * 86400

_UPSERT = f"""
    INSERT INTO events (conversation, {rows.COLUMNS}) VALUES (?{", ?" * len(Row._fields)})
    ON CONFLICT DO UPDATE SET status = excluded.status, error = excluded.error
    WHERE excluded.status IS NOT NULL AND (status IS NOT excluded.status OR error != excluded.error)
"""


def catch_up(
    db: Connection, harness: Harness, transcript: str, excluded: list[str], deadline: float = math.inf
) -> bool:
    """Read what is new in a transcript and in its subagents'. False if time.monotonic() ran out first."""
    for source in (transcript, *harness.companions(transcript)) if transcript else ():
        for _ in batches(db, harness, source, excluded):
            if time.monotonic() > deadline:
                return False
    return True


def catch_up_nearby(db: Connection, cwd: str, repo: git.Repo, deadline: float = math.inf) -> None:
    """Likewise for this repository's recent conversations, which may have died without firing a hook."""
    since = time.time() - RECENT_SECONDS
    conversations.follow_repository(db, repo)
    known = conversations.select(
        db, "repo = ? AND max(updated, seen) > ? AND transcript != ''", repo.id, since
    )
    excluded = unwanted.excluded_folders()
    for harness in map(harnesses.load, harnesses.NAMES):
        transcripts = [found.transcript for found in known if found.harness == harness.NAME]
        with mishaps.logged(harness.NAME):
            if os.path.isdir(harness.home()):
                transcripts += [path for folder in {cwd, repo.root} for path in harness.recent(folder, since)]
        for transcript in dict.fromkeys(transcripts):
            # One that cannot be read should not cost another conversation its brief.
            with mishaps.logged(harness.NAME):
                is_ours = _may_be_of(db, harness, transcript, repo)
                if is_ours and not catch_up(db, harness, transcript, excluded, deadline):
                    return


def folder_of(harness: Harness, transcript: str) -> str:
    """Where the conversation ran, from the start of its transcript alone. Empty if that is not written yet."""
    if not os.path.exists(harnesses.file_of(transcript)):
        return ""
    return next(filter(None, (batch.header.cwd for batch in islice(harness.read(transcript, {}), 2))), "")


def _may_be_of(db: Connection, harness: Harness, transcript: str, repo: git.Repo) -> bool:
    """Some harnesses keep every repository's transcripts together."""
    owner = (
        "SELECT repo FROM sources JOIN conversations ON conversation = number WHERE sources.transcript = ?"
    )
    if known := db.execute(owner, (transcript,)).get:
        return bool(known == repo.id)
    folder = folder_of(harness, transcript)
    return not folder or git.locate(folder).id == repo.id


def batches(db: Connection, harness: Harness, transcript: str, excluded: list[str]) -> Iterator[Batch]:
    """Store what is new in one transcript. Each batch is yielded once it is committed with its offset."""
    try:
        facts = os.stat(harnesses.file_of(transcript))
    except (FileNotFoundError, NotADirectoryError):
        return  # not written yet, or expired
    # A file that holds many transcripts cannot say by its size which of them changed.
    stamp = f"{facts.st_size} {facts.st_mtime_ns}" if os.path.exists(transcript) else ""
    known = db.execute("SELECT cursor, stamp FROM sources WHERE transcript = ?", (transcript,)).get
    if known and stamp and known[1] == stamp:
        return
    calls: dict[str, list[Row]] | None = None
    for batch in harness.read(transcript, json.loads(known[0]) if known else {}):
        if not _is_wanted(db, harness, batch.header, facts.st_mtime if stamp else time.time(), excluded):
            return
        conversation, new = _conversation(db, harness, transcript, batch.header, excluded), []
        if conversation:
            calls = _awaiting_results(db, conversation) if calls is None else calls
            new = rows.from_events(
                unwanted.outside(batch.events, conversation.cwd, excluded), conversation, calls
            )
        with database.transaction(db):
            if conversation:
                _store(db, conversation, new, batch.header)
            _advance(db, harness, transcript, conversation, batch)
        yield batch
    if stamp:
        with database.transaction(db):
            db.execute("UPDATE sources SET stamp = ? WHERE transcript = ?", (stamp, transcript))


def add_events(db: Connection, conversation: Conversation, events: Iterable[Event]) -> None:
    """Store evidence that came by a hook and not from a transcript."""
    wanted = unwanted.outside(list(events), conversation.cwd, unwanted.excluded_folders())
    new = rows.from_events(wanted, conversation, _awaiting_results(db, conversation))
    with database.transaction(db):
        _store(db, conversation, new, Header())


def _is_wanted(db: Connection, harness: Harness, header: Header, written: float, excluded: list[str]) -> bool:
    rules = unwanted.rules(db)
    known = conversations.by_id(db, header.conversation, harness.NAME)
    if header.last_resort and known and known.seen:
        return False
    if not rules and not excluded:
        return True
    cwd = known.cwd if known else header.cwd
    if cwd and unwanted.is_excluded(cwd, excluded):
        return False
    repo = known.repo if known else git.locate(cwd).id
    return not unwanted.cover_all_until(unwanted.applying(rules, header.conversation, repo, cwd), written)


def _conversation(
    db: Connection, harness: Harness, transcript: str, header: Header, excluded: list[str]
) -> Conversation | None:
    if not header.conversation:
        return None
    cwd = text.encodable(header.cwd)
    conversation = conversations.ensure(db, harness.NAME, header.conversation, cwd, header.headless)
    if not header.subagent and conversation.transcript != transcript:
        conversation = conversations.update(db, conversation, transcript=transcript)
    if header.forked_from and not conversation.forked_from and header.forked_from != conversation.id:
        inherit(db, harness, conversation, header.forked_from, header.forked_at, excluded)
        return conversations.get(db, conversation.number)
    return conversation


def inherit(
    db: Connection, harness: Harness, fork: Conversation, origin: str, moment: float, excluded: list[str]
) -> None:
    """For a fork whose transcript begins at the fork, or is not written yet."""
    if parent := conversations.by_id(db, origin, harness.NAME):
        sources = [parent.transcript]
    else:
        sources = [path for path in folders.files_in(os.path.dirname(fork.transcript)) if origin in path]
        if db.filename:  # a journal in memory serves one transcript, and leaves this machine's alone
            sources = sources or [path for path in harness.transcripts() if origin in path]
    for source in sources[:1]:
        catch_up(db, harness, source, excluded)
    if parent := conversations.by_id(db, origin, harness.NAME):
        with database.transaction(db):
            forks.copy_history(db, fork, parent, moment)
            _note_change(db, fork, moment, moment)


def _awaiting_results(db: Connection, conversation: Conversation) -> dict[str, list[Row]]:
    calls: dict[str, list[Row]] = {}
    for kind in rows.CALLS:
        latest = f"SELECT {rows.COLUMNS} FROM events WHERE conversation = ? AND kind = ? ORDER BY number DESC LIMIT ?"
        waiting = f"SELECT * FROM ({latest}) WHERE status IS NULL"
        for row in map(Row._make, db.execute(waiting, (conversation.number, kind, rows.AWAITED_CALLS))):
            calls.setdefault(row.id, []).append(row)
    return calls


def _store(db: Connection, conversation: Conversation, new: list[Row], header: Header) -> None:
    # Read under the write lock, so that nothing slips in behind a `forget`.
    rules = unwanted.applying(unwanted.rules(db), conversation.id, conversation.repo, conversation.cwd)
    new = unwanted.sift(new, rules)
    if new:
        before = db.execute("SELECT max(number) FROM events").get or 0
        db.executemany(_UPSERT, ((conversation.number, *row) for row in new))
        forks.mark_copies(db, conversation, new[0], before)
        _note_change(db, conversation, new[0].at, max(row.at for row in new) or time.time())
        stints.review(db, conversation)
    if not header.subagent and (new or conversation.updated):
        facts = {"branch": header.branch, "title": header.title}
        facts = {name: rows.clean(value, 200) for name, value in facts.items() if value}
        if facts := {
            name: value for name, value in facts.items() if not unwanted.forbid(rules, math.inf, value)
        }:
            conversations.update(db, conversation, **facts)


def _note_change(db: Connection, conversation: Conversation, earliest: float, latest: float) -> None:
    db.execute(
        "UPDATE conversations SET started = iif(started, min(started, ?1), ?1), updated = max(updated, ?2), "
        "revision = revision + 1 WHERE number = ?3",
        (earliest, latest, conversation.number),
    )


def _advance(
    db: Connection, harness: Harness, transcript: str, owner: Conversation | None, batch: Batch
) -> None:
    db.execute(
        "INSERT INTO sources VALUES (?, ?, ?, ?, '', ?, ?, ?) ON CONFLICT DO UPDATE SET stamp = '', "
        "conversation = excluded.conversation, cursor = excluded.cursor, size = size + excluded.size, "
        "events = events + excluded.events, misread = misread + excluded.misread",
        (
            transcript,
            harness.NAME,
            owner.number if owner else 0,
            json.dumps(batch.cursor),
            batch.size,
            len(batch.events),
            batch.misread,
        ),
    )
