"""Keeping a session's `## Git state` table: for each repository its branch, then other branches' pull requests."""

import re

from clew.markdown import edit
from clew.markdown.document import Span
from clew.vault import fields, scaffold, sessions
from clew.vault.sessions import GIT_STATE, GitRow


def with_row(text: str, new: GitRow, before: tuple[str, ...]) -> str:
    document, section = edit.with_section(text, GIT_STATE, before)
    text, repo = document.text, fields.name_key(new.repo)
    slots = [row for row in sessions.git_rows(document) if fields.name_key(row.cells[0].strip("`")) == repo]
    if not slots:
        table = document.rows(Span(section.body_start, section.end))
        if ends := [row.end for row in table if len(row.cells) == len(new)]:
            return edit.splice_lines(text, ends[-1], ends[-1], edit.row(new))
        return edit.append_block(text, GIT_STATE, f"{scaffold.GIT_HEAD}\n{edit.row(new)}")

    old = [GitRow(*slot.cells) for slot in slots]
    written = {row: text[slot.start : slot.end].rstrip("\r\n") for row, slot in zip(old, slots, strict=True)}
    lines = [written.get(row) or edit.row(row) for row in _with_review(_with_branch(old, new), new)]
    lines[len(slots) - 1 :] = ["\n".join(lines[len(slots) - 1 :])]  # there may be one more than before
    for slot, row, line in reversed(list(zip(slots, old, lines, strict=True))):
        if line != written[row]:
            text = edit.splice_lines(text, slot.start, slot.end, line)
    return text


def _with_branch(rows: list[GitRow], new: GitRow) -> list[GitRow]:
    """The branch that was left keeps its row only if it has a pull request."""
    for at, row in enumerate(rows):
        if new.worktree in ("", row.worktree, *re.split(r"[\s`(),]+", row.worktree)):
            return [row, *rows[:at], *rows[at + 1 :]]
    return [GitRow(rows[0].repo, new.worktree), *(rows if rows[0].pr else rows[1:])]


def _with_review(rows: list[GitRow], new: GitRow) -> list[GitRow]:
    """A pull request stays with its branch. A state alone is that of the latest one."""
    for at, row in enumerate(rows):
        if row.pr and (not new.pr or _number(row.pr) == _number(new.pr)):
            return [*rows[:at], row._replace(state=new.state or row.state), *rows[at + 1 :]]
    first = rows[0]
    return [first._replace(pr=new.pr, state=new.state or ("" if first.pr else first.state)), *rows[1:]]


def _number(pr: str) -> str:
    """`#12` and a URL that ends in `/pull/12` are one."""
    found = re.search(r"(\d+)\W*$", pr)
    return found[1] if found else pr
