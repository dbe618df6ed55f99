"""The comment under a record's title that says which work it is of, and how things stood when it was written."""

import re
from typing import NamedTuple
from zlib import crc32

from clew import files
from clew.errors import ClewError

PATTERN = r"<!-- clew((?: \w+=[^\s>]*)*+) -->"


class Mark(NamedTuple):
    branch: str = ""
    session: str = ""
    goal: str = ""  # its digest, since two people may give their sessions one name
    conversation: str = ""  # its short id
    at: str = ""  # seconds since the epoch
    commit: str = ""
    drafted: str = ""  # for each section, the digest of clew's draft, or "-" for the writer's own words
    seen: str = ""  # digests of the named files that differed from `commit`

    @property
    def moment(self) -> float:
        return float(self.at) if self.at.isdecimal() and len(self.at) < 12 else 0

    def drafts(self, headings: tuple[str, ...]) -> dict[str, str]:
        return dict(zip(headings, self.drafted.split(","), strict=False))

    def spelled(self) -> str:
        from urllib.parse import quote

        pairs = (
            f" {key}={quote(files.encode(value), '/,')}" for key, value in self._asdict().items() if value
        )
        return f"<!-- clew{''.join(pairs)} -->"


def read(text: str) -> Mark:
    if not (found := re.search(PATTERN, text)):
        return Mark()
    given = dict(pair.split("=", 1) for pair in found[1].split())
    if "%" in found[1]:
        from urllib.parse import unquote

        given = {key: unquote(value) for key, value in given.items()}
    return Mark(*(given.get(key, "") for key in Mark._fields))


def removed(text: str) -> str:
    return re.sub(PATTERN + r"\r?\n?", "", text, count=1)


def digest(*parts: bytes) -> str:
    return f"{crc32(b'/'.join(parts)):08x}"


def goal_digest(goal: str) -> str:
    from clew.redact import scrub

    return digest(files.encode(scrub(goal)))


def fingerprint(root: str, path: str) -> str:
    """Of a file as it is now, or of its absence."""
    try:
        return digest(
            files.encode(path), files.encode(files.read(files.contained(root, path))).replace(b"\r", b"")
        )
    except (OSError, ClewError):
        return digest(files.encode(path))
