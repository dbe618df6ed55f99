"""Adding and changing artifacts."""

import os
from itertools import count
from typing import NamedTuple

from clew.errors import DecisionNeeded, UsageError
from clew.markdown import edit
from clew.vault import artifacts, changes, fields, writing
from clew.vault.artifacts import Artifact
from clew.vault.fields import Values
from clew.vault.registry import Vault
from clew.vault.resolve import Resolver

# Prose goes under a heading, where people and searches read it. The rest is frontmatter.
PROSE = {
    "decision": ("rationale", "alternatives"),
    "finding": ("why_it_matters", "suggested_fix"),
    "insight": ("sources",),
    "hypothesis": ("prediction", "test", "result"),
    "note": (),
}
CHOICES = {
    "confidence": ("high", "medium", "low"),
    "conclusion": ("confirmed", "eliminated", "inconclusive"),
    "triage": ("fix_now", "defer", "skip"),
}
NAME_WORDS = 6


class Origin(NamedTuple):
    """Who produced it, and where."""

    session: str
    conversation: str
    project: str
    repos: list[str]


def add(vault: Vault, kind: str, title: str, brief: str, origin: Origin, values: Values) -> str:
    title, brief = writing.clean_line(title), writing.clean(brief)
    if not (words := fields.slug(title)):
        raise UsageError(f"a {kind} needs a word or two")
    front: Values = {
        "type": kind,
        "session": f"[[{origin.session}]]" if origin.session else None,
        "conversation": origin.conversation or None,
        "project": origin.project or None,
        "repos": origin.repos or None,
        "date": fields.now(),
    }
    if kind == "finding":
        values = {"severity": artifacts.USUAL_SEVERITY, "status": "open", **values}
    text = changes.with_fields(f"# {title}\n" + (f"\n{brief}\n" if brief else ""), front)
    text = with_values(text, kind, values)
    # The kind in front keeps it from taking the links of a session or task with the same words.
    stem = "-".join([kind, *words.split("-")[:NAME_WORDS]])
    with writing.locked(vault):
        resolver = Resolver(vault)
        names = (f"{stem}-{number}" if number > 1 else stem for number in count(1))
        name = next(name for name in names if not resolver.by_name(name) and not resolver.in_archive(name))
        writing.create(vault, path := os.path.join(artifacts.folder(vault, kind), f"{name}.md"), text)
    return path


def with_values(text: str, kind: str, values: Values) -> str:
    new = {key: _checked(kind, key, value) if value else value for key, value in values.items()}
    if kind == "finding" and (new.get("resolved_by") or new.get("triage") == "skip"):
        new.setdefault("status", "resolved")
    for key in PROSE[kind]:
        if key in new:
            text = _with_prose(text, key.replace("_", " ").capitalize(), new.pop(key) or [])
    return changes.with_fields(text, {**new, "updated": new.get("updated") or fields.now()})


def by_title(vault: Vault, title: str) -> Artifact | None:
    """The brief gives titles, not names."""
    wanted = fields.slug(title)
    found = [each for each in artifacts.listed(vault) if wanted and fields.slug(each.title) == wanted]
    # Long titles share a slug if they begin alike.
    found = [each for each in found if each.title.casefold() == title.casefold()] or found
    if len(found) > 1:
        names = " or ".join(sorted(each.name for each in found))
        raise DecisionNeeded(f"{len(found)} artifacts have that title. Which do you mean, {names}?")
    return found[0] if found else None


def _checked(kind: str, key: str, value: str | list[str]) -> str | list[str]:
    if not isinstance(value, str):
        return value
    if key == "severity" and kind == "finding":
        if severity := artifacts.severity_of(value):
            return severity
        known = ", ".join(f"{code} ({word})" for code, word in artifacts.SEVERITIES.items())
        raise UsageError(f"the severity must be one of {known}, not {value!r}")
    if key == "status" and kind == "finding":
        return fields.check_status(artifacts.finding_status(value), artifacts.FINDING_STATUSES)
    if key in CHOICES:
        if (choice := fields.slug(value).replace("-", "_")) not in CHOICES[key]:
            raise UsageError(f"the {key} must be one of {', '.join(CHOICES[key])}, not {value!r}")
        return choice
    return value


def _with_prose(text: str, title: str, entries: str | list[str]) -> str:
    cleaned = map(writing.clean, [entries] if isinstance(entries, str) else entries)
    return edit.set_section(text, title, "\n".join(edit.item(entry) for entry in cleaned if entry))
