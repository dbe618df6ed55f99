"""Edits from text to text. Each keeps the file's line ends and every byte it does not mean to change."""

import re
from collections.abc import Mapping, Sequence

from clew.errors import ClewError
from clew.markdown import frontmatter
from clew.markdown.document import Document, Section, plain_lines


def line_end(text: str) -> str:
    return "\r\n" if text.partition("\n")[0].endswith("\r") else "\n"


def splice(text: str, start: int, end: int, new: str) -> str:
    """Put `new`, which has \\n line ends, in place of that stretch."""
    return text[:start] + new.replace("\n", line_end(text)) + text[end:]


def splice_lines(text: str, start: int, end: int, lines: str) -> str:
    """The same for whole lines. It copes with a file whose last line has no end."""
    unfinished = start == len(text) and text.strip("\ufeff") and not text.endswith("\n")
    return splice(text, start, end, ("\n" if unfinished else "") + lines + "\n" if lines else "")


def item(text: str) -> str:
    """A list item that holds any text. Later lines are indented, so no heading or fence gets out of it."""
    first, *rest = re.split(r"\r\n?|\n", text.strip())
    if not first.strip("- \t"):  # with the marker, it would be a rule
        first = "\\" + first
    return "\n".join([f"- {first}", *(f"  {line}".rstrip() for line in rest)])


def row(cells: Sequence[str]) -> str:
    return "| " + " | ".join(" ".join(cell.split()).replace("|", "\\|") for cell in cells) + " |"


def table_head(titles: Sequence[str]) -> str:
    return row(titles) + "\n" + "|---" * len(titles) + "|"


def set_fields(text: str, values: Mapping[str, frontmatter.Value | None]) -> str:
    """Set frontmatter fields, in place where they exist. None removes one."""
    for key, value in values.items():
        if not re.fullmatch(r"\w[\w -]{0,98}(?<! )", key):
            raise ClewError(f"{key!r} cannot be the name of a field; use letters, digits, - and _")
        front = frontmatter.read(text)
        if front.problem and not front.end:
            raise ClewError(front.problem)
        field = front.fields.get(key.lower())
        if value is None:
            if field:
                text = splice(text, field.line_start, text.index("\n", field.end) + 1, "")
        elif field:
            if field.value != value:
                text = splice(text, field.start, field.end, _respelled(text[field.start : field.end], value))
        elif front.end:
            text = splice(text, front.end, front.end, f"{key}:{_respelled('', value)}\n")
        else:
            text = splice(
                text, front.body_start, front.body_start, f"---\n{key}:{_respelled('', value)}\n---\n"
            )
    return text


def set_title(text: str, title: str) -> str:
    """Reword the first level-1 heading, or add one."""
    document = Document(text)
    if not (h1 := document.h1):
        return splice_lines(text, document.body_start, document.body_start, f"# {title}")
    if h1.title == title:
        return text
    return splice(text, h1.start, h1.start + len(text[h1.start : h1.body_start].rstrip("\r\n")), f"# {title}")


def with_section(text: str, title: str, before: Sequence[str] = ()) -> tuple[Document, Section]:
    """The document with that section. A missing one goes above the first of `before`, or at the end."""
    document = Document(text)
    if section := document.section(title):
        return document, section
    if follower := next(filter(None, map(document.section, before)), None):
        text = splice(text, follower.start, follower.start, f"## {title}\n\n")
    else:
        gap = "" if plain_lines(text).endswith("\n\n") or not text else "\n"
        text = splice_lines(text, len(text), len(text), f"{gap}## {title}")
    document = Document(text)
    if not (section := document.section(title)):
        cause = frontmatter.format_problem(text) or "a code fence or comment is never closed"
        raise ClewError(f"cannot add the section {title}: {cause}")
    return document, section


def set_section(text: str, title: str, body: str, before: Sequence[str] = ()) -> str:
    """Replace what is under a heading. The caller sees to it that `body` holds no heading of its own."""
    document, section = with_section(text, title, before)
    end = document.content_end(section.body_start, section.end)
    old = document.text[section.body_start : end]
    start = document.line_start(end - len(old.lstrip())) if old else end
    return splice_lines(document.text, start, end, body)


def append(text: str, title: str, lines: str, before: Sequence[str] = ()) -> str:
    """Add lines at the end of a section."""
    document, section = with_section(text, title, before)
    end = document.content_end(section.body_start, section.end)
    if end == len(document.text) and document.in_code(end - 1) and not _is_closed(document.text):
        raise ClewError(f"cannot add to the section {title}: a code fence is never closed")
    return splice_lines(document.text, end, end, lines)


def append_block(text: str, title: str, lines: str, before: Sequence[str] = ()) -> str:
    """The same for a paragraph or table, which a blank line must part from what is there."""
    document = Document(text)
    return append(text, title, "\n" + lines if document.body(document.section(title)) else lines, before)


def _is_closed(text: str) -> bool:
    probe = Document(text + "\n\nx")
    return not probe.in_code(len(probe.text) - 1)


def _respelled(old: str, value: frontmatter.Value) -> str:
    """What follows the colon. A list of dashes stays one."""
    dash = re.search(r"\n[ \t]*- ", old)
    if dash and value and not isinstance(value, str):
        return "".join(dash[0] + frontmatter.spell(entry) for entry in value)
    return f" {frontmatter.spell(value)}" if value != "" else ""
