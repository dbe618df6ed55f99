"""What is wrong in the registry, by line. It is held to the subset of TOML that vaultmem can read too."""

import os
import re
from collections.abc import Iterator
from itertools import permutations
from typing import NamedTuple

from clew import files
from clew.errors import ClewError
from clew.vault import registry

DEFAULTS_KEYS = {"vault", "limit", "directive_file", *registry.OVERRIDES}
# `description`, `jev` and `judge` mean something to vaultmem alone.
VAULT_KEYS = {"path", "description", "jev", "judge", *registry.Vault._fields} - {"id", "root"}


class Problem(NamedTuple):
    line: int  # 0 where no one line is at fault
    reason: str


def check() -> list[Problem]:
    problems: list[Problem] = []
    try:
        problems += _lint_lines((files.read_if_present(registry.path()) or "").removeprefix("\ufeff"))
        problems += _lint_places(registry.load())
    except ClewError as error:
        line = re.search(r"\(at line (\d+),", str(error))
        problems.append(Problem(int(line[1]) if line else 0, str(error).removeprefix(f"{registry.path()}: ")))
    return problems


def _lint_lines(text: str) -> Iterator[Problem]:
    keys: set[str] | None = set()  # those that the current section allows, or None for any
    for number, line in enumerate(map(str.strip, text.split("\n")), 1):
        reason = ""
        if line.startswith("["):
            keys, reason = _section(line.partition("#")[0].strip())
        elif pair := re.fullmatch(r"([\w.-]+)\s*=\s*(.*)", line):
            known = keys is None or pair[1] in keys
            reason = _value(pair[2]) if known else f"unknown key {pair[1]!r}"
        elif line and not line.startswith("#"):
            reason = "not a key = value line"
        if reason:
            yield Problem(number, reason)


def _section(header: str) -> tuple[set[str] | None, str]:
    if header.startswith("[["):
        return None, "array-of-tables is not allowed; give each vault a [vault.ID] section"
    if header == "[defaults]":
        return DEFAULTS_KEYS, ""
    if match := re.fullmatch(r"\[(vault|ext)\.[A-Za-z0-9_-]+\]", header):
        return VAULT_KEYS if match[1] == "vault" else None, ""
    return None, f"unknown or nested section {header}"


def _value(value: str) -> str:
    if re.fullmatch(r'("[^"]*"|-?\d+|true|false)\s*(#.*)?', value):
        return ""
    if value.startswith('"'):
        return "unterminated string" if value.count('"') == 1 else "text follows the closing quote"
    if value.startswith(("[", "{")):
        return 'arrays/inline-tables are not allowed; write a list as "a,b"'
    return "unquoted string value; put it between double quotes"


def _lint_places(loaded: registry.Registry) -> Iterator[Problem]:
    if loaded.directive_file and not os.path.isfile(loaded.directive_file):
        yield Problem(0, f"directive_file {loaded.directive_file} does not exist")
    for inner, outer in permutations(loaded.vaults, 2):
        if files.is_within(os.path.realpath(inner.root), os.path.realpath(outer.root)):
            yield Problem(0, f"vault {inner.id} lies within vault {outer.id}, which can read all its notes")
