"""What a stash leaves out. A harness's transcript keeps all that the person had clew forget or keep out of."""

import json
import math
import re
from collections.abc import Iterator

from clew import text
from clew.database import Connection
from clew.harnesses.events import Event
from clew.journal import conversations, rows, unwanted
from clew.journal.conversations import Conversation
from clew.journal.unwanted import Rule


def wanted(db: Connection, conversation: Conversation, events: Iterator[Event]) -> Iterator[Event]:
    rules, folders = _rules(db, conversation), unwanted.excluded_folders()
    if unwanted.is_excluded(conversation.cwd, folders):
        return
    withheld = set()
    for event in events:
        if (
            (event.kind == "result" and event.id in withheld)
            or (rules and unwanted.forbid(rules, event.at, _words(event)))
            or (folders and _reaches(event, conversation.cwd, folders))
        ):
            withheld.add(event.id)
        elif event.kind == "compaction" and withheld:
            yield event._replace(body="")  # its summary may say it all again
        else:
            yield event


def without_recalled(event: Event) -> Event:
    """What clew recalled for the agent may be of other repositories, or have been forgotten since."""
    is_recalled = event.kind == "result" and text.FENCE_OPEN in event.body
    return event._replace(body=rows.clean(event.body, len(event.body))) if is_recalled else event


def _rules(db: Connection, conversation: Conversation) -> list[Rule]:
    """What comes before its own first event is a parent's, and is under that parent's rules."""
    if not (every := unwanted.rules(db)):
        return []
    first = "SELECT min(at) FROM events WHERE conversation = ? AND at AND NOT inherited"
    fork = math.nextafter(db.execute(first, (conversation.number,)).get or math.inf, 0)
    parent = conversations.get(db, conversation.forked_from)
    # A parent that the journal lacks may have been forgotten. An event with no time has 0.
    inherited = _rules(db, parent) if parent else [Rule("dates", "", since=1)]
    return unwanted.applying(every, conversation.id, conversation.repo, conversation.cwd) + [
        rule._replace(until=min(rule.until, fork)) for rule in inherited if rule.scope != "text"
    ]


def _words(event: Event) -> str:
    """A tool's arguments are JSON, whose escapes would hide a text."""
    if event.kind != "tool":
        return f"{event.text}\n{event.body}"
    escape = r'\\(?:["\\/nrt]|u[0-9a-fA-F]{4})'
    plain = re.sub(escape, lambda found: json.loads(f'"{found[0]}"'), event.body)
    return f"{event.text}\n{event.body}\n{plain}"


def _reaches(event: Event, cwd: str, folders: list[str]) -> bool:
    """A search from above gives its files' names with their lines, so results count too."""
    if event.kind in ("tool", "result"):
        return unwanted.is_named(f"{event.text}\n{event.body}", cwd, folders)
    return unwanted.reaches(event, cwd, folders, by_bare_name=True)
