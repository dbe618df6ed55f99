"""The vocabulary of the vault format: statuses, glyphs, names and dates."""

import re
import time

from clew.errors import UsageError
from clew.text import count

GLYPHS = {"active": "🟢", "parked": "💤", "done": "✅"}
TASK_STATUSES = ("backlog", "next", "active", "done")
MAX_NAME_BYTES = 120
_ALL_GLYPHS = (*GLYPHS.values(), "⬜", "🔴", "🟡")
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")

Values = dict[str, str | list[str] | None]  # for the frontmatter; None removes a field


def glyph_of(name: str) -> str:
    return name[0] if name.startswith(_ALL_GLYPHS) else ""


def without_glyph(name: str) -> str:
    return name[1:].lstrip("\ufe0f ") if glyph_of(name) else name


def plain_name(written: str) -> str:
    """The name in `P`, `🟢 P`, `[[P|label]]` or `[[Projects/P.md]]`."""
    if written.startswith("[["):
        from clew.markdown.document import link_target

        written = name_in(link_target(written))
    return _composed(without_glyph(written.strip()))


def name_in(target: str) -> str:
    """The slug, thread or name in a link's target, such as `Tasks/refund.md` or `Sessions/login/_index`."""
    return target.removesuffix(".md").removesuffix("/_index").rpartition("/")[2]


def name_key(written: str) -> str:
    """What the spellings of one name share."""
    return plain_name(written).casefold()


def is_conflict_copy(name: str) -> bool:
    """Whether Syncthing, Dropbox, Nextcloud or Obsidian Sync made this file beside the real one."""
    return "onflict" in name and any(mark in name.lower() for mark in (".sync-conflict-", "conflicted copy"))


def status_of(written: str, default: str) -> str:
    status = without_glyph(written).strip().lower() or default
    return "done" if status == "shipped" else status


def check_status(written: str, allowed: tuple[str, ...]) -> str:
    if (status := status_of(written, "")) not in allowed:
        raise UsageError(f"the status must be one of {', '.join(allowed)}, not {written!r}")
    return status


def slug(title: str) -> str:
    words = re.sub(r"[\W_]+", "-", _composed(title).lower()).strip("-")
    return words.encode()[:60].decode(errors="ignore").rstrip("-")


def check_slug(name: str, what: str) -> str:
    """A new thread or task's name. It must serve as a file name, a link and a word on the command line."""
    name = _composed(name)
    if re.fullmatch(r"[^\W_][\w.-]*(?<!\.)(?<!\.md)", name) and not name.isdecimal():
        return check_title(name, what)
    hint = f", such as {slug(name)}" if slug(name).strip("0123456789") else ""
    raise UsageError(f"{name!r} cannot name a {what}: use words joined by dashes{hint}")


def check_title(name: str, what: str) -> str:
    """A new note's name, which must serve as a file name on any system and as a link."""
    from clew.redact import redact

    name = _composed(without_glyph(" ".join(name.split())))
    if redact(name) != name:
        raise UsageError(f"that name holds what looks like a credential; give the {what} another")
    if not name.isprintable() or not re.fullmatch(r'[^\W_][^\\/:*?"<>|#^\[\]$`]*(?<!\.)(?<!\.md)', name):
        raise UsageError(
            f"{name!r} cannot name a {what}: start with a letter or digit, end without a dot or .md, "
            'and leave out \\ / : * ? " < > | # ^ [ ] $ `'
        )
    if len(name.encode()) > MAX_NAME_BYTES:
        raise UsageError(f"a {what}'s name may be {MAX_NAME_BYTES} bytes long at most")
    return name


def now() -> str:
    return minute(time.time())


def minute(moment: float) -> str:
    return time.strftime("%Y-%m-%d %H:%M", time.localtime(moment))


def today() -> str:
    return day(time.time())


def day(moment: float) -> str:
    return time.strftime("%Y-%m-%d", time.localtime(moment))


def days_until(moment: float) -> int:
    """By the calendar, so 1 is tomorrow at any hour. Negative for a day that has passed."""

    def noon(at: float) -> float:
        return time.mktime((*time.localtime(at)[:3], 12, 0, 0, 0, 0, -1))

    return round((noon(moment) - noon(time.time())) / 86400)


def due(moment: float) -> str:
    """Such as `due in 3 days` or `2 days overdue`."""
    days = days_until(moment)
    if days > 0:
        return f"due in {count(days, 'day')}"
    return f"{count(-days, 'day')} overdue" if days else "due today"


def check_date(written: str, what: str) -> str:
    if (moment := parse_date(written)) is None:
        raise UsageError(f"{what} must be a date such as {today()}, not {written!r}")
    return day(moment)


def age_days(moment: float) -> int:
    return max(0, int((time.time() - moment) // 86400))


def parse_date(written: str) -> float | None:
    """The moment, local unless a zone is given. None if it is no date, or could be two (01/02/2026)."""
    from datetime import datetime

    written = written.strip("[] ")
    try:
        try:
            moment = datetime.fromisoformat(written)
        except ValueError:
            moment = datetime.fromisoformat(_as_iso(written.lower()))
        return moment.timestamp() if moment.year > 1970 else None
    except (ValueError, OverflowError):
        return None


def _as_iso(written: str) -> str:
    clock = "00:00"
    if found := re.search(
        r"t?(\d\d?):(\d\d)(?::[\d.]+)? ?([ap]m)? ?(z|utc|gmt)? ?([+-]\d\d:?\d\d)?", written
    ):
        hour = int(found[1]) % 12 + 12 * (found[3] == "pm") if found[3] else int(found[1])
        clock = f"{hour:02}:{found[2]}{found[5] or ('Z' if found[4] else '')}"
        written = written.replace(found[0], " ")
    numbers = [int(digits) for digits in re.findall(r"\d+", written)]
    if named := [number for number, name in enumerate(_MONTHS, 1) if name in written]:
        month, (day, year) = named[0], sorted(numbers)
    elif numbers and numbers[0] > 31:
        year, month, day = numbers
    else:
        day, month, year = numbers
        if month > 12:
            day, month = month, day
        elif day <= 12 and day != month and "." not in written:  # with dots the day always comes first
            raise ValueError(written)
    return f"{year}-{month:02}-{day:02} {clock}"


def _composed(name: str) -> str:
    if name.isascii():
        return name
    import unicodedata

    return unicodedata.normalize("NFC", name)
