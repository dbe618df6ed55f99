"""Each piece of work as a checkpoint: what its note says, and for the rest, what its evidence shows."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from clew import text
from clew.here import Here
from clew.report import derived, pieces
from clew.report.pieces import Piece
from clew.vault import artifacts, catalog, sessions
from clew.vault.artifacts import Artifact
from clew.vault.catalog import Session
from clew.vault.scope import Scope
from clew.vault.sessions import Note

# Notes are read this many at a time, since most callers stop early.
BATCH = 50


class Product(NamedTuple):
    kind: str
    title: str
    name: str = ""  # empty for what has no note of its own
    severity: str = ""
    status: str = ""

    @staticmethod
    def of(artifact: Artifact) -> "Product":
        return Product(artifact.kind, artifact.title, artifact.name, artifact.severity, artifact.status)


class Entry(NamedTuple):
    name: str  # a thread or a conversation's id; empty for artifacts that have neither
    session: str
    conversation: str  # the latest, by the harness's whole id
    at: float
    project: str
    repo: str
    branch: str
    harness: str
    skills: list[str]
    scope: str
    outcome: str
    goal: str
    summary: str
    next: str
    derived: bool  # whether the summary comes from evidence, since nobody wrote one
    artifacts: list[Product]
    commits: list[str]


class Written(NamedTuple):
    """A piece of work with its note read."""

    piece: Piece
    note: Note | None
    products: list[Product]


def every_piece(here: Here, scope: Scope, live: list[Session], made: list[Artifact]) -> list[Piece]:
    """The latest first, with the archived sessions among them."""
    listed = (*catalog.sessions(here.vault, archived=True), *live)
    told = pieces.with_stints(here, scope, pieces.visible_conversations(here, scope), listed)
    return pieces.assemble(scope, listed, told, made)


def entries(here: Here, chosen: Sequence[Piece]) -> Iterator[Entry]:
    return (_entry(here, each) for each in _written(here, chosen))


def productive(here: Here, chosen: Sequence[Piece]) -> Iterator[Entry]:
    """Only those with an artifact, a decision or a commit."""
    for each in _written(here, chosen):
        if each.products or derived.has_committed(here, each.piece.conversations):
            entry = _entry(here, each)
            if entry.artifacts or entry.commits:  # the commit may have been for the conversation's other work
                yield entry


def _written(here: Here, chosen: Sequence[Piece]) -> Iterator[Written]:
    for start in range(0, len(chosen), BATCH):
        batch = chosen[start : start + BATCH]
        named = [piece.session for piece in batch if piece.session]
        notes = {note.session.thread: note for note in sessions.read_each(here.vault, named)}
        collapsed = sessions.collapsed_decisions(here.vault, named)
        for piece in batch:
            note = notes.get(piece.name) if piece.session else None
            by_hand = [*collapsed.get(piece.name, ()), *note.own_decisions] if note else []
            yield Written(piece, note, _products(piece, by_hand))


def _products(piece: Piece, by_hand: list[str]) -> list[Product]:
    found = list(map(Product.of, piece.artifacts))
    known = {product.title for product in found if product.kind == "decision"}
    titles = dict.fromkeys(map(_decision_words, by_hand))
    found += [Product("decision", title) for title in titles if title and title not in known]
    return sorted(found, key=lambda product: (list(artifacts.FOLDERS).index(product.kind), product.severity))


def _decision_words(entry: str) -> str:
    words = sessions.undated(text.one_line(entry))
    if words.startswith(sessions.DECISION_MARK):
        words = words.removeprefix(sessions.DECISION_MARK).replace("**", "", 1).lstrip(": —–-")
    return words


def _entry(here: Here, written: Written) -> Entry:
    piece, note, products = written
    latest = piece.conversations[0] if piece.conversations else None
    seen = derived.of(here, piece.conversations)
    fields, summary = (note.fields, note.summary) if note else ({}, "")
    named_skills = [skill.strip() for skill in fields.get("skill", "").split(",") if skill.strip()]
    filed = piece.session or next(iter(piece.artifacts), None)
    # A note that speaks of the next step has the last word, even if that is that there is none.
    next_step = note.next_step if note and (note.next or note.session.status == "done") else seen.next
    return Entry(
        name=piece.name,
        session=piece.session.thread if piece.session else "",
        conversation=latest.id if latest else "",
        at=piece.at,
        project=filed.project if filed else "",
        repo=latest.place.name if latest else ", ".join(filed.repos) if filed else "",
        branch=latest.branch if latest else "",
        harness=latest.harness if latest else "",
        skills=list(dict.fromkeys([*named_skills, *seen.skills])),
        scope=fields.get("scope", ""),
        outcome=note.outcome if note else seen.outcome,
        goal=(note and note.goal) or pieces.goal(here, piece),
        summary=summary or seen.summary,
        next=next_step,
        derived=not summary and bool(seen.summary),
        artifacts=products,
        commits=seen.commits,
    )
