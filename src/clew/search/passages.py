"""Cutting conversations and notes into passages: a message, a run of tool calls, or a few paragraphs."""

import os
from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

from clew.database import Connection
from clew.journal.conversations import Conversation

if TYPE_CHECKING:
    from clew.markdown.document import Document

LONGEST = 600
EDITED, READ, DEFINED = "edited ", "read ", "with "
TITLE = "title"
_SPEAKERS = {"request": "user", "answer": "user", "reply": "agent", "recap": "agent"}
_LEADS = {"edit": EDITED, "read": READ, "command": "$ ", "pull_request": "opened ", "todos": "todo "}
# Fields that say how a note is filed, and not what it is about.
_BOOKKEEPING = ("type", "status", "created", "updated", "vault", "thread", "repos", "project", "session")


class Passage(NamedTuple):
    line: int  # of a note, where it starts; of a conversation, its own number
    at: float
    speaker: str  # title, user, agent or tools; empty for the text of a note
    text: str


def of_conversation(journal: Connection, conversation: Conversation) -> list[Passage]:
    """Its title, then all that it did not inherit. New events leave earlier passages their numbers."""
    made = [Passage(0, conversation.started, TITLE, f"{conversation.title}\n{conversation.branch}".strip())]
    events = journal.execute(
        "SELECT at, kind, text, names, error FROM events "
        "WHERE conversation = ? AND kind != 'tool' AND NOT inherited ORDER BY number",
        (conversation.number,),
    )
    for at, kind, text, names, error in events:
        speaker = _SPEAKERS.get(kind, "tools")
        if speaker == "tools" and text:
            text = _LEADS.get(kind, kind + " ") + text
            text += "\n" + DEFINED + names.replace("\n", ", ") if kind == "edit" and names else ""
            text += "\n" + error if error else ""
            last = made[-1]
            if last.speaker == "tools" and len(last.text) + len(text) < LONGEST:
                if f"\n{text}\n" not in f"\n{last.text}\n":
                    made[-1] = last._replace(text=f"{last.text}\n{text}")
                continue
        for _, piece in _cut(text):
            made.append(Passage(len(made), at or made[-1].at, speaker, piece))
    return made


def of_note(name: str, note: "Document") -> list[Passage]:
    """Its name and fields, then its text. No passage runs on past a heading."""
    front = note.front
    values = [name, *(front.get(key) for key in front.fields if key not in _BOOKKEEPING)]
    heading = "\n".join(dict.fromkeys(filter(None, values)))
    made = [Passage(1, 0, TITLE, piece) for _, piece in _cut(heading)]
    starts = [note.body_start, *(section.start for section in note.sections)]
    line, counted = 1, 0
    for start, end in zip(starts, [*starts[1:], len(note.text)], strict=True):
        for offset, piece in _cut(note.text[start:end]):
            line += note.text.count("\n", counted, start + offset)
            counted = start + offset
            is_empty_section = piece.startswith("##") and "\n" not in piece and len(piece.split()) < 4
            if not is_empty_section:
                made.append(Passage(line, 0, "", piece))
    return made


def touches(text: str, path: str) -> str:
    """The line of a run of tool calls that edits or reads the file, or something in the folder."""
    found = [
        line
        for line in text.split("\n")
        if line.startswith((EDITED, READ)) and f"/{path}/" in os.path.join("/", line.partition(" ")[2], "")
    ]
    return min(found, default="")  # an edit sorts before a read


def writes(passage: Passage, name: str) -> bool:
    """Whether it edits the file, or defines the symbol."""
    return passage.speaker == "tools" and any(
        line.startswith((EDITED, DEFINED)) and name in line for line in passage.text.split("\n")
    )


def _cut(text: str) -> Iterator[tuple[int, str]]:
    """Each piece with its offset, parted at the widest gap that leaves it at least a third full."""
    start = 0
    while start < len(text):
        end = start + LONGEST
        if end < len(text):
            gaps = (text.rfind(gap, start + LONGEST // 3, end) for gap in ("\n\n", "\n", ". ", "。", " "))
            end = (
                next((gap + 1 for gap in gaps if gap > 0), 0) or text.find(" ", end, end + LONGEST) + 1 or end
            )
        piece = text[start:end]
        if stripped := piece.strip():
            yield start + len(piece) - len(piece.lstrip()), stripped
        start = end
