"""Scoring by the query's own words.

A passage is judged with its two neighbours, its window: an answer seldom repeats the words of its question.
Each score is a share of the query's whole weight, so that it means the same in an index of any size.
"""

import math
import re
from bisect import bisect_left
from typing import NamedTuple

from clew.database import Connection
from clew.search import passages, store
from clew.search.query import Query, Term
from clew.search.scope import Source

# What each kind of evidence adds, when all of the query has it.
IN_PASSAGE, IN_WINDOW, IN_SOURCE, SIDE_BY_SIDE, VERBATIM = 1.0, 5.5, 5.0, 4.0, 12.0
# Below 1, so that one rare word does not outvote several that are only fairly rare.
RARITY_POWER = 0.7
BM25_K1, BM25_B = 1.2, 0.75
SHORTEST_PREFIX = 4
# Passages are gathered rarest word first. Past this many, commoner words only add to those already found.
ENOUGH_PASSAGES = 1500
MOST_READ_VERBATIM = 500


class Found(NamedTuple):
    term: Term
    weight: float  # its share of the query
    source_weight: float  # the same, by its rarity among whole sources
    ids: set[int]
    counts: dict[int, int]  # of the passages that hold it, by source

    def is_around(self, id: int) -> bool:
        return id in self.ids or id - 1 in self.ids or id + 1 in self.ids


class Evidence(NamedTuple):
    terms: list[Found]
    pairs: list[Found]
    verbatim: dict[int, float]  # the passages that hold the query as it was typed

    @property
    def words(self) -> list[Found]:
        """The terms that can make a hit."""
        return [found for found in self.terms if not found.term.is_part]


def gather(db: Connection, query: Query, sources: dict[int, Source]) -> Evidence:
    among = sum(len(source.ids) for source in sources.values())

    def find(term: Term, may_be_prefix: bool) -> Found:
        ids, counts = _in_scope(store.matching(db, term.match), sources)
        if not ids and may_be_prefix and len(term.text) >= SHORTEST_PREFIX and term.text.isalnum():
            ids, counts = _in_scope(store.matching(db, f'"{term.text}"*'), sources)
        rarities = _rarity(len(ids), among), _rarity(len(counts), len(sources))
        return Found(term, term.share * rarities[0], term.share * rarities[1], ids, counts)

    terms = [find(term, not query.is_sentence and not term.is_part) for term in query.terms]
    pairs = [find(pair, False) for pair in query.pairs]
    total = sum(found.weight for found in terms) or 1
    terms, pairs = (
        [
            each._replace(weight=each.weight / total, source_weight=each.source_weight / total)
            for each in listed
        ]
        for listed in (terms, pairs)
    )
    return Evidence(terms, pairs, _verbatim(db, query, terms))


def candidates(evidence: Evidence) -> set[int]:
    ids = set(evidence.verbatim)
    for found in sorted(evidence.words, key=lambda found: len(found.ids)):
        room = ENOUGH_PASSAGES - len(ids)
        if len(found.ids) <= room:
            ids |= found.ids
        else:  # a few from every source, or a long one could take all the room
            ids.update(_spread(found, max(1, room // len(found.counts))))
            ids.update(*(pair.ids for pair in evidence.pairs if len(pair.ids) < ENOUGH_PASSAGES))
            break
    return ids


def passage_scores(evidence: Evidence, ids: set[int]) -> dict[int, float]:
    scores = dict.fromkeys(ids, 0.0)
    after, before = {id + 1 for id in ids}, {id - 1 for id in ids}
    rewards = [(found, IN_PASSAGE, IN_WINDOW) for found in evidence.terms]
    for found, in_passage, in_window in rewards + [(pair, 0, SIDE_BY_SIDE) for pair in evidence.pairs]:
        holding = ids & found.ids
        beside = {id - 1 for id in after & found.ids} | {id + 1 for id in before & found.ids}
        for matched, reward in ((holding, in_passage + in_window), (beside - holding, in_window)):
            gain = reward * found.weight
            for id in matched:
                scores[id] += gain
    for id in ids & evidence.verbatim.keys():
        scores[id] += VERBATIM * evidence.verbatim[id]
    return scores


def source_scores(evidence: Evidence, sources: dict[int, Source]) -> dict[int, float]:
    """BM25 of each whole note or conversation."""
    scores = dict.fromkeys(sources, 0.0)
    usual_length = sum(source.length for source in sources.values()) / len(sources) or 1
    for found in evidence.terms:
        for number, count in found.counts.items():
            damping = BM25_K1 * (1 - BM25_B + BM25_B * sources[number].length / usual_length)
            scores[number] += IN_SOURCE * found.source_weight * count * (BM25_K1 + 1) / (count + damping)
    return scores


def _rarity(holders: int, among: int) -> float:
    return math.pow(math.log(1 + (among - holders + 0.5) / (holders + 0.5)), RARITY_POWER)


def _in_scope(ids: list[int], sources: dict[int, Source]) -> tuple[set[int], dict[int, int]]:
    kept: list[int] = []
    counts, at = {}, 0
    while at < len(ids):
        number = ids[at] >> store.PLACE_BITS
        end = bisect_left(ids, (number + 1) << store.PLACE_BITS, at)
        if source := sources.get(number):
            held = ids[at:end]
            if held[0] < source.ids.start or held[-1] >= source.ids.stop:
                held = [id for id in held if id in source.ids]
            if held:
                kept += held
                counts[number] = len(held)
        at = end
    return set(kept), counts


def _spread(found: Found, each: int) -> list[int]:
    """The last few passages of each source."""
    ordered, chosen, end = sorted(found.ids), [], 0
    for count in found.counts.values():
        end += count
        chosen += ordered[end - min(each, count) : end]
    return chosen


def _verbatim(db: Connection, query: Query, terms: list[Found]) -> dict[int, float]:
    """1 for the query in any case, less where it is part of a longer word, and more where it was written."""
    if not terms or (query.text.isalpha() and len(terms) == 1):
        return {}
    rarest, *others = sorted((found.ids for found in terms if not found.term.is_part), key=len)
    ids = sorted(rarest.intersection(*others))[-MOST_READ_VERBATIM:]
    wanted, found = query.text.lower(), {}
    for id, passage in store.passages_by_id(db, ids).items():
        text = passage.text.lower()
        if wanted in (text := " ".join(text.split()) if " " in wanted else text):
            found[id] = 1 if re.search(rf"(?<!\w){re.escape(wanted)}(?!\w)", text) else 0.5
            found[id] += 0.5 * passages.writes(passage, query.text)
    return found
