"""Tying a conversation to its process, and to the conversation that /clear ended before it."""

import time

from clew import database, git, processes
from clew.database import Connection
from clew.harnesses.protocol import Call
from clew.journal import conversations
from clew.journal.conversations import Conversation

# A daemon ends a conversation about a minute after its terminal leaves it.
DAEMON_LINGER_SECONDS = 90
CLOCK_SLACK_SECONDS = 1


def attend(db: Connection, conversation: Conversation, call: Call, repo: git.Repo) -> Conversation:
    """Note that a hook fired, and in which process."""
    now, process = time.time(), processes.caller()
    is_end = call.moment == "end"
    changes: dict[str, object] = {"ended": now} if is_end else {"seen": now, "ended": 0}
    if call.moment == "prompt":
        changes["finished"] = 0  # it was done, and here is more to do
    if process:
        changes |= {"pid": process.pid, "pid_started": process.started, "own_process": call.own_process}
    if not call.agent and not is_end:
        changes |= {"transcript": call.transcript or conversation.transcript}
        if repo.root == conversation.root and repo.branch:
            changes["branch"] = repo.branch
    return conversations.update(db, conversation, **changes)


def begin(db: Connection, conversation: Conversation, call: Call) -> Conversation:
    """Settle whose place a starting conversation takes."""
    with database.transaction(db):
        if call.source == "clear" and not conversation.cleared_from:
            conversation = _succeed(db, conversation, call.began or time.time())
        if conversation.own_process:
            # A terminal shows one conversation at a time, whether or not the last one said goodbye.
            for other in _sharing_process(db, conversation):
                if not other.ended:
                    conversations.update(db, other, ended=time.time())
    return conversation


def predecessors(db: Connection, conversation: Conversation) -> list[Conversation]:
    """The conversation that /clear ended, or each that it may have."""
    if earlier := conversations.get(db, conversation.cleared_from):
        return [earlier]
    return [] if conversation.own_process else _left_in_daemon(db, conversation, conversation.started)


def _succeed(db: Connection, conversation: Conversation, cleared_at: float) -> Conversation:
    conversation = conversations.update(db, conversation, started=cleared_at)
    if conversation.own_process:
        candidates = sorted(_sharing_process(db, conversation), key=lambda other: other.seen)[-1:]
    else:
        candidates = _left_in_daemon(db, conversation, cleared_at)
    if len(candidates) != 1:
        return conversation
    left = candidates[0]
    # One that was cleared before it did anything only passes on what it was given.
    origin = left.number if left.updated or left.continues else left.cleared_from or left.number
    return conversations.update(db, conversation, cleared_from=origin, vault=left.vault, thread=left.thread)


def _sharing_process(db: Connection, conversation: Conversation) -> list[Conversation]:
    where = "pid != 0 AND pid = ? AND pid_started = ? AND harness = ? AND number != ?"
    return conversations.select(
        db, where, conversation.pid, conversation.pid_started, conversation.harness, conversation.number
    )


def _left_in_daemon(db: Connection, conversation: Conversation, cleared_at: float) -> list[Conversation]:
    """The daemon's conversations on this worktree that were open at the /clear, and silent ever after."""
    others = _sharing_process(db, conversation)
    succeeded = {other.cleared_from for other in others}
    return [
        other
        for other in others
        if other.root == conversation.root
        and other.number not in succeeded
        and other.seen <= cleared_at + CLOCK_SLACK_SECONDS
        and cleared_at <= (other.ended or time.time()) <= cleared_at + DAEMON_LINGER_SECONDS
    ]
