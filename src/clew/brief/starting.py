"""The brief for each way in which a conversation can start."""

import math
import os
import shlex
from collections.abc import Iterator
from contextlib import suppress

import apsw

from clew import harnesses, text
from clew.brief import compose, layout, records, surroundings
from clew.brief.layout import Item
from clew.here import Here
from clew.journal import conversations, evidence, ingest
from clew.journal.conversations import Conversation
from clew.work import binding, offers, units

LEFT_BEHIND = layout.lines(1, "Conversations that may be the one just cleared")


def brief(here: Here, conversation: Conversation | None, source: str, limit: float) -> str:
    """With no conversation, what a fresh one would be told."""
    work, opening, directions = None, "what is going on here.", []
    items: list[Item] = []
    if conversation and source == "clear":
        if not (left := conversations.get(here.journal, conversation.cleared_from)):
            items += _one_line_each(here, binding.possible_predecessors(here.journal, conversation))
            directions.append("If the user goes on with one of those, `clew resume ID` brings it back whole.")
        elif not (earlier := units.of_conversation(here, left)).is_set_aside:
            work, opening = (
                earlier,
                "earlier work in this terminal, which the user may have dropped by /clear.",
            )
            if conversation.thread:
                directions.append("If the user has moved on, `clew resume --none` leaves its session.")
            else:
                directions.append(
                    f"If the user goes on with it, `clew resume {earlier.name}` keeps its history."
                )
    elif conversation and source != "fresh":
        work, opening = units.of_conversation(here, conversation), "where this conversation's work stands."

    is_attended = not (conversation and conversation.headless)
    others: list[units.Work] = []
    if is_attended and source not in ("compact", "fork") and not items and (work is None or work.is_empty):
        work, others = offers.find(here, conversation)
        opening = "unfinished work on this branch." if work else "what is going on here."
        directions = []
        if work:
            directions.append(f"If the user is going on with it, run `clew resume {shlex.quote(work.name)}`.")
    if work:
        items += compose.items_of(here, work)
    if conversation and source in ("fresh", "clear") and work and work.latest and not conversation.thread:
        conversations.update(here.journal, conversation, shown=work.latest.number)
    if not is_attended and work:
        items += records.of_work(here, work, items)
    if is_attended:
        items += records.of_repository(here, work, items, others_in_full=source != "compact")
        if any(item.section == records.RECORDS for item in items):
            directions.append(records.DIRECTION)
        is_own = bool(work) and source not in ("fresh", "clear")
        around, further = surroundings.gather(here, conversation, work, others, with_picker=not is_own)
        items, directions = items + around, directions + further
    more = work.command_for_all if work else "clew brief --all"
    return compose.render(items, opening, "\n".join(directions), more, limit)


def on_request(here: Here, limit: float) -> str:
    """For the calling agent, its own work. For anyone else, what a fresh conversation would be told."""
    if here.has_journal or any(os.path.isdir(harnesses.load(name).home()) for name in harnesses.NAMES):
        with suppress(apsw.ReadOnlyError):
            ingest.catch_up_nearby(here.journal, here.cwd, here.repo)
    return brief(here, here.conversation, "resume", limit)


def uncut(here: Here, work: units.Work) -> str:
    """All that any brief of this work could have left out."""
    items = list(compose.items_of(here, work))
    items += records.of_repository(here, work, items, others_in_full=True)
    shown = {each.number for each in work.conversations}
    offer, others = offers.find(here, here.conversation)
    unnamed = [each for each in (offer, *others) if each and each.latest and not each.note]
    others = [each for each in unnamed if each.conversations[0].number not in shown]
    around, _ = surroundings.gather(here, here.conversation, work, others, with_picker=True)
    return compose.render(items + around, "where this work stands.", "", "", math.inf)


def _one_line_each(here: Here, candidates: list[Conversation]) -> Iterator[Item]:
    for number, candidate in enumerate(each for each in candidates if each.updated):
        about = candidate.thread or text.shorten(evidence.first_request(here.journal, candidate), 100)
        yield Item(
            LEFT_BEHIND, number, f"{candidate.short_id} ({text.ago(candidate.updated)}): {about}", number
        )
