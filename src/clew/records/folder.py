"""A repository's `.chamnan` folder and its settings. Whoever can commit controls it, so no link is followed."""

import json
import os
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from clew import files, git
from clew.errors import ClewError

NAME = ".chamnan"
SESSIONS, STATE, CONFIG = "sessions", "STATE.md", "config.json"
# Far more than any handover, and little enough to parse while a conversation starts.
MAX_CHARACTERS, MAX_LINES = 250_000, 4000
_MARKS_OF_A_ROOT = (NAME, ".git", ".hg", ".svn")
_NOT_RECORDS = ("readme.md", "template.md")


class Config(NamedTuple):
    resume: bool = True
    state: bool = True
    session_retention_days: int = 30
    problem: str = ""  # why a default stands in for what the file says


class Folder(NamedTuple):
    root: str  # the folder that holds it, or would

    def path(self, *parts: str) -> str:
        return files.unlinked(self.root, NAME, *parts)

    @property
    def exists(self) -> bool:
        path = os.path.join(self.root, NAME)
        return os.path.isdir(path) and not os.path.islink(path)

    def has(self, name: str) -> bool:
        path = os.path.join(self.root, NAME, name)
        return os.path.isfile(path) and not os.path.islink(path)

    def reaches_teammates(self, name: str) -> bool:
        """Whether `git add` would take that record."""
        listing = ("ls-files", "--cached", "--others", "--exclude-standard", "--", f":(literal){name}")
        try:
            return bool(git.run(self.path(SESSIONS), *listing))
        except git.GitError:
            return False

    def names(self) -> list[str]:
        """The records' file names, in no order."""
        try:
            with os.scandir(self.path(SESSIONS)) as entries:
                plain = [entry.name for entry in entries if entry.is_file(follow_symlinks=False)]
        except (OSError, ClewError):
            return []
        return [
            name
            for name in plain
            if (lower := name.lower()).endswith(".md") and name[0] != "." and lower not in _NOT_RECORDS
        ]

    def texts(self) -> Iterator[tuple[str, str]]:
        """Each record that can be read, by name, the newest first."""
        sessions = os.path.join(self.root, NAME, SESSIONS)
        for name in sorted(self.names(), reverse=True):
            with suppress(OSError, ClewError):
                yield name, files.read(os.path.join(sessions, name))

    def config(self) -> Config:
        where = f"{NAME}/{CONFIG}"
        try:
            given = json.loads(files.encode(files.read_if_present(self.path(CONFIG)) or "{}"))
        except (OSError, ClewError, ValueError, RecursionError) as error:
            return Config(problem=f"{where} cannot be read ({error}), so the defaults apply")
        if not isinstance(given, dict):
            return Config(problem=f"{where} is not a JSON object, so the defaults apply")
        config = Config()
        for key in ("resume", "state", "session_retention_days"):
            default = getattr(config, key)
            # People quote their values, and write 0 for false.
            word = str(given.get(key, default)).strip().lower().removesuffix(".0")
            if isinstance(default, bool) and word in ("true", "1", "false", "0"):
                config = config._replace(**{key: word in ("true", "1")})  # type: ignore[arg-type]
            elif not isinstance(default, bool) and word.isdecimal() and len(word) < 20:
                config = config._replace(session_retention_days=int(word))
            else:
                problem = f"{where}: {key} cannot be {word[:40]!r}, so it counts as {json.dumps(default)}"
                config = config._replace(problem=problem)
        return config


def locate(cwd: str) -> Folder:
    start = folder = os.path.realpath(cwd)
    while not any(os.path.lexists(os.path.join(folder, mark)) for mark in _MARKS_OF_A_ROOT):
        if folder == "/":
            return Folder(start)
        folder = os.path.dirname(folder)
    return Folder(folder)


def unreadable(text: str) -> str:
    """Why a file of the folder is not parsed, if it is not."""
    if "\0" in text:
        return "it is not UTF-8 text; save it as UTF-8"
    if len(text) > MAX_CHARACTERS or text.count("\n") > MAX_LINES:
        return f"it has more than {MAX_CHARACTERS:,} characters or {MAX_LINES:,} lines; shorten it"
    return "its lines end in a bare CR; save it with LF or CRLF" if "\r" in text and "\n" not in text else ""
