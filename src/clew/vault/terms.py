"""The terms of a query. Each matches literally, or as the regular expression that it spells, in any case."""

import re
import unicodedata
from collections.abc import Iterator

from clew import files

PATTERN_SIGNS = frozenset("\\.^$*+?{[|(")


class Term:
    """Works on bytes where it can, since decoding and folding every note would be most of a search's time."""

    def __init__(self, word: str) -> None:
        self.word = unicodedata.normalize("NFC", word)
        self._pattern = _pattern(self.word)
        self.is_pattern = self._pattern is not None
        # Letters with another case, or another Unicode spelling, cannot be found by their bytes.
        pieces = "".join("\n" if _has_variants(char) else char for char in self.word).split("\n")
        self._needle = files.encode(max(pieces, key=len)).lower()
        self._folded = self.word.casefold() if len(pieces) > 1 else ""

    def may_be_in(self, page: bytes) -> bool:
        return self.is_pattern or self._needle in page

    def literal_lines(self, page: bytes) -> set[int]:
        """The numbers, from 0, of the lines that hold the term as it was typed."""
        if self._folded:
            lines = _text(page).casefold().split("\n") if self._needle in page else []
            return {number for number, line in enumerate(lines) if self._folded in line}
        numbers, number = set(), 0
        for before in page.split(self._needle)[:-1]:
            number += before.count(b"\n")
            numbers.add(number)
        return numbers

    def pattern_lines(self, page: bytes) -> set[int]:
        if self._pattern is None:
            return set()
        return set(_matching_lines(self._pattern, files.decode(page) if self.word.isascii() else _text(page)))

    def lines(self, page: bytes) -> set[int]:
        return self.literal_lines(page) | self.pattern_lines(page)


def split(query: str) -> list[Term]:
    """White space parts terms, except between double quotes."""
    found = re.findall(r'"([^"\n]+)"(?!\S)|(\S+)', query)
    return [Term(word) for word in dict.fromkeys(phrase or word for phrase, word in found)]


def page_of(data: bytes) -> bytes:
    """A file's bytes as terms read them: ASCII letters in lower case, no BOM, plain line ends."""
    page = data.removeprefix(b"\xef\xbb\xbf").lower()
    return page.replace(b"\r\n", b"\n") if b"\r" in page else page


def excerpt(line: str, terms: list[Term], width: int) -> str:
    """The line, or the part of a long one where the first term stands."""
    line = line.strip()
    places = [line.lower().find(term.word.lower()) for term in terms]
    first = min((place for place in places if place >= 0), default=0)
    start = max(0, min(first - width // 2, len(line) - width))
    return f"{'…' if start else ''}{line[start : start + width]}{'…' if line[start + width :] else ''}"


def _has_variants(char: str) -> bool:
    return not char.isascii() and (char.lower() != char.upper() or not unicodedata.is_normalized("NFD", char))


def _text(page: bytes) -> str:
    return unicodedata.normalize("NFC", files.decode(page))


def _pattern(word: str) -> re.Pattern[str] | None:
    # As patterns, `C++` and `[[Note]]` would match nearly everything, and nobody means that.
    if PATTERN_SIGNS.isdisjoint(word) or re.search(r"\+\+|\[\[", word):
        return None
    # Pages are in lower case already, and re searches many times faster without IGNORECASE.
    lowered = re.sub(r"(\\.|\(\?P)|[A-Z]", lambda match: match[1] or match[0].lower(), word)
    import warnings

    try:
        with warnings.catch_warnings(action="ignore"):
            pattern = re.compile(lowered, re.MULTILINE | (0 if word.isascii() else re.IGNORECASE))
    except (re.error, OverflowError, RecursionError):
        return None
    return None if pattern.search("") else pattern


def _matching_lines(pattern: re.Pattern[str], text: str) -> Iterator[int]:
    start = number = 0
    while start < len(text) and (match := pattern.search(text, start)):
        number += text.count("\n", start, match.start())
        start = text.rfind("\n", 0, match.start()) + 1
        if (end := text.find("\n", start)) < 0:
            end = len(text)
        if match.end() <= end or pattern.search(text, start, end):  # a match may not run over a line's end
            yield number
        start, number = end + 1, number + 1
