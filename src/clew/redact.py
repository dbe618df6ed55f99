"""Taking credentials and other private text out, while hashes, paths and error strings stay whole."""

import re
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from clew.sensitive import CREDENTIALS, IN_TABLE, PRIVATE, TOKEN_RUN, TOKENS, Rule

Hit = tuple[int, int, Rule]
Cues = list[tuple[str, Rule]]

# After a match that was a false alarm, the search goes on inside it, unless it was longer than this.
_LOOK_INSIDE = 200
# A replacement can bare a secret that was glued to it. A limit keeps a chain of those from taking for ever.
_PASSES = 8
_TOKEN_CHARACTERS = b"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-"
_SHAPE = bytes.maketrans(_TOKEN_CHARACTERS, b"x" * len(_TOKEN_CHARACTERS))
_RUN = b"x" * TOKEN_RUN
_TOKENS, _CREDENTIALS, _PRIVATE = (
    [(cue, rule) for rule in rules for cue in rule.cues] for rules in (TOKENS, CREDENTIALS, PRIVATE)
)


class Finding(NamedTuple):
    kind: str
    line: int  # from 1
    span: tuple[int, int]  # in the whole text
    credential: bool  # if not, only `scrub` takes it out


def redact(text: str) -> str:
    """The text without credentials."""
    return _cleaned(text, _credentials)


def redact_in_place(text: str) -> str:
    """Likewise, with every line keeping its number."""
    for start, end, rule in reversed(_merged(_credentials(text))):
        if lines := text.count("\n", start, end):
            text = text[:start] + rule.replacement + "\n" * lines + text[end:]
    return redact(text)


def redact_within(value: Any) -> Any:
    """Each text among lists, tuples and dictionaries. A named tuple comes back as a plain one."""
    if isinstance(value, str):
        return redact(value)
    if isinstance(value, dict):
        return {redact_within(key): redact_within(entry) for key, entry in value.items()}
    if isinstance(value, list | tuple):
        entries = list(map(redact_within, value))
        return entries if isinstance(value, list) else tuple(entries)
    return value


def scrub(text: str) -> str:
    """For plaintext bound for git: also without private hosts, connection strings, home paths and e-mail."""
    return _cleaned(text, lambda text: _credentials(text) or _private(text))


def findings(text: str) -> list[Finding]:
    """What `scrub` would take out, in order, without the values."""
    found = [(hit, True) for hit in _merged(_credentials(text))]
    found += [(hit, False) for hit in _merged(_private(text))]
    result, line, counted = [], 1, 0
    for (start, end, rule), credential in sorted(found, key=lambda item: item[0][0]):
        line += text.count("\n", counted, start)
        counted = start
        result.append(Finding(rule.kind, line, (start, end), credential))
    return result


def _ascii(text: str) -> bytes:
    """One byte for each character, so that offsets hold even where `str.lower` would change the length."""
    return text.encode("ascii", "replace")


def _credentials(text: str) -> list[Hit]:
    plain = _ascii(text)
    seen = plain.lower().decode()
    hits = _search(_CREDENTIALS, text, seen)
    if plain.translate(_SHAPE).find(_RUN) >= 0:
        hits = _search(_TOKENS, text, text) + hits
    if ("|\n" in seen or "|\r" in seen) and any(cue in seen for cue in IN_TABLE.cues):
        hits += _in_tables(text)
    return hits


def _in_tables(text: str) -> Iterator[Hit]:
    from clew.markdown import tables

    is_telling = re.compile("|".join(IN_TABLE.cues), re.IGNORECASE).search
    for start, value, heading, label in tables.cells(text):
        # Beside a label there is more often a type or a remark, such as `varchar`, than a value.
        names = (heading, label) if label and re.search(r"\d", value) else (heading,)
        if any(_is_secret(name, value) for name in names if is_telling(name)):
            yield start, start + len(value), IN_TABLE


def _is_secret(name: str, value: str) -> bool:
    """A cell is judged as if it were written after its name and a colon."""
    told = f"{name.replace(' ', '_')}: {value}"
    hits = _search(_CREDENTIALS, told, _ascii(told).lower().decode())
    return any(end == len(told) for _, end, _ in hits) and bool(re.fullmatch(IN_TABLE.pattern, value))


def _private(text: str) -> list[Hit]:
    return _search(_PRIVATE, text, _ascii(text).lower().decode())


def _search(cues: Cues, text: str, seen: str) -> list[Hit]:
    rules = [rule for cue, rule in cues if cue in seen]
    return [hit for rule in dict.fromkeys(rules) for hit in _matches(rule, text, seen)] if rules else []


def _matches(rule: Rule, text: str, seen: str) -> Iterator[Hit]:
    search = re.compile(rule.pattern, re.ASCII).search
    at = 0
    while match := search(seen, at):
        start, at = match.span("value")
        if rule.confirm is None or rule.confirm(text, match):
            yield start, at, rule
        elif at - start <= _LOOK_INSIDE:
            at = max(start, match.start() + 1)


def _merged(hits: list[Hit]) -> list[Hit]:
    """In order, with overlapping ones joined under the first one's rule."""
    merged: list[Hit] = []
    for start, end, rule in sorted(hits, key=lambda hit: hit[0]):
        if merged and start < merged[-1][1]:
            merged[-1] = (merged[-1][0], max(end, merged[-1][1]), merged[-1][2])
        else:
            merged.append((start, end, rule))
    return merged


def _cleaned(text: str, find: Callable[[str], list[Hit]]) -> str:
    for _ in range(_PASSES):
        if not (hits := find(text)):
            break
        text = _replaced(text, hits)
    return text


def _replaced(text: str, hits: list[Hit]) -> str:
    pieces: list[str] = []
    at = 0
    for start, end, rule in _merged(hits):
        pieces += text[at:start], rule.replacement
        at = end
    return "".join(pieces) + text[at:]
