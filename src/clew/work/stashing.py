"""Between stashes and the rest of clew: what a session gives to its stash, and what a pop gives back."""

import math
import os
import re
import time
from contextlib import suppress
from typing import NamedTuple

from clew import files, harnesses, text
from clew.brief import compose, layout, wording
from clew.errors import ClewError, UsageError
from clew.harnesses.events import Event
from clew.here import Here
from clew.journal import caller, conversations, ingest
from clew.journal.conversations import Conversation
from clew.stash import pop, tombstone
from clew.stash.packing import Session
from clew.stash.sidecars import Intent, Opened
from clew.vault import catalog, fields, lifecycle
from clew.vault.changes import Changes
from clew.work import finding, units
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
    )
    return Session(here.journal, own, intent, _resume(here, work, intent, told))


def take_up(here: Here, name: str, options: pop.Options) -> pop.Popped:
    mine, vault = here.conversation, here.vault

    def adopt(opened: Opened, patched: list[str]) -> str:
        thread = _session_from(here, opened)
        # Where the stash was made on this machine, its unnamed conversations are this session's too.
        ids = opened.manifest.conversations if opened.manifest and here.has_journal else []
        earlier = (conversations.by_id(here.journal, id) for id in ids)
        for each in filter(None, earlier):
            if not each.thread and each.repo == here.repo.id:
                conversations.update(here.journal, each, vault=vault.id, thread=thread)
        if mine:
            conversations.update(here.journal, mine, vault=vault.id, thread=thread, finished=0, continues=0)
        own_edits(here, patched)
        tombstone.await_outcome(here.repo, opened.stash, vault.id, thread)
        return thread

    return pop.pop(
        here.repo, name, options._replace(agent=harnesses.load(mine.harness).LABEL if mine else ""), adopt
    )


def own_edits(here: Here, paths: list[str]) -> None:
    """What a patch wrote is now the caller's work, and travels with its next stash."""
    if here.conversation and paths:
        edits = (
            Event("edit", "stash", time.time(), os.path.join(here.repo.root, path), status=0)
            for path in paths
        )
        ingest.add_events(here.journal, here.conversation, edits)


def _work(here: Here, name: str | None, slug: str) -> Work:
    if name:
        return finding.by_name(here, name)
    if here.conversation:
        return units.of_conversation(here, here.conversation)
    if catalog.find_session(here.vault, slug):
        return units.of_session(here, slug)
    recent = conversations.select(here.journal, "root = ? AND updated", here.repo.root, limit=5)
    listed = "".join(
        f"\n  {each.short_id}  {harnesses.load(each.harness).LABEL}, {text.ago(each.updated)}  {each.thread}".rstrip()
        for each in recent
        if here.may_see(each)
    )
    raise UsageError(f"cannot tell which work to stash; name its thread or conversation with --from{listed}")


def _members(here: Here, work: Work, mine: Conversation | None) -> list[Conversation]:
    """All of them, where a brief takes the last few. The oldest first."""
    found = [*work.conversations, *filter(None, [mine])]
    if work.note:
        found += conversations.of_session(here.journal, here.vault.id, work.note.session.thread)
    found += [earlier for each in found for earlier in conversations.lineage(here.journal, each)]
    fresh = (caller.refreshed(here.journal, each) for each in {each.number: each for each in found}.values())
    # A session may span repositories, and one's conversations are not for another's readers.
    own = [each for each in fresh if each.updated and _is_in(here, each) and here.may_see(each)]
    if not own and (work.conversations or not work.note):
        raise ClewError("that work has no conversation in this repository, so there is nothing to stash")
    return sorted(own, key=lambda each: each.started)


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


def _session_from(here: Here, opened: Opened) -> str:
    """Find or make the stash's session, and bring it up to date if the stash knows more."""
    stash, manifest = opened.stash, opened.manifest
    intent = manifest.session if manifest else Intent()
    session = catalog.find_session(here.vault, thread := _thread(intent.thread, stash.slug))
    changes = Changes(last=f"popped the stash {stash.name}", log=[f"Popped the stash {stash.name}"])
    if not session or (manifest and manifest.created >= session.updated):
        changes = changes._replace(
            next=intent.next or None, open=intent.open or None, pin=intent.pinned, decision=intent.decisions
        )
    session = session or lifecycle.create(
        here.vault, thread, intent.goal or stash.slug.replace("-", " "), here.repo
    )
    return lifecycle.save(here.vault, session.thread, changes, "active").thread


def _thread(*names: str) -> str:
    """The first of these that can name a session. A stash's own words may be anything."""
    for name in names:
        with suppress(UsageError):
            return fields.check_slug(name, "session")
    return f"stash-{fields.slug(names[-1])}".rstrip("-")
