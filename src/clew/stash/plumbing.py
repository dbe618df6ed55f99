"""Short ways to ask git what stashes need to know."""

import os
from collections.abc import Iterable, Mapping

from clew import files, git
from clew.git import Repo

LITERAL = {"GIT_LITERAL_PATHSPECS": "1"}
# That setting guards what the person adds. It would refuse clew's own listing, or a mere trial.
ANY_LINE_ENDS = ("-c", "core.safecrlf=false")


def line(repo: Repo, *args: str, env: Mapping[str, str] | None = None) -> str:
    return files.decode(git.run(repo.root, *args, env=env)).strip()


def entries(repo: Repo, *args: str, stdin: bytes = b"", env: Mapping[str, str] | None = None) -> list[str]:
    """What a command prints under -z."""
    return files.decode(git.run(repo.root, *args, stdin=stdin, env=env)).split("\0")[:-1]


def joined(paths: Iterable[str]) -> bytes:
    """For a command that reads paths under -z."""
    return b"".join(os.fsencode(path) + b"\0" for path in paths)


def resolve(repo: Repo, *names: str) -> list[str]:
    """The id of each object, or "" where there is none."""
    asked = files.encode("".join(f"{name}\n" for name in names))
    answers = git.run(repo.root, "cat-file", "--batch-check=%(objectname)", stdin=asked)
    return ["" if " " in answer else answer for answer in files.decode(answers).split("\n")[:-1]]


def is_file(repo: Repo, path: str) -> bool:
    """As git sees it, to which a link is a file."""
    path = os.path.join(repo.root, path)
    return os.path.islink(path) or os.path.isfile(path)
