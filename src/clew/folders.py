"""Listing folders that need not exist."""

import os
from collections.abc import Iterator


def files_in(folder: str, suffix: str = ".jsonl", since: float = 0) -> list[str]:
    """The folder's files with that suffix, changed since then."""
    try:
        with os.scandir(folder) as entries:
            return sorted(
                entry.path
                for entry in entries
                if entry.name.endswith(suffix) and entry.is_file() and entry.stat().st_mtime >= since
            )
    except (FileNotFoundError, NotADirectoryError):
        return []


def folders_in(folder: str, prefix: str = "") -> list[str]:
    try:
        with os.scandir(folder) as entries:
            return sorted(entry.path for entry in entries if entry.name.startswith(prefix) and entry.is_dir())
    except (FileNotFoundError, NotADirectoryError):
        return []


def files_under(folder: str, suffix: str = ".jsonl") -> Iterator[str]:
    """Likewise at any depth, parents' files first."""
    for parent, children, _ in os.walk(folder):
        children.sort()
        yield from files_in(parent, suffix)
