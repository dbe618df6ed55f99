"""stash key"""

import argparse
import os
from typing import NamedTuple

from clew import text
from clew.cli.reply import Reply
from clew.here import Here
from clew.stash import identities, keys, project, shelf
from clew.stash.identities import Source

SHARING = (
    f"{shelf.SETTINGS} lists it; the next stash commits that file, or you can. "
    "If it is in the way of a pull, drop your copy: the key stays confirmed."
)


class Listed(NamedTuple):
    public_key: str
    status: str
    source: str


def run_key(args: argparse.Namespace, here: Here) -> Reply:
    repo = here.repo
    if args.remove is not None:
        keys.remove(repo, args.remove)
        return Reply("New stashes will not be encrypted to that key. It still opens those made before.")
    if args.recipient is not None:
        return _confirmed([keys.confirm(repo, args.recipient, args.describe)])
    for kind in identities.KINDS:
        if (where := getattr(args, kind)) is not None:
            where = (
                os.path.abspath(os.path.join(here.cwd, os.path.expanduser(where)))
                if kind == "file"
                else where
            )
            return _confirmed(keys.record(repo, Source(kind, where), args.describe))
    if not args.new and (listed := _listed(here)):
        rows = [f"{each.public_key}\n  {each.status}: {text.shorten(each.source, 160)}" for each in listed]
        return Reply(
            "\n".join([*rows, "`clew stash key --help` tells how to confirm, add or remove one."]), listed
        )
    key, file = keys.make(repo, args.describe)
    return Reply(
        f"Made a key for {repo.name}: {key.public_key}\n{SHARING}\n"
        f"Its secret half is in {file}. Back that up: without it no stash can be opened.\n"
        "On another machine, copy it over and run `clew stash key --file PATH`.",
        {"public_key": key.public_key, "file": file},
    )


def _confirmed(confirmed: list[keys.Confirmed]) -> Reply:
    listed = ", ".join(each.key.public_key for each in confirmed)
    return Reply(
        f"Confirmed {listed} for this repository, in {keys.path()}.\n{SHARING}",
        [each.key for each in confirmed],
    )


def _listed(here: Here) -> list[Listed]:
    own = keys.confirmed(here.repo)
    every = {each.key.public_key: each.key for each in own.values()}
    every |= {key.public_key: key for key in project.load(here.repo.root).keys}
    statuses = {public_key: "yours" if each.source else "confirmed" for public_key, each in own.items()}
    return [
        Listed(key.public_key, statuses.get(key.public_key, "not confirmed"), key.confirmed_source)
        for key in every.values()
    ]
