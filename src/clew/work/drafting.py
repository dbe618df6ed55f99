"""What a session's note and its evidence would say in a record."""

import os
import re
from collections.abc import Iterator

from clew import text
from clew.brief import wording
from clew.git import Repo
from clew.journal import shell
from clew.journal.evidence import Evidence
from clew.journal.failing import Failure
from clew.records import checks, page
from clew.records.paraphrases import Exact
from clew.records.writing import Content
from clew.redact import scrub
from clew.work.units import Work

MOST_DRAFTED = 12  # entries of a section
MOST_FILES = 30
ENTRY_BYTES = 600
_LOG_ENTRY = re.compile(r"(?s)[\d: T-]*(?<![\dT:-])(?:\*\*(?P<kind>[A-Z]+):?\*\*[: ]*)?(?P<words>.*)")


def _evidence_in(repo: Repo, work: Work) -> Evidence | None:
    """Another repository's paths and commands have no place in this one."""
    return work.evidence if work.latest and work.latest.repo == repo.id else None


def draft(repo: Repo, work: Work, uncommitted: set[str]) -> Content:
    note, found = work.note, _evidence_in(repo, work)
    edits = _edits(found)
    sections = outstanding(repo, work, uncommitted) | {
        page.DONE: list(_done(work, found))[-MOST_DRAFTED:],
        page.FILES: [_file(*edit, path_is_uncommitted=edit[0] in uncommitted) for edit in edits[:MOST_FILES]],
        page.DECISIONS: [*(note.decisions if note else ()), *_logged(work, "DECISION")][-MOST_DRAFTED:],
    }
    # A request would make a better title, but it is conversation.
    titles = (
        note and note.goal,
        work.latest and work.latest.title,
        edits and f"Work on {edits[0][0]}",
        f"Work on {repo.branch or repo.name}",
    )
    title = next(title for title in titles if title and isinstance(title, str))
    root = work.latest.root if work.latest else repo.root
    cleaned = {heading: [_entry(each, root) for each in entries] for heading, entries in sections.items()}
    return Content(text.shorten(scrub(title), 100), cleaned)


def outstanding(repo: Repo, work: Work, uncommitted: set[str]) -> dict[str, list[str]]:
    remaining: list[str] = []
    blockers: list[str] = []
    note, found = work.note, _evidence_in(repo, work)
    is_done = note.session.status == "done" if note else work.is_set_aside
    if not is_done and not (note and note.finished and not work.is_evidence_newer):
        if note and not note.finished:
            remaining, blockers = (
                [each] if not page.says_nothing(each) else [] for each in (note.next, note.open)
            )
        if found and work.latest:
            remaining += found.todos[:MOST_DRAFTED]
            blockers += [_failure(failure, work.latest.root) for failure in found.failures[:3]]
        loose = [page.code(path) for path, _ in _edits(found) if path in uncommitted]
        if loose and not remaining:
            remaining.append(f"Finish and commit the changes to {text.join_within(loose, 300)}")
    return {page.REMAINING: remaining, page.BLOCKERS: blockers}


def _edits(found: Evidence | None) -> list[tuple[str, list[str]]]:
    edits = found.edits if found else []
    return [(path, names) for path, names in edits if not os.path.isabs(path) and ".chamnan/" not in path]


def _file(path: str, symbols: list[str], path_is_uncommitted: bool) -> str:
    names = ", ".join(name if name.startswith("(") else f"`{name}`" for name in symbols[:6])
    return f"{page.code(path)}{names and ' — '}{names}{' (not committed yet)' if path_is_uncommitted else ''}"


def _command(failure: Failure, root: str) -> str:
    """A longer script may hold a file's contents, so only its commands are given."""
    script = wording.without_cd(failure.script, root).strip()
    if "\n" in script:
        steps = shell.steps(script)
        script = " && ".join(shell.project_steps(steps) or steps[:1])
    return text.shorten(_for_git(script, root), 260)


def _failure(failure: Failure, root: str) -> str:
    said = f"Failing: {page.code(_command(failure, root))} ({wording.outcome(failure)})"
    return f"{said}: {page.code(failure.lines[0].strip())}" if failure.lines else said


def _done(work: Work, found: Evidence | None) -> Iterator[str]:
    yield from _logged(work, "DONE", None)
    for commit in reversed(found.commits) if found else ():
        yield f"Commit {commit}"
    if found and found.pull_request:
        yield f"Opened {found.pull_request}"
    if work.note and work.note.last not in ("", "started"):  # which is how every bookmark begins
        yield work.note.last


def _logged(work: Work, *kinds: str | None) -> list[str]:
    entries = (_LOG_ENTRY.match(entry) for entry in (work.note.log if work.note else ()))
    return [entry["words"] for entry in entries if entry and entry["kind"] in kinds]


def _entry(words: str, root: str) -> str:
    """One line, without whatever was pasted into the note."""
    return text.shorten(_for_git(checks.without_pasted(words), root), ENTRY_BYTES)


def _for_git(words: str, root: str) -> str:
    return scrub(text.with_relative_paths(words, root))


def exact_strings(repo: Repo, work: Work | None) -> Exact:
    """What a paraphrase in this work's record could stand for, the likeliest first."""
    if not work or not work.latest or not (found := _evidence_in(repo, work)):
        return Exact()
    root = work.latest.root
    paths = [*(path for path, _ in _edits(found)), *(path for path in found.reads if not os.path.isabs(path))]
    return Exact(
        code=[*paths, *(name for _, names in _edits(found) for name in names)],
        errors=[_for_git(line.strip(), root) for failure in found.failures for line in failure.lines],
        commands=[_for_git(step, root) for step in found.steps],
        commits=[scrub(commit) for commit in found.commits],
        messages=[*found.requests, found.conclusion],
    )
