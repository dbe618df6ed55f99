"""Where a command runs, and for whom. Each fact is worked out when it is first needed."""

import os
from functools import cached_property
from typing import TYPE_CHECKING

from clew import git
from clew.errors import ClewError, UsageError

if TYPE_CHECKING:
    from clew.database import Connection
    from clew.journal.conversations import Conversation
    from clew.vault.picker import Picker
    from clew.vault.registry import Registry, Vault


class Here:
    def __init__(self, cwd: str, caller: str = "", over_mcp: bool = False, bounded: bool = False) -> None:
        self.cwd = cwd
        self.caller = caller  # the conversation's id, where the door knows one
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

    @cached_property
    def picker(self) -> "Picker":
        """The vault's sessions, as they were when first asked for: a brief needs them several times."""
        from clew.vault import picker

        return picker.pick(self.registry, self.vault)

    def may_see(self, conversation: "Conversation") -> bool:
        """A vault bounds what is recalled, conversations included."""
        return len(self.registry.vaults) == 1 or self.registry.route(conversation.place) == self.vault

    def visible(self, conversations: "list[Conversation]") -> "list[Conversation]":
        """Routing is slow beside a lookup, so each place is asked about once."""
        places = {(each.repo, each.common_dir): each for each in conversations}
        allowed = {place for place, each in places.items() if self.may_see(each)}
        return [each for each in conversations if (each.repo, each.common_dir) in allowed]

    @cached_property
    def journal(self) -> "Connection":
        from clew.journal import store

        return store.connect()

    @property
    def has_journal(self) -> bool:
        """For commands that only read, and should not make one."""
        from clew.journal import store

        return os.path.exists(store.path())

    @cached_property
    def conversation(self) -> "Conversation | None":
        """The caller's, where that is certain, with its evidence brought up to date."""
        from clew.journal import caller

        return (
            caller.identify(self.journal, self.caller, self.cwd, self.over_mcp) if self.has_journal else None
        )

    def named_conversation(self, name: str) -> "Conversation | None":
        from clew.journal import conversations

        found = conversations.find(self.journal, name) if self.has_journal else None
        return found if found and self.may_see(found) else None

    def bound_thread(self) -> str:
        """The caller's session, or "" if it has none or is unknown."""
        mine = self.conversation
        return mine.thread if mine and mine.vault == self.vault.id else ""

    def thread(self, given: str | None) -> str:
        """The session that a write is for: by its thread or a conversation's id, else the caller's."""
        if given:
            named = self.named_conversation(given) if not self._has_session(given) else None
            return named.thread if named and named.thread else given
        if thread := self.bound_thread():
            return thread
        if self.conversation:
            raise ClewError("this work has no session yet; name it with `clew start THREAD --goal TEXT`")
        raise UsageError(
            "cannot tell which session this is for; name its thread (`clew sessions` lists them)"
        )

    def _has_session(self, thread: str) -> bool:
        return any(os.path.isdir(vault.path(vault.sessions, thread)) for vault in self.vaults)
