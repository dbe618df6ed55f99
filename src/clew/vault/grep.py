"""Finding the notes that hold every term. It reads the files themselves, so it is exact and never stale."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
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


def search(vaults: Sequence[Vault], terms: Sequence[Term], excluded: Sequence[Term] = ()) -> list[str]:
    """Paths. Notes that hold the terms just as typed come first, then those with most matching lines."""
    ranked = []
    with _patience([*terms, *excluded]):
        for vault in vaults:
            for name in notes.among(notes.walk(vault)):
                path = f"{vault.root}/{name}"
                page = page_of(_bytes(path))
                if (rank := _rank(page, terms)) and not (excluded and any(t.lines(page) for t in excluded)):
                    ranked.append((*rank, path))
    return [path for *_, path in sorted(ranked)]


def best_lines(path: str, terms: Sequence[Term], clean: Callable[[str], str]) -> list[Line]:
    """The first lines that hold every term, or else any."""
    data = files.encode(clean(files.decode(_bytes(path))))
    page = page_of(data)
    matched = [term.lines(page) for term in terms]
    every, some = set.intersection(*matched), set.union(*matched)
    return _lines(path, data, page, [*sorted(every), *sorted(some - every)][:LINES_PER_NOTE])


def curated(vault: Vault, terms: Sequence[Term], excluded: Sequence[Term] = ()) -> list[Line]:
    """The lines of the home note and the MOCs that hold a link and every term."""
    found, wanted = [], [Term("[["), *terms]
    with _patience([*terms, *excluded]):
        for path in map(vault.path, [vault.home, *notes.among(notes.walk(vault, vault.mocs))]):
            data = _bytes(path) if notes.relative(vault, path) else b""
            page = page_of(data)
            ends = set.intersection(*(term.lines(page) for term in wanted))
            found += _lines(path, data, page, ends.difference(*(term.lines(page) for term in excluded)))
    return found


def _rank(page: bytes, terms: Sequence[Term]) -> tuple[bool, int] | None:
    """Lower is better. None unless every term is there."""
    if not all(term.may_match(page) for term in terms):
        return None
    loose = False
    matched: set[int] = set()
    for term in terms:
        ends, typed = term.find(page)
        if not ends:
            return None
        loose = loose or not typed
        matched |= ends
    return loose, -len(matched)


def _lines(path: str, data: bytes, page: bytes, ends: Iterable[int]) -> list[Line]:
    texts = files.decode(data).removeprefix("\ufeff").split("\n")
    found, number, counted = [], 0, 0
    for end in sorted(ends):
        number, counted = number + page.count(b"\n", counted, end), end
        found.append(Line(path, number + 1, texts[number].rstrip()))
    return found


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
    if not any(term.patterns for term in terms):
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
