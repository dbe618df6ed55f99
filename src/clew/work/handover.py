"""Which work a record or a stash is of. Both put it into this repository, for others to read."""

from clew import harnesses, text
from clew.errors import UsageError
from clew.here import Here
from clew.journal import conversations
from clew.work import finding
from clew.work.units import Work

MOST_SUGGESTED = 5


def by_name(here: Here, name: str) -> Work:
    """The picker numbers the sessions of every vault, and only `-v` may bring another's here."""
    vault, work = here.vault, finding.by_name(here, name)
    if here.vault != vault:
        raise UsageError(f"{name} is in the vault {here.vault.id}, and this repository's is {vault.id}")
    return work


def suggestions(here: Here) -> str:
    """The latest conversations of this worktree, a line for each, to end a message that asks which is meant."""
    if not here.has_journal:
        return ""
    recent = conversations.select(here.journal, "root = ? AND updated", here.repo.root, limit=MOST_SUGGESTED)
    return "".join(
        f"\n  {each.short_id}  {harnesses.load(each.harness).LABEL}, {text.ago(each.updated)}  {each.thread}".rstrip()
        for each in recent
        if here.may_see(each)
    )
