"""Where the Agent Index and the MOCs have fallen behind the notes."""

import os
import re

from clew.vault import agent_index, graph, notes
from clew.vault.lints import Finding
from clew.vault.registry import ARTIFACTS, MILESTONES, PROJECTS, TASKS
from clew.vault.resolve import Resolver, is_archived

ENDED = ("reverted", "superseded", "deprecated", "done", "archived", "canceled", "cancelled")
SAYS_CURRENT = r"(?i)\b(verdict|shipped|active|enabled|locked|adopted|current)"
SAYS_ENDED = r"(?i)revers|revert|supersed|deprecat|closed|done|archiv|cancel|stale|not current"


def index_drift(resolver: Resolver) -> list[Finding]:
    """Rows of the Agent Index whose note is gone, or has ended without the summary saying so."""
    vault = resolver.vault
    listed = [(row, resolver.find(row.target, vault.home)) for row in agent_index.rows(vault)]
    read = notes.read(vault, notes.among([path for _, path in listed if path]))
    found = []
    for row, path in listed:
        status = read[path].status if path in read else ""
        if not path or not os.path.getsize(vault.path(path)):
            detail = f"{vault.home} lists it, but it is {'empty' if path else 'missing'}"
            found.append(Finding("BROKEN", row.target, detail, vault.path(vault.home)))
        elif (
            status in ENDED
            and re.search(SAYS_CURRENT, row.summary)
            and not re.search(SAYS_ENDED, row.summary)
        ):
            detail = f"its status is {status}, but {vault.home} says: {row.summary}"
            found.append(Finding("STALE", row.target, detail, vault.path(vault.home)))
    return found


def unreachable(resolver: Resolver) -> list[Finding]:
    """Ordinary notes that nothing links to, and those that neither the Agent Index nor a MOC lists."""
    vault = resolver.vault
    edges = [(source, path) for source, _, path in graph.edges(resolver) if path != source]
    linked = {path for _, path in edges}
    listed = {path for source, path in edges if source.startswith(vault.mocs + "/")}
    listed |= {resolver.find(row.target, vault.home) for row in agent_index.rows(vault)}
    tiers = (vault.sessions + "/", *(f"{name}/" for name in (PROJECTS, TASKS, ARTIFACTS, MILESTONES)))
    found = []
    for path in resolver.notes:
        if graph.is_hub(vault, path) or path.startswith(tiers) or is_archived(path):
            continue
        if path not in linked:
            found.append(Finding("ORPHAN", path, "no note links to it", vault.path(path)))
        if path not in listed:
            found.append(Finding("UNINDEXED", path, "in neither the Agent Index nor a MOC", vault.path(path)))
    return found
