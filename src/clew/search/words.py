"""Text as the index sees it. SQLite splits at punctuation and stems; this makes the splits it would miss."""

import re

from clew.text import encodable

_STOP_WORDS = """
    a about after again all also am an and any are as at be because been before being both but by can could d did
    do does doing done during each for from had has have having he her here hers him his how i if in into is it
    its just ll m many me might more most much must my no nor not of off on once only or other our out over own
    re s same shall she should so some such t than that the their them then there these they this those through
    to too under until up us ve very was we were what when where which while who whom whose why will with would
    you your
"""
STOP_WORDS = frozenset(_STOP_WORDS.split())
# A question asks with these about an earlier talk, which itself had no need of them.
_FRAMING_WORDS = """
    ago describe described discuss discussed earlier happen happened kind kinds mention mentioned previously
    recent recently regarding said say something sort talk talked thing things type types
"""
FRAMING_WORDS = frozenset(_FRAMING_WORDS.split())

# Thai, Lao, Myanmar, Khmer, kana, Han and Hangul, where spaces do not part the words that people look for.
UNSPACED = (
    "[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af\U00020000-\U0003134f]"
)
# Written to start at the capital, which the scanner can skip ahead to.
_HUMP = r"[A-Z](?:(?<=[a-z0-9].)|(?<=[A-Z].)(?=[a-z]{2}))"


def folded(text: str) -> str:
    """One spelling for what looks alike: composed accents, and no full-width letters."""
    if text.isascii():
        return text
    from unicodedata import normalize

    return normalize("NFKC", encodable(text))


def without_humps(text: str) -> str:
    """parseHTTPHeader becomes parse HTTP Header."""
    return re.sub(_HUMP, lambda hump: " " + hump[0], text)


def has_unspaced(text: str) -> bool:
    # The pattern takes milliseconds to compile, and an accent or a dash should not cost that.
    return not text.isascii() and any(c >= "\u0e00" and c.isalpha() for c in set(text))


def spaced(text: str) -> str:
    text = without_humps(folded(text))
    return re.sub(UNSPACED, r" \g<0> ", text) if has_unspaced(text) else text


def pieces(text: str) -> list[str]:
    return re.findall(r"[^\W_]+", spaced(text).lower())


def humped(text: str) -> str:
    """The words that `spaced` breaks up, so that `github` still finds GitHub."""
    capitalised_within = re.findall(r"\b[A-Za-z0-9]+?[A-Z]\w*", text.replace("_", " "))
    return " ".join(word for word in capitalised_within if re.search(_HUMP, word))
