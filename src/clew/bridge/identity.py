"""Who a caller is on the bridge."""

import os

from clew import processes
from clew.bridge import messages, presence
from clew.bridge.presence import Agent
from clew.bridge.store import Store, storable
from clew.here import Here
from clew.journal.conversations import Conversation

# How long silence is put up with where the process cannot be watched. No hook fires during a long build.
LEASES = {"active": 2 * 3600, "idle": 30 * 60}
PERSON_LEASE = 8 * 3600


def name(conversation: Conversation) -> str:
    return storable(f"{conversation.harness}-{conversation.short_id}")


def of_conversation(store: Store, here: Here, conversation: Conversation) -> Agent:
    return presence.in_repo(store, name(conversation), conversation.harness, here.repo)._replace(
        process=presence.process_name(conversation.pid, conversation.pid_started),
        watched=int(conversation.own_process),
        conversation=storable(conversation.id),
        thread=conversation.thread if conversation.vault == here.vault.id else "",
    )


def of_caller(store: Store, here: Here) -> Agent:
    """A conversation, else the MCP server of an agent that has no hooks, else the person."""
    if here.conversation:
        return of_conversation(store, here, here.conversation)
    tag = store.machine.partition("#")[2]
    if here.over_mcp:
        agent = presence.in_repo(store, f"mcp-{tag}{os.getpid()}", "mcp", here.repo)
        return agent._replace(process=this_process(), watched=1)
    return presence.in_repo(store, f"person-{tag}" if tag else "person", "person", here.repo)


def this_process() -> str:
    own = processes.find(os.getpid())
    return presence.process_name(own.pid, own.started) if own else ""


def check_in(store: Store, here: Here, agent: Agent, before: Agent | None, reread: bool = False) -> Agent:
    """Beat. The session's goal is read from its note only if the session is new, or on request."""
    is_known = before is not None and before.thread == agent.thread and not reread
    task = before.task if before and is_known else _goal(here, agent.thread)
    lease = PERSON_LEASE if agent.harness == "person" else LEASES[agent.status]
    return presence.beat(store, agent._replace(task=task), lease)


def _goal(here: Here, thread: str) -> str:
    if not thread:
        return ""
    from clew import text
    from clew.vault import catalog, sessions

    session = catalog.find_session(here.vault, thread)
    goals = [overview.goal for overview in sessions.overviews(here.vault, [session] if session else [])]
    return messages.cleaned(text.shorten(goals[0], 300), "the goal") if goals else ""
