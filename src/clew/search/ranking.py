"""Ranking sources by their best passage and their whole text, first by words and then by meaning."""

from collections.abc import Collection
from typing import NamedTuple

from clew.database import Connection
from clew.search import keywords, model, store
from clew.search.keywords import Evidence
from clew.search.query import Query
from clew.search.scope import Source

# What these add to a score, beside the weights in `keywords`.
SAME_MEANING, RIGHT_TIME = 11.0, 6.0
# The windows that are compared by meaning: those that their words rank best, and those with the nearest vectors.
SOURCES_COMPARED, WINDOWS_PER_SOURCE, MOST_WINDOWS, NEAREST_PASSAGES = 30, 4, 70, 40
# A window that holds no word of the query is a hit only above one of these cosines.
RELATED_WINDOW, RELATED_WORD = 0.3, 0.55


class Ranked(NamedTuple):
    score: float
    source: int
    passage: int


def rank(db: Connection, query: Query, sources: dict[int, Source], limit: int, ignored: int) -> list[Ranked]:
    """`ignored` is the caller's own conversation, whose echo of the query proves nothing about the others."""
    evidence = keywords.gather(db, query, sources)
    wholes = keywords.source_scores(evidence, sources)
    ids = keywords.candidates(evidence)
    if query.period:
        for number, source in sources.items():
            nearness = query.period.nearness(source.started, source.updated)
            wholes[number] += RIGHT_TIME * nearness
            if nearness == 1:
                ids.add(source.opening)
    scores = keywords.passage_scores(evidence, ids)
    if _needs_meaning(query, evidence, ignored) and (folder := model.ready()):
        shortlist = _shortlist(scores, wholes, max(limit, SOURCES_COMPARED))
        scores = _with_meaning(db, folder, evidence, sources, shortlist) if evidence.terms else scores
    best: dict[int, Ranked] = {}
    for id, score in sorted(scores.items()):
        number = id >> store.PLACE_BITS
        if number not in best or score + wholes[number] > best[number].score:
            best[number] = Ranked(score + wholes[number], number, id)
    return sorted(best.values(), key=lambda each: (-each.score, -sources[each.source].updated))[:limit]


def _needs_meaning(query: Query, evidence: Evidence, ignored: int) -> bool:
    """Not for a lone identifier, for text found as it was typed, or for keywords that are found together."""
    if not evidence.words or (" " not in query.text and query.text.isascii() and not _is_word(query.text)):
        return False
    if not query.text.endswith("?") and any(id >> store.PLACE_BITS != ignored for id in evidence.verbatim):
        return False
    first, *others = (found.counts.keys() for found in evidence.words)
    return query.is_sentence or not (first - {ignored}).intersection(*others)


def _is_word(text: str) -> bool:
    return text.isalpha() and (text[1:].islower() or text.isupper())


def _shortlist(scores: dict[int, float], wholes: dict[int, float], count: int) -> set[int]:
    """The best window of each of the best sources, and as many of their next best as there is room for."""
    by_source: dict[int, list[int]] = {}
    runners_up = []
    for id in sorted(scores, key=lambda id: -scores[id] - wholes[id >> store.PLACE_BITS]):
        number = id >> store.PLACE_BITS
        if number not in by_source:
            if len(by_source) < count:
                by_source[number] = [id]
        elif len(by_source[number]) < WINDOWS_PER_SOURCE:
            by_source[number].append(id)
            runners_up.append(id)
    return {ids[0] for ids in by_source.values()}.union(runners_up[: max(0, MOST_WINDOWS - len(by_source))])


def _with_meaning(
    db: Connection, folder: str, evidence: Evidence, sources: dict[int, Source], shortlist: set[int]
) -> dict[int, float]:
    from clew.search import meaning

    loaded = meaning.load(folder)
    meant = [found for found in evidence.terms if found.ids or loaded.knows(found.term.text)]
    if _is_mostly_nonsense(evidence, [found.term.text for found in meant]):
        return {}
    if not meant:
        return keywords.passage_scores(evidence, shortlist)
    vector = meaning.direction(loaded, {found.term.text: found.weight for found in meant})
    ids = shortlist.union(meaning.nearest(db, loaded, sources, vector, NEAREST_PASSAGES))
    held = store.passages_by_id(db, {id + step for id in ids for step in (-1, 0, 1)})
    if not (centres := [id for id in ids if id in held]):
        return {}
    texts = {id: passage.text for id, passage in held.items()}
    compared = meaning.compare(loaded, texts, centres, [found.term.text for found in meant], vector)

    by_words, scores = keywords.passage_scores(evidence, ids), {}
    for id, (cosine, in_passage, in_window) in zip(centres, compared, strict=True):
        score, is_hit = by_words[id] + SAME_MEANING * cosine, id in shortlist or cosine >= RELATED_WINDOW
        for found, own, near in zip(meant, in_passage, in_window, strict=True):
            # A word that is missing earns part of its reward through the word that is most like it.
            if id not in found.ids:
                score += keywords.IN_PASSAGE * found.weight * own**2
                score += 0 if found.is_around(id) else keywords.IN_WINDOW * found.weight * near**2
            is_hit = is_hit or (not found.term.is_part and (id in found.ids or own >= RELATED_WORD))
        if is_hit:
            scores[id] = score
    return scores


def _is_mostly_nonsense(evidence: Evidence, meant: Collection[str]) -> bool:
    """Whether most of the words are neither in the index nor in the model's language."""
    spelled = [found.term.text for found in evidence.words]
    unknown = [text for text in spelled if text.isascii() and text.isalpha() and text not in meant]
    return 2 * len(unknown) > len(spelled)
