"""What the journal must not take in: excluded folders, and whatever was forgotten.

A rule never holds what it is about, or forgetting would leave a copy. It holds a salted hash.
"""

import math
import os
import re
from typing import Literal, NamedTuple

from clew import database, files, git, settings
from clew.database import Connection
from clew.errors import ClewError
from clew.harnesses.events import Event
from clew.journal.rows import Row

Scope = Literal["conversation", "repository", "folder", "dates", "text"]
# The hash is tried wherever the text's first letters occur, so those are kept in the clear.
ANCHOR_LETTERS = 2


class Rule(NamedTuple):
    scope: Scope
    subject: str
    since: float = -math.inf
    until: float = math.inf


def rules(db: Connection) -> list[Rule]:
    return [Rule._make(row) for row in db.execute("SELECT scope, subject, since, until FROM forgotten")]


def add(db: Connection, rule: Rule) -> None:
    with database.transaction(db):
        db.execute("INSERT INTO forgotten VALUES (?, ?, ?, ?)", rule)


def conceal(subject: str) -> str:
    subject, salt = subject.lower(), os.urandom(8).hex()
    return f"{len(subject)} {salt} {_hash(salt, subject)} {subject[:ANCHOR_LETTERS]}"


def holds(text: str, concealed: str) -> bool:
    """Whether the concealed text occurs in this one, in any case."""
    length, salt, wanted, anchor = concealed.split(" ", 3)
    text, at = text.lower(), -1
    while (at := text.find(anchor, at + 1)) >= 0:
        if _hash(salt, text[at : at + int(length)]) == wanted:
            return True
    return False


def _hash(salt: str, text: str) -> str:
    import hashlib

    return hashlib.blake2b((salt + text).encode("utf-8", "replace"), digest_size=16).hexdigest()


def excluded_folders() -> list[str]:
    """Anything unclear is an error, and hooks then store nothing: a guess could let private work in."""
    entries: list[object] = settings.get("exclude", default=[])
    folders = [os.path.expandvars(os.path.expanduser(str(entry))) for entry in entries]
    for entry, folder in zip(entries, folders, strict=True):
        if not os.path.isabs(folder) or "*" in folder or "$" in folder:
            advice = 'write each folder in full, such as "~/clients/acme", with no wildcard'
            raise ClewError(f"{settings.config_path()}: cannot exclude {entry!r}; {advice}")
    return [os.path.realpath(folder) for folder in folders]


def outside(events: list[Event], cwd: str, folders: list[str]) -> list[Event]:
    return [event for event in events if not reaches(event, cwd, folders)] if folders else events


def reaches(event: Event, cwd: str, folders: list[str], by_bare_name: bool = False) -> bool:
    """Whether it edits or reads a file in one of the folders, or is a command that runs there or names a path there.

    A folder's bare name may be any word, as in `npm test`. It matters only where the output is kept too.
    """
    paths = [os.path.join(cwd, event.text)] if event.kind in ("edit", "read") else []
    if event.kind == "command":
        from clew.journal import mentions

        cwd = os.path.join(cwd, event.body)
        if is_excluded(cwd, folders) or is_named(event.text, cwd, folders):
            return True
        named = (mention.path for mention in mentions.in_script(event.text, cwd))
        paths = [path if by_bare_name else os.path.dirname(path) for path in named]
    real = (os.path.realpath(path) for path in paths if path.isprintable())
    return any(files.is_within(path, folder) for path in real for folder in folders)


def is_named(words: str, cwd: str, folders: list[str]) -> bool:
    """Whether the words spell one of the folders: in full, or as the start of a path from `cwd`."""
    home = os.path.realpath(os.path.expanduser("~"))
    for folder in (each for each in folders if os.path.basename(each) in words):
        whole = "|".join(re.escape(folder.replace(home, word, 1)) for word in (home, "~", "$HOME"))
        relative = re.escape(os.path.relpath(folder, os.path.realpath(cwd)))
        if re.search(rf"(?<![\w.-])(?:(?:{whole})(?![\w.-])|(?<!/)(?:\./)?{relative}/)", words):
            return True
    return False


def is_excluded(cwd: str, folders: list[str]) -> bool:
    """A worktree of an excluded checkout is excluded too."""
    places = (os.path.realpath(cwd), git.locate(cwd).common_dir) if folders else ()
    return any(files.is_within(place, folder) for place in places for folder in folders)


def applying(every: list[Rule], conversation_id: str, repo: str, cwd: str) -> list[Rule]:
    def applies(rule: Rule) -> bool:
        if rule.scope == "repository":
            return rule.subject.startswith(f"{len(repo)} ") and holds(repo, rule.subject)
        if rule.scope == "folder":
            return holds(f"{os.path.realpath(cwd)}/"[: int(rule.subject.partition(" ")[0])], rule.subject)
        return rule.scope != "conversation" or rule.subject == conversation_id

    return list(filter(applies, every))


def cover_all_until(applicable: list[Rule], moment: float) -> bool:
    return any(rule.scope != "text" and rule.since <= 0 and moment <= rule.until for rule in applicable)


def forbid(applicable: list[Rule], at: float, text: str) -> bool:
    return any(
        holds(text, rule.subject) if rule.scope == "text" else rule.since <= at <= rule.until
        for rule in applicable
    )


def sift(rows: list[Row], applicable: list[Rule]) -> list[Row]:
    if not applicable:
        return rows
    return [row for row in rows if not forbid(applicable, row.at, f"{row.text}\n{row.names}\n{row.error}")]


def pause(db: Connection, conversation_id: str, now: float, is_new: bool) -> None:
    """Leave out a conversation from now on, as CLEW=off asks: later ingests would otherwise take it in."""
    if not any(rule.subject == conversation_id and rule.until == math.inf for rule in rules(db)):
        add(db, Rule("conversation", conversation_id, since=0 if is_new else now))


def unpause(db: Connection, conversation_id: str, now: float) -> None:
    """A pause has a beginning, unlike the rule that `forget` makes, which stays."""
    db.execute(
        "UPDATE forgotten SET until = ? WHERE scope = 'conversation' AND subject = ? AND since >= 0 AND until = ?",
        (now, conversation_id, math.inf),
    )
