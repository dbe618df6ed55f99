"""The keys that this person has confirmed for this repository, kept where no commit can change them."""

import os
import shlex
from typing import Any, NamedTuple

from clew import files, git, settings, text
from clew.errors import ClewError, DecisionNeeded
from clew.git import Repo
from clew.redact import scrub
from clew.stash import identities, project, shelf
from clew.stash.identities import Identity, Source
from clew.stash.project import Key
from clew.vault import fields

# What the public settings say of a source, since even a password manager's entry name tells something.
DESCRIPTIONS = {
    "file": "a key file that its owner keeps",
    "variable": "an environment variable",
    "command": "a command, such as a password manager's",
    "": "held by another person or machine",
}
SOURCE_OPTIONS = "--file PATH | --variable NAME | --command COMMAND"


class NoKey(ClewError):
    """There is nothing to encrypt to, or the person could not open what was."""


class Confirmed(NamedTuple):
    key: Key
    source: Source | None  # None for someone else's key


def path() -> str:
    return os.path.join(settings.config_dir(), "stash-keys.toml")


def confirmed(repo: Repo, with_retired: bool = False) -> dict[str, Confirmed]:
    """By public key. A retired key gets no new stashes, and still opens old ones."""
    saved, clone = settings.read_toml(path()), git.clone_mark(repo)
    entries: dict[str, Any] = {}
    for name, table in sorted(saved.items(), key=lambda pair: pair[0] == repo.id):
        if not isinstance(table, dict) or not all(isinstance(entry, dict) for entry in table.values()):
            raise ClewError(f'{path()}: each key of {name} must be a table, ["{name}"."PUBLIC KEY"]')
        # This clone may since have been moved, or been given another remote.
        is_own = name in (repo.id, repo.common_dir)
        entries |= {
            key: entry for key, entry in table.items() if is_own or (clone and entry.get("clone") == clone)
        }
    return {
        public_key: _confirmed(public_key, entry)
        for public_key, entry in entries.items()
        if with_retired or not entry.get("retired")
    }


def for_push(repo: Repo, listed: list[Key]) -> list[Confirmed]:
    """Whom to encrypt to: everyone whom the project lists or, where it lists nobody, this person's keys."""
    known = confirmed(repo)
    if unconfirmed := [key for key in listed if key.public_key not in known]:
        raise DecisionNeeded(_question_about(unconfirmed))
    chosen = [known[key.public_key] for key in listed] or [each for each in known.values() if each.source]
    if not chosen:
        raise NoKey("no age key is available for this project")
    found, problems = _fetch_all(chosen)
    if problems and not found:
        raise NoKey(f"no age key can be retrieved for this project: {'; '.join(problems)}")
    return chosen


def for_opening(repo: Repo) -> list[Identity]:
    found, problems = _fetch_all(list(confirmed(repo, with_retired=True).values()))
    if problems and not found:
        raise ClewError(f"the stash's key cannot be retrieved: {'; '.join(problems)}")
    if not found:
        raise DecisionNeeded(
            "the stash is encrypted, and clew does not know where this project's secret key is. "
            f"Where is it? The operator says so with `clew stash key {SOURCE_OPTIONS}`"
        )
    return found


def make(repo: Repo, description: str) -> tuple[Key, str]:
    """The new key, and the file that holds its secret half."""
    project.load(repo.root)  # so that broken settings stop this before a key is made
    identity = identities.generate()
    file = os.path.join(settings.data_dir(), "keys", f"{identity.public_key[:16]}.txt")
    os.makedirs(settings.data_dir(), 0o700, exist_ok=True)
    files.write(
        file, f"# repository: {repo.id}\n# public key: {identity.public_key}\n{identity.secret}\n", 0o600
    )
    return confirm(repo, identity.public_key, description, Source("file", file)).key, file


def record(repo: Repo, source: Source, description: str) -> list[Confirmed]:
    """Confirm the keys that a source gives. Of several, those that the project lists are meant."""
    held = [identity.public_key for identity in identities.fetch(source)]
    if source.kind == "file" and files.is_within(os.path.realpath(source.where), repo.root):
        raise ClewError(f"{source.where} is inside the repository, where it could be committed; move it out")
    listed = {key.public_key for key in project.load(repo.root).keys}
    return [confirm(repo, key, description, source) for key in [k for k in held if k in listed] or held[:1]]


def confirm(repo: Repo, public_key: str, description: str, source: Source | None = None) -> Confirmed:
    """Trust a recipient, and list it in the project's settings if it is not there."""
    public_key = project.without_comment(public_key)
    identities.recipient(public_key)
    shared = project.load(repo.root)
    if earlier := confirmed(repo, with_retired=True).get(public_key):
        source = source or earlier.source
    description = text.one_line(scrub(description)) or DESCRIPTIONS[source.kind if source else ""]
    key = Key(public_key, description, fields.today())
    _save(repo, Confirmed(key, source))
    if (listing := with_keys(shared, [key])) != shared.text:
        files.write(files.unlinked(repo.root, shelf.SETTINGS), listing)
    return Confirmed(key, source)


def remove(repo: Repo, public_key: str) -> None:
    public_key = project.without_comment(public_key)
    shared = project.load(repo.root)
    listing = project.without_key(shared.text, public_key)
    if listing != shared.text:
        files.write(files.unlinked(repo.root, shelf.SETTINGS), listing)
    elif public_key not in confirmed(repo):
        raise ClewError("that is not one of this project's keys; `clew stash key` lists them")
    if own := confirmed(repo).get(public_key):
        _save(repo, own, retired=True)


def with_keys(shared: project.Settings, keys: list[Key]) -> str:
    listing, listed = shared.text, {key.public_key for key in shared.keys}
    for key in keys:
        if key.public_key not in listed:
            listing = project.with_key(listing, key)
    return listing


def _confirmed(public_key: str, entry: dict[str, Any]) -> Confirmed:
    source = next((Source(kind, str(entry[kind])) for kind in identities.KINDS if kind in entry), None)
    return Confirmed(
        Key(public_key, str(entry.get("description", "")), str(entry.get("confirmed_on", ""))), source
    )


def _fetch_all(keys: list[Confirmed]) -> tuple[list[Identity], list[str]]:
    """The secret keys to be had, and why each of the others is not."""
    found, problems = [], []
    for source in dict.fromkeys(each.source for each in keys if each.source):
        try:
            held = identities.fetch(source)
        except ClewError as error:
            problems.append(str(error))
            continue
        if {identity.public_key for identity in held} & {each.key.public_key for each in keys}:
            found += held
        else:
            problems.append(f"its {source.kind} now gives a different key from the one that was confirmed")
    return found, problems


def _question_about(unconfirmed: list[Key]) -> str:
    for key in unconfirmed:
        identities.recipient(key.public_key)
    commands = "".join(f"\n  clew stash key --recipient {shlex.quote(key.public_key)}" for key in unconfirmed)
    return (
        f"{shelf.SETTINGS} lists {text.count(len(unconfirmed), 'recipient')} that you have not confirmed, and "
        f"anyone who can commit can add one. Should they be able to read your sessions? If so:{commands}\n"
        f"If a key is yours, say where it is instead: `clew stash key {SOURCE_OPTIONS}`. "
        "`clew stash key --remove KEY` takes one off the list. Nothing was created."
    )


def _save(repo: Repo, own: Confirmed, retired: bool = False) -> None:
    import tomlkit

    entry: dict[str, object] = {"description": own.key.confirmed_source, "confirmed_on": own.key.confirmed_on}
    entry["clone"] = git.clone_mark(repo)
    entry |= dict([own.source] if own.source else []) | ({"retired": True} if retired else {})

    def changed(old: str) -> str:
        body = old.removeprefix("\ufeff")
        document = tomlkit.parse(body)
        document.setdefault(repo.id, tomlkit.table(is_super_table=True))[own.key.public_key] = entry
        return old.removesuffix(body) + tomlkit.dumps(document)

    files.edit(path(), changed, create=True, mode=0o600)
