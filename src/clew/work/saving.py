"""Writing to a session's note, with what the evidence can add."""

import os
from typing import NamedTuple

from clew import git, text
from clew.brief import wording
from clew.here import Here
from clew.journal.evidence import Evidence
from clew.vault import lifecycle
from clew.vault.catalog import Session
from clew.vault.changes import Changes
from clew.vault.sessions import GitRow
from clew.work import units
from clew.work.units import Work

LINE_BYTES = 380


class Review(NamedTuple):
    """The pull request of this repository's row in Git state. Empty keeps what is there."""

    pr: str = ""
    state: str = ""


def save(here: Here, thread: str, changes: Changes, review: Review, status: str = "") -> Session:
    work = units.of_session(here, thread)
    fields = dict(changes.fields)
    rows = _rows_for_other_repos(work)
    if _is_worked_on_here(here, work, review):
        pr = review.pr or _opened_pull_request(work, here.repo)
        rows.insert(0, _row(here.repo)._replace(pr=pr, state=review.state))
        fields["remote"] = here.repo.remote or None
        if head := git.glance(here.repo.root, "rev-parse", "--short=12", "HEAD"):
            fields["commit"] = head.strip()  # what a later brief measures change from
    # Where this machine has seen less than the note, it leaves the note's evidence alone.
    lines = evidence_lines(work.evidence, work.latest.root) if work.evidence and work.latest else None
    if work.note and work.note.evidence and work.is_note_newer:
        lines = None
    return lifecycle.save(
        here.vault, thread, changes._replace(git=rows, evidence=lines, fields=fields), status
    )


def _is_worked_on_here(here: Here, work: Work, review: Review) -> bool:
    """Someone who tidies up a session from an unrelated checkout does not add that to it."""
    if not here.repo.git_dir:
        return False
    if any(review) or not work.note or here.bound_thread() == work.note.session.thread:
        return True
    row = work.row_for(here.repo)
    return units.branch_of(row) == here.repo.branch if row else not work.note.git


def _opened_pull_request(work: Work, repo: git.Repo) -> str:
    """Unless the note names one for this branch already."""
    rows = [row for row in work.note.git if units.is_row_for(row, repo)] if work.note else []
    is_named = any(row.pr and units.branch_of(row) == repo.branch for row in rows)
    return work.evidence.pull_request if work.evidence and not is_named else ""


def _rows_for_other_repos(work: Work) -> list[GitRow]:
    if not work.evidence or not work.latest:
        return []
    # Work begun in a folder that holds several repositories has relative paths in each.
    paths = (
        edit.path for edit in work.evidence.edits if os.path.isabs(edit.path) or not work.latest.common_dir
    )
    folders = {os.path.dirname(os.path.join(work.latest.root, path)) for path in paths}
    repos = {repo.id: repo for repo in map(git.locate, sorted(folders)) if repo.git_dir}
    return [_row(repo) for repo in repos.values() if repo.id != work.latest.repo]


def _row(repo: git.Repo) -> GitRow:
    return GitRow(repo.name, repo.branch or "(detached)")


def evidence_lines(evidence: Evidence, root: str) -> list[str]:
    """Enough for a machine that has the vault and not the journal."""
    lines = [f"Request: {text.shorten(request, 240)}" for request in evidence.requests[:1]]
    for failure in evidence.failures[:1]:
        script = text.shorten(wording.without_cd(failure.script, root), 160)
        lines.append(f"Failing: `{script}` ({wording.outcome(failure)}) {''.join(failure.lines[:1])}".strip())
    listed = {
        "Todos": [text.shorten(todo, 90) for todo in evidence.todos],
        "Edited": [f"`{edit.path}`" for edit in evidence.edits],
        "Ran": [f"`{step}`" for step in list(evidence.steps)[:4]],
    }
    return lines + [
        f"{label}: {text.join_within(items, LINE_BYTES)}" for label, items in listed.items() if items
    ]
