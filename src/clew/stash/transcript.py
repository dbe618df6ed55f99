"""transcript.md: a session's conversations as Markdown that is the same for every harness."""

import time
from collections.abc import Callable, Iterator, Sequence

from clew import harnesses
from clew.database import Connection
from clew.harnesses.events import FAILED, NOT_RUN, Event
from clew.journal.conversations import Conversation
from clew.stash import history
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
        if history.is_expired(conversation):
            yield f"\n{_FROM_JOURNAL}\n"
        calls: dict[str, int] = {}
        yield from (_entry(event, calls) for event in history.of(db, conversation, told))
    if intent.decisions:
        yield "\n## Decisions\n\n" + "".join(f"- {one_line(decision)}\n" for decision in intent.decisions)
    yield f"\n## Next action\n\n{_indented(intent.next or 'None was saved.')}"


def _entry(event: Event, calls: dict[str, int]) -> str:
    """Calls are numbered, since the results of parallel ones come in any order."""
    title = TITLES[event.kind]
    if event.kind in history.CALLS:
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
