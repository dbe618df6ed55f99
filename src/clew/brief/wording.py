"""What can be said about a piece of work, and how much each thing matters.

Ranks run from 0, which no brief should lack, to about 100, past which the usual brief stops.
"""

from collections.abc import Callable, Iterator, Mapping
from typing import TYPE_CHECKING

from clew import text
from clew.brief.layout import Item, Section, lines, run_on
from clew.journal import shell
from clew.journal.evidence import Edit, Evidence, is_substantial
from clew.journal.failing import Failure
from clew.text import shorten

if TYPE_CHECKING:
    from clew.vault.sessions import Note

TITLE = lines(0)
BOOKMARK = lines(10)
PINNED = lines(20, "Pinned")
GOAL = lines(30)
REQUESTS = lines(31, "Latest requests, oldest first")
STATE = lines(40)
TODOS = lines(41, "Open todos")
CONCLUSION = lines(42)
SAVED_EVIDENCE = lines(43, "Evidence saved with the note")
DECISIONS = lines(44, "Decisions")
CHANGES = lines(50, "Changed since")
EDITS = lines(60, "Edited, latest first")
STEPS = run_on(61, "Ran", " · ")
READS = run_on(62, "Read")
COMMITS = lines(63, "Committed")
PULL_REQUEST = run_on(64, "Opened")

SHOWN_REQUESTS = 5
MOST_LISTED = 150
SCRATCH_FOLDERS = ("/private/", "/tmp/", "/var/folders/")


def wordings(
    section: Section,
    slot: object,
    label: str,
    words: str,
    ranks: Mapping[int, float],
    cut: Callable[[str, int], str] = shorten,
) -> Iterator[Item]:
    """The words at each length in bytes, with that length's rank."""
    for length, rank in ranks.items() if words else ():
        yield Item(section, slot, label + cut(words, length), rank)
        if text.size(words) <= length:
            break


def of_note(note: "Note", with_evidence: bool) -> Iterator[Item]:
    session = note.session
    facts = filter(None, (session.status, session.project and f"project {session.project}"))
    yield Item(
        TITLE,
        "session",
        f"Session {session.thread} ({', '.join(facts)}), saved {text.ago(session.updated)}",
        0,
    )
    yield from wordings(BOOKMARK, "next", "Next: ", note.next, {300: 0, 1200: 24})
    yield from wordings(BOOKMARK, "open", "Open: ", note.open, {200: 1, 800: 25})
    yield from wordings(BOOKMARK, "last", "Last: ", note.last, {160: 14, 600: 45})
    for number, fact in enumerate(note.pinned):
        yield from wordings(PINNED, number, "", fact, {240: 4 + 2 * number, 800: 30 + number})
    yield from wordings(GOAL, "goal", "Goal: ", note.goal, {160: 3, 500: 40})
    for number, line in enumerate(note.evidence if with_evidence else ()):
        yield from wordings(SAVED_EVIDENCE, number, "", line, {400: 8 + number, 1000: 40})
    for number, decision in enumerate(reversed(note.decisions)):
        yield from wordings(DECISIONS, number, "", decision, {200: 38 + 8 * number, 600: 90 + number})


def of_evidence(evidence: Evidence, root: str) -> Iterator[Item]:
    yield from _requests(evidence)
    for number, failure in enumerate(evidence.failures):
        yield from _failure(failure, root, number)
    if evidence.running:
        script = shorten(without_cd(evidence.running, root), 200)
        yield Item(STATE, "running", f"Started, with no result yet: `{script}`", 12)
    for number, todo in enumerate(evidence.todos):
        yield from wordings(TODOS, number, "", todo, {90: 9 + number, 300: 55 + number})
    yield from _conclusion(evidence, root)
    yield from _edits(evidence.edits)
    yield from _steps(evidence.steps)
    yield from _reads(evidence.reads)
    for number, commit in enumerate(evidence.commits):
        yield Item(COMMITS, number, shorten(commit, 90), 36 + 22 * number)
    yield Item(PULL_REQUEST, 0, evidence.pull_request, 34)


def without_cd(script: str, root: str) -> str:
    for spelling in (root, f'"{root}"', f"'{root}'"):
        script = script.removeprefix(f"cd {spelling} && ")
    return script.replace(f"cd {root}/", "cd ", 1) if script.startswith(f"cd {root}/") else script


def outcome(failure: Failure) -> str:
    return f"exit {failure.status}" if failure.status > 0 else "exit code not recorded"


def _requests(evidence: Evidence) -> Iterator[Item]:
    # "yes" or "go on" means something only as the very last word.
    latest = [words for number, words in enumerate(evidence.requests) if not number or is_substantial(words)]
    latest = [
        words for words in latest[:SHOWN_REQUESTS] if words != evidence.first_request or words == latest[0]
    ]
    if evidence.first_request not in latest:
        yield from wordings(
            GOAL, "first", "First request: ", evidence.first_request, {110: 6, 260: 42, 900: 85}
        )
    brief_ones = sum(not is_substantial(words) for words in latest)
    for position, words in reversed(list(enumerate(latest))):
        age = max(0, position - brief_ones)
        ranks = (
            ({130: 2, 400: 26, 1500: 70}, {100: 7, 240: 48, 600: 88})[age]
            if age < 2
            else {100: 22 * age - 14}
        )
        yield from wordings(REQUESTS, position, "", words, ranks, _both_ends)
    yield from wordings(REQUESTS, "answer", "Chose: ", evidence.answer, {200: 28, 600: 75})
    if evidence.unanswered and evidence.requests:
        yield Item(STATE, "unanswered", "The latest request was not finished.", 13)


def _failure(failure: Failure, root: str, age: int) -> Iterator[Item]:
    script = without_cd(failure.script, root).strip().replace("\n", " ⏎ ")
    stale = ", before the latest edits" if failure.edited_since else ""
    said = f"Failing: `{shorten(script, 260)}` ({outcome(failure)}{stale})"
    rank = 22 + 10 * age if age else 1
    yield Item(STATE, age, said, rank)
    for line, extra in zip(failure.lines, (0, 20, 50, 70), strict=False):
        said += "\n  " + text.one_line(text.with_relative_paths(line, root))
        yield Item(STATE, age, said, rank + extra + 0.1)


def _conclusion(evidence: Evidence, root: str) -> Iterator[Item]:
    yield from wordings(CONCLUSION, "recap", "Recap: ", evidence.recap, {420: 18})
    last = "Agent said last: " if evidence.has_replied else "Agent said, before that request: "
    label = "Agent said earlier: " if evidence.last_words else last
    ranks = {200: 19.0, 420: 44, 800: 72, 2000: 98}
    if evidence.recap or evidence.last_words:
        ranks = {length: rank + 24 for length, rank in ranks.items()}
    words = _unformatted(evidence.conclusion, root)
    yield from wordings(CONCLUSION, "conclusion", label, words, ranks, _both_ends)
    yield from wordings(CONCLUSION, "last", last, _unformatted(evidence.last_words, root), {200: 19})


def _unformatted(reply: str, root: str) -> str:
    kept = (line.lstrip("#") for line in reply.replace("**", "").split("\n") if line.strip("-|: "))
    return text.one_line(text.with_relative_paths("\n".join(kept), root))


def _is_outside(path: str) -> bool:
    return path.startswith("/") or path[1:3] == ":/"


def _both_ends(message: str, length: int) -> str:
    """A message opens with its point, and closes with what comes next, a question or a condition."""
    if text.size(message) <= length:
        return shorten(message, length)
    last_stop = max(message.rfind(stop, 0, -20) for stop in (". ", "? ", "! ", "\n"))
    ending = text.one_line(message[last_stop + 1 :])
    if text.size(ending) > length * 0.6:
        return shorten(message, length)
    return f"{shorten(message, length - text.size(ending) - 1)} {ending}"


def _edits(edits: list[Edit]) -> Iterator[Item]:
    for age, (path, symbols) in enumerate(edits[:MOST_LISTED]):
        # Files outside the worktree are mostly scratch, and their paths are long.
        rank = 10 + age * 0.25 + (45 if _is_outside(path) else 0)
        yield Item(EDITS, path, path, rank)
        # A lone word such as `main` or `setup` is hard to search for, and says little.
        names = sorted(symbols, key=lambda name: name[1:].islower() and "_" not in name)[:30]
        for count in range(1, len(names) + 1):
            yield Item(EDITS, path, f"{path}: {', '.join(names[:count])}", rank + 14 + age * 1.5 + count * 2)


def _steps(steps: dict[str, int]) -> Iterator[Item]:
    one_offs: dict[str, int] = {}
    for age, (step, runs) in enumerate(list(steps.items())[:MOST_LISTED]):
        # What was run more than once is the project's routine. Many variations on one tool are an inquiry.
        rank = (16 + age * 0.5 if runs > 1 else 20 + age * 2.5) + len(step) / 8 + 35 * shell.is_probe(step)
        if runs == 1:
            earlier = one_offs[shell.program(step)] = one_offs.get(shell.program(step), -1) + 1
            rank += 5 * earlier
        yield Item(STEPS, step, step, rank)


def _reads(reads: dict[str, int]) -> Iterator[Item]:
    lasting = [(path, times) for path, times in reads.items() if not path.startswith(SCRATCH_FOLDERS)]
    for age, (path, times) in enumerate(lasting[:MOST_LISTED]):
        yield Item(READS, path, path, 26 + age * (1 if times > 1 else 2) + 75 * _is_outside(path))
