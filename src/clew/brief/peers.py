"""The brief's note of the other agents here, and of what they have lately shared."""

from collections.abc import Iterator

from clew import text
from clew.bridge import claims, identity, messages, presence
from clew.bridge.presence import Agent
from clew.bridge.store import Store, opened
from clew.bridge.wording import Wording, path
from clew.brief.layout import Item, lines
from clew.here import Here
from clew.journal.conversations import Conversation
from clew.work.peers import closing_topic, logging_failure

PEERS = lines(70, "Other agents at work (`clew agents`)", is_surrounding=True)
SHARED = lines(71, "Shared in the last 30 minutes (`clew inbox`)", is_surrounding=True)

RECENT_SECONDS = 30 * 60
MOST_PEERS = 4
MOST_MESSAGES = 5


def items(here: Here, conversation: Conversation | None) -> list[Item]:
    with logging_failure("bridge"), opened(here, hurried=True, only_reading=True) as store:
        living = presence.live(store)
        me = identity.of_conversation(store, here, conversation) if conversation else None
        me = living.pop(me.id, me) if me else presence.in_repo(store, "", "", here.repo)
        peers = [agent for agent in living.values() if agent.repo == me.repo]
        return [*_peers(Wording(here, store), peers), *_shared(Wording(here, store), store, me)]
    return []


def _peers(words: Wording, peers: list[Agent]) -> Iterator[Item]:
    shown = [peer.id for peer in peers[:MOST_PEERS]]
    claimed, edited = claims.held(words.store, shown), claims.edits(words.store, shown)
    for number, peer in enumerate(peers[:MOST_PEERS]):
        who, task = words.who(peer), words.task(peer)
        yield Item(PEERS, peer.id, f"{who}: {text.shorten(task, 60)}" if task else who, 30 + 7 * number)
        paths = {
            "claims": [path(claim) for claim in claimed if claim.agent == peer.id],
            "edited": [path(edit) for edit in edited if edit.agent == peer.id],
        }
        said = [f"{label} {text.join_within(names, 80)}" for label, names in paths.items() if names]
        if about := "; ".join(filter(None, (task, *said))):
            yield Item(PEERS, peer.id, f"{who}: {about}", 52 + 7 * number)
    if len(peers) > MOST_PEERS:
        yield Item(PEERS, "more", f"and {len(peers) - MOST_PEERS} more", 31)


def _shared(words: Wording, store: Store, me: Agent) -> Iterator[Item]:
    recent = messages.inbox(store, me, MOST_MESSAGES, since=store.now() - RECENT_SECONDS)
    for number, message in enumerate(recent):
        # A hook hands over what is due, whole; and the brief has this session's own bookmark.
        is_told_otherwise = me.started and messages.is_due(message, me)
        if not is_told_otherwise and message.author != me.id and message.topic != closing_topic(me.thread):
            said = words.message(message, me)
            yield Item(SHARED, message.topic, text.shorten(said, 130), 38 + 7 * number)
            yield Item(SHARED, message.topic, text.shorten(said, 400), 60 + 7 * number)
