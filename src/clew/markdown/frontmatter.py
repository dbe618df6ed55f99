"""Frontmatter as people save it. Each entry is read apart, so that a broken one costs only itself."""

import re
from typing import Any, NamedTuple

MAX_CHARACTERS = 64_000
# Of a whole file. Any mark may begin an element, and the parser keeps them all in memory.
MAX_MARKS = 1_000_000
_MARKS = b"\n\r!#&)*+-.<>[\\_`|"

_OPENING = re.compile(r"\ufeff?\s*?^---[ \t]*\r?\n|\ufeff---[ \t]*\r?\n", re.M)
_CLOSING = re.compile(r"^(?:---|\.\.\.)[ \t]*(?:\r?\n|\Z)", re.M)
_BODY = re.compile(r"^(?:[ \t\r]*$|#+ )", re.M)  # where a block that is never closed was meant to end
_KEY = re.compile(r"""^(["']?)(\w[^:\r\n"']{0,99}?)\1[ \t]*:(?!//)""", re.M)
_WIKILINK = re.compile(r"\[\[[^\[\]\n]+\]\]")
# YAML would read an unquoted [[link]] as nested lists, so its punctuation is hidden in private characters.
_PUNCTUATION, _STAND_INS = "[]{},:#", "\U000f0000\U000f0001\U000f0002\U000f0003\U000f0004\U000f0005\U000f0006"
_HIDE, _SHOW = str.maketrans(_PUNCTUATION, _STAND_INS), str.maketrans(_STAND_INS, _PUNCTUATION)

Value = str | list[str]


class Field(NamedTuple):
    value: Value
    line_start: int
    start: int  # just after the colon
    end: int  # of the value, before any comment


class Frontmatter(NamedTuple):
    fields: dict[str, Field]  # by lower-case key; the first of two wins
    end: int  # where the closing line starts, or 0 if there is no block
    body_start: int
    problem: str = ""  # what is broken, if anything

    def get(self, key: str) -> str:
        """The value as text. A list is joined by commas, and an absent key is empty."""
        value = self.fields[key].value if key in self.fields else ""
        return value if isinstance(value, str) else ", ".join(value)

    def get_list(self, key: str) -> list[str]:
        """The value as a list, whether it was written inline, with dashes, or as text with commas."""
        value = self.fields[key].value if key in self.fields else []
        if isinstance(value, str):
            value = [part.translate(_SHOW) for part in _hide_links(value).split(",")]
        return [item.strip() for item in value if item.strip()]


def bounds(text: str) -> tuple[int, int, int]:
    """Where the entries start and end, and where the body starts. Without a block the first two are 0."""
    opening = _OPENING.match(text)
    if opening and (closing := _CLOSING.search(text, opening.end())):
        return opening.end(), closing.start(), closing.end()
    if opening and _KEY.match(text, opening.end()) and (body := _BODY.search(text, opening.end())):
        return opening.end(), body.start(), body.start()
    return 0, 0, int(text.startswith("\ufeff"))


def format_problem(text: str) -> str:
    """Why the file as a whole cannot be read or edited, if it cannot."""
    if "\0" in text[:100]:
        return "the file is not UTF-8 text; save it as UTF-8"
    # Whatever was appended to such a file may have other line ends.
    first_line, line_feed, _ = text.partition("\n")
    if "\r" in (first_line.rstrip("\r") if line_feed else first_line):
        return "its lines end in CR alone; save it with LF or CRLF"
    if is_overgrown(text):
        return f"it has more than {MAX_MARKS:,} line ends and punctuation marks; split it"
    return ""


def is_overgrown(text: str) -> bool:
    if len(text) <= MAX_MARKS:
        return False
    return len(text) - len(text.encode("ascii", "replace").translate(None, _MARKS)) > MAX_MARKS


def read(text: str) -> Frontmatter:
    start, end, body_start = bounds(text)
    if problem := format_problem(text):
        return Frontmatter({}, 0, body_start, problem)
    if not end:
        return Frontmatter({}, 0, body_start)
    if end - start > MAX_CHARACTERS:
        return Frontmatter({}, 0, body_start, f"the frontmatter is over {MAX_CHARACTERS:,} characters long")

    keys = list(_KEY.finditer(text, start, end))
    stops = [*(key.start() for key in keys), end]
    fields: dict[str, Field] = {}
    faults = (
        [(start, "is not a `key: value` line")]
        if re.search(r"(?m)^[ \t]*[^#\s]", text[start : stops[0]])
        else []
    )
    for key, stop in zip(keys, stops[1:], strict=True):
        source = text[key.end() : stop]
        parsed = _value(source)
        if not parsed or source[:1].strip():
            faults.append((key.start(), f"({key[2]}) is not valid YAML"))
        first_line = source.partition("\n")[0].rstrip()
        value, length = parsed or (first_line.strip(), len(first_line))
        fields.setdefault(key[2].lower(), Field(value, key.start(), key.end(), key.end() + length))
    if end == body_start:
        return Frontmatter(fields, end, body_start, "the frontmatter has no closing ---")
    if not faults:
        return Frontmatter(fields, end, body_start)
    line = text.count("\n", 0, faults[0][0]) + 1
    return Frontmatter(fields, end, body_start, f"frontmatter line {line} {faults[0][1]}")


def spell(value: Value) -> str:
    """The value as one line of YAML, which every reader takes for this very text."""
    if not isinstance(value, str):
        return f"[{', '.join(map(spell, value))}]"
    is_words = re.fullmatch(r"[^\W\d][\w./-]*(?: [\w./-]+)*", value)
    is_keyword = value.lower() in ("true", "false", "null", "yes", "no", "on", "off")
    if (is_words and not is_keyword) or re.fullmatch(r"\d{4}-\d\d-\d\d(?: \d\d:\d\d)?", value):
        return value
    escaped = value.replace("\\", "\\\\").replace('"', '\\"')
    return '"' + "".join(c if c.isprintable() else f"\\U{ord(c):08x}" for c in escaped) + '"'


def _hide_links(source: str) -> str:
    return _WIKILINK.sub(lambda link: link[0].translate(_HIDE), source) if "[[" in source else source


def _value(source: str) -> tuple[Value, int] | None:
    """What follows a key's colon, and how many characters it takes up. None if it is not YAML."""
    import yaml

    key = "k: "
    loader = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
    try:
        # Events keep every scalar as text, expand no anchors and need no recursion.
        events: list[Any] = list(yaml.parse(key + _hide_links(source), loader))[4:-3]
    except (yaml.YAMLError, UnicodeError):
        return None
    # The end of an indented block has no text of its own, and lies past any comments that follow it.
    ends = [e.end_mark.index for e in events if e.end_mark.index > e.start_mark.index]
    length = len(source[: max(ends, default=len(key)) - len(key)].rstrip())
    scalars = [event.value.translate(_SHOW) for event in events if isinstance(event, yaml.ScalarEvent)]
    if isinstance(events[0], yaml.SequenceStartEvent):
        return scalars, length
    if not isinstance(events[0], yaml.ScalarEvent):
        return source[:length].strip(), length
    is_null = not events[0].style and scalars[0] in ("~", "null")
    return "" if is_null else scalars[0].strip(), length
