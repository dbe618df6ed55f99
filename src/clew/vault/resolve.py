"""Where a link leads."""

import os
from collections.abc import Sequence
from functools import cached_property
from itertools import takewhile
from unicodedata import normalize

from clew.vault import fields, notes
from clew.vault.catalog import SESSION_FILE
from clew.vault.fields import is_conflict_copy
from clew.vault.registry import ARCHIVE, PROJECTS, TASKS, TEMPLATES, Vault

# Of the files that share a name, the lowest rank has it. A promoted task yields to its session.
FILE_NAME, PLAIN_NAME, TASK, ARCHIVED = range(4)
SUGGESTIONS = 3
_INDEX = "/" + SESSION_FILE.removesuffix(".md")


def key(name: str) -> str:
    """What the spellings of a name or path share."""
    return (name.lower() if name.isascii() else normalize("NFC", name).casefold()).removesuffix(".md")


def is_archived(path: str) -> bool:
    return f"/{ARCHIVE}/" in path


class Resolver:
    """One look at one vault. Paths are relative to its root, and nothing is read until it is needed."""

    def __init__(self, vault: Vault) -> None:
        self.vault = vault
        self._sessions = vault.sessions + "/"
        self._settled: dict[str, str | None] = {}  # the targets that mean the same in every note

    @cached_property
    def files(self) -> list[str]:
        return notes.walk(self.vault)

    @cached_property
    def notes(self) -> dict[str, notes.Note]:
        return notes.read(self.vault, notes.among(self.files), whole=True)

    def find(self, target: str, source: str = "") -> str | None:
        """The file that `[[target]]` leads to when it stands in the note `source`."""
        if target in self._settled:
            return self._settled[target]
        wanted = key(target)
        found = self.by_name(wanted, source) or self.by_alias(wanted) or self.in_archive(wanted, source)
        if "/" not in wanted and len(self._names.get(wanted, ())) < 2:
            self._settled[target] = found
        elif found == source and source.startswith(self._sessions):  # a session names its task by their slug
            tasks = (path for _, path in self._names.get(wanted, ()) if path.startswith(TASKS + "/"))
            return next(tasks, found)
        return found

    def by_path(self, target: str) -> str | None:
        """The quick way, for a path that is spelled exactly."""
        path = f"{self.vault.root}/{target}"
        found = notes.relative(self.vault, path + ".md")
        return found or (notes.relative(self.vault, path) if "." in target else None)

    def by_name(self, wanted: str, source: str = "", worst: int = TASK) -> str | None:
        """Obsidian's rule: the whole path, else the nearest file whose path ends that way."""
        if "/" not in wanted:
            named = self._names.get(wanted, [])
            if len(named) < 2:
                return named[0][1] if named and named[0][0] <= worst else None
        else:
            if wanted.startswith(("./", "../")):
                wanted = "/" + os.path.normpath(os.path.join(os.path.dirname(key(source)), wanted))
            if exact := self._paths.get(wanted.lstrip("/")):
                return exact
            folder, _, name = wanted.removesuffix(_INDEX).rpartition("/")
            named = self._names.get(name + _INDEX if wanted.endswith(_INDEX) else name, [])
            named = [each for each in named if _is_under(each[1], folder, whole=wanted[0] == "/")]
        near = source[: source.rfind("/") + 1]
        ranked = ((rank, "/" in path, not path.startswith(near), len(path), path) for rank, path in named)
        best = min(ranked, default=None)
        return best[-1] if best and best[0] <= worst else None

    def by_alias(self, wanted: str) -> str | None:
        return self._tier_aliases.get(wanted) or self._aliases.get(wanted)

    def in_archive(self, wanted: str, source: str = "") -> str | None:
        return self.by_name(wanted, source, ARCHIVED)

    def names_of(self, path: str) -> list[str]:
        """The name that a file goes by, then its aliases."""
        aliases = self.notes[path].aliases if path in self.notes else []
        return list(dict.fromkeys(normalize("NFC", name) for name in (self._plain_name(path), *aliases)))

    def _plain_name(self, path: str) -> str:
        folder, _, name = path.rpartition("/")
        is_session = name == SESSION_FILE and folder.startswith(self._sessions)
        return fields.without_glyph(folder.rpartition("/")[2] if is_session else name.removesuffix(".md"))

    @cached_property
    def _paths(self) -> dict[str, str]:
        return {key(path): path for path in self.files}

    @cached_property
    def _names(self) -> dict[str, list[tuple[int, str]]]:
        names: dict[str, list[tuple[int, str]]] = {}
        for path in self.files:
            if path.startswith(TEMPLATES + "/") and path.endswith(".md"):
                continue
            rank = ARCHIVED if is_archived(path) else TASK if path.startswith(TASKS + "/") else FILE_NAME
            name = key(path[path.rfind("/") + 1 :])
            names.setdefault(name, []).append((rank, path))
            if name == "_index":  # there are too many of these to look through
                names.setdefault(key("/".join(path.split("/")[-2:])), []).append((rank, path))
            if (name == "_index" or not name.isascii()) and (plain := key(self._plain_name(path))) != name:
                names.setdefault(plain, []).append((max(rank, PLAIN_NAME), path))
        return names

    @cached_property
    def _tier_aliases(self) -> dict[str, str]:
        """Those of MOCs and projects come first. They are most of what is asked for, and few to read."""
        folders = (f"{self.vault.mocs}/", f"{PROJECTS}/")
        paths = [path for path in self.files if path.startswith(folders) and not is_archived(path)]
        return _by_alias(notes.read(self.vault, notes.among(paths)))

    @cached_property
    def _aliases(self) -> dict[str, str]:
        return _by_alias(self.notes)


def _by_alias(read: dict[str, notes.Note]) -> dict[str, str]:
    aliases: dict[str, str] = {}
    for path in sorted(read, key=is_archived):
        if not is_conflict_copy(path):
            for alias in read[path].aliases:
                aliases.setdefault(key(alias), path)
    return aliases


def _is_under(path: str, folder: str, whole: bool) -> bool:
    """A link into a folder still holds once its file is in that folder's archive."""
    actual = f"/{key(path)}".removesuffix(_INDEX).rpartition("/")[0]
    places = (actual, f"{actual}/".replace(f"/{ARCHIVE}/", "/")[:-1])
    return folder in places if whole else not folder or any(each.endswith("/" + folder) for each in places)


def lookup(resolvers: Sequence[Resolver], target: str) -> tuple[Resolver, str] | None:
    """A name from the command line. Each way of finding it is tried in every vault before the next."""
    for way in (Resolver.by_path, Resolver.by_name, Resolver.by_alias, Resolver.in_archive):
        for resolver in resolvers:
            if path := way(resolver, target if way is Resolver.by_path else key(target)):
                return resolver, path
    return None


def suggest(resolvers: Sequence[Resolver], target: str) -> list[str]:
    """Names that hold the target, then those that it holds, then those that begin most like it."""
    wanted = key(target.rpartition("/")[2])
    ranked = []
    for name in {name for each in resolvers for path in each.notes for name in each.names_of(path)}:
        known = key(name)
        shared = sum(takewhile(bool, map(str.__eq__, wanted, known)))
        if known and (wanted in known or known in wanted or shared >= 2):
            ranked.append((wanted not in known, known not in wanted, -shared, len(name), name))
    return [each[-1] for each in sorted(ranked)[:SUGGESTIONS]]
