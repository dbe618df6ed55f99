"""Where stashes lie in a repository. Every brief asks, so this imports nothing heavy."""

import os
import re
from typing import NamedTuple

from clew import files, git
from clew.errors import ClewError
from clew.git import Repo

FOLDER = "docs/session-stash"
SETTINGS = f"{FOLDER}/settings.yaml"
ACTIVE, BACKLOG, CONSUMED = PLACES = ("active", "backlog", "consumed")
ROUTER, TOMBSTONE, CROSS_REFERENCE = "AGENTS.md", "consumed.md", "converted.md"
RESUME, TRANSCRIPT, FILE_MAP = "resume.md", "transcript.md", "file-map.md"
GIT_TAG, PATCH, MANIFEST = "git-tag.txt", "patch.diff", "manifest.json"
CLAIMS = "refs/clew/popped"
_NAME = r"\d{4}-\d\d-\d\d_\d\d-\d\d-[\w-]+(?:\.[\w-]+)*"


class Stash(NamedTuple):
    root: str
    name: str
    place: str = ACTIVE

    @property
    def relative(self) -> str:
        return f"{_place_folder(self.place)}/{self.name}"

    @property
    def folder(self) -> str:
        return files.unlinked(self.root, self.relative)

    @property
    def date(self) -> str:
        return self.name[:10]

    @property
    def slug(self) -> str:
        return self.name[17:]

    @property
    def words(self) -> str:
        return self.slug.replace("-", " ")

    @property
    def dated_slug(self) -> str:
        """For a session or a task, where the slug alone is taken."""
        return f"{self.slug}-{self.name[:16].replace('_', '-')}"

    @property
    def is_unencrypted(self) -> bool:
        return os.path.exists(os.path.join(self.root, self.relative, RESUME))

    @property
    def is_closed(self) -> bool:
        """Popped or converted. One that was only moved to the backlog can still be either."""
        return self.place == CONSUMED or os.path.exists(
            os.path.join(self.root, self.relative, CROSS_REFERENCE)
        )

    def answers_to(self, given: str) -> bool:
        """Its name, its slug, or a path to it as people paste one: `@docs/session-stash/NAME/`."""
        return given.removesuffix(ROUTER).strip("@/").rpartition("/")[2] in (self.name, self.slug)


def is_name(name: str) -> bool:
    return bool(re.fullmatch(_NAME, name))


def workroom(repo: Repo, *parts: str) -> str:
    """For what is unfinished. It is in the worktree's git folder, where `git add -A` does not reach."""
    return os.path.join(repo.git_dir, "clew-stash", *parts)


def stashes(root: str, *places: str) -> list[Stash]:
    """Oldest first, in each place."""
    found = []
    for place in places or PLACES:
        folder = os.path.join(root, _place_folder(place))
        for name in sorted(os.listdir(folder)) if os.path.isdir(folder) else ():
            if is_name(name) and os.path.isdir(os.path.join(folder, name)):
                found.append(Stash(root, name, place))
    return found


def waiting(repo: Repo) -> list[str]:
    """The names of the active stashes that no worktree of this clone has popped."""
    names = [stash.name for stash in stashes(repo.root, ACTIVE)] if repo.git_dir else []
    claims = git.glance(repo.root, "for-each-ref", "--format=%(refname)", CLAIMS) if names else ""
    return [name for name in names if f"{CLAIMS}/{name}\n" not in (claims or "")]


def find(root: str, given: str) -> Stash | None:
    """A slug that several stashes share means the one that is still active."""
    found = [stash for stash in stashes(root) if stash.answers_to(given)]
    found = [stash for stash in found if stash.place == ACTIVE] or found
    if len(found) > 1:
        raise ClewError(f"{given} could be any of these: {', '.join(stash.relative for stash in found)}")
    return found[0] if found else None


def contents(folder: str) -> list[str]:
    """The files under a stash's folder, relative to it. Hidden ones are editors' and file managers' litter."""
    names = []
    for parent, folders, plain in os.walk(folder):
        folders[:] = (name for name in folders if not name.startswith("."))
        for name in (*folders, *(name for name in plain if not name.startswith("."))):
            path = os.path.join(parent, name)
            if os.path.islink(path):
                raise ClewError(f"{path} is a symbolic link, which could lead out of the stash")
            if os.path.isfile(path):
                names.append(os.path.relpath(path, folder))
    return sorted(names)


def read(root: str, relative: str) -> str:
    """Empty if there is no such file."""
    return files.read_if_present(files.unlinked(root, relative)) or ""


def _place_folder(place: str) -> str:
    return FOLDER if place == ACTIVE else f"{FOLDER}/{place}"
