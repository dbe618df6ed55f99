"""The notes of one vault as a graph. As in Obsidian, no link leads into another vault."""

import math
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from clew.vault import fields, notes
from clew.vault.fields import is_conflict_copy
from clew.vault.registry import Vault
from clew.vault.resolve import Resolver, is_archived, key

FRONTIER_DECAY_DAYS = 30


class Link(NamedTuple):
    source: str  # this and `path` are absolute
    target: str
    path: str | None


class Wanted(NamedTuple):
    target: str
    notes: int


class Ranked(NamedTuple):
    score: float
    outbound: int
    inbound: int
    days: int
    path: str


def links(resolver: Resolver, source: str) -> list[Link]:
    absolute = resolver.vault.path
    targets = notes.link_targets(notes.document(absolute(source))) if source.endswith(".md") else []
    found = ((target, resolver.find(target, source)) for target in targets)
    return [Link(absolute(source), target, path and absolute(path)) for target, path in found]


def edges(resolver: Resolver) -> Iterator[tuple[str, str, str | None]]:
    """Each link of the vault as its source, its target and the file it leads to, with relative paths."""
    for source, note in resolver.notes.items():
        if not is_conflict_copy(source):
            for target in note.links:
                yield source, target, resolver.find(target, source)


def backlinks(resolver: Resolver, path: str) -> list[str]:
    sources = dict.fromkeys(source for source, _, found in edges(resolver) if found == path != source)
    return [resolver.vault.path(source) for source in sources]


def dangling(resolver: Resolver) -> list[Link]:
    absolute = resolver.vault.path
    return [Link(absolute(source), target, None) for source, target, found in edges(resolver) if not found]


def most_wanted(broken: list[Link]) -> list[Wanted]:
    spellings = {key(target): target for target in sorted((link.target for link in broken), reverse=True)}
    counts = Counter(name for name, _ in {(key(link.target), link.source) for link in broken})
    ordered = sorted(counts, key=lambda name: (-counts[name], name))
    return [Wanted(spellings[name], counts[name]) for name in ordered]


def frontier(resolver: Resolver) -> list[Ranked]:
    """Scores are high for recent notes that point to much, and that little points to. In no order."""
    vault = resolver.vault
    pointed: dict[str, set[str]] = {
        path: set()
        for path in resolver.notes
        if not (is_hub(vault, path) or is_archived(path) or is_conflict_copy(path))
    }
    for source, target, found in edges(resolver):
        if source in pointed and found != source:
            pointed[source].add(found or key(target))
    inbound = Counter(path for paths in pointed.values() for path in paths)
    ranked = []
    for path, paths in pointed.items():
        days = fields.age_days(resolver.notes[path].updated)
        score = (len(paths) - inbound[path]) * math.exp(-days / FRONTIER_DECAY_DAYS)
        ranked.append(Ranked(score, len(paths), inbound[path], days, f"{vault.root}/{path}"))
    return ranked


def is_hub(vault: Vault, path: str) -> bool:
    return path == vault.home or path.startswith(vault.mocs + "/")
