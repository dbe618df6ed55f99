"""The terms of a query. Each matches literally, or as the regular expression that it spells, in any case.

Folding case and Unicode forms in every note would be most of a search's time. So a page has only its ASCII
letters lowered, and a term lists the spellings of its other letters. A line is known by the byte it ends at.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple
from unicodedata import normalize

from clew import files

PATTERN_SIGNS = frozenset("\\.^$*+?{[|(")
_CLASS = r"\[\^?\]?(?:\\.|[^\]])*\]"
# In a pattern: an escape or a named group, a class of characters, or any one character.
_PATTERN_PART = rf"(\\[^\x80-\U0010ffff]|\(\?P)|({_CLASS})|."
_PLAIN = r"[a-zA-Z0-9_ /:=-]{3,}"  # anything shorter is on most lines
# Long escapes, references, flags and comments, with which a pattern cannot be taken apart.
_OPAQUE = r"\\[xuUN\d]|\(\?[^:=!<]"
# Keeps `cafe` from matching a decomposed `café`: combining accents begin with these bytes.
_REST_OF_LINE = rb"(?![\xcc\xcd]).*"


class Pattern(NamedTuple):
    regex: re.Pattern[str]
    landmark: bytes  # plain text that every match holds; may be empty


class Term:
    def __init__(self, word: str) -> None:
        self.word = normalize("NFC", word)
        spelled = "".join(
            _spellings(char) if char > "\x7f" else re.escape(char.lower()) for char in self.word
        )
        self._literal = re.compile(files.encode(spelled) + _REST_OF_LINE)
        self.patterns = _patterns(self.word)
        plain = max(re.split(r"[^\0-\x7f]", self.word), key=len).lower().encode()
        self._landmarks = [pattern.landmark for pattern in self.patterns] or [plain]

    def may_match(self, page: bytes) -> bool:
        """Several times quicker than matching."""
        return any(map(page.__contains__, self._landmarks))

    def find(self, page: bytes) -> tuple[set[int], bool]:
        """The lines that match, and whether any holds the term as it was typed."""
        lines = set(map(re.Match.end, self._literal.finditer(page)))
        typed = bool(lines)
        for regex, landmark in self.patterns:
            lines.update(_lines_near(landmark, regex, page) if landmark else _matching_lines(regex, page))
        return lines, typed

    def lines(self, page: bytes) -> set[int]:
        return self.find(page)[0] if self.may_match(page) else set()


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


def _patterns(word: str) -> list[Pattern]:
    """What the word spells, if anything. Alternatives come apart, since each may then have a landmark."""
    # As patterns, `C++` and `[[Note]]` would match nearly everything, and nobody means that.
    if PATTERN_SIGNS.isdisjoint(word) or "++" in word or "[[" in word:
        return []
    import warnings

    def respell(part: re.Match[str]) -> str:
        if part[2]:
            return f"(?i:{part[2]})"
        return part[1] or (part[0].lower() if part[0].isascii() else _spellings(part[0]))

    try:
        with warnings.catch_warnings(action="ignore"):
            patterns = [
                Pattern(
                    re.compile(re.sub(_PATTERN_PART, respell, branch), re.MULTILINE),
                    landmark.lower().encode(),
                )
                for branch, landmark in _branches(word)
            ]
    except (re.error, OverflowError, RecursionError):
        return []
    return [] if any(pattern.regex.search("") for pattern in patterns) else patterns


def _branches(word: str) -> Iterator[tuple[str, str]]:
    """The outermost alternatives, each with its longest plain text, or else once for each word that it may hold."""
    if re.search(_OPAQUE, word):
        yield word, ""
        return
    # Blanks what a match need not hold as it is written: escapes and classes, groups, and what may be left out.
    flat = _blanked(rf"\\.|{_CLASS}", word)
    outline = _blanked(r"[^|]?(?:[*?]|\{[\d,]*\})+", _blanked(r"\([^()]*\)", flat))
    for branch in re.finditer(r"(?:^|(?<=\|))[^|]*", outline):
        start, end = branch.span()
        plain = max(re.findall(_PLAIN, branch[0]), key=len, default="")
        choice = re.fullmatch(rf"[^(]*\((?:\?:)?({_PLAIN}(?:\|{_PLAIN})*)\)(?![*?{{]).*", flat[start:end])
        for landmark in choice[1].split("|") if choice and not plain else [plain]:
            yield word[start:end], landmark


def _blanked(part: str, text: str) -> str:
    while re.search(part, text):
        text = re.sub(part, lambda found: "\0" * len(found[0]), text)
    return text


def _lines_near(landmark: bytes, regex: re.Pattern[str], page: bytes) -> Iterator[int]:
    end = 0
    while (at := page.find(landmark, end)) >= 0:
        if (end := page.find(b"\n", at)) < 0:
            end = len(page)
        if regex.search(files.decode(page[page.rfind(b"\n", 0, at) + 1 : end])):
            yield end


def _matching_lines(regex: re.Pattern[str], page: bytes) -> Iterator[int]:
    text = files.decode(page)
    start = measured = size = 0
    while start < len(text) and (match := regex.search(text, start)):
        start = text.rfind("\n", 0, match.start()) + 1
        if (end := text.find("\n", start)) < 0:
            end = len(text)
        if match.end() <= end or regex.search(text, start, end):  # a match may not run over a line's end
            size, measured = size + len(files.encode(text[measured:end])), end
            yield size
        start = end + 1
