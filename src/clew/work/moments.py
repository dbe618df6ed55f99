"""What clew does at each moment of a conversation."""

import os
import time
from typing import NamedTuple

from clew import database, text
from clew.harnesses.protocol import Call, Harness
from clew.here import Here
from clew.journal import conversations, unwanted
from clew.journal.conversations import Conversation
from clew.work import binding, missed, peers

# Reading stops after this long. What was read is kept, and the next hook goes on from there.
READING_SECONDS = 0.5
QUICKLY_READ_BYTES = 25 << 20
BRIEFING_MOMENTS = ("start", "prompt", "after_tool")
BEHIND = "The latest part of this conversation is not read yet; `clew brief` has it."


class Answer(NamedTuple):
    context: str = ""
    denial: str = ""


def handle(harness: Harness, call: Call, here: Here) -> Answer:
    if start := missed.start_before(call):
        handle(harness, start, here)
        missed.drop(start)
    conversation = _register(harness, call, here)
    if not conversation:
        return Answer()
    is_read_whole = _read_evidence(harness, call, here, conversation)
    conversation = conversations.get(here.journal, conversation.number) or conversation
    if call.moment == "start":
        conversation = _start(harness, call, here, conversation)
    if call.moment == "compacted" or _has_compacted_quietly(harness, call, here, conversation):
        conversation = conversations.update(here.journal, conversation, owed_brief="compact")
    here.conversation = conversation

    news, denial = peers.at_hook(here, conversation, call)
    told = [news]
    if call.hears and call.moment in ("prompt", "after_tool") and not conversation.headless:
        from clew.work import nudges

        told += nudges.due(here, conversation, call)
    if conversation.owed_brief and call.hears and call.moment in BRIEFING_MOMENTS and not call.agent:
        told += [] if is_read_whole else [BEHIND]
        told.insert(0, _owed_brief(here, conversation, sum(text.size(words) + 1 for words in told)))
    return Answer("\n".join(filter(None, told)), denial)


def without_stores(call: Call) -> Answer:
    """When a store or a setting is out of order, a compacted conversation still has its own transcript."""
    if call.moment != "start" or call.source != "compact" or not os.path.isfile(call.transcript):
        return Answer()
    from clew.brief import compose

    fits_in_time = os.path.getsize(call.transcript) < QUICKLY_READ_BYTES
    return Answer(compose.of_transcript(call.transcript, compose.DEFAULT_BUDGET)[0] if fits_in_time else "")


def switch() -> str:
    """The variable CLEW, as "on", "off" or neither."""
    value = os.environ.get("CLEW", "").strip().lower()
    if value in ("off", "0", "false", "no"):
        return "off"
    return "on" if value in ("on", "1", "true", "yes") else ""


def switched_off(call: Call, here: Here) -> None:
    """Under CLEW=off, only see to it that no later reading takes this run in."""
    if call.moment in ("start", "prompt"):
        is_new = not here.has_journal or not conversations.by_id(here.journal, call.conversation)
        unwanted.pause(here.journal, call.conversation, time.time(), is_new)


def _register(harness: Harness, call: Call, here: Here) -> Conversation | None:
    if _is_excluded(harness, call, here):
        return None
    db = here.journal
    with database.transaction(db):
        if call.moment == "start":
            unwanted.unpause(db, call.conversation, time.time())
        headless = call.headless and switch() != "on"
        conversation = conversations.ensure(db, harness.NAME, call.conversation, call.cwd, headless)
        # Work that a person has attended stays theirs, even if a script resumes it.
        if call.moment == "start" and conversation.headless and not headless:
            conversation = conversations.update(db, conversation, headless=False)
        return binding.attend(db, conversation, call, here.repo)


def _is_excluded(harness: Harness, call: Call, here: Here) -> bool:
    """By where it is now, and by where it began, since an agent may leave its folder."""
    if not (folders := unwanted.excluded_folders()):
        return False
    if unwanted.is_excluded(call.cwd, folders):
        return True
    if known := conversations.by_id(here.journal, call.conversation, harness.NAME):
        return unwanted.is_excluded(known.cwd, folders)
    from clew.journal import ingest

    began_in = ingest.folder_of(harness, call.transcript)
    return bool(began_in) and unwanted.is_excluded(began_in, folders)


def _read_evidence(harness: Harness, call: Call, here: Here, conversation: Conversation) -> bool:
    """False if time ran out before the end of its own transcript."""
    in_mid_turn = call.moment in ("prompt", "after_tool") and harness.REPORTS_COMPACTION
    if (in_mid_turn or call.moment == "before_tool") and not call.events and not conversation.owed_brief:
        return True
    from clew.journal import ingest

    deadline = time.monotonic() + READING_SECONDS
    if call.events:
        ingest.add_events(here.journal, conversation, call.events)
    transcript = call.transcript or conversation.transcript
    is_whole = ingest.catch_up(here.journal, harness, transcript, unwanted.excluded_folders(), deadline)
    if call.moment == "start":
        ingest.catch_up_nearby(here.journal, call.cwd, here.repo, deadline)
    return is_whole


def _start(harness: Harness, call: Call, here: Here, conversation: Conversation) -> Conversation:
    from clew.journal import ingest
    from clew.work import units

    is_bare_fork = call.source == "fork" and not conversation.updated
    if is_bare_fork and (origin := binding.origin_of_fork(here.journal, conversation, call)):
        ingest.inherit(here.journal, harness, conversation, origin, time.time(), unwanted.excluded_folders())
        conversation = conversations.get(here.journal, conversation.number) or conversation
    conversation = binding.begin(here.journal, conversation, call)
    if call.source == "clear" and units.is_set_aside(here, conversation):
        conversation = conversations.update(here.journal, conversation, vault="", thread="")
    # Some harnesses call every start fresh, and only the evidence shows that this one is resumed.
    has_history = call.source == "fresh" and units.has_history(here, conversation)
    return conversations.update(
        here.journal, conversation, owed_brief="resume" if has_history else call.source
    )


def _has_compacted_quietly(harness: Harness, call: Call, here: Here, conversation: Conversation) -> bool:
    if harness.REPORTS_COMPACTION or call.moment == "before_tool":
        return False
    from clew.journal import evidence

    latest = evidence.last_compaction(here.journal, conversation)
    is_new = latest is not None and conversations.first_time(
        here.journal, conversation, f"compaction {latest}"
    )
    return is_new and call.moment != "start"


def _owed_brief(here: Here, conversation: Conversation, bytes_taken: int) -> str:
    from clew.brief import compose, starting

    if conversation.owed_brief == "fork" and not conversation.updated:
        return ""  # its history comes with its transcript
    room = max(compose.budget() - bytes_taken, compose.BUDGETS[0])
    brief = starting.brief(here, conversation, conversation.owed_brief, room)
    # Only now, so that a hook that runs out of time leaves it owed.
    return brief if conversations.settle_brief(here.journal, conversation) else ""
