"""Reaching a team's server: where its URL may come from, and how long a hook waits for it."""

import os
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from typing import TYPE_CHECKING

from clew import files, settings
from clew.bridge import store
from clew.errors import ClewError
from clew.here import Here

if TYPE_CHECKING:
    from clew.bridge.postgres import Postgres

DEFAULT_WAIT_MS = 400
WAITS_MS = range(50, 3001)
# A command waits long enough for the server to restart.
COMMAND_SECONDS = 10
# After a failure, hooks leave the server alone for this long.
REST_SECONDS = 60


class Unreachable(ClewError):
    def __init__(self, cause: str) -> None:
        super().__init__(f"the team's bridge is out of reach: {cause}")


class Resting(ClewError):
    """The server failed a moment ago, and was not asked again."""


def url(here: Here, vault_id: str) -> str:
    """No message may quote it, or any part of it."""
    config = settings.config_path()
    if _is_the_repositorys(config, here):
        raise ClewError(
            f"{config} lies in this repository, and a repository may not choose the team's server"
        )
    found = settings.get("team", vault_id, default="").strip()
    if not found.startswith(("postgresql://", "postgres://")):
        raise ClewError(f"{config}: team.{vault_id} must be a PostgreSQL URL")
    if sum(str(each).strip() == found for each in store.teams().values()) > 1:
        raise ClewError(f"{config}: team.{vault_id} is another vault's database too; give each its own")
    return found


def hook_seconds() -> float:
    wait = settings.get("team_wait_ms", default=DEFAULT_WAIT_MS)
    if wait not in WAITS_MS:
        raise ClewError(
            f"{settings.config_path()}: team_wait_ms must be from {WAITS_MS[0]} to {WAITS_MS[-1]}"
        )
    return wait / 1000


def connect(address: str, seconds: float, insist: bool) -> "Postgres":
    try:
        from clew.bridge.postgres import Postgres
    except ImportError:
        raise Unreachable("psycopg is not installed; install clew with its extra, as `clew[team]`") from None
    return Postgres(address, _machine(), seconds, insist)


@contextmanager
def connected(here: Here, hurried: bool) -> Iterator["Postgres"]:
    address, failed = url(here, here.vault.id), store.path(here.vault.id, ".failed")
    with suppress(FileNotFoundError):
        if hurried and 0 <= time.time() - os.path.getmtime(failed) < REST_SECONDS:
            raise Resting("the team's bridge failed a moment ago; `clew doctor` says why")
    try:
        seconds = hook_seconds() if hurried else COMMAND_SECONDS
        with closing(connect(address, seconds, insist=not hurried)) as server:
            yield server
    except Unreachable:
        if hurried:
            with suppress(OSError), open(failed, "w"):
                pass
        raise
    with suppress(OSError):
        os.unlink(failed)


def _is_the_repositorys(config: str, here: Here) -> bool:
    """A repository can set its agents' variables, and so CLEW_HOME. A home kept in git is still the person's."""
    home, root = os.path.expanduser("~"), here.repo.root
    if config == os.path.join(home, ".config", "clew", "config.toml"):
        return False
    return files.is_within(os.path.realpath(config), root) and not files.is_within(
        os.path.realpath(home), root
    )


def _machine() -> str:
    """The host's name is for people to read. It is not unique, so a random tag goes with it."""
    path = os.path.join(settings.data_dir(), "machine")
    if not os.path.exists(path):
        files.edit(path, lambda tag: tag or os.urandom(4).hex(), create=True, mode=0o600)
    return f"{os.uname().nodename.partition('.')[0]}#{files.read(path).strip()}"
