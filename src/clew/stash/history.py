"""The events that a stash tells. They are read from the harness's transcript, which forgets nothing."""

import json
import math
import os
import re
from collections.abc import Iterator

from clew import files, harnesses, text
from clew.database import Connection
from clew.harnesses.events import Event
from clew.journal import conversations, rows, unwanted
from clew.journal.conversations import Conversation
from clew.journal.unwanted import Rule
from clew.stash import mentions

CALLS = ("command", "edit", "read", "subagent", "skill", "tool")


def is_expired(conversation: Conversation) -> bool:
    return not os.path.isfile(harnesses.file_of(conversation.transcript))


def of(db: Connection, conversation: Conversation, told: set[int]) -> Iterator[Event]:
    """Without what the person had clew forget or keep out of. `told` has the hashes of events given already."""
    rules, folders = _rules(db, conversation), unwanted.excluded_folders()
    if unwanted.is_excluded(conversation.cwd, folders):
        return
    excluded = [(folder, _spellings(folder, conversation.cwd)) for folder in folders]
    withheld = set()
    for event in _recorded(db, conversation, told):
        if (
            (event.kind == "result" and event.id in withheld)
            or (rules and unwanted.forbid(rules, event.at, _words(event)))
            or any(_reaches(event, conversation.cwd, *each) for each in excluded)
        ):
            withheld.add(event.id)
        elif event.kind == "compaction" and withheld:
            yield event._replace(body="")  # its summary may say it all again
        elif event.kind == "result" and text.FENCE_OPEN in event.body:
            # What clew recalled may be of other repositories, or have been forgotten since.
            yield event._replace(body=rows.clean(event.body, len(event.body)))
        else:
            yield event


def _rules(db: Connection, conversation: Conversation) -> list[Rule]:
    """What a fork inherited is still under its parent's rules, and is forgotten with that parent."""
    own = unwanted.applying(unwanted.rules(db), conversation.id, conversation.repo)
    if not conversation.forked_from:
        return own
    first = "SELECT min(at) FROM events WHERE conversation = ? AND at AND NOT inherited"
    fork = math.nextafter(db.execute(first, (conversation.number,)).get or math.inf, 0)
    parent = conversations.get(db, conversation.forked_from)
    inherited = _rules(db, parent) if parent else [Rule("dates", "")]
    return own + [rule._replace(until=min(rule.until, fork)) for rule in inherited if rule.scope != "text"]


def _words(event: Event) -> str:
    """A tool's arguments are JSON, whose escapes would hide a text."""
    escape = r'\\(?:["\\/nrt]|u[0-9a-fA-F]{4})'
    plain = (
        re.sub(escape, lambda found: json.loads(f'"{found[0]}"'), event.body) if event.kind == "tool" else ""
    )
    return f"{event.text}\n{event.body}\n{plain}"


def _spellings(folder: str, cwd: str) -> re.Pattern[str]:
    """As a call or its output names the folder. A search from above gives its files' names with their lines."""
    home = os.path.realpath(os.path.expanduser("~"))
    whole = "|".join(re.escape(folder.replace(home, word, 1)) for word in (home, "~", "$HOME"))
    relative = re.escape(os.path.relpath(folder, os.path.realpath(cwd)))
    return re.compile(rf"(?<![\w.-])(?:(?:{whole})(?![\w.-])|(?<!/)(?:\./)?{relative}/)")


def _reaches(event: Event, cwd: str, folder: str, spellings: re.Pattern[str]) -> bool:
    """Whether it is a call or a result that has to do with an excluded folder."""
    paths = [os.path.join(cwd, event.text)] if event.kind in ("edit", "read") else []
    if event.kind == "command":
        cwd = os.path.join(cwd, event.body)
        paths = [cwd, *(mention.path for mention in mentions.in_script(event.text, cwd))]
    if event.kind in ("command", "tool", "result") and spellings.search(f"{event.text}\n{event.body}"):
        return True
    return any(files.is_within(os.path.realpath(path), folder) for path in paths if "\0" not in path)


def _recorded(
    db: Connection, conversation: Conversation, told: set[int], until: float = math.inf
) -> Iterator[Event]:
    """Forks and subagents repeat records of other transcripts, and those are given once."""
    if is_expired(conversation):
        yield from _from_journal(db, conversation)
        return
    harness = harnesses.load(conversation.harness)
    parent = conversations.get(db, conversation.forked_from)
    for source in (conversation.transcript, *harness.companions(conversation.transcript)):
        new = set()
        for batch in harness.read(source, {}):
            if parent and batch.header.forked_from and not is_expired(parent):
                yield from _recorded(db, parent, told, min(until, batch.header.forked_at))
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
