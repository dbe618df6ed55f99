"""The numbered list of sessions that a starting conversation may resume."""

from typing import NamedTuple

from clew import files
from clew.errors import ClewError
from clew.vault import catalog, fields
from clew.vault.catalog import Session
from clew.vault.registry import Registry, Vault

SIZE = 6
DIRECTIVE = (
    "AGENT DIRECTIVE: when the request is real work, resume the session it continues or start one, as the "
    "session skill describes. For a quick question, or once the user has skipped this, say nothing of sessions."
)


class Choice(NamedTuple):
    number: int
    session: Session


class Picker(NamedTuple):
    vault: Vault
    choices: list[Choice]
    more: int  # how many were left out
    sessions: list[Session]  # every live one, for whoever needs them next


def pick(registry: Registry, vault: Vault) -> Picker:
    """Each vault has its own range of numbers, so a number means the same wherever it was shown."""
    sessions = catalog.sessions(vault)
    resumable = [each for each in sessions if each.status in ("active", "parked")]
    resumable.sort(key=lambda each: each.updated, reverse=True)
    if len(resumable) > SIZE:  # ties must not be left to the order of the folder
        latest = [each for each in resumable if each.updated >= resumable[SIZE - 1].updated]
        resumable[: len(latest)] = sorted(latest, key=lambda each: (-each.updated, each.thread))
    shown = arranged(resumable[:SIZE])
    first = registry.vaults.index(vault) * SIZE + 1
    return Picker(
        vault, [Choice(*pair) for pair in enumerate(shown, first)], len(resumable) - len(shown), sessions
    )


def arranged(sessions: list[Session]) -> list[Session]:
    """By project, those with an active session first and no project last; then active first, then newest."""
    busy = {each.project.casefold() for each in sessions if each.status == "active"}

    def place(each: Session) -> tuple[object, ...]:
        project = each.project.casefold()
        return not project, project not in busy, project, each.status != "active", -each.updated, each.thread

    return sorted(sessions, key=place)


def line(picker: Picker) -> str:
    """Such as `Payments: 1 fix-login(0d·active) · 2 audit(3d·parked) (no project): 3 spike(9d·parked)`."""
    groups: dict[str, list[str]] = {}
    for number, session in picker.choices:
        group = groups.setdefault(session.project.casefold(), [f"{session.project or '(no project)'}:"])
        group.append(f"{number} {session.thread}({fields.age_days(session.updated)}d·{session.status})")
    said = " ".join(f"{name} {' · '.join(choices)}" for name, *choices in groups.values())
    return said + (f" … {picker.more} more (clew sessions --all)" if picker.more else "")


def find(registry: Registry, vaults: list[Vault], number: int) -> tuple[Vault, Session]:
    for vault in vaults:
        if registry.vaults.index(vault) == (number - 1) // SIZE:
            for choice in pick(registry, vault).choices:
                if choice.number == number:
                    return vault, choice.session
    raise ClewError(f"no session has the number {number}; `clew sessions` lists them")


def directive(registry: Registry) -> str:
    custom = files.read_if_present(registry.directive_file) if registry.directive_file else None
    return DIRECTIVE if custom is None else custom.removeprefix("\ufeff").replace("\r\n", "\n").strip()
