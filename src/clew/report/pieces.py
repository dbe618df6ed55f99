"""Sorting sessions, conversations and artifacts into pieces of work."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from clew import text
from clew.here import Here
from clew.journal import conversations, evidence
from clew.journal.conversations import Conversation
from clew.vault import fields
from clew.vault.artifacts import Artifact
from clew.vault.catalog import Session
from clew.vault.scope import Scope

GOAL_BYTES = 160


class Piece(NamedTuple):
    """A session, or unnamed conversations that continue one another, or a day's artifacts that have neither."""

    session: Session | None
    conversations: list[Conversation]  # the latest first
    artifacts: list[Artifact]  # the earliest first

    @property
    def name(self) -> str:
        """As `brief`, `resume` and the like take it."""
        if self.session:
            return self.session.thread
        return self.conversations[0].short_id if self.conversations else ""

    @property
    def at(self) -> float:
        return max(
            self.session.updated if self.session else 0,
            self.conversations[0].updated if self.conversations else 0,
            self.artifacts[-1].at if self.artifacts else 0,
        )


def goal(here: Here, piece: Piece) -> str:
    """By its evidence: the title or first request of the conversation that began it."""
    if not piece.conversations:
        return ""
    first = piece.conversations[-1]
    title = "" if first.after else first.title  # which would be that of its earlier work
    return text.shorten(title or evidence.first_request(here.journal, first), GOAL_BYTES)


def visible_conversations(here: Here, scope: Scope, since: float = 0, limit: int = -1) -> list[Conversation]:
    """With evidence, the latest first. Those of another repository are here only if they have a session."""
    if not here.has_journal:
        return []
    repo = scope.repo.id if scope.repo else ""
    where = "updated > ?1 AND (?2 IN ('', repo) OR thread != '')"
    found = conversations.select(here.journal, where, since, repo, limit=limit)
    return sorted(here.visible(found), key=lambda each: -each.updated)


def with_stints(
    here: Here, scope: Scope, told: list[Conversation], sessions: Sequence[Session]
) -> list[Conversation]:
    """Adds what conversations did, for one of those sessions or for none, before they went on to other work."""
    if not here.has_journal:
        return told
    from clew.journal.stints import left_behind

    known = {("", ""), *((scope.vault.id, each.thread) for each in sessions)}
    stints = [
        # Unnamed work is only ever left behind by `done`.
        each._replace(continues=0, finished=0 if thread else each.updated)
        for vault, thread in known & left_behind(here.journal)
        for each in conversations.of_session(here.journal, vault, thread)
        if each.until and here.may_see(each)
    ]
    return sorted([*told, *stints], key=lambda each: -each.updated)


def assemble(
    scope: Scope, sessions: Iterable[Session], told: Sequence[Conversation], made: Sequence[Artifact] = ()
) -> list[Piece]:
    """Those in scope, the latest first. Of two sessions with one name, the later in `sessions` counts."""
    named = {session.thread: Piece(session, [], []) for session in sessions}
    # By conversation, each piece and when it last worked on it.
    parts: dict[str, list[tuple[float, Piece]]] = {}
    continued: dict[int, Piece] = {}
    unnamed = []
    for conversation in told:
        piece = named.get(conversation.thread) if conversation.vault == scope.vault.id else None
        if not (piece := piece or (None if conversation.until else continued.get(conversation.number))):
            unnamed.append(piece := Piece(None, [], []))
        piece.conversations.append(conversation)
        continued[conversation.continues] = piece
        parts.setdefault(conversation.id, []).append((conversation.updated, piece))

    def is_held(piece: Piece) -> bool:
        if not scope.repo or any(each.repo == scope.repo.id for each in piece.conversations):
            return True
        return piece.session is not None and scope.holds(piece.session)

    pieces = list(filter(is_held, (*named.values(), *unnamed)))
    by_key = {fields.name_key(piece.name): piece for piece in pieces if piece.session} if made else {}
    by_day: dict[str, Piece] = {}
    for artifact in sorted(made, key=lambda each: (each.at, each.name)):
        owner = by_key.get(fields.name_key(artifact.session))
        owner = owner or _at_the_time(parts.get(artifact.conversation, []), artifact.at)
        if owner and is_held(owner):
            owner.artifacts.append(artifact)
        elif scope.holds(artifact):
            by_day.setdefault(fields.day(artifact.at), Piece(None, [], [])).artifacts.append(artifact)
    return sorted((*pieces, *by_day.values()), key=lambda piece: (-piece.at, piece.name))


def _at_the_time(parts: list[tuple[float, Piece]], moment: float) -> Piece | None:
    """Of a conversation's pieces, the latest first, the one that it was on."""
    unfinished = [piece for until, piece in parts if until >= moment]
    return unfinished[-1] if unfinished else parts[0][1] if parts else None
