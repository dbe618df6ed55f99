"""Searching: from a query and filters to rows."""

import os
from contextlib import suppress
from typing import NamedTuple

import apsw

from clew import files
from clew.database import Connection
from clew.here import Here
from clew.search import passages, query, ranking, scope, store, words
from clew.search.passages import Passage
from clew.search.scope import Filters, Source
from clew.text import with_relative_paths


class Hit(NamedTuple):
    source: Source
    passage: Passage  # the best one
    line: int  # of a note, the line that fits best; of a conversation, the passage's number
    focus: int  # where in the passage's text the match is
    score: float
    is_own: bool  # the caller's conversation


def search(here: Here, asked: str, filters: Filters, limit: int) -> list[Hit]:
    """With nothing asked, the latest sources that pass the filters."""
    own = _catch_up(here)
    parsed = query.parse(with_relative_paths(asked, here.repo.root))

    def work(db: Connection) -> list[Hit]:
        sources = {number: each for number, each in scope.sources(db, here, filters).items() if each.ids}
        openings: dict[int, int] = {}
        path = _as_stored(here, filters.file) if filters.file else ""
        if path:
            openings = _touching(db, path, sources)
            sources = {number: sources[number] for number in openings}
        mine = next(
            (n for n, each in sources.items() if each.conversation and each.conversation.number == own), 0
        )
        if not sources:
            return []
        if asked.strip():
            ranked = ranking.rank(db, parsed, sources, limit, mine)
        else:
            latest = sorted(sources, key=lambda number: -sources[number].updated)[:limit]
            ranked = [
                ranking.Ranked(0.0, number, openings.get(number) or sources[number].opening)
                for number in latest
            ]
        held = store.passages_by_id(db, (each.passage + step for each in ranked for step in (0, 1)))
        signs = _signs(parsed if asked.strip() else query.parse(path))
        return [
            _hit(sources[number], _telling(held[id], held.get(id + 1), signs), signs, score, number == mine)
            for score, number, id in ranked
            if id in held  # unless another process has just replaced it
        ]

    return store.using(work)


def _catch_up(here: Here) -> int:
    """Take in what was said since the last hook. Gives the number of the caller's conversation, or 0."""
    if not here.has_journal:
        return 0
    from clew.journal import ingest

    with suppress(apsw.ReadOnlyError):
        ingest.catch_up_nearby(here.journal, here.cwd, here.repo)
    return here.conversation.number if here.conversation else 0


def _as_stored(here: Here, written: str) -> str:
    """The journal names a file from the top of its worktree. A name that is not here may be the end of a path."""
    path = os.path.join(os.path.realpath(here.cwd), os.path.expanduser(written))
    if os.path.lexists(path) or written.startswith(("/", "~", "./", "../")):
        real = os.path.join(os.path.realpath(os.path.dirname(path)), os.path.basename(path))
        inside = files.is_within(os.path.normpath(real), here.repo.root)
        written = os.path.relpath(real, here.repo.root) if inside else os.path.normpath(path)
    return written.replace("\\", "/").strip("/")


def _touching(db: Connection, path: str, sources: dict[int, Source]) -> dict[int, int]:
    """The conversations that edited or read the path and the notes that name it, each with a passage."""
    match = query.phrase(path).match
    ids = (id for id in store.matching(db, match) if id >> store.PLACE_BITS in sources)
    found: dict[int, tuple[bool, int]] = {}
    for id, passage in store.passages_by_id(db, ids).items():
        number = id >> store.PLACE_BITS
        if sources[number].conversation:
            line = passages.touches(passage.text, path) if passage.speaker == "tools" else ""
        else:
            line = path if path in passage.text else ""
        if line and id in sources[number].ids:
            found[number] = max(found.get(number, (False, 0)), (line.startswith(passages.EDITED), id))
    return {number: id for number, (_, id) in found.items()}


def _signs(wanted: query.Query) -> list[str]:
    """The index knows which words a passage holds but not where. Their beginnings stand in for their stems."""
    return [wanted.text.lower(), *(term.text[: max(4, len(term.text) - 3)] for term in wanted.terms)]


def _fit(text: str, signs: list[str]) -> int:
    seen = f"{text.lower()} {' '.join(words.pieces(text))}"
    return sum(len(sign) for sign in signs if sign in seen)


def _telling(best: Passage, following: Passage | None, signs: list[str]) -> Passage:
    """A hit is listed under its name, so the text that follows says more, if it fits as well."""
    if best.speaker == passages.TITLE and following and _fit(following.text, signs) >= _fit(best.text, signs):
        return following
    return best


def _hit(source: Source, passage: Passage, signs: list[str], score: float, is_own: bool) -> Hit:
    lines = passage.text.split("\n")
    best = max(range(len(lines)), key=lambda at: _fit(lines[at], signs))
    within = [at for sign in signs if (at := lines[best].lower().find(sign)) >= 0]
    focus = sum(len(line) + 1 for line in lines[:best]) + (within[0] if within else 0)
    is_numbered = source.conversation or passage.speaker == passages.TITLE
    return Hit(source, passage, passage.line + (0 if is_numbered else best), focus, score, is_own)
