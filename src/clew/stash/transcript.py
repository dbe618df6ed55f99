"""transcript.md: a session's conversations as Markdown that is the same for every harness."""

import math
import os
import time
from collections.abc import Callable, Iterator, Sequence

from clew import files, harnesses
from clew.database import Connection
from clew.harnesses.events import FAILED, NOT_RUN, Event
from clew.journal import conversations, unwanted
from clew.journal.conversations import Conversation
from clew.stash.sidecars import Intent
from clew.text import one_line

# Entries are cleaned together in blocks of about this size, which is faster than one by one.
BLOCK = 1 << 15
TITLES = {
    "request": "User",
    "answer": "User's choice",
    "reply": "Agent",
    "recap": "Recap",
    "compaction": "Context compacted",
    "command": "Command",
    "edit": "Edit",
    "read": "Read",
    "todos": "Open todos",
    "todo": "Todo",
    "subagent": "Subagent",
    "skill": "Skill",
    "tool": "Tool",
    "result": "Result",
    "commit": "Commit",
    "pull_request": "Pull request",
}
_STATUSES = {None: "", 0: "ok", NOT_RUN: "not run", FAILED: "failed"}
_FROM_JOURNAL = (
    "The harness's transcript is gone, or it keeps none. These entries come from clew's journal, which has no "
    "tool output but the telling lines of a failure."
)


def is_expired(conversation: Conversation) -> bool:
    return not os.path.isfile(harnesses.file_of(conversation.transcript))


def chunks(
    db: Connection, own: Sequence[Conversation], intent: Intent, clean: Callable[[str], str]
) -> Iterator[bytes]:
    """`own` has the oldest first. Nothing is held but one block."""
    block, size = [], 0
    for part in _parts(db, own, intent):
        block.append(part)
        size += len(part)
        if size >= BLOCK:
            yield clean("".join(block)).encode("utf-8", "replace")
            block, size = [], 0
    yield clean("".join(block)).encode("utf-8", "replace")


def _parts(db: Connection, own: Sequence[Conversation], intent: Intent) -> Iterator[str]:
    yield f"# Transcript: {intent.thread}\n\n- Goal: {one_line(intent.goal)}\n- Conversations: {len(own)}\n"
    told: set[int] = set()
    for number, conversation in enumerate(own, 1):
        yield (
            f"\n## Conversation {number}\n\n- Harness: {harnesses.load(conversation.harness).LABEL}\n"
            f"- Id: {conversation.id}\n- Folder: {conversation.cwd}\n- Branch: {conversation.branch or 'none'}\n"
            f"- Began: {_clock(conversation.started, '%Y-%m-%d %H:%M')} UTC; all times are UTC\n"
        )
        if is_expired(conversation):
            yield f"\n{_FROM_JOURNAL}\n"
        calls: dict[str, int] = {}
        yield from (_entry(event, calls) for event in _wanted(db, conversation, told))
    if intent.decisions:
        yield "\n## Decisions\n\n" + "".join(f"- {one_line(decision)}\n" for decision in intent.decisions)
    yield f"\n## Next action\n\n{_indented(intent.next or 'None was saved.')}"


def _entry(event: Event, calls: dict[str, int]) -> str:
    """Calls are numbered, since the results of parallel ones come in any order."""
    title = TITLES[event.kind]
    if event.kind in ("command", "edit", "read", "subagent", "skill", "tool"):
        title += f" #{calls.setdefault(event.id, len(calls) + 1)}"
    elif event.kind == "result" and event.id in calls:
        title += f" of #{calls[event.id]}"
    facts = (
        title,
        _STATUSES.get(event.status, f"exit {event.status}"),
        event.agent and f"subagent {one_line(event.agent)}",
        _clock(event.at, "%Y-%m-%d %H:%M:%S" if event.kind == "request" else "%H:%M:%S") if event.at else "",
    )
    body = event.body if event.kind != "command" else ""
    content = "".join(f"\n{_indented(words)}" for words in (event.text, body) if words.strip())
    return f"\n### {' · '.join(filter(None, facts))}\n{content}"


def _indented(words: str) -> str:
    """A code block that no text can end, so that nothing in it passes for a heading."""
    return "    " + words.replace("\r\n", "\n").replace("\r", "\n").strip("\n").replace("\n", "\n    ") + "\n"


def _clock(moment: float, shape: str) -> str:
    return time.strftime(shape, time.gmtime(moment))


def _wanted(db: Connection, conversation: Conversation, told: set[int]) -> Iterator[Event]:
    """Without what the person had clew forget or keep out of, and without the results of such calls."""
    rules = unwanted.applying(unwanted.rules(db), conversation.id, conversation.repo)
    folders = unwanted.excluded_folders()
    withheld = set()
    for event in _events(db, conversation, told):
        path = os.path.join(conversation.cwd, event.text) if event.kind in ("edit", "read") else ""
        if (
            (rules and unwanted.forbid(rules, event.at, f"{event.text}\n{event.body}"))
            or any(files.is_within(path, folder) for folder in folders)
            or (event.kind == "result" and event.id in withheld)
        ):
            withheld.add(event.id)
        else:
            yield event


def _events(
    db: Connection, conversation: Conversation, told: set[int], until: float = math.inf
) -> Iterator[Event]:
    """Forks and subagents repeat records of other transcripts. `told` has the hashes of those given already."""
    if is_expired(conversation):
        yield from _from_journal(db, conversation)
        return
    harness = harnesses.load(conversation.harness)
    parent = conversations.get(db, conversation.forked_from)
    for source in (conversation.transcript, *harness.companions(conversation.transcript)):
        new = set()
        for batch in harness.read(source, {}):
            if parent and batch.header.forked_from and not is_expired(parent):
                yield from _events(db, parent, told, min(until, batch.header.forked_at))
                parent = None
            for event in batch.events:
                if event.at <= until and hash(event) not in told:
                    new.add(hash(event))
                    yield event
        told |= new


def _from_journal(db: Connection, conversation: Conversation) -> Iterator[Event]:
    query = (
        "SELECT kind, id, at, text, error, status, agent FROM events WHERE conversation = ? ORDER BY number"
    )
    for event in map(Event._make, db.execute(query, (conversation.number,))):
        yield event._replace(body="")
        if event.body:
            yield event._replace(kind="result", text="")
