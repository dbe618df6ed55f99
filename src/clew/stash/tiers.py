"""How much of a stash to load into a context window of a given size."""

import re
from collections import deque
from collections.abc import Iterator
from typing import NamedTuple

from clew.stash.shelf import FILE_MAP, GIT_TAG, RESUME, TRANSCRIPT

DEFAULT_WINDOW = 200_000
# In characters or bytes. At four to a token, a budget is a quarter of a window of that many tokens.
LARGEST_BUDGET = 1_000_000


class Tier(NamedTuple):
    label: str
    largest: float  # window, in tokens
    budget: int  # by the smallest window that it serves
    sections: int  # of the resume; 0 for all
    more: tuple[str, ...] = ()


TIERS = (
    Tier("up to 32k", 32_768, 8_000, 1),
    Tier("up to 64k", 65_536, 32_000, 2),
    Tier("up to 128k", 131_072, 64_000, 0, (FILE_MAP,)),
    Tier("up to 200k", 204_800, 128_000, 0, (FILE_MAP, GIT_TAG)),
    Tier("under 500k", 499_999, 200_000, 0, (FILE_MAP, GIT_TAG, TRANSCRIPT)),
    Tier("under 1M", 999_999, 500_000, 0, (FILE_MAP, GIT_TAG, TRANSCRIPT)),
    Tier("1M and over", float("inf"), LARGEST_BUDGET, 0, (FILE_MAP, GIT_TAG, TRANSCRIPT)),
)


class Passage(NamedTuple):
    file: str
    first: int  # line, from 1
    last: int
    of: int
    text: str

    @property
    def label(self) -> str:
        return f"{self.file} lines {self.first}-{self.last} of {self.of}"


class Tail:
    """Watches a transcript go by, and keeps only as much of its end as any window could hold."""

    def __init__(self) -> None:
        self._chunks: deque[bytes] = deque()
        self.size = self._kept = self._dropped_lines = 0

    def write(self, chunk: bytes) -> None:
        self._chunks.append(chunk)
        self.size += len(chunk)
        self._kept += len(chunk)
        while self._kept - len(self._chunks[0]) > LARGEST_BUDGET:
            dropped = self._chunks.popleft()
            self._kept -= len(dropped)
            self._dropped_lines += dropped.count(b"\n")

    def passage(self, budget: int) -> Passage:
        """The last lines that fit, from the start of an entry if one starts among them."""
        data, start = b"".join(self._chunks), 0
        if len(data) > budget:
            cut = len(data) - budget - 1
            start = data.find(b"\n#", cut) + 1 or data.find(b"\n", cut) + 1 or len(data)
        first, words = (
            self._dropped_lines + data.count(b"\n", 0, start) + 1,
            data[start:].decode("utf-8", "replace"),
        )
        last = first + len(lines(words)) - 1
        return Passage(TRANSCRIPT, first, last, last, words)


def lines(text: str) -> list[str]:
    """As sed counts them, with their ends."""
    return re.findall(r"[^\n]*\n|[^\n]+", text)


def for_window(window: int) -> Tier:
    return next(tier for tier in TIERS if window <= tier.largest)


def passages(tier: Tier, sidecars: dict[str, bytes], transcript: Tail) -> Iterator[Passage]:
    room = tier.budget
    for name in (RESUME, *tier.more):
        if name == TRANSCRIPT:
            passage = transcript.passage(room)
        else:
            words = sidecars[name].decode("utf-8", "replace")
            # The file map of a very wide session must leave room for what follows it.
            passage = _head(name, words, *((room, tier.sections) if name == RESUME else (room // 2, 0)))
        if passage.text:
            room = max(0, room - len(passage.text))
            yield passage


def _head(name: str, words: str, budget: int, sections: int) -> Passage:
    every, kept, headings = lines(words), 0, 0
    for line in every:
        budget -= len(line)
        headings += line.startswith("## ")
        if budget < 0 or 0 < sections < headings:
            break
        kept += 1
    return Passage(name, 1, kept, len(every), "".join(every[:kept]))
