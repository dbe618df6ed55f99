"""README.md: the list of stashes. The folders are the truth, and each change brings the list into line."""

import re

from clew.markdown import edit
from clew.markdown.document import Document, Row, Span
from clew.stash import shelf
from clew.stash.shelf import Stash

PATH = f"{shelf.FOLDER}/README.md"
UNENCRYPTED_MARK = ", mode: unencrypted"
_HEAD = "| Stash | Date | Topic (one line) | Status |\n|---|---|---|---|"
_NEW = f"""\
# Session Stashes

Active stashes (0).

Each folder holds one agent's session, and its `AGENTS.md` says how to resume it.
A stash that is popped moves to `consumed/` and leaves this list.

{_HEAD}

## Off-ramp

When more stashes are active than `stash_count_threshold` in `settings.yaml`, ask the operator which to move to
`backlog/`. Move none unasked.
"""


def topics(text: str) -> dict[str, str]:
    return {name: row.cells[2] for row in _rows(text) if (name := _name(row)) and len(row.cells) > 2}


def after(moved: Stash, is_plain: bool, topic: str = "") -> str:
    """The listing as it must be once a stash has come to its place."""
    text = shelf.read(moved.root, PATH) or _NEW
    shelved = {stash.name: (stash, stash.is_unencrypted) for stash in shelf.stashes(moved.root)}
    shelved[moved.name] = (moved, is_plain)
    unlisted = {name: entry for name, entry in sorted(shelved.items()) if entry[0].place != shelf.CONSUMED}
    active = sum(stash.place == shelf.ACTIVE for stash, _ in unlisted.values())
    for row in reversed(_rows(text)):
        if (name := _name(row)) in unlisted:
            text = _with_status(text, row, *unlisted.pop(name))
        elif name in shelved:  # consumed, or listed twice by a merge
            text = edit.splice_lines(text, row.start, row.end, "")
    for stash, plain in unlisted.values():
        words = topic if stash == moved and topic else stash.words
        text = _with_row(text, [stash.name, stash.date, _inert(words), _status(stash, plain)])
    return _with_count(text, active)


def _rows(text: str) -> list[Row]:
    return Document(text).rows(Span(0, len(text)))


def _name(row: Row) -> str:
    """It may be plain, in backticks, or a link."""
    return next(filter(shelf.is_name, re.findall(r"[\w.-]+", row.cells[0])), "")


def _inert(words: str) -> str:
    return re.sub(r"[\\<\[`]", r"\\\g<0>", words)


def _status(stash: Stash, is_plain: bool) -> str:
    return stash.place + (UNENCRYPTED_MARK if is_plain else "")


def _with_status(text: str, row: Row, stash: Stash, is_plain: bool) -> str:
    if len(row.cells) < 4 or stash.place in row.cells[3].lower():
        return text
    cells = [*row.cells[:3], _status(stash, is_plain), *row.cells[4:]]
    return edit.splice_lines(text, row.start, row.end, edit.row(cells))


def _with_row(text: str, cells: list[str]) -> str:
    rows = _rows(text)
    ends = [
        rows[at + 1].end
        for at, row in enumerate(rows[:-1])
        if row.is_head and row.cells[0].lower() == "stash"
    ]
    if end := max(ends + [row.end for row in rows if _name(row)], default=0):
        return edit.splice_lines(text, end, end, edit.row(cells))
    return edit.splice_lines(text, len(text), len(text), f"\n{_HEAD}\n{edit.row(cells)}")


def _with_count(text: str, active: int) -> str:
    """A merge of two clones' listings keeps both of their counts."""
    text = re.sub(r"(?m)^(Active stashes \(\d+\).*\n)(?:Active stashes \(\d+\).*\n)+", r"\1", text)
    return re.sub(r"(?m)^Active stashes \(\d+\)", f"Active stashes ({active})", text)
