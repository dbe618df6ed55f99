"""Changing one value of settings.yaml, while its comments, layout and line ends stay."""

import textwrap
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import yaml

from clew.errors import ClewError
from clew.markdown import edit
from clew.stash.shelf import SETTINGS

MAX_BYTES = 1 << 18


def parse(text: str) -> dict[str, Any]:
    if len(text) > MAX_BYTES:
        raise ClewError(f"{SETTINGS} is larger than the limit of {MAX_BYTES >> 10} KiB")
    try:
        values = yaml.load(text, yaml.BaseLoader) or {}  # which leaves every value a string
    except (yaml.YAMLError, RecursionError) as error:
        raise ClewError(f"{SETTINGS} is not valid UTF-8 YAML: {error}") from None
    if not isinstance(values, dict):
        raise ClewError(f"{SETTINGS} must hold `name: value` lines")
    return values


def with_value(text: str, name: str, value: Any) -> str:
    if parse(text).get(name) == value:
        return text
    lines = _dump({name: value}).replace("\n", "\n  ")
    if found := _find(text, name):
        return _checked(edit.splice(text, found[0].start_mark.index, _end(found[1]), lines), name, value)
    return _checked(edit.splice_lines(text, len(text), len(text), lines), name, value)


def with_entry(text: str, name: str, entry: Any) -> str:
    found, entries = _find(text, name), [*(parse(text).get(name) or ()), entry]
    if not found or not isinstance(found[1], yaml.SequenceNode) or found[1].flow_style:
        return with_value(text, name, entries)
    end, lines = _line_end(text, found[1]), textwrap.indent(_dump([entry]), " " * found[1].start_mark.column)
    return _checked(edit.splice_lines(text, end, end, lines), name, entries)


def without_entries(text: str, name: str, is_dropped: Callable[[Any], bool]) -> str:
    found, entries = _find(text, name), parse(text).get(name) or []
    kept = [entry for entry in entries if not is_dropped(entry)]
    if kept == entries or not found:
        return text
    if not kept or found[1].flow_style:
        return with_value(text, name, kept)
    for node, entry in reversed(list(zip(found[1].value, entries, strict=True))):
        if is_dropped(entry):
            start = text.rfind("\n", 0, text.rfind("-", 0, node.start_mark.index)) + 1
            text = text[:start] + text[_line_end(text, node) :]
    return _checked(text, name, kept)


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


def _checked(edited: str, name: str, value: Any) -> str:
    with suppress(ClewError):
        if parse(edited).get(name) == value:
            return edited
    raise ClewError(
        f"cannot set {name} in {SETTINGS} as it is laid out; write it as plain `name: value` lines"
    )
