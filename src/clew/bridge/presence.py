"""Who is at work. Nothing reaps in the background: whoever looks finds out who has gone."""

import os
from contextlib import suppress
from typing import NamedTuple

import apsw

from clew import git, processes
from clew.bridge import messages
from clew.bridge.store import Store, marks, storable

LIVE = ("active", "idle", "working_locally")
# How long an agent that has gone stays listed as such, and an edit stays on record.
KEPT_SECONDS = 24 * 3600


class Agent(NamedTuple):
    id: str
    harness: str  # or "mcp" for one that has no hooks, or "person"
    repo: str
    project: str  # the repository's name
    machine: str
    root: str
    branch: str
    process: str = ""  # once this has ended, so has the agent
    watched: int = 0  # 1 where the process is the agent's alone, so that the agent lives as long as it does
    conversation: str = ""
    thread: str = ""
    task: str = ""  # a session's goal, or what the agent said of itself; never a prompt
    profile: str = "{}"
    status: str = "active"  # one of LIVE, "stale" or "done"
    started: float = 0
    seen: float = 0
    expires: float = 0  # for whoever cannot watch its process
    heard: int = 0  # the id of the last message that it was given


def in_repo(store: Store, id: str, harness: str, repo: git.Repo) -> Agent:
    repo_id, name, root, branch = map(storable, (repo.id, repo.name, repo.root, repo.branch))
    return Agent(storable(id), harness, repo_id, name, store.machine, root, branch)


def process_name(pid: int, started: str) -> str:
    return f"{_pid_space()} {pid} {started}" if pid else ""


def get(store: Store, id: str) -> Agent | None:
    return next(iter(_select(store, "id = ?", id)), None)


def everyone(store: Store) -> list[Agent]:
    """Those who have lately gone too."""
    living = live(store)
    return [
        agent._replace(status="stale") if agent.status in LIVE and agent.id not in living else agent
        for agent in _select(store, "seen > ? OR status IN " + marks(LIVE), store.now() - KEPT_SECONDS, *LIVE)
    ]


def live(store: Store) -> dict[str, Agent]:
    """By id, the latest seen first. The others are retired on the way, unless the store is read-only."""
    listed = _select(store, "status IN " + marks(LIVE), *LIVE)
    living = {agent.id: agent for agent in listed if _is_alive(store, agent, listed)}
    if gone := [agent for agent in listed if agent.id not in living]:
        with suppress(apsw.ReadOnlyError):
            # One that has been heard from in the meantime is not gone after all.
            living |= store.atomically(lambda: {each.id: each for each in gone if not _lapse(store, each)})
    return living


def beat(store: Store, agent: Agent, lease: float) -> Agent:
    """Register the agent as it is now, for `lease` seconds. One that had gone starts anew.

    Not so a conversation in a shared process, which may only have been silent, and is owed what was said since.
    """
    now = store.now()
    row = agent._replace(started=now, seen=now, expires=now + lease)
    changes = ", ".join(
        f"{name} = excluded.{name}" for name in Agent._fields if name not in ("started", "heard")
    )
    ((started, heard),) = store.run(
        f"INSERT INTO bridge_agents AS was ({', '.join(Agent._fields)}) VALUES {marks(row)} "
        f"ON CONFLICT (id) DO UPDATE SET {changes}, "
        f"started = CASE WHEN was.status IN {marks(LIVE)} OR (was.conversation != '' AND was.watched = 0) "
        "THEN was.started ELSE excluded.started END "
        "RETURNING started, heard",
        *row,
        *LIVE,
    )
    return row._replace(started=started, heard=heard)


def leave(store: Store, id: str) -> None:
    def work() -> None:
        store.run("UPDATE bridge_agents SET status = 'done', seen = ? WHERE id = ?", store.now(), id)
        _let_go(store, id)
        tidy(store)

    store.atomically(work)


def tidy(store: Store) -> None:
    """Remove what has expired, so that the store's size follows live work."""
    long_ago = store.now() - KEPT_SECONDS
    store.run(f"DELETE FROM bridge_agents WHERE seen < ? AND status NOT IN {marks(LIVE)}", long_ago, *LIVE)
    store.run("DELETE FROM bridge_edits WHERE at < ?", long_ago)
    messages.tidy(store)


def _select(store: Store, where: str, *values: object) -> list[Agent]:
    query = f"SELECT {', '.join(Agent._fields)} FROM bridge_agents WHERE {where} ORDER BY seen DESC"
    return [Agent._make(row) for row in store.run(query, *values)]


def _is_alive(store: Store, agent: Agent, listed: list[Agent]) -> bool:
    space, _, rest = agent.process.partition(" ")
    if rest and agent.machine == store.machine and space == _pid_space():
        pid, _, started = rest.partition(" ")
        if not processes.is_running(int(pid), started):
            return False
        if agent.watched:
            # A terminal shows one conversation at a time, whether or not the last one said goodbye.
            same = (each for each in listed if (each.machine, each.process) == (agent.machine, agent.process))
            return not any(each.watched and each.started > agent.started for each in same)
    return agent.expires > store.now()


def _pid_space() -> str:
    """A sandbox or a container numbers processes its own way, and would take every agent for dead."""
    try:
        return os.readlink("/proc/self/ns/pid")
    except OSError:
        return "-"


def _lapse(store: Store, agent: Agent) -> bool:
    """Retire an agent that did not say goodbye, unless it has been seen since it was looked at."""
    unchanged = f"id = ? AND seen = ? AND status IN {marks(LIVE)}"
    values = (agent.id, agent.seen, *LIVE)
    if not store.run(f"UPDATE bridge_agents SET status = 'stale' WHERE {unchanged} RETURNING id", *values):
        return not _select(store, f"id = ? AND status IN {marks(LIVE)}", agent.id, *LIVE)
    if paths := _let_go(store, agent.id):
        messages.notify(store, agent, "You were taken for gone, which released your claims on", paths)
    return True


def _let_go(store: Store, id: str) -> list[str]:
    store.run("DELETE FROM bridge_edits WHERE agent = ?", id)
    return [path for (path,) in store.run("DELETE FROM bridge_claims WHERE agent = ? RETURNING path", id)]
