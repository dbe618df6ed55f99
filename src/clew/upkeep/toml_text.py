"""Editing TOML so that a deletion undoes an insertion byte for byte. The same functions as `json_text`."""

import re
import tomllib
from collections.abc import Callable
from contextlib import suppress
from functools import reduce
from operator import getitem
from typing import Any

import tomlkit
from tomlkit.container import Container
from tomlkit.items import Table

from clew import settings
from clew.upkeep.json_text import Keys

BOM = "\ufeff"
_DOOMED = "clew removes this header"


def load(text: str) -> Any:
    return settings.parse_toml(text)


def put(text: str, keys: Keys, value: Any) -> str:
    """Set the value at `keys`, whose parent exists. A new table goes at the end of the file."""

    def change(body: str) -> str:
        parent = reduce(getitem, keys[:-1], load(body))
        if isinstance(value, dict) and isinstance(parent, dict) and keys[-1] not in parent:
            nested: Any = reduce(lambda inner, key: {key: inner}, reversed(keys), value)
            appended = body + "\n" * bool(body) + tomlkit.dumps(nested)
            with suppress(tomllib.TOMLDecodeError):  # an inline table cannot be added to from outside
                load(appended)
                return appended
        document: Any = tomlkit.parse(body)
        container = reduce(getitem, keys[:-1], document)
        if isinstance(container, list) and keys[-1] == len(container):
            container.append(value)
        else:
            container[keys[-1]] = value
        return tomlkit.dumps(document)

    return _edited(text, change)


def delete(text: str, keys: Keys) -> str:
    """Take out the value at `keys`.

    tomlkit counts the comments above one table as the end of the table before, and would delete them with
    it. So tables are emptied, and then only their header lines go.
    """

    def change(body: str) -> str:
        document: Any = tomlkit.parse(body)
        _doom(document, keys)
        return re.sub(rf"(?m)^\n?.*# {_DOOMED}\n", "", tomlkit.dumps(document))

    return _edited(text, change)


def _doom(container: Any, keys: Keys) -> None:
    """Goes by the tables as they stand in the file, since the parts of one may lie apart."""
    if not isinstance(container, Container):
        del reduce(getitem, keys[:-1], container)[keys[-1]]
        return
    for key, item in list(container.body):
        if key is None or (keys and key.key != keys[0]):
            continue
        if isinstance(item, Table):
            _doom(item.value, keys[1:])
            if not keys[1:]:
                item.comment(_DOOMED)
        elif keys[1:]:
            _doom(item, keys[1:])
        else:
            container.remove(key)


def hollow(text: str, keys: Keys) -> str | None:
    """Empty text if the container at `keys` has nothing in it: tomlkit keeps its spelling."""
    if not keys:
        return None if text.strip() else text
    return None if reduce(getitem, keys, load(text)) else ""


def respell(text: str, keys: Keys, spelling: str) -> str:
    return text if keys else spelling


def _edited(text: str, change: Callable[[str], str]) -> str:
    """Keep the file's BOM, line ends and missing last newline out of the way of `change`."""
    body = text.removeprefix(BOM)
    crlf = body.count("\r\n") == body.count("\n") > 0
    if crlf:
        body = body.replace("\r\n", "\n")
    unended = bool(body) and not body.endswith("\n")
    body = change(body + "\n" * unended)
    if unended:
        body = body.removesuffix("\n")
    return BOM * text.startswith(BOM) + (body.replace("\n", "\r\n") if crlf else body)
