"""The curated ways into a vault: the Agent Index in its home note, and the maps of content."""

from typing import NamedTuple

from clew import index
from clew.vault import notes
from clew.vault.fields import is_conflict_copy
from clew.vault.registry import Vault

START, END = "<!-- AGENT-INDEX:START -->", "<!-- AGENT-INDEX:END -->"


class Row(NamedTuple):
    section: str
    target: str
    summary: str
    line: str


class Moc(NamedTuple):
    name: str
    description: str
    path: str


def rows(vault: Vault) -> list[Row]:
    if not notes.relative(vault, vault.path(vault.home)):
        return []
    return [Row(*row) for row in index.facts(_rows, vault.root, [vault.home]).get(vault.home, ())]


def mocs(vault: Vault) -> list[Moc]:
    paths = [path for path in notes.among(notes.walk(vault, vault.mocs)) if not is_conflict_copy(path)]
    return [
        Moc(notes.stem(path), description, vault.path(path))
        for path, description in index.facts(_description, vault.root, paths, whole=True).items()
    ]


def _rows(file: index.File) -> list[Row]:
    from clew.markdown.document import Span, link_target

    home, text = file.parsed(), file.text
    start = text.find(START)
    while start >= 0 and home.in_code(start):
        start = text.find(START, start + 1)
    if start < 0:
        return []
    end = text.find(END, start)
    headings = [section for section in home.sections if section.level == 3 and section.start > start]
    found = []
    for row in home.rows(Span(start, len(text) if end < 0 else end)):
        if row.cells[0].startswith("[["):
            section = next((each.title for each in reversed(headings) if each.start < row.start), "")
            target = link_target(row.cells[0].partition("]]")[0])
            found.append(Row(section, target, "".join(row.cells[1:2]), text[row.start : row.end].strip()))
    return found


def _description(file: index.File) -> str:
    moc = file.parsed()
    position = moc.body_start
    for line in moc.text[position:].split("\n"):
        if line.startswith("> ") and not moc.in_code(position):
            return line[2:].strip()
        position += len(line) + 1
    return ""
