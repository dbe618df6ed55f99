"""settings.yaml: the project's recipients and threshold. Anyone may edit it, so it decides nothing alone."""

from typing import Any, NamedTuple

from clew.errors import ClewError
from clew.stash import shelf, yaml_edit

DEFAULT_THRESHOLD = 8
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
    text = shelf.read(root, shelf.SETTINGS) or _NEW
    values = yaml_edit.parse(text)
    threshold, keys = values.get("stash_count_threshold") or str(DEFAULT_THRESHOLD), values.get("keys") or []
    if not isinstance(threshold, str) or not threshold.isdecimal():
        raise ClewError(f"{shelf.SETTINGS}: stash_count_threshold must be a whole number")
    if not isinstance(keys, list) or not all(map(_is_key, keys)):
        raise ClewError(f"{shelf.SETTINGS}: keys must be a list, and each entry must have a public_key")
    found = [
        Key(without_comment(key["public_key"]), *(key.get(name, "") for name in Key._fields[1:]))
        for key in keys
    ]
    return Settings(text, int(threshold), found)


def without_comment(public_key: str) -> str:
    """An SSH key's comment is usually its owner's address."""
    return " ".join(public_key.split()[:2])


def with_key(text: str, key: Key) -> str:
    return yaml_edit.with_entry(text, "keys", key._asdict())


def without_key(text: str, public_key: str) -> str:
    return yaml_edit.without_entries(
        text, "keys", lambda key: without_comment(key["public_key"]) == public_key
    )


def with_stash(text: str, name: str, mode: str) -> str:
    """`mode` tells of the latest stash. It is a record, and never the default for the next."""
    text = yaml_edit.with_value(text, "mode", mode)
    return yaml_edit.with_entry(text, "unencrypted_stashes", name) if mode == UNENCRYPTED else text


def _is_key(entry: Any) -> bool:
    is_entry = isinstance(entry, dict) and bool(entry.get("public_key"))
    return is_entry and all(isinstance(entry.get(name, ""), str) for name in Key._fields)
