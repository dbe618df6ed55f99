"""What a session gives to its stash: its conversations, its intent, and resume.md."""

import math
import re
from typing import NamedTuple

from clew import files, text
from clew.brief import compose, layout, wording
from clew.errors import ClewError, UsageError
from clew.here import Here
from clew.journal import caller, conversations, ingest
from clew.journal.conversations import Conversation
from clew.stash import arrivals
from clew.stash.packing import Session
from clew.stash.sidecars import Intent
from clew.vault import catalog, fields
from clew.work import handover, saving, units
from clew.work.units import Work

# The ranks, as a brief has them, up to which things belong in these sections of resume.md.
HEADLINE_RANK, STORY_RANK = 7, 19
MAX_NARRATIVE_BYTES = 20_000


class Told(NamedTuple):
    """What the agent adds, which no evidence shows."""

    narrative: str = ""
    next: str = ""


def session_for(here: Here, name: str | None, slug: str, told: Told) -> Session:
    """The work that `name` means, or else the caller's, or else the session called as the stash is."""
    if text.size(told.narrative + told.next) > MAX_NARRATIVE_BYTES:
        raise UsageError(
            f"a narrative may have {MAX_NARRATIVE_BYTES} bytes; give a longer one as a file with --ref"
        )
    # Another agent's edits count even if no hook has fired since it made them.
    ingest.catch_up_nearby(here.journal, here.cwd, here.repo)
    work = _work(here, name, slug)
    own = _members(here, work, None if name else here.conversation)
    note, found = work.note, work.evidence
    intent = Intent(
        thread=note.session.thread if note else slug,
        goal=(note and note.goal) or (text.shorten(found.first_request, 200) if found else ""),
        next=told.next or (note.next if note else ""),
        open=note.open if note else "",
        pinned=note.pinned if note else [],
        decisions=note.decisions if note else [],
        evidence=saving.evidence_lines(found, work.latest.root) if found and work.latest else [],
    )
    arrived = arrivals.of_session(here.repo, here.vault.id, intent.thread) if note else {}
    return Session(here.journal, own, intent, _resume(here, work, intent, told), list(arrived.values()))


def _work(here: Here, name: str | None, slug: str) -> Work:
    if name:
        return handover.by_name(here, name)
    if here.conversation:
        return units.of_conversation(here, here.conversation)
    if catalog.find_session(here.vault, slug):
        return units.of_session(here, slug)
    raise UsageError(
        f"cannot tell which work to stash; name its thread or conversation with --from{handover.suggestions(here)}"
    )


def _members(here: Here, work: Work, mine: Conversation | None) -> list[Conversation]:
    """All of them, where a brief takes the last few. The oldest first."""
    found = [*work.conversations, *filter(None, [mine])]
    if work.note:
        found += units.members(here, work.note.session.thread)
    found += [
        earlier for each in found if not each.until for earlier in conversations.lineage(here.journal, each)
    ]
    stints = {(each.number, each.after): each for each in found}.values()
    fresh = (each if each.until else caller.refreshed(here.journal, each) for each in stints)
    # A session may span repositories, and one's conversations are not for another's readers.
    own = [each for each in fresh if each.updated and _is_in(here, each) and here.may_see(each)]
    if not own and (work.conversations or not work.note):
        raise ClewError("that work has no conversation in this repository, so there is nothing to stash")
    return sorted(own, key=lambda each: (each.started, each.after))


def _is_in(here: Here, conversation: Conversation) -> bool:
    """It began in this repository, or in a plain folder above it."""
    if not conversation.common_dir:
        return files.is_within(here.repo.root, conversation.root)
    return conversation.repo == here.repo.id or conversation.common_dir == here.repo.common_dir


def _resume(here: Here, work: Work, intent: Intent, told: Told) -> str:
    """A brief without a budget, dealt into three tiers by how urgent each thing is."""
    # "Five minutes ago" and "changed since" would not be true by the time it is read.
    items = [
        item for item in compose.items_of(here, work) if item.section not in (wording.TITLE, wording.CHANGES)
    ]
    if told.next:
        items = [item for item in items if (item.section, item.slot) != (wording.BOOKMARK, "next")]
        items.insert(0, layout.Item(wording.BOOKMARK, "next", f"Next: {text.shorten(told.next, 2000)}", 0))
    bodies = {title: layout.fit(dealt, math.inf).text for title, dealt in _dealt(items).items()}
    stamp = f"Stashed on {fields.now()}, from {here.repo.branch or 'a detached HEAD'}."
    bodies["Headline"] = f"{stamp}\n{bodies['Headline']}"
    bodies["Story"] = re.sub(r"(?m)^##? ", "### ", told.narrative.strip()) + f"\n\n{bodies['Story']}"
    sections = "".join(
        f"\n## {title}\n\n{body.strip() or 'Nothing more.'}\n" for title, body in bodies.items()
    )
    return f"# Resume: {intent.thread}\n{sections}"


def _dealt(items: list[layout.Item]) -> dict[str, list[layout.Item]]:
    """The headline takes single things. Of the rest, each list stays whole, where its most urgent item is."""
    urgent = {(item.section, item.slot) for item in items if item.rank <= HEADLINE_RANK}
    rest = [item for item in items if (item.section, item.slot) not in urgent]
    story = {wording.REQUESTS, *(item.section for item in rest if item.rank <= STORY_RANK)}
    return {
        "Headline": [item for item in items if (item.section, item.slot) in urgent],
        "Story": [item for item in rest if item.section in story],
        "Detail": [item for item in rest if item.section not in story],
    }
