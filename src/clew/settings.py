"""Where clew keeps things, and the optional config.toml."""

import os
from typing import Any, TypeVar

from clew.errors import ClewError

T = TypeVar("T")

KEYS = ("budget", "exclude", "search", "team", "team_wait_ms")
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
    import tomllib

    try:
        with open(path, encoding="utf-8-sig") as file:
            return tomllib.loads(file.read())
    except ValueError as error:
        raise ClewError(f"{path} is not valid UTF-8 TOML: {error}") from None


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
