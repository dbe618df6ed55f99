"""Opening a hit: the passages around it in a conversation, or the lines around it in a note or record."""

import os
from typing import NamedTuple

from clew.errors import ClewError
from clew.here import Here
from clew.journal.conversations import Conversation
from clew.search import passages, shelves
from clew.search.passages import Passage
from clew.vault import notes, resolve

PASSAGES, LINES = 9, 40
LONGEST_LINE = 4000


class Excerpt(NamedTuple):
    conversation: Conversation | None
    file: str
    line: int  # the one that was asked for, or 0
    last: int  # the highest number there is
    shown: list[Passage]  # of a file, one for each line


def of(here: Here, hit: str, count: int | None) -> Excerpt:
    """`hit` is a conversation's id, a note's name or a path, with :LINE or without."""
    name, colon, number = hit.strip().rpartition(":")
    if not (colon and number.isdecimal() and len(number) < 10):
        name, number = hit.strip(), "0"
    line = int(number)
    if path := _file(here, name):
        lines = shelves.readable(path).removeprefix("\ufeff").removesuffix("\n").split("\n")
        whole = [Passage(at, 0, "", text[:LONGEST_LINE]) for at, text in enumerate(lines, 1)]
        return Excerpt(None, path, line, len(whole), _around(whole, line, count or LINES, hit))
    if name.isprintable() and (conversation := here.named_conversation(name)):
        whole = passages.of_conversation(here.journal, conversation)[1:]
        return Excerpt(conversation, "", line, len(whole), _around(whole, line, count or PASSAGES, hit))
    raise ClewError(f"no note, record or conversation is called {name!r}; `clew search` names its hits")


def _file(here: Here, name: str) -> str:
    """Only what search could have found: a note of the vault, or a record of the repository."""
    if not name or "\0" in name:
        return ""
    vault, root = here.vault, here.repo.root
    spellings = {os.path.realpath(os.path.join(base, os.path.expanduser(name))) for base in (here.cwd, root)}
    folder, records = shelves.record_names(here.cwd)
    for record in records:
        if (path := os.path.join(folder, record)) in spellings:
            return path
    found = next(filter(None, (notes.relative(vault, path) for path in spellings)), None)
    if not found and (resolved := resolve.lookup([resolve.Resolver(vault)], name)):
        found = resolved[1]
    return vault.path(found) if found and found.endswith(".md") else ""


def _around(whole: list[Passage], line: int, count: int, hit: str) -> list[Passage]:
    if line > len(whole):
        raise ClewError(f"{hit} is past the end, which is at {len(whole)}; search again")
    start = max(0, min(line - 1 - (count - 1) // 2, len(whole) - count))
    return whole[start : start + count]
