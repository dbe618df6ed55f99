"""What this worktree's pops led to: the session that each stash became, and the files that its patch wrote."""

import json
from collections.abc import Callable
from typing import NamedTuple

from clew import files
from clew.git import Repo
from clew.stash import shelf


class Arrival(NamedTuple):
    vault: str = ""
    thread: str = ""
    patched: tuple[str, ...] = ()
    hashes: tuple[str, ...] = ()  # of those files as it had them, and as the stashes before it did


def note_session(repo: Repo, name: str, vault_id: str, thread: str) -> None:
    _change(repo, name, lambda arrival: arrival._replace(vault=vault_id, thread=thread))


def note_patched(repo: Repo, name: str, paths: list[str], hashes: list[str]) -> None:
    _change(
        repo, name, lambda arrival: arrival._replace(patched=(*arrival.patched, *paths), hashes=tuple(hashes))
    )


def of_session(repo: Repo, vault_id: str, thread: str) -> dict[str, Arrival]:
    """By the stash's name."""
    every = _parse(files.read_if_present(_path(repo)) or "") if repo.git_dir else {}
    return {name: each for name, each in every.items() if (each.vault, each.thread) == (vault_id, thread)}


def _change(repo: Repo, name: str, change: Callable[[Arrival], Arrival]) -> None:
    def alter(text: str) -> str:
        every = _parse(text)
        return json.dumps(every | {name: change(every.get(name, Arrival()))})

    files.edit(_path(repo), alter, create=True)


def _parse(text: str) -> dict[str, Arrival]:
    return {name: Arrival(*fields) for name, fields in json.loads(text or "{}").items()}


def _path(repo: Repo) -> str:
    return shelf.workroom(repo, "arrivals.json")
