"""settings.yaml: the project's recipients and threshold. Anyone may edit it, so it decides nothing alone."""

import textwrap
from contextlib import suppress
from typing import Any, NamedTuple

import yaml

from clew.errors import ClewError
from clew.markdown import edit
from clew.stash import shelf

PATH = f"{shelf.FOLDER}/settings.yaml"
DEFAULT_THRESHOLD = 8
MAX_BYTES = 1 << 18
ENCRYPTED, UNENCRYPTED = "encrypted", "unencrypted"
_NEW = f"""\
# Settings for session stashes. This file is public: it holds no secret key and no command.
stash_count_threshold: {DEFAULT_THRESHOLD}
"""


class Key(NamedTuple):
    public_key: str
    confirmed_source: str
    confirmed_on: str


class Settings(NamedTuple):
    text: str
    threshold: int
    keys: list[Key]


def load(root: str) -> Settings:
    text = shelf.read(root, PATH) or _NEW
    values = _parse(text)
    threshold, keys = values.get("stash_count_threshold") or str(DEFAULT_THRESHOLD), values.get("keys") or []
    if not isinstance(threshold, str) or not threshold.isdecimal():
        raise ClewError(f"{PATH}: stash_count_threshold must be a whole number")
    if not isinstance(keys, list) or not all(map(_is_key, keys)):
        raise ClewError(f"{PATH}: keys must be a list, and each entry must have a public_key")
    found = [
        Key(without_comment(key["public_key"]), *(key.get(name, "") for name in Key._fields[1:]))
        for key in keys
    ]
    return Settings(text, int(threshold), found)


def without_comment(public_key: str) -> str:
    """An SSH key's comment is usually its owner's address."""
    return " ".join(public_key.split()[:2])


def with_key(text: str, key: Key) -> str:
    return _with_entry(text, "keys", key._asdict())


def without_key(text: str, public_key: str) -> str:
    keys = _parse(text).get("keys") or []
    kept = [key for key in keys if without_comment(key["public_key"]) != public_key]
    found = _find(text, "keys")
    if kept == keys or not found:
        return text
    if not kept or found[1].flow_style:
        return _with_value(text, "keys", kept)
    for node, key in reversed(list(zip(found[1].value, keys, strict=True))):
        if key not in kept:
            start = text.rfind("\n", 0, text.rfind("-", 0, node.start_mark.index)) + 1
            text = text[:start] + text[_line_end(text, node) :]
    return _checked(text, "keys", kept)


def with_stash(text: str, name: str, mode: str) -> str:
    """`mode` tells of the latest stash. It is a record, and never the default for the next."""
    text = _with_value(text, "mode", mode)
    return _with_entry(text, "unencrypted_stashes", name) if mode == UNENCRYPTED else text


def _parse(text: str) -> dict[str, Any]:
    if len(text) > MAX_BYTES:
        raise ClewError(f"{PATH} is larger than the limit of {MAX_BYTES >> 10} KiB")
    try:
        values = yaml.load(text, yaml.BaseLoader) or {}  # which leaves every value a string
    except (yaml.YAMLError, RecursionError) as error:
        raise ClewError(f"{PATH} is not valid UTF-8 YAML: {error}") from None
    if not isinstance(values, dict):
        raise ClewError(f"{PATH} must hold `name: value` lines")
    return values


def _is_key(entry: Any) -> bool:
    is_entry = isinstance(entry, dict) and bool(entry.get("public_key"))
    return is_entry and all(isinstance(entry.get(name, ""), str) for name in Key._fields)


def _find(text: str, name: str) -> tuple[Any, Any] | None:
    """The nodes of a top-level name and its value, which know where in the text they are."""
    top = yaml.compose(text, yaml.BaseLoader)
    return next((pair for pair in top.value if pair[0].value == name), None) if top else None


def _end(node: Any) -> int:
    """A block's own end lies beyond the comments that follow it."""
    if isinstance(node, yaml.CollectionNode) and not node.flow_style:
        return _end(node.value[-1][1] if isinstance(node, yaml.MappingNode) else node.value[-1])
    return int(node.end_mark.index)


def _line_end(text: str, node: Any) -> int:
    return text.find("\n", _end(node) - 1) + 1 or len(text)


def _dump(value: Any) -> str:
    return yaml.safe_dump(value, sort_keys=False, allow_unicode=True, width=10_000).rstrip("\n")


def _with_value(text: str, name: str, value: Any) -> str:
    if _parse(text).get(name) == value:
        return text
    lines = _dump({name: value}).replace("\n", "\n  ")
    if found := _find(text, name):
        return _checked(edit.splice(text, found[0].start_mark.index, _end(found[1]), lines), name, value)
    return _checked(edit.splice_lines(text, len(text), len(text), lines), name, value)


def _with_entry(text: str, name: str, entry: Any) -> str:
    found, entries = _find(text, name), [*(_parse(text).get(name) or ()), entry]
    if not found or not isinstance(found[1], yaml.SequenceNode) or found[1].flow_style:
        return _with_value(text, name, entries)
    end, lines = _line_end(text, found[1]), textwrap.indent(_dump([entry]), " " * found[1].start_mark.column)
    return _checked(edit.splice_lines(text, end, end, lines), name, entries)


def _checked(edited: str, name: str, value: Any) -> str:
    with suppress(ClewError):
        if _parse(edited).get(name) == value:
            return edited
    raise ClewError(f"cannot set {name} in {PATH} as it is laid out; write it as plain `name: value` lines")
