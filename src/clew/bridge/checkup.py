"""Whether each vault's bridge works, for `clew doctor`."""

import os
import time
from collections.abc import Iterator
from contextlib import closing
from typing import Literal

import apsw

from clew import database, settings
from clew.bridge import presence, store, team
from clew.errors import ClewError
from clew.here import Here

Verdict = tuple[Literal["ok", "warning", "problem"], str]

PROBE_SECONDS = 4
# Once connected, about this many statements make up a hook.
HOOK_STATEMENTS = 5


def check(here: Here) -> Iterator[Verdict]:
    try:
        teams = store.teams()
        known = [vault.id for vault in here.registry.vaults]
    except ClewError as error:
        yield "problem", f"agents are not told of each other: {error}"
        return
    for name in sorted(teams.keys() - set(known)):
        shown = name if "://" not in name else "a key"
        yield (
            "problem",
            f"{settings.config_path()}: {shown} under [team] is none of the vaults ({', '.join(known)})",
        )
    for vault in here.vaults:
        try:
            yield from _server(here, vault.id) if vault.id in teams else _file(store.path(vault.id))
        except (ClewError, OSError) as error:
            yield "problem", f"vault {vault.id}: {error}. Hooks carry on without peers, messages or locks."


def _server(here: Here, vault_id: str) -> Iterator[Verdict]:
    address, allowed = team.url(here, vault_id), team.hook_seconds()
    with closing(team.connect(address, PROBE_SECONDS, insist=False)) as server:
        for _ in range(HOOK_STATEMENTS):
            presence.get(server, "")
        took = time.monotonic() - server.opened_at
    said = f"vault {vault_id}: a hook's calls to the team's server take {took * 1000:.0f} ms"
    if took > allowed:
        yield (
            "problem",
            f"{said}, and hooks wait {allowed * 1000:.0f}. Raise team_wait_ms, or use a nearer server.",
        )
    else:
        yield "ok", f"{said}."


def _file(path: str) -> Iterator[Verdict]:
    if not os.path.exists(path):
        return
    try:
        is_sound = database.connect(path, store.MIGRATIONS).execute("PRAGMA quick_check(1)").get == "ok"
    except apsw.Error:
        is_sound = False
    if not is_sound:
        yield (
            "problem",
            f"{path} cannot be read. It holds only claims and messages: delete it, with its -wal and -shm.",
        )
