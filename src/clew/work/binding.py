"""Tying a conversation to its process, and to the conversation that /clear ended before it."""

import time

from clew import git, processes
from clew.database import Connection
from clew.harnesses.protocol import Call, Daemon
from clew.journal import conversations
from clew.journal.conversations import Conversation

# A daemon ends a conversation about a minute after its terminal leaves it.
DAEMON_LINGER_SECONDS = 90
CLOCK_SLACK_SECONDS = 2
MOST_IN_PROCESS = 50


def attend(db: Connection, conversation: Conversation, call: Call, repo: git.Repo) -> Conversation:
    """Note that a hook fired, and in which process."""
    now, process = time.time(), processes.caller()
    is_end = call.moment == "end"
    changes: dict[str, object] = {"ended": now} if is_end else {"seen": now, "ended": 0}
    if process:
        changes |= {"pid": process.pid, "pid_started": process.started, "own_process": not call.daemon}
    if not call.agent and not is_end:
        changes |= {"transcript": call.transcript or conversation.transcript}
        # A start says nothing of where the work was done, and the brief may have to point out the difference.
        is_at_work = call.moment != "start" or not conversation.updated
        if is_at_work and repo.id == conversation.repo:
            changes["branch"] = repo.branch or conversation.branch
            changes |= {"root": repo.root, "cwd": call.cwd} if repo.root != conversation.root else {}
    return conversations.update(db, conversation, **changes)


def begin(db: Connection, conversation: Conversation, call: Call) -> Conversation:
    """Settle whose place a starting conversation takes."""
    if call.source == "clear" and not conversation.cleared_from:
        if call.daemon:
            conversation = _follow_in_daemon(db, conversation, call.daemon)
        else:
            conversation = _follow(db, conversation, _sharing_process(db, conversation))
    if not call.daemon:
        # A terminal shows one conversation at a time, whether or not the last one said goodbye.
        for other in _sharing_process(db, conversation):
            if not other.ended:
                conversations.update(db, other, ended=time.time())
    return conversation


def origin_of_fork(db: Connection, conversation: Conversation, call: Call) -> str:
    """For a fork whose transcript is not written yet: what its terminal showed, or was told to open."""
    shown = [] if call.daemon else _sharing_process(db, conversation)
    return max(shown, key=lambda other: other.seen).id if shown else call.forked_from


def possible_predecessors(db: Connection, conversation: Conversation) -> list[Conversation]:
    """In a daemon, those on this worktree that were open at the /clear, and silent ever after."""
    cleared_at = conversation.started
    return [
        other
        for other in _silent_since(db, conversation, cleared_at)
        if other.root == conversation.root
        and cleared_at <= (other.ended or time.time()) <= cleared_at + DAEMON_LINGER_SECONDS
    ]


def _follow_in_daemon(db: Connection, conversation: Conversation, daemon: Daemon) -> Conversation:
    # The start hook waits for the first prompt, but the conversation was made by the /clear itself.
    cleared_at = daemon.made_at(conversation.id) or time.time()
    if terminal := daemon.terminal_of(conversation.id):
        silent = _silent_since(db, conversation, cleared_at)
        return _follow(
            db, conversation, [other for other in silent if daemon.terminal_of(other.id) == terminal]
        )
    conversation = conversations.update(db, conversation, started=cleared_at)
    candidates = possible_predecessors(db, conversation)
    # A terminal that was cleared before its first prompt left a conversation that fired no hook.
    heard = {other.id for other in _sharing_process(db, conversation)}
    unheard = (id for id in daemon.loaded() if daemon.made_at(id) < cleared_at and id not in heard)
    return (
        _follow(db, conversation, candidates) if len(candidates) == 1 and not any(unheard) else conversation
    )


def _follow(db: Connection, conversation: Conversation, of_terminal: list[Conversation]) -> Conversation:
    if not of_terminal:
        return conversation
    left = max(of_terminal, key=lambda other: other.seen)
    # One that was cleared before it did anything only passes on what it was given.
    origin = left.number if left.updated or left.continues else left.cleared_from or left.number
    return conversations.update(db, conversation, cleared_from=origin, vault=left.vault, thread=left.thread)


def _sharing_process(db: Connection, conversation: Conversation) -> list[Conversation]:
    where = "pid != 0 AND pid = ? AND pid_started = ? AND harness = ? AND number != ?"
    values = (conversation.pid, conversation.pid_started, conversation.harness, conversation.number)
    return conversations.select(db, where, *values, limit=MOST_IN_PROCESS)


def _silent_since(db: Connection, conversation: Conversation, moment: float) -> list[Conversation]:
    others = _sharing_process(db, conversation)
    followed = {other.cleared_from for other in others}
    return [
        other
        for other in others
        if other.number not in followed and other.seen <= moment + CLOCK_SLACK_SECONDS
    ]
