"""The structure of a Markdown file. Every position is an index into its text."""

import re
from bisect import bisect_right
from functools import cached_property
from typing import Any, NamedTuple

from clew.markdown import frontmatter

_WIKILINK = re.compile(r"(?<!\\)\[\[([^\[\]\r\n]+)\]\]")
_MARKER = re.compile(r"\s*(?:[-*+]|\d+[.)])[ \t]?")
# Brackets play no part in the structure, and each would be an event of its own.
_NO_BRACKETS = bytes.maketrans(b"[]", b"??")
_TABLES = 1 << 1
# A bar divides cells unless it is escaped, or parts a wikilink from its label.
CELL = r"((?:\\\||\[\[[^\[\]|]*(?<! )\|[^\[\]|]*\]\]|[^|])*+)"


class Span(NamedTuple):
    start: int
    end: int


class Section(NamedTuple):
    title: str
    level: int
    start: int  # of the heading
    body_start: int
    end: int  # at the next heading of the same level or above


class Item(NamedTuple):
    """An item of an outermost list, with all that is nested in it. It spans whole lines."""

    text: str  # without its marker or indent, with \n line ends
    start: int
    end: int


class Row(NamedTuple):
    cells: list[str]
    start: int
    end: int  # after the line end
    is_head: bool  # the header, or the rule under it


class Link(NamedTuple):
    target: str  # without #heading, ^block or |label; empty for a link within the note
    start: int
    end: int


class _Blocks(NamedTuple):
    headings: list[tuple[int, Span]]
    items: list[Span]
    tables: list[Span]
    code: list[Span]


def title_key(title: str) -> str:
    """What the spellings of a heading share: `Work log`, `**work Log:**` and `📌 Work-log` are one."""
    return " ".join(re.findall(r"[^\W_]+", title.casefold())) or title


def plain_lines(text: str) -> str:
    return text.replace("\r\n", "\n")


class Document:
    """Each part is parsed when it is first asked for. A text past the limit of marks has no parts."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.body_start = frontmatter.bounds(text)[2]
        self._is_overgrown = frontmatter.is_overgrown(text)

    @cached_property
    def front(self) -> frontmatter.Frontmatter:
        return frontmatter.read(self.text)

    @cached_property
    def sections(self) -> list[Section]:
        """One for each heading that is not inside code, a quote or a list."""
        sections: list[Section] = []
        ends = [len(self.text)] * 7  # by level, where the next heading that closes it starts
        for level, (start, end) in reversed(self._blocks.headings):
            lines = self.text[start:end].strip().split("\n")
            title = " ".join(lines[:-1]) or re.sub(r"^#+|(?<=\s)#+$", "", lines[0])
            start = self.line_start(start)
            sections.append(
                Section(" ".join(title.split()), level, start, self.line_end(end - 1), ends[level])
            )
            ends[level:] = [start] * (7 - level)
        return sections[::-1]

    @property
    def h1(self) -> Section | None:
        return next((section for section in self.sections if section.level == 1), None)

    def section(self, title: str) -> Section | None:
        """The first section of that title, however it is spelled. Level 2 is preferred."""
        key = title_key(title)
        found = [section for section in self.sections if title_key(section.title) == key]
        return min(found, key=lambda section: section.level != 2, default=None)

    def body(self, section: Section | None) -> str:
        """The text under the heading, with \\n line ends and no blank lines around it."""
        return (
            plain_lines(self.text[section.body_start : section.end]).strip("\n").rstrip() if section else ""
        )

    def items(self, within: Section | Span | None) -> list[Item]:
        if not within:
            return []
        return [self._item(*span) for span in self._blocks.items if within.start <= span.start < within.end]

    def rows(self, within: Section | Span | None) -> list[Row]:
        """Table rows, and also lines of cells that a blank line has cut off from their table."""
        rows: list[Row] = []
        if not within or self._is_overgrown:
            return rows
        for line in re.compile(r".+\n?").finditer(self.text, within.start, within.end):
            source, last = line[0].strip(), line.start() + len(line[0].rstrip()) - 1
            if not (source.startswith("|") or _covers(self._blocks.tables, last)):
                continue
            if not source or _covers(self._blocks.code, line.start() + line[0].find(source)):
                continue
            cells = _cells(source)
            is_rule = all(re.fullmatch(r":?-+:?", cell) for cell in cells)
            if is_rule and rows and rows[-1].end == line.start():
                rows[-1] = rows[-1]._replace(is_head=True)
            rows.append(Row(cells, line.start(), line.end(), is_rule))
        return rows

    def links(self, within: Section | Span | Item | Row | None = None) -> list[Link]:
        """The wikilinks and embeds outside code, those of the frontmatter included."""
        if self._is_overgrown:
            return []
        start, end = (within.start, within.end) if within else (0, len(self.text))
        return [
            Link(link_target(link[1]), *link.span())
            for link in _WIKILINK.finditer(self.text, start, end)
            if not self.in_code(link.start())
        ]

    def in_code(self, position: int) -> bool:
        return _covers(self._blocks.code, position)

    def line_start(self, position: int) -> int:
        return max(self.text.rfind("\n", 0, position) + 1, self.body_start)

    def line_end(self, position: int) -> int:
        """Just past the end of the line that holds `position`."""
        return self.text.find("\n", position) + 1 or len(self.text)

    def content_end(self, start: int, end: int) -> int:
        """Just past the last line of that stretch that is not blank."""
        length = len(self.text[start:end].rstrip())
        return self.line_end(start + length - 1) if length else start

    def _item(self, start: int, end: int) -> Item:
        source = self.text[start:end]
        start, end = self.line_start(start + len(source) - len(source.lstrip())), self.content_end(start, end)
        source = plain_lines(self.text[start:end])
        indent = marker.end() if (marker := _MARKER.match(source)) else 0
        return Item(re.sub(rf"\n {{1,{indent or 1}}}", "\n", source[indent:]).strip(), start, end)

    @cached_property
    def _blocks(self) -> _Blocks:
        import pyromark

        blocks = _Blocks([], [], [], [])
        if self._is_overgrown:
            return blocks
        shift = self.body_start
        # A no-break space after a heading's or an item's mark was meant as a space.
        body = re.sub(r"\xa0(?<=[#*+.-].)", " ", self.text[shift:])
        # With one ASCII byte for each character, the parser's byte ranges are indexes into the text.
        ascii_body = body.encode("ascii", "replace").translate(_NO_BRACKETS).decode()
        events: Any = pyromark.events_with_range(ascii_body, options=pyromark.Options(_TABLES))
        nested_until = 0
        for event, where in events:
            if "Start" in event:
                tag = event["Start"]
                kind = tag if isinstance(tag, str) else next(iter(tag))
            elif "Code" in event:
                kind = "Code"
            else:
                continue
            span = Span(where["start"] + shift, where["end"] + shift)
            if kind in ("Code", "CodeBlock"):
                blocks.code.append(span)
            elif span.end <= nested_until:
                continue
            elif kind == "Heading":
                blocks.headings.append((int(tag["Heading"]["level"][1]), span))
            elif kind == "Table":
                blocks.tables.append(span)
            elif kind in ("Item", "BlockQuote"):
                nested_until = span.end
                if kind == "Item":
                    blocks.items.append(span)
        return blocks


def link_target(link: str) -> str:
    """The note that a link names, with or without its brackets."""
    return re.split(r"\\?\||[#^]", link.strip().removeprefix("[[").removesuffix("]]"), maxsplit=1)[0].strip()


def _covers(spans: list[Span], position: int) -> bool:
    after = bisect_right(spans, position, key=lambda span: span.start)
    return after > 0 and position < spans[after - 1].end


def _cells(line: str) -> list[str]:
    cells = re.findall(rf"{CELL}(?:\||$)", line.removeprefix("|"))
    return [cell.strip().replace("\\|", "|") for cell in cells[:-1] or cells]
