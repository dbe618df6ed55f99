"""What changed in a repository after something was written about it."""

import os
import re
import time
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from clew import files, git, text
from clew.brief.layout import Item, Section
from clew.here import Here
from clew.redact import redact

MOST_COMMITS = 50
_CHANGES = {"D": "is gone", "A": "was added"}
# Writing about the work is no change to it, and thousands of records would slow git down.
_NOTES = (".chamnan/", "docs/session-stash/")


class Drift(NamedTuple):
    commits: list[str]  # hash and subject, the latest first
    files: dict[str, str]  # each named file, and what became of it


class History:
    """Asks git each thing once, and nothing more after one glance's worth of time."""

    def __init__(self, repo: git.Repo) -> None:
        self.repo = repo
        self._answers: dict[tuple[str, ...], str | None] = {}
        self._spent = 0.0

    def since(self, moment: float, anchor: str, naming: str) -> Drift:
        """After the commit `anchor` if this clone has it, else after `moment`, to the files in the text `naming`."""
        base, commits = self._base(moment, anchor) if self.repo.git_dir else ("", [])
        # A named file has a dot or a slash in it, and with none there is no need to ask.
        if not base or not re.search(r"\w[./]\w", naming):
            return Drift(commits, {})
        changes = {}
        listing = (
            self._ask("diff-index", "-z", "-M", base, "--", ".", *(f":(exclude){each}" for each in _NOTES))
            or ""
        )
        for status, is_staged, path, new_path in _differences(listing):
            is_news = status in "DR" or (is_staged and commits) or self._modified(path) > moment
            if is_news and is_named(path, naming):
                changes[path] = f"moved to {new_path}" if new_path else _CHANGES.get(status, "changed")
        return Drift(commits, changes)

    def has(self, commit: str) -> bool:
        return bool(re.fullmatch("[0-9a-f]{7,64}", commit)) and self._after(commit) is not None

    def last_commit(self, path: str, among: list[str], earliest: float) -> str:
        """Of a file written after `earliest`. One question serves for all the paths that it is `among`."""
        log = self._log(
            "%H", f"--max-age={earliest:.0f}", "HEAD", "--", *(f":(literal){each}" for each in among)
        )
        return next((commit for commit, names in log or () if path in names), "")

    def _base(self, moment: float, anchor: str) -> tuple[str, list[str]]:
        """The commit to measure from, and those that came after it."""
        if not self.has(anchor):
            if 0 < self._modified(os.path.join(self.repo.git_dir, "logs", "HEAD")) < moment:
                return "HEAD", []  # it has not moved
            anchor = self._ask("rev-list", "-1", "--first-parent", f"--before=@{moment:.0f}", "HEAD") or ""
        anchor = anchor.strip()
        if anchor and _tip(self.repo).startswith(anchor):
            return "HEAD", []
        return anchor, (anchor and self._after(anchor)) or []

    def _after(self, base: str) -> list[str] | None:
        if _tip(self.repo).startswith(base):
            return []
        log = self._log("%h %s", f"--max-count={MOST_COMMITS}", f"{base}..HEAD", "--")
        if log is None:
            return None
        return [commit for commit, names in log if not names or not all(map(_is_note, names))]

    def _log(self, form: str, *args: str) -> list[tuple[str, list[str]]] | None:
        """Each commit in that form, with the files that it touched."""
        log = self._ask("log", "-z", f"--format=%x00%x00%x00{form}", "--name-only", "--no-renames", *args)
        if log is None:
            return None
        entries = (entry.strip("\0").partition("\0\n") for entry in log.split("\0" * 3)[1:])
        return [(commit, names.split("\0") if names else []) for commit, _, names in entries]

    def _ask(self, *args: str) -> str | None:
        if self.repo.git_dir and args not in self._answers and self._spent < git.GLANCE_SECONDS:
            began = time.monotonic()
            self._answers[args] = git.glance(self.repo.root, *args)
            self._spent += time.monotonic() - began
        return self._answers.get(args)

    def _modified(self, path: str) -> float:
        path = os.path.join(self.repo.root, path)
        return os.path.getmtime(path) if os.path.exists(path) else 0


@lru_cache(maxsize=1)
def history(here: Here) -> History:
    """The parts of one brief share it. Every command has a `here` of its own, so it cannot go stale."""
    return History(here.repo)


def items(section: Section, moved: Drift) -> Iterator[Item]:
    for number, (path, change) in enumerate(moved.files.items()):
        yield Item(section, path, f"{path} {change}", 12 + 4 * number)
    or_more = "at least " if len(moved.commits) >= MOST_COMMITS else ""
    for shown, rank in ((1, 17), (3, 40), (10, 90)):
        commits = "; ".join(text.shorten(redact(commit), 80) for commit in moved.commits[:shown])
        rest = f"; and {or_more}{len(moved.commits) - shown} more" if len(moved.commits) > shown else ""
        yield Item(section, "commits", commits and f"landed: {commits}{rest}", rank)


def is_named(path: str, words: str) -> bool:
    # Compiling a pattern for each path would cost more than git does.
    at = words.find(path)
    while at >= 0:
        before, after = words[max(0, at - 3) : at], words[at + len(path) : at + len(path) + 2]
        if not re.search(r"[\w/.-]\Z", before.removesuffix("./")) and not re.match(r"[\w/-]|\.\w", after):
            return True
        at = words.find(path, at + 1)
    return False


def _is_note(path: str) -> bool:
    return any(folder in path for folder in _NOTES)


def _tip(repo: git.Repo) -> str:
    """The branch's commit, where a file of its own says so and git need not be started."""
    path = os.path.join(repo.common_dir, "refs", "heads", repo.branch)
    return files.read(path) if os.path.isfile(path) else ""


def _differences(listing: str) -> Iterator[tuple[str, bool, str, str]]:
    """Each file's status letter, whether git holds its present contents, its path and any new path."""
    words = iter(listing.split("\0"))
    for facts in filter(None, words):
        *_, contents, status = facts.split()
        yield status[0], bool(contents.strip("0")), next(words), next(words) if status[0] in "RC" else ""
