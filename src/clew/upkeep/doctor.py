"""One look at the registry, the vaults and the installation."""

import os
import time
from typing import NamedTuple

from clew.errors import ClewError
from clew.here import Here
from clew.upkeep import health
from clew.vault import curation, grep, lints, mend, notes, registry_lint, terms
from clew.vault.registry import Vault
from clew.vault.resolve import Resolver


class VaultReport(NamedTuple):
    id: str
    root: str
    exists: bool
    mends: list[mend.Mend]
    findings: list[lints.Finding]
    notes: int
    search_seconds: float


class Report(NamedTuple):
    config: list[registry_lint.Problem]
    vaults: list[VaultReport]
    health: list[health.Finding]

    @property
    def exit_code(self) -> int:
        """1 for the registry or the installation, 2 for notes, 3 for both."""
        broken = bool(self.config) or any(finding.level == "problem" for finding in self.health)
        return broken + 2 * any(vault.findings for vault in self.vaults)


def examine(here: Here, deep: bool = False, fix: bool = False) -> Report:
    try:
        vaults = here.vaults
    except ClewError:  # the registry's lint gives the cause
        vaults = []
    reports = [_examine(vault, vault == vaults[0], deep, fix) for vault in vaults]
    return Report(registry_lint.check(), reports, health.check(here))


def _examine(vault: Vault, is_primary: bool, deep: bool, fix: bool) -> VaultReport:
    exists = os.path.isdir(vault.root)
    mends = mend.mend(vault) if fix and exists else []
    resolver = Resolver(vault)
    findings = curation.index_drift(resolver) if is_primary else []
    findings += lints.check(resolver)
    if deep:
        findings += curation.unreachable(resolver)
    began = time.perf_counter()
    grep.search([vault], [terms.Term("doctor")])
    seconds = time.perf_counter() - began
    return VaultReport(
        vault.id, vault.root, exists, mends, findings, len(notes.among(resolver.files)), seconds
    )
