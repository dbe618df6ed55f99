"""The terms of a query. Each matches literally, or as the regular expression that it spells, in any case.

Folding case and Unicode forms in every note would be most of a search's time. So a page has only its ASCII
letters lowered, and a term lists the spellings of its other letters. A line is known by the byte it ends at.
"""

import re
from collections.abc import Iterator
from unicodedata import normalize

from clew import files

PATTERN_SIGNS = frozenset("\\.^$*+?{[|(")
# In a pattern: an escape or a named group, a class of characters, or any one character.
_PATTERN_PART = r"(\\[^\x80-\U0010ffff]|\(\?P)|(\[\^?\]?(?:\\.|[^\]])*\])|."
# Keeps `cafe` from matching a decomposed `café`: combining accents begin with these bytes.
_REST_OF_LINE = rb"(?![\xcc\xcd]).*"


class Term:
    def __init__(self, word: str) -> None:
        self.word = normalize("NFC", word)
        spelled = "".join(
            _spellings(char) if char > "\x7f" else re.escape(char.lower()) for char in self.word
        )
        self._literal = re.compile(files.encode(spelled) + _REST_OF_LINE)
        self.patterns = _patterns(self.word)
        self._landmark = _landmark(self.word, bool(self.patterns)).lower().encode()

    def find(self, page: bytes) -> tuple[set[int], bool]:
        """The lines that match, and whether any holds the term as it was typed."""
        if self._landmark and self._landmark not in page:
            return set(), False
        lines = set(map(re.Match.end, self._literal.finditer(page)))
        typed = bool(lines)
        if self.patterns:
            text = files.decode(page)
            for pattern in self.patterns:
                lines.update(_matching_lines(pattern, text))
        return lines, typed

    def lines(self, page: bytes) -> set[int]:
        return self.find(page)[0]


def split(query: str) -> list[Term]:
    """White space parts terms, except between double quotes."""
    found = re.findall(r'"([^"\n]+)"(?!\S)|(\S+)', query)
    return [Term(word) for word in dict.fromkeys(phrase or word for phrase, word in found)]


def page_of(data: bytes) -> bytes:
    data = data.removeprefix(b"\xef\xbb\xbf").lower()
    return data.replace(b"\r\n", b"\n") if b"\r" in data else data


def excerpt(line: str, terms: list[Term], width: int) -> str:
    """The line, or the part of a long one where the first term stands."""
    line = line.strip()
    places = [line.lower().find(term.word.lower()) for term in terms]
    first = min((place for place in places if place >= 0), default=0)
    start = max(0, min(first - width // 2, len(line) - width))
    return f"{'…' if start else ''}{line[start : start + width]}{'…' if line[start + width :] else ''}"


def _spellings(char: str) -> str:
    cases = (char, char.lower(), char.upper(), char.casefold())
    forms = {
        files.decode(files.encode(normalize(form, case)).lower()) for case in cases for form in ("NFC", "NFD")
    }
    return f"(?:{'|'.join(map(re.escape, sorted(forms)))})"


def _landmark(word: str, is_pattern: bool) -> str:
    """Plain text that every match holds, where looking for it first is quicker than matching."""
    if is_pattern:
        lead = re.match(r"[\w /:=-]*(?![*?{])", word, re.ASCII)
        return lead[0] if lead and "|" not in word else ""
    runs = re.split(r"[^\0-\x7f]", word)
    return "" if runs[0] else max(runs, key=len)


def _patterns(word: str) -> list[re.Pattern[str]]:
    """What the word spells, if anything. Plain alternatives come apart, since re finds each much faster."""
    # As patterns, `C++` and `[[Note]]` would match nearly everything, and nobody means that.
    if PATTERN_SIGNS.isdisjoint(word) or "++" in word or "[[" in word:
        return []
    import warnings

    def respell(part: re.Match[str]) -> str:
        if part[2]:
            return f"(?i:{part[2]})"
        return part[1] or (part[0].lower() if part[0].isascii() else _spellings(part[0]))

    branches = word.split("|") if set(word).isdisjoint("([\\") else [word]
    try:
        with warnings.catch_warnings(action="ignore"):
            patterns = [re.compile(re.sub(_PATTERN_PART, respell, each), re.MULTILINE) for each in branches]
    except (re.error, OverflowError, RecursionError):
        return []
    return [] if any(pattern.search("") for pattern in patterns) else patterns


def _matching_lines(pattern: re.Pattern[str], text: str) -> Iterator[int]:
    start = measured = size = 0
    while start < len(text) and (match := pattern.search(text, start)):
        start = text.rfind("\n", 0, match.start()) + 1
        if (end := text.find("\n", start)) < 0:
            end = len(text)
        if match.end() <= end or pattern.search(text, start, end):  # a match may not run over a line's end
            size, measured = size + len(files.encode(text[measured:end])), end
            yield size
        start = end + 1
