"""Housekeeping: archive what is done, and list what only a person or an agent can decide about."""

from typing import NamedTuple

from clew.vault import archive, curation, triage
from clew.vault.archive import Move
from clew.vault.registry import Registry, Vault
from clew.vault.resolve import Resolver
from clew.vault.triage import Triage


class Groomed(NamedTuple):
    vault: Vault
    moves: list[Move]
    due: Triage
    drifted_rows: int  # of the Agent Index


def groom(registry: Registry, vault: Vault, dry_run: bool) -> Groomed:
    moves = archive.run(vault, dry_run)
    return Groomed(vault, moves, triage.assess(registry, vault), len(curation.index_drift(Resolver(vault))))
