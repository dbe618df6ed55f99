"""Which paths agents mean to change, and which they have just changed."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from clew.bridge import messages, presence, targets
from clew.bridge.presence import Agent
from clew.bridge.store import Store, insert, marks, next_id
from clew.bridge.targets import Target
from clew.errors import UsageError

LEVELS = ("advisory", "exclusive", "locked")
MOST_PER_AGENT = 50
MOST_REASON_BYTES = 500
JUST_EDITED_SECONDS = 30 * 60


class Claim(NamedTuple):
    """One path of a claim. Those claimed together have one id."""

    id: int
    agent: str
    repo: str
    root: str
    path: str
    level: str
    action: str
    reason: str
    at: float


class Edit(NamedTuple):
    agent: str
    repo: str
    root: str
    path: str
    at: float


class Outcome(NamedTuple):
    id: int | None  # None if it was refused
    overlaps: list[Claim]  # other agents'. Of a refusal, the locks in the way
    holders: dict[str, Agent]


def claim(
    store: Store, agent: Agent, wanted: Sequence[Target], level: str, action: str = "", reason: str = ""
) -> Outcome:
    """All of the paths or none. It takes the place of the agent's earlier claims on the same paths."""
    wanted = _distinct(wanted)
    if not wanted:
        raise UsageError("name at least one path to claim")
    purpose = [messages.cleaned(words, "the reason", MOST_REASON_BYTES) for words in (action, reason)]

    def work() -> Outcome:
        living = presence.live(store)
        if agent.id not in living:
            raise UsageError(f"{agent.id} is no longer at work, so a claim would not hold")
        overlaps = overlapping(store, living.keys() - {agent.id}, wanted)
        locks = [other for other in overlaps if other.level == "locked"]
        if locks and level != "advisory":
            return Outcome(None, locks, living)
        id, now = next_id(store), store.now()
        rows = [Claim(id, agent.id, *target, level, purpose[0], purpose[1], now) for target in wanted]
        insert(store, "bridge_claims", rows, _replacing(Claim._fields))
        if len({own.id for own in held(store, [agent.id])}) > MOST_PER_AGENT:
            raise UsageError(f"an agent may hold {MOST_PER_AGENT} claims; release some, or claim a folder")
        return Outcome(id, overlaps, living)

    return store.atomically(work)


def release(store: Store, agent_id: str, within: Sequence[Target] = (), id: int | None = None) -> list[Claim]:
    """The agent's own: one by its id, those at or under some paths, or else all."""

    def is_meant(own: Claim) -> bool:
        inside = (target.repo == own.repo and targets.covers(target.path, own.path) for target in within)
        return id in (None, own.id) and (not within or any(inside))

    return store.atomically(lambda: _delete(store, list(filter(is_meant, held(store, [agent_id])))))


def lift(store: Store, touching: Sequence[Target], id: int | None) -> list[Claim]:
    """Anyone's: one by its id, or those that overlap some paths. Their holders are told."""

    def work() -> list[Claim]:
        living = presence.live(store)
        found = overlapping(store, living, touching) if touching else held(store, living)
        lifted = _delete(store, [each for each in found if id in (None, each.id)])
        for holder in {each.agent for each in lifted}:
            paths = [each.path for each in lifted if each.agent == holder]
            messages.notify(store, living[holder], "A person lifted your claim on", paths)
        return lifted

    return store.atomically(work)


def held(store: Store, agents: Collection[str]) -> list[Claim]:
    """The oldest first."""
    if not agents:
        return []
    query = f"SELECT {', '.join(Claim._fields)} FROM bridge_claims WHERE agent IN {marks(agents)}"
    return sorted(Claim._make(row) for row in store.run(query, *agents))


def overlapping(store: Store, agents: Collection[str], wanted: Sequence[Target]) -> list[Claim]:
    return [each for each in held(store, agents) if any(touches(each, target) for target in wanted)]


def touches(claim: Claim, target: Target) -> bool:
    return claim.repo == target.repo and targets.overlap(claim.path, target.path)


def note_edits(store: Store, agent_id: str, edited: Sequence[Target]) -> None:
    rows = [Edit(agent_id, *target, store.now()) for target in _distinct(edited)]
    insert(store, "bridge_edits", rows, _replacing(Edit._fields))


def replace_edits(store: Store, agent_id: str, edited: Sequence[Target]) -> None:
    def work() -> None:
        store.run("DELETE FROM bridge_edits WHERE agent = ?", agent_id)
        note_edits(store, agent_id, edited)

    store.atomically(work)


def edits(store: Store, agents: Collection[str], seconds: float = presence.KEPT_SECONDS) -> list[Edit]:
    """Within the last `seconds`, the latest first."""
    if not agents:
        return []
    where = f"agent IN {marks(agents)} AND at > ?"
    query = f"SELECT {', '.join(Edit._fields)} FROM bridge_edits WHERE {where} ORDER BY at DESC"
    return [Edit._make(row) for row in store.run(query, *agents, store.now() - seconds)]


def _distinct(given: Sequence[Target]) -> list[Target]:
    return list({(target.repo, target.path): target for target in given}.values())


def _replacing(columns: Sequence[str]) -> str:
    return "ON CONFLICT (repo, path, agent) DO UPDATE SET " + ", ".join(
        f"{c} = excluded.{c}" for c in columns
    )


def _delete(store: Store, claims: list[Claim]) -> list[Claim]:
    for id in {each.id for each in claims}:
        paths = [part for each in claims if each.id == id for part in (each.repo, each.path)]
        pairs = " OR ".join(["repo = ? AND path = ?"] * (len(paths) // 2))
        store.run(f"DELETE FROM bridge_claims WHERE id = ? AND ({pairs})", id, *paths)
    return claims
