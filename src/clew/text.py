"""Small things done to text on its way to a reader."""

import re
import time


def one_line(text: str) -> str:
    return " ".join(text.split())


def size(text: str) -> int:
    return len(text.encode("utf-8", "replace"))


def shorten(text: str, limit: int) -> str:
    """One line of at most `limit` bytes, cut between words so that no identifier is left half said."""
    text = one_line(text[: limit * 8])
    if size(text) <= limit:
        return text
    head = text.encode("utf-8", "replace")[: limit - 2].decode("utf-8", "ignore")
    whole_words = head.rpartition(" ")[0]
    return (whole_words if len(whole_words) > len(head) // 2 else head[:-1]) + "…"


def count(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"


def ago(moment: float) -> str:
    seconds = time.time() - moment
    for unit, length in (("day", 86400), ("hour", 3600), ("minute", 60)):
        if seconds >= length:
            return f"{count(int(seconds // length), unit)} ago"
    return "just now"


FENCE_OPEN, FENCE_CLOSE = "[clew:data]", "[/clew:data]"


def fence(text: str) -> str:
    """Mark recalled text as data. It cannot close the fence, and readers of transcripts skip it."""
    # Square brackets, because some harnesses turn angle brackets into entities.
    text = re.sub(r"(?i)\[(\W{0,9}clew\W{0,9}data)", r"(\1", text)
    return f"{FENCE_OPEN}\n{text}\n{FENCE_CLOSE}"
