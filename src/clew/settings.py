"""Where clew keeps things, and the optional config.toml."""

import os
import re
from collections.abc import Callable
from typing import Any, TypeVar

from clew.errors import ClewError

T = TypeVar("T")

KEYS = ("budget", "exclude", "search", "team", "team_wait_ms")
MAX_TOML_CHARACTERS = 1_000_000
DEEPEST = 50
TOO_DEEP = f"it is nested more than {DEEPEST} levels deep"
# tomllib needs memory in the square of a dotted key's length.
_DEEP_KEY = (
    r"""(?m)(?:^|[{,])[ \t\[]*+(?:(?:[\w-]++|"(?:[^"\\\n]|\\.)*+"|'[^'\n]*+')[ \t]*+\.[ \t]*+)"""
    f"{{{DEEPEST}}}"
)
# Whatever starts clew with a thinned environment must pass these on, or it would see other stores.
LOCATING_VARIABLES = (
    "CLEW_HOME",
    "VAULTMEM_CONFIG",
    "VAULTMEM_VAULT",
    "XDG_CACHE_HOME",
    "XDG_CONFIG_HOME",
    "XDG_DATA_HOME",
)


def folder_from(variable: str, default: str) -> str:
    return os.path.abspath(os.path.expanduser(os.environ.get(variable) or default))


def _own_folder(name: str, variable: str, default: str) -> str:
    if os.environ.get("CLEW_HOME"):
        return os.path.join(folder_from("CLEW_HOME", ""), name)
    return os.path.join(folder_from(variable, default), "clew")


def data_dir() -> str:
    return _own_folder("data", "XDG_DATA_HOME", "~/.local/share")


def cache_dir() -> str:
    return _own_folder("cache", "XDG_CACHE_HOME", "~/.cache")


def config_dir() -> str:
    return _own_folder("config", "XDG_CONFIG_HOME", "~/.config")


def config_path() -> str:
    return os.path.join(config_dir(), "config.toml")


def read_toml(path: str) -> dict[str, Any]:
    """The file's tables, or none if there is no such file."""
    if not os.path.exists(path):
        return {}
    try:
        with open(path, encoding="utf-8") as file:
            return parse_toml(file.read(MAX_TOML_CHARACTERS + 1))
    except ValueError as error:
        raise ClewError(f"{path} is not valid UTF-8 TOML: {error}") from None


def parse_toml(text: str) -> dict[str, Any]:
    """Raises ValueError, also for text that is past the limits."""
    import tomllib

    if len(text) > MAX_TOML_CHARACTERS:
        raise ValueError(f"it is longer than the limit of {MAX_TOML_CHARACTERS:,} characters")
    if text.count(".") >= DEEPEST and re.search(_DEEP_KEY, text):
        raise ValueError(TOO_DEEP)
    if "\\u0000" in text or "\\U00000000" in text:
        raise ValueError("it spells a NUL character, which no path or name can hold")
    return parse_shallow(tomllib.loads, text.removeprefix("\ufeff"))


def parse_shallow(parse: Callable[[str], T], text: str) -> T:
    """What `parse` makes of the text, or a ValueError if that is too deep to be walked by recursion."""
    try:
        data = parse(text)
    except RecursionError:
        raise ValueError(TOO_DEEP) from None
    level: list[Any] = [data]
    for _ in range(DEEPEST + 1):
        containers = [each for each in level if isinstance(each, dict | list)]
        if not containers:
            return data
        level = [
            inner for each in containers for inner in (each.values() if isinstance(each, dict) else each)
        ]
    raise ValueError(TOO_DEEP)


def get(*keys: str, default: T) -> T:
    """The setting at `keys`, which must have the type of its default."""
    value: Any = _checked(read_toml(config_path()))
    for key in keys:
        if not isinstance(value, dict):
            raise ClewError(f"{config_path()}: {'.'.join(keys)} must be inside a table")
        if key not in value:
            return default
        value = value[key]
    if not isinstance(value, type(default)):
        kind = {dict: "table", list: "list", str: "string", int: "whole number", bool: "boolean"}
        raise ClewError(f"{config_path()}: {'.'.join(keys)} must be a {kind[type(default)]}")
    return value


def _checked(config: dict[str, Any]) -> dict[str, Any]:
    """A misspelt or misplaced `exclude` would otherwise exclude nothing, in silence."""
    for key, value in config.items():
        if key not in KEYS:
            raise ClewError(f"{config_path()}: there is no setting {key!r}; there are {', '.join(KEYS)}")
        if isinstance(value, dict) and (misplaced := value.keys() & {"budget", "exclude", "team_wait_ms"}):
            raise ClewError(f"{config_path()}: {min(misplaced)} must stand above the first [table]")
    return config
