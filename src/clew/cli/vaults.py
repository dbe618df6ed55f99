"""vaults, path, which and init."""

import os
from argparse import ArgumentParser, Namespace

from clew import git
from clew.cli import program
from clew.cli.reply import Reply
from clew.errors import ClewError
from clew.here import Here
from clew.vault import scaffold
from clew.vault.registry import Vault


def run_vaults(args: Namespace, here: Here) -> Reply:
    rows = [(vault.id, vault.root, vault.sessions, vault.home, _rules(vault)) for vault in here.vaults]
    return Reply("\n".join("\t".join(row) for row in rows), here.vaults)


def _rules(vault: Vault) -> str:
    if not (vault.match_owners or vault.match_paths):
        return "default"
    return f"owners={','.join(vault.match_owners)} globs={','.join(vault.match_paths)}"


def configure_path(parser: ArgumentParser) -> None:
    parser.add_argument("id", nargs="?", help="a vault's id (default: the vault of this repository)")


def run_path(args: Namespace, here: Here) -> Reply:
    roots = {vault.id: vault.root for vault in here.vaults}
    vault_id = here.vault.id if args.id is None else args.id
    if vault_id not in roots:
        return Reply(code=2, warning=f"usage: {program.name()} path <{'|'.join(roots)}>")
    return Reply(roots[vault_id], {"id": vault_id, "root": roots[vault_id]})


def configure_which(parser: ArgumentParser) -> None:
    parser.add_argument("folder", nargs="?", default=".", help="the folder to route (default: this one)")


def run_which(args: Namespace, here: Here) -> Reply:
    matched = here.registry.match(git.locate(os.path.join(here.cwd, os.path.expanduser(args.folder))))
    vault = matched or here.registry.default
    if here.bounded and vault != here.vault:
        raise ClewError(f"{args.folder} belongs to another vault than this repository's, {here.vault.id}")
    guess = "" if matched else f"{program.name()}: no rule matches, so this is a low-confidence guess"
    return Reply(vault.id, {"id": vault.id, "root": vault.root, "matched": bool(matched)}, warning=guess)


def configure_init(parser: ArgumentParser) -> None:
    parser.add_argument("--config", action="store_true", help="write a starter registry instead of a vault")


def run_init(args: Namespace, here: Here) -> Reply:
    if args.config:
        path = scaffold.make_registry()
        return Reply(f"Wrote {path}. Check its vault's path, then run `clew init`.", {"created": [path]})
    vault = here.vault if args.vault else here.registry.default
    created = scaffold.make(vault)
    lines = [f'Scaffolded vault "{vault.id}" at {vault.root}', *(f"  wrote: {path}" for path in created)]
    return Reply("\n".join(lines), {"id": vault.id, "root": vault.root, "created": created})
