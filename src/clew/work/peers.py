"""What the bridge does at each moment of a conversation. Whatever ails the bridge, the work goes on."""

import os
import zlib
from collections.abc import Iterator
from contextlib import contextmanager

import apsw

from clew import files, text
from clew.bridge import identity, messages, presence
from clew.bridge.presence import Agent
from clew.bridge.store import Store, is_shared, opened
from clew.errors import ClewError
from clew.harnesses.protocol import Call
from clew.here import Here
from clew.journal import conversations, unwanted
from clew.journal.conversations import Conversation

FAILURES = (ClewError, OSError, apsw.Error)
SHOWN_PEERS = 3


def at_hook(here: Here, conversation: Conversation, call: Call) -> tuple[str, str]:
    """What to tell the agent, and why its edit is denied, if it is."""
    with logging_failure(conversation.harness), opened(here, hurried=True) as store:
        if call.moment != "end":
            return _Moment(here, store, conversation, call).answer()
        if not call.agent:
            presence.leave(store, identity.name(conversation))
    return "", ""


def share_closing(here: Here, thread: str) -> str:
    """Tell the repository's agents how a session ended. Returns a warning if that could not be done."""
    from clew.vault import sessions

    note = sessions.read(here.vault, thread)
    parts = {"Goal": note.goal, "Last": note.last, "Next": "" if note.finished else note.next}
    said = (f"{label}: {text.shorten(words, 600)}" for label, words in parts.items() if words)
    summary = "\n".join((f"The session {note.session.thread} is {note.session.status}.", *said))
    try:
        with opened(here, hurried=True) as store:
            author = identity.of_caller(store, here)
            messages.share(store, author, summary, "decision", topic=closing_topic(note.session.thread))
    except FAILURES as error:
        return f"The summary was not shared with other agents: {error}"
    return ""


def closing_topic(thread: str) -> str:
    return f"closing {thread}"


def holding(here: Here, thread: str) -> list[str]:
    """A warning of the agents that are on this session at other machines. The journal knows this machine's."""
    with logging_failure("bridge"):
        if thread and is_shared(here):
            with opened(here, hurried=True) as store:
                others = [each for each in presence.live(store).values() if each.machine != store.machine]
                return _held_by(here, store, [each for each in others if each.thread == thread])
    return []


class _Moment:
    def __init__(self, here: Here, store: Store, conversation: Conversation, call: Call) -> None:
        self.here, self.store, self.conversation, self.call = here, store, conversation, call
        self.peers = presence.live(store)
        self.before = self.peers.pop(identity.name(conversation), None)
        rests = call.moment == "stop" or (call.moment == "start" and call.source != "compact")
        me = identity.of_conversation(store, here, conversation)
        me = me._replace(status="idle" if rests and not call.agent else "active")
        self.me = identity.check_in(store, here, me, self.before, reread=rests)

    def answer(self) -> tuple[str, str]:
        call, told = self.call, []
        if call.moment == "start":
            self._take_over()
            told += self._fellow_holders() if call.hears and call.source not in ("clear", "compact") else []
        if call.edits:
            warning, denial = self._editing()
            if denial:
                return "", denial
            told.append(warning)
        # A brief has the news already, and what a subagent is told never reaches its parent.
        is_listening = call.hears and not call.agent and not self.conversation.owed_brief
        if is_listening and call.moment in ("prompt", "before_tool", "after_tool"):
            told += self._news()
        return "\n".join(filter(None, told)), ""

    def _take_over(self) -> None:
        """A daemon ends the conversation that /clear left a minute late, and its locks would bar this one."""
        origin = self.conversation.cleared_from if self.call.source == "clear" else 0
        # Those that were cleared before they did anything share its origin.
        cleared = (
            conversations.select(self.here.journal, "?1 IN (number, cleared_from)", origin) if origin else []
        )
        for name in {identity.name(each) for each in cleared} - {self.me.id}:
            if left := presence.get(self.store, name):
                messages.forward(self.store, left, self.me)
            if name in self.peers:
                presence.leave(self.store, name)
        presence.tidy(self.store)

    def _fellow_holders(self) -> list[str]:
        fellows = [each for each in self.peers.values() if self.me.thread and each.thread == self.me.thread]
        if self.before and self.before.watched and self.before.process != self.me.process:
            fellows.append(self.before)  # this very conversation, in another terminal
        return _held_by(self.here, self.store, fellows)

    def _editing(self) -> tuple[str, str]:
        """A warning and a denial."""
        if self.call.moment == "before_tool" and not self.peers:
            return "", ""
        from clew.bridge import claims, targets

        excluded = unwanted.excluded_folders()
        paths = [os.path.join(self.call.cwd, path) for path in self.call.edits]
        wanted = (path for path in paths if not unwanted.is_excluded(path, excluded))
        edited = [target for path in wanted if (target := targets.locate(self.here, path))]
        if self.call.moment == "after_tool":
            claims.note_edits(self.store, self.me.id, edited[: targets.MOST])
        if not self.peers:
            return "", ""
        from clew.bridge.overlaps import Overlaps

        overlaps = Overlaps(self.here, self.store, self.peers, edited)
        if self.call.moment == "before_tool" and (denial := overlaps.denial()):
            return "", denial
        # Some harnesses pass on nothing before a tool, and are told after it.
        return overlaps.warning(self._is_new) if self.call.hears else "", ""

    def _news(self) -> list[str]:
        """Those who came earlier were in the brief."""
        later = [p for p in self.peers.values() if p.repo == self.me.repo and p.started > self.me.started]
        # Before the journal marks anything as told, since this is the last call that a server can fail.
        arrived = messages.deliver(self.store, self.me)
        newcomers = [peer for peer in later if self._is_new("peer", peer.id)]
        if not arrived and not newcomers:
            return []
        from clew.bridge import wording

        words = wording.Wording(self.here, self.store)
        lines = [f"Now at work in this repository: {words.peer(peer)}" for peer in newcomers[:SHOWN_PEERS]]
        lines += [words.message(message, self.me) for message in arrived]
        return [f"clew: news of other agents. {wording.AS_DATA}\n{wording.fenced(lines)}"]

    def _is_new(self, *about: object) -> bool:
        """To this agent, or this subagent. By a checksum, so that the journal keeps no path for it."""
        key = zlib.crc32(files.encode(repr((self.call.agent, *about))))
        return conversations.first_time(self.here.journal, self.conversation, f"peers {key}")


def _held_by(here: Here, store: Store, holders: list[Agent]) -> list[str]:
    if not holders:
        return []
    from clew.bridge import wording

    lines = [wording.Wording(here, store).who(holder) for holder in holders[:SHOWN_PEERS]]
    return [f"clew: a live agent is on this work too.\n{wording.fenced(lines)}"]


@contextmanager
def logging_failure(harness: str) -> Iterator[None]:
    try:
        yield
    except FAILURES as error:
        from clew.bridge import team
        from clew.journal import mishaps

        if not isinstance(error, team.Resting):
            mishaps.log(harness, f"bridge: {error}")
