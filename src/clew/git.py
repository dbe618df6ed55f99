"""The one way to run git, and the one answer to "which repository is this?"."""

import os
import re
import select
import signal
import time
from collections.abc import Mapping
from typing import NamedTuple

from clew import files
from clew.errors import ClewError

# How long a hook waits for one git command, so that a huge repository cannot stall a start.
GLANCE_SECONDS = 0.25
# A repository is untrusted, and these settings of its own would have a mere look run a program.
_INERT = ("-c", "core.fsmonitor=false", "-c", "log.showSignature=false", "--no-optional-locks")
_ORIGIN_FIRST = (r'\[remote "origin"\]', r'\[remote "[^"]*"\]')


class GitError(ClewError):
    pass


class Repo(NamedTuple):
    id: str  # the normalised remote, else the git common directory, else the folder
    root: str  # the top of this worktree
    remote: str = ""  # as host/owner/name
    branch: str = ""
    git_dir: str = ""  # empty outside git
    common_dir: str = ""

    @property
    def name(self) -> str:
        return os.path.basename(self.id.removesuffix("/.git").removesuffix(".git"))


def run(
    folder: str,
    *args: str,
    stdin: bytes = b"",
    env: Mapping[str, str] | None = None,
    timeout: float | None = None,
) -> bytes:
    import subprocess

    verb = next(word for word in args if word != "-c" and "=" not in word)
    try:
        done = subprocess.run(
            _command(folder, args),
            input=stdin,
            capture_output=True,
            env={**os.environ, "GIT_TERMINAL_PROMPT": "0", **(env or {})},
            timeout=timeout,
        )
    except FileNotFoundError:
        raise GitError("git is not installed, or not on PATH") from None
    except subprocess.TimeoutExpired:
        raise GitError(f"git {verb} took more than {timeout:g} s") from None
    if done.returncode:
        raise GitError(f"git {verb} failed: {files.decode(done.stderr or done.stdout).strip()}")
    return done.stdout


def glance(folder: str, *args: str, timeout: float = GLANCE_SECONDS) -> str | None:
    """What a read-only git command prints, or None if it fails or is slow.

    Hooks come this way, and for them importing `subprocess` would take longer than git does.
    """
    reading, writing = os.pipe()
    streams = [(os.POSIX_SPAWN_DUP2, writing, 1), (os.POSIX_SPAWN_OPEN, 2, os.devnull, os.O_WRONLY, 0)]
    with open(reading, "rb", buffering=0) as pipe:
        try:
            pid = os.posix_spawnp(
                "git", _command(folder, args), os.environ, file_actions=streams, setpgroup=0
            )
        except FileNotFoundError:
            return None
        finally:
            os.close(writing)
        deadline, output = time.monotonic() + timeout, bytearray()
        while (left := deadline - time.monotonic()) > 0 and select.select([pipe], [], [], left)[0]:
            if not (chunk := pipe.read(1 << 16)):
                break
            output += chunk
        else:
            os.killpg(pid, signal.SIGKILL)
    return None if os.waitpid(pid, 0)[1] else files.decode(bytes(output))


def _command(folder: str, args: tuple[str, ...]) -> tuple[str, ...]:
    return "git", "-C", folder, *_INERT, *args


def uncommitted(root: str, timeout: float) -> set[str] | None:
    """The files that are changed or untracked, or None if git fails or is slow."""
    status = glance(
        root, "status", "--porcelain", "-z", "--no-renames", "--untracked-files=all", timeout=timeout
    )
    return None if status is None else {entry[3:] for entry in status.split("\0") if entry}


def locate(folder: str) -> Repo:
    """Reads git's files directly: every hook asks, and starting git would be a fifth of a hook's time."""
    if not os.path.isabs(folder):  # recorded on another system
        return Repo(folder, folder)
    folder = root = os.path.realpath(folder)
    while not (git_dir := _git_dir(root)):
        if root == "/":
            return Repo(folder, folder)
        root = os.path.dirname(root)
    common_dir = os.path.realpath(os.path.join(git_dir, _line(git_dir, "commondir")))
    remote = _remote(files.read_if_present(os.path.join(common_dir, "config")) or "")
    return Repo(remote or common_dir, root, remote, _branch(root, git_dir), git_dir, common_dir)


def clone_mark(repo: Repo) -> str:
    """What a clone keeps when it is moved or given another remote, and no other has. Empty if unknown."""
    # Git writes this file when it makes a repository, and never again.
    path = os.path.join(repo.common_dir, "description")
    if not repo.common_dir or not os.path.exists(path):
        return ""
    facts = os.stat(path)
    return f"{facts.st_ino} {facts.st_mtime_ns}"


def normalise_remote(url: str) -> str:
    """host/owner/name, whichever protocol, user, port or case the URL has. Empty for a local path."""
    match = re.fullmatch(r"[\w+]+://(?:[^/]*@)?([^/:]+)(?::\d+)?/(.+)", url) or re.fullmatch(
        r"(?:[^/@]*@)?([^/:]+):(?!//)/?(.+)", url
    )
    return f"{match[1]}/{match[2].strip('/').removesuffix('.git')}".lower() if match else ""


def _line(folder: str, name: str) -> str:
    return (files.read_if_present(os.path.join(folder, name)) or "").strip()


def _git_dir(root: str) -> str:
    path = os.path.join(root, ".git")
    if os.path.isfile(path):
        path = os.path.realpath(os.path.join(root, _line(root, ".git").removeprefix("gitdir: ")))
    return path if os.path.isfile(os.path.join(path, "HEAD")) else ""


def _remote(config: str) -> str:
    if "[remote" not in config:
        return ""
    for section in _ORIGIN_FIRST:
        if match := re.search(section + r'[^\[]*?\burl *= *"?([^\s"]+)', config):
            return normalise_remote(match[1])
    return ""


def _branch(root: str, git_dir: str) -> str:
    _, _, branch = _line(git_dir, "HEAD").partition("refs/heads/")
    if branch == ".invalid":  # the placeholder of the reftable format
        return (glance(root, "branch", "--show-current") or "").strip()
    return branch
