"""A piece of work: a session's note, the evidence of its conversations, or both."""

import shlex
from typing import NamedTuple

from clew import git
from clew.here import Here
from clew.journal import caller, conversations, evidence
from clew.journal.conversations import Conversation
from clew.journal.evidence import Evidence
from clew.vault import catalog, sessions
from clew.vault.sessions import GitRow, Note

# Anything older has been summed up by the note, or overtaken.
MOST_CONVERSATIONS = 3
# A note's time has no seconds, and saving is itself part of a conversation.
SAVE_SLACK_SECONDS = 120


class Work(NamedTuple):
    note: Note | None
    conversations: list[Conversation]  # those with evidence, the latest first
    evidence: Evidence | None

    @property
    def latest(self) -> Conversation | None:
        return self.conversations[0] if self.conversations else None

    @property
    def name(self) -> str:
        return self.note.session.thread if self.note else self.latest.short_id if self.latest else ""

    @property
    def command_for_all(self) -> str:
        return f"clew brief {shlex.quote(self.name)} --all"

    @property
    def is_empty(self) -> bool:
        return not self.note and not self.conversations

    @property
    def is_set_aside(self) -> bool:
        """Parked or done."""
        return (
            self.note.session.status != "active" if self.note else bool(self.latest and self.latest.finished)
        )

    @property
    def is_note_newer(self) -> bool:
        """Than any evidence here, as it is when the work went on at another machine."""
        worked = self.latest.updated if self.latest else 0
        return self.note is not None and self.note.session.updated > worked + SAVE_SLACK_SECONDS

    @property
    def is_evidence_newer(self) -> bool:
        return bool(
            self.note and self.latest and self.latest.updated > self.note.session.updated + SAVE_SLACK_SECONDS
        )

    def row_for(self, repo: git.Repo) -> GitRow | None:
        if not self.note or is_of_namesake(self.note, repo):
            return None
        return next((row for row in self.note.git if is_row_for(row, repo)), None)


def is_row_for(row: GitRow, repo: git.Repo) -> bool:
    return row.repo.strip("[]`").rpartition("/")[2].lower() == repo.name.lower()


def is_of_namesake(note: Note, repo: git.Repo) -> bool:
    """A row has only the repository's name, which another owner's may share."""
    remote = note.fields.get("remote", "")
    return bool(repo.remote) and remote != repo.remote and remote.rpartition("/")[2] == repo.name


def branch_of(row: GitRow) -> str:
    return row.worktree.split(" ")[0].strip("`")


def of_conversation(here: Here, conversation: Conversation) -> Work:
    """Its own history and, if it has a session, what the session's other conversations left."""
    history = conversations.lineage(here.journal, conversation)
    # With only a word or two to its name so far, it may well be doing what its brief showed it.
    shown = conversations.get(here.journal, conversation.shown)
    if shown and not evidence.is_substantial(evidence.first_request(here.journal, conversation)):
        history += [] if evidence.count_since(here.journal, conversation, 0, ("edit",)) else [shown]
    note = _note(here, conversation.thread) if conversation.vault == here.vault.id else None
    if note:
        # A live one is another terminal's work in progress.
        history += [fellow for fellow in members(here, conversation.thread) if not fellow.is_live]
    return _work(here, note, history)


def of_session(here: Here, thread: str) -> Work:
    note = sessions.read(here.vault, thread)
    for member in members(here, note.session.thread)[:MOST_CONVERSATIONS]:
        caller.refreshed(here.journal, member)
    return _work(here, note, members(here, note.session.thread))


def members(here: Here, thread: str) -> list[Conversation]:
    return conversations.of_session(here.journal, here.vault.id, thread) if here.has_journal else []


def is_set_aside(here: Here, conversation: Conversation) -> bool:
    """Whether its session is parked or done."""
    note = _note(here, conversation.thread)
    return note is not None and note.session.status != "active"


def has_history(here: Here, conversation: Conversation) -> bool:
    """A start may follow the first prompt, so a request alone is none."""
    return bool(
        conversation.updated and evidence.count_since(here.journal, conversation, -1, ("reply", "command"))
    )


def _note(here: Here, thread: str) -> Note | None:
    if not thread:
        return None
    # The person may have renamed or deleted it.
    return sessions.read(here.vault, thread) if catalog.find_session(here.vault, thread) else None


def _work(here: Here, note: Note | None, history: list[Conversation]) -> Work:
    told = [
        member
        for member in {(m.number, m.after): m for m in history}.values()
        if member.updated and here.may_see(member)
    ]
    # Paths are relative to a repository, so one brief keeps to one: this one, if the work touched it.
    repo = here.repo.id if any(member.repo == here.repo.id for member in told) else told and told[0].repo
    told = [member for member in told if member.repo == repo][:MOST_CONVERSATIONS]
    return Work(note, told, evidence.gather(here.journal, told) if told else None)
