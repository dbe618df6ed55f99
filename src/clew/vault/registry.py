"""Which vaults there are, and which one a repository belongs to. The file is shared with vaultmem."""

import os
import re
from typing import Any, NamedTuple, TypeVar

from clew import files, git, index, settings
from clew.errors import ClewError, UsageError

T = TypeVar("T")

PROJECTS, TASKS, TEMPLATES, ARCHIVE = "Projects", "Tasks", "Templates", "_archive"
ARTIFACTS, MILESTONES = "Artifacts", "Milestones"
MOC_PREFIX = "MOC - "
# The variables that override a number under [defaults], strongest first.
OVERRIDES = {
    "cold_days": ("VAULTMEM_COLD_DAYS", "OBSIDIAN_SESSION_COLD_DAYS"),
    "stale_active_days": ("VAULTMEM_STALE_ACTIVE_DAYS",),
    "task_stale_days": ("VAULTMEM_TASK_STALE_DAYS",),
    "bloat_lines": ("VAULTMEM_BLOAT_LINES",),
}
# A value without quotes that TOML would not take for a number, a boolean, a list or a table.
BARE_VALUE = (
    r"(?m)^([ \t]*[\w-]+[ \t]*=[ \t]*)(?!(?:-?\d+|true|false)\s*(?:#|$))"
    r"([^\s\"'\[{#](?:[^'#\r\n]*[^'#\s])?)(?=\s*(?:#|$))"
)


class Vault(NamedTuple):
    id: str
    root: str  # absolute, and perhaps not made yet
    label: str
    sessions: str = "Sessions"  # these three are relative to the root
    home: str = "Home.md"
    mocs: str = "MOCs"
    match_owners: tuple[str, ...] = ()
    match_paths: tuple[str, ...] = ()

    def path(self, *parts: str) -> str:
        return os.path.join(self.root, *parts)


class Registry(NamedTuple):
    vaults: list[Vault]  # in file order, and never empty
    default: Vault
    directive_file: str = ""
    limit: int = 20
    cold_days: int = 21
    stale_active_days: int = 7
    task_stale_days: int = 14
    bloat_lines: int = 150

    def find(self, vault_id: str) -> Vault:
        for vault in self.vaults:
            if vault.id == vault_id:
                return vault
        raise UsageError(f"no vault {vault_id!r}; choose from {', '.join(each.id for each in self.vaults)}")

    def route(self, repo: git.Repo) -> Vault:
        return self.match(repo) or self.default

    def match(self, repo: git.Repo) -> Vault | None:
        """The vault whose own folder it is, or else the first with a rule that claims the repository."""
        for vault in self.vaults if self.vaults[1:] else ():
            root = os.path.realpath(vault.root)
            if repo.root == root or (not repo.common_dir and files.is_within(repo.root, root)):
                return vault
        for vault in self.vaults:
            if vault.match_owners and _any_match(_owners(repo), [o.lower() for o in vault.match_owners]):
                return vault
            if vault.match_paths and _any_match(_places(repo), [_real(glob) for glob in vault.match_paths]):
                return vault
        return None


def path() -> str:
    usual = os.path.join(settings.folder_from("XDG_CONFIG_HOME", "~/.config"), "vaultmem", "config.toml")
    return settings.folder_from("VAULTMEM_CONFIG", usual)


def own_root() -> str:
    """Where the vault is when nothing says otherwise."""
    return os.path.join(settings.data_dir(), "vault")


def load() -> Registry:
    text = files.read_if_present(path())
    tables = index.remembered(_parse, text.removeprefix("\ufeff")) if text else {}
    defaults: dict[str, Any] = _get(tables, "defaults", {})
    declared: dict[str, Any] = _get(tables, "vault", {})
    vaults = [_vault(name, _get(declared, name, {})) for name in declared] or [_unregistered()]
    wanted = _get(defaults, "vault", "") if declared else ""
    default = next((vault for vault in vaults if wanted in ("", vault.id)), None)
    if default is None:
        raise ClewError(f"{path()}: the default vault {wanted!r} has no [vault.{wanted}] section")
    directive = _get(defaults, "directive_file", "")
    numbers = {key: _number(defaults, key) for key in ("limit", *OVERRIDES)}
    return Registry(vaults, default, directive and _absolute(directive), **numbers)


def _parse(text: str) -> dict[str, Any]:
    try:
        try:
            tables = settings.parse_toml(text)
        except ValueError:
            # vaultmem accepts strings without quotes, so working registries have them.
            tables = settings.parse_toml(re.sub(BARE_VALUE, r"\1'\2'", text))
    except ValueError as error:
        raise ClewError(f"{path()} is not valid TOML: {error}") from None
    # The others are extensions' settings, and may hold their credentials.
    return {name: table for name, table in tables.items() if name in ("defaults", "vault")}


def _unregistered() -> Vault:
    return Vault("main", settings.folder_from("VAULTMEM_VAULT", own_root()), "Vault")


def _vault(vault_id: str, table: dict[str, Any]) -> Vault:
    if not (root := _get(table, "path", "")):
        raise ClewError(f'{path()}: [vault.{vault_id}] needs a line such as path = "~/Notes"')
    return Vault(
        vault_id,
        _absolute(root),
        _get(table, "label", "") or vault_id,
        _inside(table, "sessions"),
        _inside(table, "home"),
        _inside(table, "mocs"),
        _words(table, "match_owners"),
        tuple(os.path.expanduser(glob) for glob in _words(table, "match_paths")),
    )


def _get(table: dict[str, Any], key: str, default: T) -> T:
    value = table.get(key, default)
    if not isinstance(value, type(default)):
        raise ClewError(f"{path()}: {key} must be {'a section' if default == {} else 'a quoted string'}")
    return value


def _words(table: dict[str, Any], key: str) -> tuple[str, ...]:
    words = table[key] if isinstance(table.get(key), list) else _get(table, key, "").split(",")
    return tuple(filter(None, (str(word).strip() for word in words)))


def _inside(table: dict[str, Any], key: str) -> str:
    name: str = os.path.normpath(_get(table, key, "") or Vault._field_defaults[key])
    if name.split("/")[0] in ("", ".", ".."):
        raise ClewError(f"{path()}: {key} must name a place inside the vault, not {name!r}")
    return name


def _number(defaults: dict[str, Any], key: str) -> int:
    source, value = f"{path()}: {key}", defaults.get(key, Registry._field_defaults[key])
    for variable in reversed(OVERRIDES.get(key, ())):
        if os.environ.get(variable):
            source, value = variable, os.environ[variable]
    if not str(value).strip().isdecimal():
        raise ClewError(f"{source} must be a whole number, not {value!r}")
    return int(str(value))


def _absolute(written: str) -> str:
    return os.path.normpath(os.path.join(os.path.dirname(path()), os.path.expanduser(written)))


def _owners(repo: git.Repo) -> list[str]:
    """The account, and each group nested in it."""
    groups = repo.remote.split("/")[1:-1]
    if len(groups) > 1 and groups[0] in ("v3", "scm"):  # how Azure DevOps and Bitbucket Server begin a path
        del groups[0]
    return ["/".join(groups[: depth + 1]) for depth in range(len(groups))]


def _places(repo: git.Repo) -> list[str]:
    """The main checkout stands for every worktree, wherever those are kept."""
    common_dir = repo.common_dir or (git.locate(repo.root).common_dir if repo.remote else repo.id)
    main = (common_dir or repo.root).partition("/.git/modules/")[0].removesuffix("/.git")
    return [main, main + "/"]


def _real(glob: str) -> str:
    """Repositories are known by their real paths, so a rule that goes through a link must be too."""
    return os.path.realpath(glob) if os.path.isabs(glob) else glob


def _any_match(names: list[str], globs: list[str]) -> bool:
    from fnmatch import fnmatchcase

    return any(fnmatchcase(name, glob) for name in names for glob in globs)
