"""Stretches of time, as people name them in a query or a filter."""

import math
import re
import time
from typing import NamedTuple

from clew.errors import UsageError
from clew.vault import fields

DAY = 86400
_DAYS_IN = {"d": 1, "w": 7, "m": 30, "y": 365}
_MONTHS = (
    "january", "february", "march", "april", "may", "june",
    "july", "august", "september", "october", "november", "december",
)  # fmt: skip
_MONTH_NUMBERS = {name[:length]: n for n, name in enumerate(_MONTHS, 1) for length in (3, 4, 9)}
_CUES = {*_MONTH_NUMBERS, "today", "yesterday", "week", "month", "ago"}
_WRITTEN = (
    r"\b(?:(?P<lead>in|during|since|of|early|late|last) )?(?:(?P<day>\d\d?)(?:st|nd|rd|th)? (?:of )?)?"
    rf"(?P<month>{'|'.join(_MONTH_NUMBERS)})\b(?![/_-]|\.\w)"
    r"(?:\.? (?P<day_after>\d\d?)(?:st|nd|rd|th)?\b)?(?:,? ?(?P<year>(?:19|20)\d\d)\b)?"
)
_RELATIVE = (
    r"(?<!\S)(?:today|yesterday|(this|last|past) (week|month)|(\d{1,3}) (day|week|month)s? ago)(?![\w(])"
)


class Period(NamedTuple):
    start: float = -math.inf
    end: float = math.inf

    def overlaps(self, start: float, end: float) -> bool:
        return start < self.end and end >= self.start

    def nearness(self, start: float, end: float) -> float:
        """1 inside, and falling outside: slowly afterwards, since things are often told after they happen."""
        days_after, days_before = max(0, start - self.end) / DAY, max(0, self.start - end) / DAY
        return math.pow(0.5, days_after / 7 + days_before / 2)


def named_in(query: str) -> tuple[Period | None, str]:
    """The period that a query names, and the query without it. 2026-03-05 stays: it may be part of a name."""
    lower = query.lower() if query.isascii() else query.encode("ascii", "replace").decode().lower()
    if not _CUES.isdisjoint(re.findall("[a-z]+", lower)):
        for pattern, read in ((_WRITTEN, _written), (_RELATIVE, _relative)):
            for found in re.finditer(pattern, lower):
                if period := read(found):
                    return period, _without(query, found)
    if "20" in lower:
        if iso := re.search(r"(?<!\S)(20\d\d)-(0[1-9]|1[0-2])(?:-([0-3]\d))?(?![\w-])", lower):
            return _calendar(int(iso[1]), int(iso[2]), int(iso[3] or 0)), query
        if year := re.search(r"\b(?:in|during) (20\d\d)\b", lower):
            return _calendar(int(year[1])), _without(query, year)
    return None, query


def between(since: str | None, until: str | None) -> Period:
    """From the start of one to the end of the other."""
    return Period(_given(since).start if since else -math.inf, _given(until).end if until else math.inf)


def _without(query: str, found: re.Match[str]) -> str:
    return f"{query[: found.start()]} {query[found.end() :]}"


def _given(written: str) -> Period:
    written = written.strip()
    if age := re.fullmatch(r"(\d{1,5}) ?([hdwy])", written):
        moment = time.time() - int(age[1]) * (_DAYS_IN[age[2]] * DAY if age[2] != "h" else 3600)
        return Period(moment, moment)
    if (exact := fields.parse_date(written)) is not None:
        return Period(exact, exact if ":" in written else _calendar(*time.localtime(exact)[:3]).end)
    period, rest = named_in(f"in {written}")
    if period and (rest.strip() in ("", "in") or re.fullmatch(r"\d{4}(?:-\d\d)?", written)):
        return period
    raise UsageError(f"{written!r} is not a date; write it as 2026-03-05, yesterday or 7d")


def _written(found: re.Match[str]) -> Period | None:
    day, month = int(found["day"] or found["day_after"] or 0), _MONTH_NUMBERS[found["month"]]
    # On its own, `may` or `dec` is just a word.
    if day > 31 or not (day or found["year"] or found["lead"]):
        return None
    now = time.localtime()
    return _calendar(int(found["year"] or now.tm_year - ((month, day) > now[1:3])), month, day)


def _relative(found: re.Match[str]) -> Period:
    year, month, day = time.localtime()[:3]
    if found[1]:  # "last week" may be the past seven days or the week before this one, so it is both
        first, last = _DAYS_IN[found[2][0]] * (2 if found[1] == "last" else 1), 0
    elif found[3]:
        unit = _DAYS_IN[found[4][0]]
        first, last = int(found[3]) * unit + unit // 2, int(found[3]) * unit - unit // 2
    else:
        first = last = int(found[0] == "yesterday")
    return Period(_midnight(year, month, day - first), _midnight(year, month, day - last + 1))


def _calendar(year: int, month: int = 0, day: int = 0) -> Period:
    following = (year, month, day + 1) if day else (year, month + 1, 1) if month else (year + 1, 1, 1)
    return Period(_midnight(year, month or 1, day or 1), _midnight(*following))


def _midnight(year: int, month: int, day: int) -> float:
    return time.mktime((year, month, day, 0, 0, 0, 0, 0, -1))
