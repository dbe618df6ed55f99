"""Looking at stashes without changing them."""

import os
from typing import NamedTuple

from clew import files
from clew.errors import ClewError
from clew.git import Repo
from clew.stash import branches, claim, listing, project, shelf, sidecars, tiers, unencrypted
from clew.stash.cipher import Sink
from clew.stash.shelf import TRANSCRIPT, Stash
from clew.stash.sidecars import Opened
from clew.stash.tiers import Passage

UNCONFIRMED, CONVERTED, UNFINISHED = "unconfirmed", "converted", "pop unfinished"


class Entry(NamedTuple):
    name: str
    status: str
    topic: str
    unencrypted: bool
    branches: list[str]  # that have it, if this worktree does not


def entries(repo: Repo) -> list[Entry]:
    """Every stash that this clone knows of, the latest first."""
    seen, topics = branches.sightings(repo), listing.topics(shelf.read(repo.root, listing.PATH))
    closed = dict.fromkeys(claim.names_under(repo, shelf.CLAIMS), shelf.CONSUMED)
    closed |= {each.stash.name: _closed_status(each.stash) for each in seen if each.is_closed}
    found: dict[str, Entry] = {}
    for each in seen:
        name = each.stash.name
        elsewhere = Entry(name, closed.get(name, each.stash.place), "", False, [])
        found.setdefault(name, elsewhere).branches.append(each.branch)
    for stash in shelf.stashes(repo.root):
        status = _closed_status(stash) if stash.is_closed else closed.get(stash.name, stash.place)
        found[stash.name] = Entry(stash.name, status, topics.get(stash.name, ""), stash.is_unencrypted, [])
    for name in claim.names_under(repo, claim.UNFINISHED) & found.keys():
        if claim.is_unfinished(repo, name) and found[name].status != CONVERTED:
            found[name] = found[name]._replace(status=UNFINISHED)
    drafts = [Entry(draft.name, UNCONFIRMED, "", True, []) for draft in unencrypted.drafts(repo)]
    return sorted([*found.values(), *drafts], reverse=True)


def over_threshold(repo: Repo) -> list[str]:
    """The oldest active stashes, as many as there are too many."""
    return shelf.waiting(repo)[: -project.load(repo.root).threshold or None]


def inventory(opened: Opened) -> dict[str, int]:
    """The size of each file that can be shown."""
    sizes = {name: len(data) for name, data in opened.held.items()} | {TRANSCRIPT: opened.transcript.size}
    for name in sidecars.PLAIN:
        if os.path.exists(path := os.path.join(opened.stash.folder, name)):
            sizes[name] = os.path.getsize(path)
    return dict(sorted(sizes.items()))


def passage(opened: Opened, name: str, first: int, last: int, budget: int) -> Passage:
    """As many of those lines as fit the budget."""
    kept, ended = bytearray(), 0

    def keep(chunk: bytes) -> None:
        nonlocal ended
        before, ended = ended, ended + chunk.count(b"\n")
        if ended >= first - 1 and before < last and len(kept) <= budget:
            kept.extend(chunk.split(b"\n", max(0, first - 1 - before))[-1][: budget + 1])

    _send(opened, name, keep)
    if b"\0" in kept and name != TRANSCRIPT:
        raise ClewError(f"{name} is not text; --output PATH writes it to a file")
    whole = kept if len(kept) <= budget else kept[: kept.rfind(b"\n", 0, budget) + 1 or budget]
    lines = tiers.lines(whole.decode("utf-8", "replace"))[: last - first + 1]
    if not lines and first > 1:
        raise ClewError(f"{name} has only {ended} lines")
    end = first + len(lines) - 1
    return Passage(name, first, end, max(ended, end), "".join(lines))


def save(opened: Opened, name: str, path: str) -> None:
    _check_known(opened, name)
    with open(path, "xb", opener=lambda path, flags: os.open(path, flags, 0o600)) as file:
        _send(opened, name, file.write)


def _send(opened: Opened, name: str, sink: Sink) -> None:
    _check_known(opened, name)
    if name == TRANSCRIPT:
        sidecars.stream(opened, name, sink)
    elif name in opened.held:
        sink(opened.held[name])
    else:
        sink(files.encode(files.read(os.path.join(opened.stash.folder, name))))


def _check_known(opened: Opened, name: str) -> None:
    if name not in inventory(opened):
        raise ClewError(
            f"{opened.stash.name} has no {name!r}; `clew stash show {opened.stash.name}` lists its files"
        )


def _closed_status(stash: Stash) -> str:
    return shelf.CONSUMED if stash.place == shelf.CONSUMED else CONVERTED
