"""Where the work of one or more conversations stands, by what they did."""

import os
import re
import sys
from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

from clew import files
from clew.database import Connection
from clew.harnesses.events import DELETED, NOT_RUN, Kind
from clew.journal import failing
from clew.journal.conversations import Conversation
from clew.journal.failing import Failure
from clew.journal.rows import COLUMNS, Row

Depth = dict[Kind, int]
# How far back each kind is read in one conversation, so that a long one costs no more than a short one.
DEPTH: Depth = {
    "request": 30,
    "answer": 1,
    "reply": 6,
    "recap": 1,
    "command": 300,
    "edit": 1000,
    "read": 200,
    "todos": 1,
    "todo": 400,
    "skill": 20,
    "subagent": 1,
    "tool": 1,
    "commit": 10,
    "pull_request": 1,
}
# Replies shorter than this, in the middle of a turn, only announce the next call.
CONCLUSION_LENGTH = 200
NO_SUCH_PROGRAM = 127
GONE = "(moved or deleted)"
_GO_ON = "carry continue finish go going pick proceed resume".split()
_AROUND_GO_ON = """
    ahead and before can from it keep left let's lets now off ok okay on please stopped task that the this up was we
    were where with work yes you
""".split()
_IN_STINT = "conversation = ?1 AND number > ?2 AND number <= ?3"


class Edit(NamedTuple):
    path: str
    symbols: list[str]


class Evidence(NamedTuple):
    """Every list has the latest first."""

    first_request: str
    requests: list[str]
    unanswered: bool  # it stopped in the middle of a turn
    has_replied: bool  # at all, since the latest request
    answer: str  # the user's choice among options, if made since the last request
    conclusion: str  # the last thing of substance that the agent said
    last_words: str  # what it said after that
    recap: str  # the harness's, unless work went on after it
    running: str  # the command that had not ended when it stopped
    failures: list[Failure]
    todos: list[str]  # in the list's own order
    edits: list[Edit]
    steps: dict[str, int]  # project commands, and how often each was run
    reads: dict[str, int]  # files not edited, and how often each was read
    commits: list[str]
    pull_request: str
    skills: list[str]

    @property
    def has_loose_ends(self) -> bool:
        return bool(self.unanswered or self.failures or self.todos)


def gather(db: Connection, conversations: Sequence[Conversation], depth: Depth = DEPTH) -> Evidence:
    """`conversations` has the latest first."""
    rows = [row for conversation in conversations for row in _latest_rows(db, conversation, depth)]
    if len(conversations) > 1:  # a fork shares its parent's
        rows = list({(row.at, row.digest): row for row in rows}.values())
    of: dict[Kind, list[Row]] = {kind: [] for kind in DEPTH}
    for row in rows:
        if not (row.kind in ("edit", "read") and row.status):
            of[row.kind].append(row)
    own = [row for row in rows if not row.agent]
    last = next((row for row in own if row.kind not in ("commit", "pull_request", "recap")), None)
    said = next((row for row in own if row.kind in ("request", "answer")), None)
    unanswered = last is not None and last.kind != "reply" and not _asks_nothing(last)
    edits = _edits(of["edit"])
    edits |= {path: {GONE: None} for path in _removed(of["command"], edits, conversations)}
    conclusion, last_words = _conclusion([row.text for row in of["reply"]], unanswered)
    return Evidence(
        first_request=next(filter(None, (first_request(db, c) for c in reversed(conversations))), ""),
        requests=list(dict.fromkeys(row.text for row in of["request"])),
        unanswered=unanswered,
        has_replied=next((row.kind for row in own if row.kind in ("request", "reply")), "") == "reply",
        answer=said.text if said and said.kind == "answer" else "",
        conclusion=conclusion,
        last_words=last_words,
        recap=own[0].text if own and own[0].kind == "recap" else "",
        running=last.text if last and last.kind == "command" and last.status is None else "",
        failures=failing.among(own),
        todos=_open_todos(db, conversations),
        edits=[Edit(path, list(symbols)) for path, symbols in edits.items()],
        steps=_tally(
            step
            for row in of["command"]
            if row.status not in (NOT_RUN, NO_SUCH_PROGRAM)
            for step in _names(row)
        ),
        reads=_tally(row.text for row in of["read"] if row.text not in edits),
        commits=_without_amended([row.text for row in of["commit"]]),
        pull_request=of["pull_request"][0].text if of["pull_request"] else "",
        skills=list(_tally(row.text for row in of["skill"])),
    )


def first_request(db: Connection, conversation: Conversation) -> str:
    """The first that says something, which is the nearest that unnamed work has to a goal."""
    return _telling_request(db, conversation, "ASC")


def latest_request(db: Connection, conversation: Conversation) -> str:
    return _telling_request(db, conversation, "DESC")


def _telling_request(db: Connection, conversation: Conversation, order: str) -> str:
    query = f"SELECT text FROM events WHERE {_IN_STINT} AND kind = 'request' ORDER BY number {order} LIMIT 8"
    texts: list[str] = [text for (text,) in db.execute(query, _stint(conversation))]
    return next(filter(is_substantial, texts), texts[0] if texts else "")


def is_substantial(request: str) -> bool:
    """More than "yes", "go on" or a bare slash command."""
    return len(request.encode()) >= 20 and not (request.startswith("/") and " " not in request)


def says_go_on(request: str) -> bool:
    """Such as "please continue where we left off", with no word of what with."""
    words = set(re.findall(r"[\w']+", request[:200].lower()))
    return not words.isdisjoint(_GO_ON) and words <= {*_GO_ON, *_AROUND_GO_ON}


def files_touched(db: Connection, conversation: Conversation, kind: Kind) -> list[str]:
    """Every file that it did "edit" or "read", the latest first."""
    query = (
        "SELECT text FROM events WHERE conversation = ? AND kind = ? AND coalesce(status, 0) = 0 "
        "GROUP BY text ORDER BY max(number) DESC"
    )
    return [path for (path,) in db.execute(query, (conversation.number, kind))]


def count_since(db: Connection, conversation: Conversation, moment: float, kinds: Sequence[Kind]) -> int:
    """How many of its latest events of these kinds came after `moment`."""
    latest = "SELECT at FROM events WHERE conversation = ? AND kind = ? ORDER BY number DESC LIMIT 200"
    query = f"SELECT count(*) FROM ({latest}) WHERE at > ?"
    return sum(db.execute(query, (conversation.number, kind, moment)).get for kind in kinds)


def last_compaction(db: Connection, conversation: Conversation) -> int | None:
    query = "SELECT max(number) FROM events WHERE conversation = ? AND kind = 'compaction'"
    number: int | None = db.execute(query, (conversation.number,)).get
    return number


def _rows_of(
    db: Connection, conversation: Conversation, kinds: Sequence[Kind], depth: Depth = DEPTH
) -> list[Row]:
    parts = (
        f"SELECT * FROM (SELECT number, {COLUMNS} FROM events WHERE {_IN_STINT} AND kind = '{kind}' "
        f"ORDER BY number DESC LIMIT {depth[kind]})"
        for kind in kinds
    )
    query = f"SELECT {COLUMNS} FROM ({' UNION ALL '.join(parts)}) ORDER BY number DESC"
    return list(map(Row._make, db.execute(query, _stint(conversation))))


def _stint(conversation: Conversation) -> tuple[int, int, int]:
    return conversation.number, conversation.after, conversation.until or sys.maxsize


def _latest_rows(db: Connection, conversation: Conversation, depth: Depth) -> list[Row]:
    return _rows_of(db, conversation, [kind for kind in DEPTH if kind != "todo"], depth)


def _asks_nothing(row: Row) -> bool:
    """Many slash commands are answered by the harness, and leave no reply."""
    return row.kind == "request" and row.text.startswith("/") and " " not in row.text


def _names(row: Row) -> list[str]:
    return row.names.split("\n") if row.names else []


def _tally(items: Iterable[str]) -> dict[str, int]:
    counts: dict[str, int] = {}
    for item in items:
        counts[item] = counts.get(item, 0) + 1
    return counts


def _without_amended(commits: list[str]) -> list[str]:
    by_subject: dict[str, str] = {}
    for commit in commits:
        by_subject.setdefault(commit.partition(" ")[2], commit)
    return list(by_subject.values())


def _edits(rows: list[Row]) -> dict[str, dict[str, None]]:
    edits: dict[str, dict[str, None]] = {}
    for row in rows:
        is_last_word = row.text not in edits
        symbols = edits.setdefault(row.text, {})
        if DELETED not in symbols and (is_last_word or row.names != DELETED):
            symbols.update(dict.fromkeys(_names(row)))
    return edits


def _removed(
    commands: list[Row], edited: Collection[str], conversations: Sequence[Conversation]
) -> list[str]:
    """The edited files that an `rm` or an `mv` took away, and that have not come back."""
    scripts = [row.text for row in commands if "rm " in row.text or "mv " in row.text]
    if not scripts or not os.path.isdir(root := conversations[0].root):
        return []
    if not (missing := [path for path in edited if not os.path.lexists(os.path.join(root, path))]):
        return []
    from clew.journal import mentions

    taken = {
        named.path for script in scripts for named in mentions.in_script(script, root) if named.is_removed
    }
    return [
        path for path in missing if any(files.is_within(os.path.join(root, path), each) for each in taken)
    ]


def _conclusion(replies: list[str], in_mid_turn: bool) -> tuple[str, str]:
    if not replies:
        return "", ""
    if not in_mid_turn or len(replies[0]) >= CONCLUSION_LENGTH:
        return replies[0], ""
    return next((reply for reply in replies if len(reply) >= CONCLUSION_LENGTH), ""), replies[0]


def _open_todos(db: Connection, conversations: Sequence[Conversation]) -> list[str]:
    for conversation in conversations:
        if (todos := _todos(db, conversation)) is not None:
            return todos
        if count_since(db, conversation, 0, ("edit",)):
            break  # it may have done an earlier conversation's todos, with no list to say so
    return []


def _todos(db: Connection, conversation: Conversation) -> list[str] | None:
    """None if this conversation kept no list."""
    rows = [row for row in _rows_of(db, conversation, ("todos", "todo")) if not row.agent]
    if not rows:
        return None
    if rows[0].kind == "todos":
        return rows[0].text.split("\n") if rows[0].text else []
    subjects: dict[str, str] = {}
    for row in reversed(rows):
        if row.kind == "todo" and row.status == 0:
            subjects.pop(row.id, None)
        elif row.kind == "todo" and row.text:
            subjects[row.id] = row.text
    return list(subjects.values())
