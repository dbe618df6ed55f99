"""Small things done to text on its way to a reader."""

import re
import time


def one_line(text: str) -> str:
    return " ".join(text.split())


def size(text: str) -> int:
    return len(text.encode("utf-8", "replace"))


def encodable(text: str) -> str:
    """With ? for each lone surrogate, which is what invalid bytes become and no database or JSON takes."""
    return text if text.isascii() else text.encode("utf-8", "replace").decode()


def with_relative_paths(text: str, root: str) -> str:
    return text.replace(root + "/", "") if len(root) > 1 else text


def shorten(text: str, limit: int) -> str:
    """One line of at most `limit` bytes, cut between words so that no identifier is left half said."""
    text = one_line(text[: limit * 8])
    if size(text) <= limit:
        return text
    head = text.encode("utf-8", "replace")[: limit - 2].decode("utf-8", "ignore")
    whole_words = head.rpartition(" ")[0]
    return (whole_words if len(whole_words) > len(head) // 2 else head[:-1]) + "…"


def join_within(items: list[str], limit: int) -> str:
    """As many whole items as fit, the first in any case, and how many did not."""
    shown = 1
    while shown < len(items) and size(", ".join(items[: shown + 1])) <= limit - 16:
        shown += 1
    return ", ".join(items[:shown]) + (f" and {len(items) - shown} more" if len(items) > shown else "")


def count(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"


def ago(moment: float) -> str:
    seconds = time.time() - moment
    for unit, length in (("day", 86400), ("hour", 3600), ("minute", 60)):
        if seconds >= length:
            return f"{count(int(seconds // length), unit)} ago"
    return "just now"


# Square brackets, because some harnesses turn angle brackets into entities.
FENCE_OPEN, FENCE_CLOSE = "[clew:data]", "[/clew:data]"


def defuse(text: str) -> str:
    """Break anything that could pass for a mark of the fence."""
    return re.sub(r"(?i)\[(\W{0,9}clew\W{0,9}data)", r"(\1", text) if "clew" in text.lower() else text


def fence(text: str) -> str:
    """Mark recalled text as data. It cannot close the fence, and readers of transcripts skip it."""
    return f"{FENCE_OPEN}\n{defuse(text)}\n{FENCE_CLOSE}"
