"""What a repository's session records and STATE.md add to a brief."""

import os
import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import accumulate
from typing import TYPE_CHECKING

from clew import text
from clew.brief import drift, wording
from clew.brief.layout import Item, Section, lines
from clew.here import Here
from clew.records import folder as folders
from clew.records.folder import Folder
from clew.work.units import Work

if TYPE_CHECKING:
    from clew.records.reading import Record

RECORDS = lines(25)
MORE = lines(26)
STATE = Section(76, f"From {folders.NAME}/{folders.STATE}:\n", "", is_surrounding=True)
ELSEWHERE = lines(79, "Unfinished records, in .chamnan/sessions/", is_surrounding=True)

DIRECTION = "`clew record --list` names the records. When one's work is done: `clew record FILE --close`"

MOST_SHOWN = 12
COUNT_BYTES = 16  # for "(+12 more)"
# Ever fuller wordings: the bytes for Blockers, those for Remaining, and the rank.
FULLNESS = (
    (240, 160, 3),
    (600, 400, 22),
    (2000, 400, 34),
    (2000, 900, 46),
    (4000, 2000, 75),
    (4000, 4000, 105),
)
STATE_FULLNESS = ((90, 30), (200, 44), (380, 52), (560, 60), (1000, 72), (1800, 92), (3600, 115), (7000, 150))
# Where a record of the same work could say again what the brief says already.
_REPEATED = (wording.BOOKMARK, wording.REQUESTS, wording.STATE, wording.TODOS)


def of_repository(here: Here, work: Work | None, said: list[Item], others_in_full: bool) -> list[Item]:
    """`said` is what the brief holds of `work`."""
    folder = folders.locate(here.cwd)
    if not folder.exists:
        return []
    config = folder.config()
    items = list(_records(here, folder, work, said, others_in_full)) if config.resume else []
    return items + (list(_state(folder)) if config.state else [])


def of_work(here: Here, work: Work, said: list[Item]) -> list[Item]:
    """Only the records that bear on it."""
    items = of_repository(here, work, said, others_in_full=False)
    return [item for item in items if not item.section.is_surrounding and item.section != MORE]


def _is_of(work: Work, session: str, conversation: str) -> bool:
    """Whether a record with that mark is this work's own."""
    if session and work.note:
        return session == work.note.session.thread
    return any(each.short_id == conversation for each in work.conversations)


def _records(
    here: Here, folder: Folder, work: Work | None, said: list[Item], others_in_full: bool
) -> Iterator[Item]:
    from clew.brief import record_drift
    from clew.records import reading

    listed = reading.unfinished(here, folder)
    own = [each.name for each in listed if work and _is_of(work, each.session, each.conversation)]
    names = list(dict.fromkeys(own + [each.name for each in listed[:MOST_SHOWN]]))[:MOST_SHOWN]
    shown: list[Record] = []
    edited = [edit.path for edit in work.evidence.edits[:50]] if work and work.evidence else []
    for number, record in enumerate(reading.read(folder, names)):
        is_own = record.name in own
        bears_on_work = is_own or any(drift.is_named(path, record.text) for path in edited)
        if work and bears_on_work:
            record = _without_repeats(record, work, said)
        if record.problem or not (bears_on_work or others_in_full):
            about = f"not read, as {record.problem}" if record.problem else text.shorten(record.title, 70)
            yield Item(ELSEWHERE, record.name, f"{_spelled(record.name)}: {about}", 47 + 6 * number)
            continue
        if record.is_open:
            yield from _record(record, here.repo.branch, len(shown), delay=8 if said and not is_own else 0)
        shown.append(record)
    yield from record_drift.items(drift.history(here), folder, shown, said)
    if (rest := len(listed) - len(names)) > 0:
        yield Item(MORE, "more", f"And {text.count(rest, 'more unfinished record')}.", 2)


def _record(record: "Record", branch: str, place: int, delay: int) -> Iterator[Item]:
    """Blockers come first at every length, and every record's come before any record's Remaining."""
    on_branch = (
        f" on {text.shorten(record.mark.branch, 60)}" if record.mark.branch not in ("", branch) else ""
    )
    opening = f"Record{record.date and ' of '}{record.date}{on_branch}: "

    def worded(heading: str, for_blockers: float, for_remaining: float) -> str:
        parts = (("Blockers", record.blockers, for_blockers), ("Remaining", record.remaining, for_remaining))
        return heading + "".join(
            f"\n{label}:\n{_within([f'- {entry}' for entry in entries], room)}"
            for label, entries, room in parts
            if entries and room
        )

    least = worded(opening + text.shorten(record.title, 70), 130, 0)
    wordings: dict[str, float] = {least: 0.5 + place * (0.8 if delay and place > 3 else 0.1)}
    heading = f"{opening}{text.shorten(record.title, 140)} ({_spelled(record.path)})"
    for for_blockers, for_remaining, rank in FULLNESS:
        wordings.setdefault(worded(heading, for_blockers, for_remaining), rank + delay + 4 * place + 0.5)
    wordings.setdefault(worded(heading, float("inf"), float("inf")), 200)
    yield from (Item(RECORDS, record.name, *ranked) for ranked in wordings.items())


def _within(entries: Sequence[str], room: float) -> str:
    """As many whole entries as fit, and a count of the others. The first is shortened if it must be."""
    if sum(text.size(entry) + 1 for entry in entries) <= room:
        return "\n".join(entries)
    room = int(room) - COUNT_BYTES
    taken = bisect_right(list(accumulate(text.size(entry) + 1 for entry in entries)), room)
    while taken and entries[taken - 1].endswith(":"):  # a heading goes with what is under it
        taken -= 1
    shown = "\n".join(entries[:taken])
    if not taken:
        taken = 1 + entries[0].endswith(":")
        # Half a block of code would leave its fence open.
        shown = text.shorten(re.sub(r"(?:`{3,}|~{3,})\w*", "", " ".join(entries[:taken])), room)
    return shown + (f"\n(+{len(entries) - taken} more)" if len(entries) > taken else "")


def _without_repeats(record: "Record", work: Work, said: list[Item]) -> "Record":
    # What clew drafted from these very conversations is an older copy of what the brief says of them.
    is_source = any(each.short_id == record.mark.conversation for each in work.conversations)
    known = [_words(item.text) for item in said if item.section in _REPEATED]

    def news(heading: str, entries: list[str]) -> list[str]:
        if is_source and heading in record.drafted:
            return []
        return [entry for entry in entries if not any(map(_words(entry).issubset, known))]

    return record._replace(
        blockers=news("Blockers", record.blockers), remaining=news("Remaining", record.remaining)
    )


def _words(words: str) -> set[str]:
    return set(re.findall(r"\w+", words.lower()))


def _state(folder: Folder) -> Iterator[Item]:
    from clew.records import state

    pinned, rest = state.read(folder)
    entries = [entry if entry.endswith(":") else f"- {entry}" for entry in pinned + rest]
    pinned_size = sum(text.size(entry) + 1 for entry in entries[: len(pinned)]) + COUNT_BYTES
    # Pinned sections are meant never to be cut, so they are a step of their own, and an early one.
    fullness: list[tuple[float, int]] = sorted([*STATE_FULLNESS, *([(pinned_size, 0)] if pinned else [])])
    wordings: dict[str, float] = {}
    for step, (room, rank) in enumerate([*fullness, (float("inf"), 200)] if entries else ()):
        wordings.setdefault(_within(entries, room), 20 + step if room <= pinned_size else rank)
    yield from (Item(STATE, "state", *ranked) for ranked in wordings.items())


def _spelled(name: str) -> str:
    return text.one_line(os.fsencode(name).decode(errors="replace"))
