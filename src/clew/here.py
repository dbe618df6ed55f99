"""Where a command runs, and for whom. Each fact is worked out when it is first needed."""

from functools import cached_property
from typing import TYPE_CHECKING

from clew import git
from clew.errors import UsageError

if TYPE_CHECKING:
    from clew.vault.registry import Registry, Vault


class Here:
    def __init__(self, cwd: str, caller: str = "", over_mcp: bool = False, bounded: bool = False) -> None:
        self.cwd = cwd
        self.caller = caller  # the id of a conversation or of its tool call, where the door knows one
        self.over_mcp = over_mcp
        self.bounded = bounded or over_mcp  # only the vault that the repository routes to may be seen
        self._chosen: Vault | None = None

    @cached_property
    def repo(self) -> git.Repo:
        return git.locate(self.cwd)

    @cached_property
    def registry(self) -> "Registry":
        from clew.vault import registry

        return registry.load()

    def choose_vault(self, vault_id: str) -> None:
        chosen = self.registry.find(vault_id)
        if self.bounded and chosen != self.vault:
            raise UsageError(f"this repository's vault is {self.vault.id}; others open only in a terminal")
        self._chosen = chosen

    @property
    def vault(self) -> "Vault":
        """The one vault to write to, and to recall from."""
        return self._chosen or self._routed

    @property
    def vaults(self) -> "list[Vault]":
        """The vaults of the commands that span them."""
        return [self.vault] if self._chosen or self.bounded else self.registry.vaults

    @cached_property
    def _routed(self) -> "Vault":
        return self.registry.route(self.repo)
