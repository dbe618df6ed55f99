"""What the commands that read notes share: finding the note that was named, and wording its facts."""

import os
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from clew.errors import ClewError
from clew.here import Here
from clew.vault import fields, notes

if TYPE_CHECKING:
    from clew.vault.catalog import Session, Task
    from clew.vault.registry import Vault
    from clew.vault.resolve import Resolver

NOTE_HELP = "a note's name, alias, path or [[link]]"


class NoSuchNote(ClewError):
    pass


def find_note(here: Here, words: Sequence[str], miss: str = "no such note: {}") -> "tuple[Resolver, str]":
    """The note's vault and its path there. In a terminal it may be a file in no vault, with an absolute path."""
    from clew.markdown.document import link_target
    from clew.vault import resolve

    name = " ".join(words)
    resolvers = [
        resolve.Resolver(vault) for vault in sorted(here.vaults, key=lambda each: each != here.vault)
    ]
    if os.path.isfile(path := os.path.normpath(os.path.join(here.cwd, name))):
        for resolver in resolvers:
            if inside := notes.relative(resolver.vault, path):
                return resolver, inside
        if not here.bounded:
            return resolve.Resolver(here.vault), path
    target = link_target(name.removeprefix("!"))
    if found := resolve.lookup(resolvers, target):
        return found
    similar = resolve.suggest(resolvers, target)
    raise NoSuchNote("\n  ".join([miss.format(target) + ("\nDid you mean:" if similar else ""), *similar]))


def holder(here: Here, find: Callable[["Vault", str], object], name: str) -> "Vault":
    """The vault in which `find` finds that name. The repository's own comes first, and is the fallback."""
    if len(here.vaults) == 1:
        return here.vaults[0]
    return next((vault for vault in (here.vault, *here.vaults) if find(vault, name)), here.vault)


def age_and_project(note: "Session | Task") -> str:
    return f"({fields.age_days(note.updated)}d · {note.project or 'no project'})"


def left_out(total: int, limit: int) -> list[str]:
    return [f"  … {total - limit} more; -n {total} lists all"] if total > limit else []


def aligned(facts: dict[str, str | list[str]], width: int) -> list[str]:
    spelled = {
        key: value if isinstance(value, str) else f"[{', '.join(value)}]"
        for key, value in facts.items()
        if value
    }
    return [f"  {key + ':':<{width}}{value}" for key, value in spelled.items()]
