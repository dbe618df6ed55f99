"""From a name to the work that it means."""

from clew.errors import ClewError
from clew.here import Here
from clew.journal import caller, conversations
from clew.vault import catalog, picker
from clew.work import units
from clew.work.units import Work


def by_name(here: Here, name: str) -> Work:
    """By a thread, a number from the picker, or a conversation's id."""
    if catalog.find_session(here.vault, name):
        return units.of_session(here, name)
    if name.isdecimal() and len(name) < conversations.SHORTEST_ID:
        vault, session = picker.find(here.registry, here.vaults, int(name))
        here.choose_vault(vault.id)
        return units.of_session(here, session.thread)
    if conversation := here.named_conversation(name):
        return units.of_conversation(here, caller.refreshed(here.journal, conversation))
    raise ClewError(
        f"no session or conversation is called {name}; `clew sessions` and `clew history` list them"
    )
