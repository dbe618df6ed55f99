"""What a stash would expose as plaintext: kinds, places and counts, and never the values."""

import re
from collections import Counter
from typing import NamedTuple

from clew import files
from clew.git import Repo
from clew.redact import findings, scrub
from clew.stash import filemap, patch
from clew.stash.shelf import PATCH


class Exposure(NamedTuple):
    place: str
    kind: str
    is_credential: bool
    times: int


class Review:
    def __init__(self) -> None:
        self._counts: Counter[tuple[str, str, bool]] = Counter()

    @property
    def exposures(self) -> list[Exposure]:
        """Credentials first."""
        found = (Exposure(*key, times) for key, times in self._counts.items())
        return sorted(found, key=lambda exposure: not exposure.is_credential)

    def scrub(self, place: str, words: str) -> str:
        return scrub(words) if self._note(place, words) else words

    def note_patch(self, repo: Repo, diff: bytes) -> None:
        """A patch must stay exact, so it is only looked at."""
        parts = re.split(rb"(?m)^(?=diff --git )", diff)[1:]
        for part, path in zip(parts, patch.targets(repo, diff), strict=True):
            head, is_binary, _ = part.partition(b"\nGIT binary patch\n")
            # Without the marks at the start of its lines, a key that spans several is still known.
            data = re.sub(rb"(?m)^[-+ ]", b"", head)
            if is_binary:  # and so packed beyond reading
                data += b"\n" + (patch.contents(repo, path) or b"").replace(b"\0", b"")
            self._note(f"{PATCH} ({path})", files.decode(data))

    def _note(self, place: str, words: str) -> bool:
        found = findings(words)
        self._counts.update((place, finding.kind, finding.credential) for finding in found)
        return bool(found)


def is_in_patch(exposure: Exposure) -> bool:
    return exposure.place.startswith(PATCH)


def table(exposures: list[Exposure]) -> str:
    kinds: dict[str, list[str]] = {}
    for exposure in exposures:
        kinds.setdefault(scrub(exposure.place), []).append(f"{exposure.kind} ×{exposure.times}")
    rows = [f"  {filemap.shown(place)}: {', '.join(found)}" for place, found in kinds.items()]
    return "\n".join(rows) or "  nothing that clew recognises"
