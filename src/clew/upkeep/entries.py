"""Keeping clew's entries in a settings file that is the person's, and taking them out again."""

import hashlib
import json
import re
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from clew import files
from clew.errors import ClewError
from clew.harnesses.protocol import Entry
from clew.upkeep import json_text, toml_text
from clew.upkeep.json_text import Keys

_ABSENT = object()


class Origin(NamedTuple):
    """What exact removal must know of a file as clew found it. Nothing here reveals its content."""

    digest: str = ""  # empty if there was no file
    hollows: Sequence[tuple[Keys, str]] = ()  # containers that were there but empty, and their spelling


class Document:
    """The text of a JSON or TOML file, and the data that it means."""

    def __init__(self, path: str, text: str) -> None:
        self.path = path
        self._syntax = toml_text if path.endswith(".toml") else json_text
        self._become(text)

    def _become(self, text: str) -> None:
        try:
            self.data = self._syntax.load(text)
        except ValueError as error:
            kind = "TOML" if self._syntax is toml_text else "JSON"
            raise ClewError(f"{self.path} is not valid UTF-8 {kind} ({error}); mend it first") from None
        self.text = text

    def get(self, keys: Keys, kind: type = object) -> Any:
        value = self.data
        if keys:
            parent = self.get(keys[:-1], dict if isinstance(keys[-1], str) else list)
            if parent is _ABSENT or (isinstance(parent, dict) and keys[-1] not in parent):
                return _ABSENT
            value = parent[keys[-1]]
        if not isinstance(value, kind):
            place = ".".join(map(str, keys)) or "the top level"
            raise ClewError(
                f"{self.path}: {place} should be a {'list' if kind is list else 'table'}; mend it first"
            )
        return value

    def items(self, keys: Keys) -> list[Any]:
        found = self.get(keys, list)
        return [] if found is _ABSENT else list(found)

    def put(self, keys: Keys, value: Any) -> None:
        if self.get(keys[:-1]) is _ABSENT:
            self.put(keys[:-1], {keys[-1]: value} if isinstance(keys[-1], str) else [value])
        else:
            self._become(self._syntax.put(self.text, keys, value))

    def delete(self, keys: Keys) -> None:
        if self.get(keys) is not _ABSENT:
            self._become(self._syntax.delete(self.text, keys))

    def hollow(self, keys: Keys) -> str | None:
        value = self.get(keys)
        spelling: str | None = self._syntax.hollow(self.text, keys) if value in ({}, []) else None
        return spelling

    def respell(self, keys: Keys, spelling: str) -> None:
        self._become(self._syntax.respell(self.text, keys, spelling))


def hook_commands(value: Any) -> Iterator[str]:
    """The strings anywhere in `value` that run clew's hook. That is how clew knows its own, of any age."""
    if isinstance(value, str) and re.search(r"""(?<![\w.-])clew['"]? hook """, value):
        yield value
    elif isinstance(value, dict | list):
        for inner in value.values() if isinstance(value, dict) else value:
            yield from hook_commands(inner)


def origin(path: str, text: str | None, entries: Sequence[Entry]) -> Origin:
    if text is None:
        return Origin()
    document = Document(path, text)
    spellings = ((keys, document.hollow(keys)) for keys in _containers(entries))
    return Origin(_digest(text), [(keys, spelling) for keys, spelling in spellings if spelling is not None])


def reconcile(path: str, text: str, old: Sequence[Entry], new: Sequence[Entry], found: Origin) -> str:
    """The text with the entries `new` in place of `old`. Empty if nothing is left of a file that clew made."""
    document = Document(path, text)
    for keys in dict.fromkeys(entry.keys for entry in (*old, *new) if entry.in_list):
        _settle_list(document, keys, _values(old, keys), _values(new, keys))
    for entry in new:
        if not entry.in_list:
            _settle_value(document, entry, _values(old, entry.keys))
    gone = [entry for entry in old if not entry.in_list and not _values(new, entry.keys)]
    for entry in filter(_names_clew, gone):
        document.delete(entry.keys)
    if document.text == text:
        return text
    _prune(document, old, found)

    # An entry such as `"version": 1` may by now serve the person's own, so it goes only if nothing else changed.
    without = Document(path, document.text)
    for entry in gone:
        without.delete(entry.keys)
    _prune(without, old, found)
    return without.text if not without.text or _digest(without.text) == found.digest else document.text


def _digest(text: str) -> str:
    return hashlib.sha256(files.encode(text)).hexdigest()


def _names_clew(entry: Entry) -> bool:
    return "clew" in json.dumps([entry.keys, entry.value])


def _values(entries: Sequence[Entry], keys: Keys) -> list[Any]:
    return [entry.value for entry in entries if entry.keys == keys]


def _containers(entries: Sequence[Entry]) -> list[tuple[str, ...]]:
    """Those that the entries lie in, innermost first."""
    around = {entry.keys[:depth] for entry in entries for depth in range(len(entry.keys) + entry.in_list)}
    return sorted(around, key=lambda keys: (-len(keys), keys))


def _settle_list(document: Document, keys: Keys, old: list[Any], new: list[Any]) -> None:
    """Others' items keep their positions where they can, since a harness may trust a hook by its position."""
    missing, stale = list(new), []
    for index, item in enumerate(document.items(keys)):
        if item in missing:
            missing.remove(item)
        elif item in old or any(hook_commands(item)):
            stale.append(index)
    for index in reversed(stale):
        if shared := _in_shared_group(document.get((*keys, index))):
            for inner in reversed(shared):
                document.delete((*keys, index, *inner))
        elif missing:
            document.put((*keys, index), missing.pop())
        else:
            document.delete((*keys, index))
    for value in missing:
        document.put((*keys, len(document.items(keys))), value)


def _in_shared_group(group: Any) -> list[Keys]:
    """Where clew's hooks are in a group to which the person has added their own."""
    for key, hooks in group.items() if isinstance(group, dict) else ():
        if isinstance(hooks, list):
            ours: list[Keys] = [(key, index) for index, hook in enumerate(hooks) if any(hook_commands(hook))]
            if 0 < len(ours) < len(hooks):
                return ours
    return []


def _settle_value(document: Document, entry: Entry, old: list[Any]) -> None:
    current = document.get(entry.keys)
    if current is not _ABSENT and not _names_clew(entry):
        return
    if not (isinstance(current, dict) and isinstance(entry.value, dict)):
        if current != entry.value:
            document.put(entry.keys, entry.value)
        return
    # Key by key, so that what the person added to clew's table stays.
    for key, value in entry.value.items():
        if current.get(key) != value:
            document.put((*entry.keys, key), value)
    for key in {key for earlier in old if isinstance(earlier, dict) for key in earlier} - entry.value.keys():
        document.delete((*entry.keys, key))


def _prune(document: Document, entries: Sequence[Entry], found: Origin) -> None:
    """Take out the containers that clew made and has now emptied."""
    spellings = {tuple(keys): spelling for keys, spelling in found.hollows}
    for keys in _containers(entries):
        if document.hollow(keys) is None:
            continue
        if keys in spellings:
            document.respell(keys, spellings[keys])
        elif keys:
            document.delete(keys)
        elif not found.digest:
            document.respell(keys, "")
