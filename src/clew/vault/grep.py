"""Finding the notes that hold every term. It reads the files themselves, so it is exact and never stale."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple, NoReturn

from clew import files
from clew.errors import ClewError
from clew.vault import notes
from clew.vault.registry import Vault
from clew.vault.terms import Term, page_of

LINES_PER_NOTE = 2
# A pattern can be made to backtrack for ever.
PATTERN_SECONDS = 10


class Line(NamedTuple):
    file: str
    line: int
    text: str


class Hit(NamedTuple):
    path: str
    literal: bool  # whether it holds every term just as typed
    matching_lines: int
    numbers: list[int]  # of the lines most worth showing, from 0


def search(vaults: Sequence[Vault], terms: Sequence[Term], excluded: Sequence[Term] = ()) -> list[Hit]:
    """Best first."""
    hits = []
    with _patience([*terms, *excluded]):
        for vault in vaults:
            for name in notes.among(notes.walk(vault)):
                path = f"{vault.root}/{name}"
                page = page_of(_bytes(path))
                if (hit := _hit(path, page, terms)) and not any(term.lines(page) for term in excluded):
                    hits.append(hit)
    return sorted(hits, key=lambda hit: (not hit.literal, -hit.matching_lines, hit.path))


def lines(hit: Hit) -> list[Line]:
    return _lines(hit.path, _bytes(hit.path), hit.numbers)


def curated(vault: Vault, terms: Sequence[Term], excluded: Sequence[Term] = ()) -> list[Line]:
    """The lines of the home note and the MOCs that hold a link and every term."""
    found = []
    with _patience([*terms, *excluded]):
        for path in map(vault.path, [vault.home, *notes.among(notes.walk(vault, vault.mocs))]):
            data = _bytes(path) if notes.relative(vault, path) else b""
            page = page_of(data)
            numbers = set.intersection(*(term.lines(page) for term in (Term("[["), *terms)))
            found += _lines(path, data, sorted(numbers.difference(*(term.lines(page) for term in excluded))))
    return found


def _hit(path: str, page: bytes, terms: Sequence[Term]) -> Hit | None:
    if len(terms) > 1 and not all(term.may_be_in(page) for term in terms):
        return None
    literal, matched = True, []
    for term in terms:
        typed = term.literal_lines(page)
        if not (numbers := typed | term.pattern_lines(page)):
            return None
        literal = literal and bool(typed)
        matched.append(numbers)
    every, some = set.intersection(*matched), set.union(*matched)
    return Hit(path, literal, len(some), sorted([*sorted(every), *sorted(some - every)][:LINES_PER_NOTE]))


def _lines(path: str, data: bytes, numbers: list[int]) -> list[Line]:
    texts = files.decode(data).removeprefix("\ufeff").split("\n") if numbers else []
    return [Line(path, number + 1, texts[number].rstrip()) for number in numbers if number < len(texts)]


def _bytes(path: str) -> bytes:
    """Nothing for a file that is gone, forbidden or too large; `doctor` names those."""
    try:
        handle = os.open(path, os.O_RDONLY)
    except OSError:
        return b""
    try:
        size = os.lseek(handle, 0, os.SEEK_END)
        return os.pread(handle, size, 0) if size <= files.MAX_TEXT_BYTES else b""
    finally:
        os.close(handle)


@contextmanager
def _patience(terms: Sequence[Term]) -> Iterator[None]:
    if not any(term.is_pattern for term in terms):
        yield
        return
    import signal

    def give_up(*_: object) -> NoReturn:
        raise ClewError(f"gave up on the pattern after {PATTERN_SECONDS} s; simplify it, or escape its signs")

    before = signal.signal(signal.SIGVTALRM, give_up)
    signal.setitimer(signal.ITIMER_VIRTUAL, PATTERN_SECONDS)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        signal.signal(signal.SIGVTALRM, before)
