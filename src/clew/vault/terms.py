"""The terms of a query. Each matches literally, or as the regular expression that it spells, in any case.

Folding case and Unicode forms in every note would be most of a search's time. So a page has only its ASCII
letters lowered, and a term lists the spellings of its other letters. A line is known by where it ends.
"""

import re
from collections.abc import Iterator
from unicodedata import normalize

from clew import files

PATTERN_SIGNS = frozenset("\\.^$*+?{[|(")
# In a pattern: an escape or a named group, a class of characters, or any one character.
_PATTERN_PART = r"(\\[^\x80-\U0010ffff]|\(\?P)|(\[\^?\]?(?:\\.|[^\]])*\])|."
_NO_ACCENT_FOLLOWS = "(?![\u0300-\u036f])"


class Term:
    def __init__(self, word: str) -> None:
        self.word = normalize("NFC", word)
        spelled = "".join(
            _spellings(char) if char > "\x7f" else re.escape(char.lower()) for char in self.word
        )
        self._literal = re.compile(f"{spelled}{_NO_ACCENT_FOLLOWS}.*")
        # re is only quick at finding what begins with plain characters.
        runs = re.split(r"[^\0-\x7f]", self.word)
        self._landmark = "" if runs[0] else max(runs, key=len).lower()
        self.pattern = _pattern(self.word)

    def literal_lines(self, page: str) -> set[int]:
        return set(map(re.Match.end, self._literal.finditer(page))) if self._landmark in page else set()

    def pattern_lines(self, page: str) -> set[int]:
        return set(_matching_lines(self.pattern, page)) if self.pattern else set()

    def lines(self, page: str) -> set[int]:
        return self.literal_lines(page) | self.pattern_lines(page)


def split(query: str) -> list[Term]:
    """White space parts terms, except between double quotes."""
    found = re.findall(r'"([^"\n]+)"(?!\S)|(\S+)', query)
    return [Term(word) for word in dict.fromkeys(phrase or word for phrase, word in found)]


def page_of(data: bytes) -> str:
    data = data.removeprefix(b"\xef\xbb\xbf").lower()
    return files.decode(data.replace(b"\r\n", b"\n") if b"\r" in data else data)


def excerpt(line: str, terms: list[Term], width: int) -> str:
    """The line, or the part of a long one where the first term stands."""
    line = line.strip()
    places = [line.lower().find(term.word.lower()) for term in terms]
    first = min((place for place in places if place >= 0), default=0)
    start = max(0, min(first - width // 2, len(line) - width))
    return f"{'…' if start else ''}{line[start : start + width]}{'…' if line[start + width :] else ''}"


def _spellings(char: str) -> str:
    cases = (char, char.lower(), char.upper(), char.casefold())
    forms = {page_of(files.encode(normalize(form, case))) for case in cases for form in ("NFC", "NFD")}
    return f"(?:{'|'.join(map(re.escape, sorted(forms)))})"


def _pattern(word: str) -> re.Pattern[str] | None:
    # As patterns, `C++` and `[[Note]]` would match nearly everything, and nobody means that.
    if PATTERN_SIGNS.isdisjoint(word) or re.search(r"\+\+|\[\[", word):
        return None
    import warnings

    def respell(part: re.Match[str]) -> str:
        if part[2]:
            return f"(?i:{part[2]})"
        return part[1] or (part[0].lower() if part[0].isascii() else _spellings(part[0]))

    try:
        with warnings.catch_warnings(action="ignore"):
            pattern = re.compile(re.sub(_PATTERN_PART, respell, word), re.MULTILINE)
    except (re.error, OverflowError, RecursionError):
        return None
    return None if pattern.search("") else pattern


def _matching_lines(pattern: re.Pattern[str], page: str) -> Iterator[int]:
    start = 0
    while start < len(page) and (match := pattern.search(page, start)):
        start = page.rfind("\n", 0, match.start()) + 1
        if (end := page.find("\n", start)) < 0:
            end = len(page)
        if match.end() <= end or pattern.search(page, start, end):  # a match may not run over a line's end
            yield end
        start = end + 1
