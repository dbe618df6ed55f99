"""What a query asks for. It is only ever words: nothing in it is an operator, so nothing is a syntax error."""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from clew.search import periods, words
from clew.search.periods import Period

# Enough for a long question or the telling part of a stack trace. The rest is left unread.
MOST_CHARACTERS = 2000
MOST_WORDS = 40
SHORT_HASH = 7
PART_SHARE = FRAMING_SHARE = 0.3
LOOSE_PAIR_SHARE = 0.5


class Term(NamedTuple):
    text: str  # lower-case pieces, with a space between them
    match: str  # the same for FTS5
    share: float = 1.0  # of its full weight
    is_part: bool = False  # of an identifier: it helps to rank, but alone makes no hit


class Query(NamedTuple):
    text: str
    terms: list[Term]
    pairs: list[Term]  # of words that stand next to each other
    period: Period | None
    is_sentence: bool


def parse(text: str) -> Query:
    text = " ".join(words.folded(text[:MOST_CHARACTERS]).replace("\0", " ").split())
    period, rest = periods.named_in(text)
    written = _words(rest)[:MOST_WORDS]
    telling = [word for word in written if not _is_stop(word)]
    is_sentence = bool(telling) and len(telling) < len(written)
    terms = {term.text: term for word in telling for term in _parts(word, is_sentence)}
    terms |= {term.text: term for word in telling for term in _terms(word)}
    if is_sentence:
        terms |= {word: phrase(word, FRAMING_SHARE) for word in terms if word in words.FRAMING_WORDS}
    if written and not telling and not period:
        terms = {text: phrase(" ".join(written))}
    pairs = [
        phrase(" ".join(pair), LOOSE_PAIR_SHARE if any(map(_is_stop, pair)) else 1)
        for pair in pairwise(written)
        if not all(map(_is_stop, pair))
    ]
    unquoted = text[1:-1] if len(text) > 2 and text[0] == text[-1] and text[0] in "\"'`" else text
    return Query(unquoted, list(terms.values()), list(dict.fromkeys(pairs)), period, is_sentence)


def phrase(written: str, share: float = 1.0) -> Term:
    text = " ".join(words.pieces(written))
    return Term(text, f'"{text}"', share)


def _words(text: str) -> list[str]:
    """An identifier or a path is one word, and so is a run of CJK."""
    text = re.sub(r"(?i)\b\w+n['’]t\b", "not", text) if "'" in text or "’" in text else text
    if words.has_unspaced(text):
        text = re.sub(f"{words.UNSPACED}+", r" \g<0> ", text)
    found = re.split(r"[\s,;:!?=()\[\]{}<>|&*+\"'`’“”]+", text)
    return [word.strip("./\\-") for word in found if words.pieces(word)]


def _is_stop(word: str) -> bool:
    return word.lower() in words.STOP_WORDS


def _terms(word: str) -> Iterator[Term]:
    whole, pieces = phrase(word), words.pieces(word)
    if words.has_unspaced(word) and re.match(words.UNSPACED, word):
        # Most words of these scripts have two characters, and nothing marks where they begin.
        yield whole
        yield from (phrase("".join(pair)) for pair in pairwise(pieces))
    elif len(word) >= SHORT_HASH and not word.lower().strip("0123456789abcdef") and not word.isdecimal():
        yield Term(word.lower(), f'"{word}"* OR "{word[:SHORT_HASH]}"')
    elif len(pieces) == 1:
        yield whole
    else:
        yield whole._replace(match=f'{whole.match} OR "{"".join(pieces)}"')
        # A file is also known without its folders, and a method without its class.
        tail = re.split(r"[/\\]" if "/" in word or "\\" in word else r"\.", word)[-1]
        if tail != word and len(words.pieces(tail)) > 1 and not tail[0].isdecimal():
            yield phrase(tail)


def _parts(word: str, in_sentence: bool) -> Iterator[Term]:
    pieces = words.pieces(word)
    is_prose = in_sentence and word.replace("-", "").isalpha() and word[1:].islower()
    if len(pieces) > 1:
        for piece in pieces[-6:]:
            if len(piece) > 2 and not _is_stop(piece):
                yield phrase(piece) if is_prose else phrase(piece, PART_SHARE)._replace(is_part=True)
