"""Editing JSON, comments and trailing commas allowed, so that a deletion undoes an insertion byte for byte."""

import json
import re
from collections.abc import Sequence
from typing import Any, NamedTuple

from clew import settings

Keys = Sequence[str | int]

_STRING = r'"(?:[^"\\]++|\\.)*+"?'
_COMMENT = r"//[^\r\n]*+|/\*(?s:.*?)(?:\*/|\Z)"
_SPACE = " \t\r\n"
_decode = json.JSONDecoder().raw_decode


class Member(NamedTuple):
    key: str | int
    start: int
    value: int
    end: int


def load(text: str) -> Any:
    return {} if _is_blank(text) else settings.parse_shallow(json.loads, _plain(text))


def put(text: str, keys: Keys, value: Any) -> str:
    """Set the value at `keys`, whose parent exists. A new member goes last."""
    newline = "\r\n" if "\r\n" in text else "\n"
    if _is_blank(text):
        text += "{}" + newline
    plain = _plain(text)
    opening, members, closing = _container(plain, keys[:-1])
    unit = indent[1] if (indent := re.search(r'\n([ \t]+)"', plain)) else "  "
    inline = "\n" not in (text[opening:closing] if members else text.strip()) and bool(load(text))
    outer = _margin(text, opening)
    margin = _margin(text, members[-1].start) if members else outer + unit
    written = json.dumps(value, ensure_ascii=False, indent=None if inline else unit)
    written = written.replace("\n", newline + margin)
    if old := _find(members, keys[-1]):
        return text[: old.value] + written + text[old.end :]

    if isinstance(keys[-1], str):
        written = f"{json.dumps(keys[-1])}: {written}"
    at = _end_of_previous(text, closing)
    lead = " " * bool(members) if inline else newline + margin
    if _is_blank(text[opening + 1 : closing]):
        return text[: opening + 1] + lead + written + (newline + outer) * (not inline) + text[closing:]
    if not members:
        return text[:at] + lead + written + text[at:]
    last = members[-1].end
    if "," in _uncommented(text)[last:closing]:
        return f"{text[:at]}{lead}{written},{text[at:]}"
    return f"{text[:last]},{text[last:at]}{lead}{written}{text[at:]}"


def delete(text: str, keys: Keys) -> str:
    """Take out the member at `keys`. Comments around it stay."""
    _, members, closing = _container(_plain(text), keys[:-1])
    member = _find(members, keys[-1])
    assert member
    bare = _uncommented(text)
    start, rest = _end_of_previous(text, member.start), text[member.end :]
    following = _skip(bare, member.end)
    if bare[following] == ",":
        rest = text[member.end : following] + text[following + 1 :]
    after_line_comment = _uncommented(text[:start] + "x").endswith(" ")
    if after_line_comment and not rest.startswith(("\r", "\n")):
        start = member.start  # or the comment would swallow the rest of this line
    before = text[:start]
    if following == closing and len(members) > 1:
        comma = bare.index(",", members[-2].end)
        before = before[:comma] + before[comma + 1 :]
    return before + rest


def hollow(text: str, keys: Keys) -> str | None:
    """How the container at `keys` is spelled, if it has nothing in it but space."""
    if _is_blank(text):
        return text
    opening, _, closing = _container(_plain(text), keys)
    return text[opening : closing + 1] if _is_blank(text[opening + 1 : closing]) else None


def respell(text: str, keys: Keys, spelling: str) -> str:
    """Give an emptied container the spelling that `hollow` once returned."""
    if _is_blank(spelling):
        return text if "/" in text else spelling  # a comment outside the braces is the person's
    opening, _, closing = _container(_plain(text), keys)
    return text[:opening] + spelling + text[closing + 1 :]


def _is_blank(text: str) -> bool:
    return not text.removeprefix("\ufeff").strip(_SPACE)


def _blanked(pattern: str, text: str) -> str:
    """Spaces in place of what matches outside strings, so that every offset still holds."""
    # In long runs, since a call for each string would take seconds on the megabytes that a harness keeps.
    kept = rf'((?:{_STRING}|[^"/,\ufeff]++|(?!{pattern})[^"])++)'
    return re.sub(f"{kept}|{pattern}", lambda found: found[1] or re.sub(r"[^\n]", " ", found[0]), text)


def _uncommented(text: str) -> str:
    return _blanked(rf"\A\ufeff|{_COMMENT}", text)


def _plain(text: str) -> str:
    return _blanked(r",(?=\s*+[\]}])", _uncommented(text))


def _skip(text: str, at: int, characters: str = _SPACE) -> int:
    while text[at] in characters:
        at += 1
    return at


def _container(plain: str, keys: Keys) -> tuple[int, list[Member], int]:
    """Where the object or list at `keys` opens, what it holds, and where it closes."""
    opening = _skip(plain, 0)
    if keys:
        member = _find(_container(plain, keys[:-1])[1], keys[-1])
        assert member
        opening = member.value
    members: list[Member] = []
    at = _skip(plain, opening + 1)
    while plain[at] not in "]}":
        key, value = len(members), at
        if plain[opening] == "{":
            key, value = _decode(plain, at)
            value = _skip(plain, value, _SPACE + ":")
        members.append(Member(key, at, value, _decode(plain, value)[1]))
        at = _skip(plain, members[-1].end, _SPACE + ",")
    return opening, members, at


def _find(members: list[Member], key: str | int) -> Member | None:
    """Of repeated keys, readers take the last."""
    return next((member for member in reversed(members) if member.key == key), None)


def _end_of_previous(text: str, at: int) -> int:
    """The end of the token or comment before `at`, with any spaces that end its line."""
    end = len(text[:at].rstrip(_SPACE))
    line_end = _skip(text, end, " \t")
    return line_end if text[line_end] in "\r\n" else end


def _margin(text: str, at: int) -> str:
    start = text.rfind("\n", 0, at) + 1
    return text[start : _skip(text, start, " \t")]
