"""resolve, links, backlinks, neighbors, dangling and frontier."""

from argparse import ArgumentParser, Namespace
from collections.abc import Sequence

from clew.cli.naming import NOTE_HELP, NoSuchNote, find_note, left_out
from clew.cli.reply import Reply
from clew.here import Here
from clew.vault import graph
from clew.vault.notes import shown
from clew.vault.resolve import Resolver


def configure_resolve(parser: ArgumentParser) -> None:
    parser.add_argument("note", nargs="+", help=NOTE_HELP)


configure_links = configure_backlinks = configure_neighbors = configure_resolve


def run_resolve(args: Namespace, here: Here) -> Reply:
    try:
        resolver, path = find_note(here, args.note, "DANGLING: [[{}]] leads to no note")
    except NoSuchNote as miss:
        return Reply(data={"path": None}, code=1, warning=str(miss))
    return Reply(resolver.vault.path(path), {"path": resolver.vault.path(path)})


def run_links(args: Namespace, here: Here) -> Reply:
    return _outbound(*find_note(here, args.note))


def run_backlinks(args: Namespace, here: Here) -> Reply:
    return _inbound(*find_note(here, args.note), args.limit or here.registry.limit)


def run_neighbors(args: Namespace, here: Here) -> Reply:
    note = find_note(here, args.note)
    outbound, inbound = _outbound(*note), _inbound(*note, args.limit or here.registry.limit)
    return Reply(f"{outbound.text}\n\n{inbound.text}", {"links": outbound.data, "backlinks": inbound.data})


def _outbound(resolver: Resolver, path: str) -> Reply:
    links = graph.links(resolver, path)
    rows = [f"  ✓ [[{t}]] → {shown(found)}" if found else f"  ✗ [[{t}]]  DANGLING" for _, t, found in links]
    heading = f"▸ Outbound links from {shown(resolver.vault.path(path))}"
    return Reply("\n".join([heading, *(rows or ["  (no links)"])]), links)


def _inbound(resolver: Resolver, path: str, limit: int) -> Reply:
    sources = graph.backlinks(resolver, path)
    rows = [f"  {shown(source)}" for source in sources[:limit]] or ["  (no backlinks)"]
    names = "|".join(resolver.names_of(path))
    heading = f"▸ Backlinks to {shown(resolver.vault.path(path))}  (matching: {names})"
    return Reply("\n".join([heading, *rows, *left_out(len(sources), limit)]), sources[:limit])


def configure_dangling(parser: ArgumentParser) -> None:
    parser.add_argument("note", nargs="*", help=f"{NOTE_HELP} (default: every note)")
    parser.add_argument("--by-target", action="store_true", help="count the notes that want each missing one")


def run_dangling(args: Namespace, here: Here) -> Reply:
    if args.note:
        broken = [link for link in graph.links(*find_note(here, args.note)) if not link.path]
    else:
        broken = [link for vault in here.vaults for link in graph.dangling(Resolver(vault))]
    listed: Sequence[object] = broken
    heading, rows = "▸ Dangling wikilinks", [f"  {shown(link.source)} → [[{link.target}]]" for link in broken]
    if args.by_target:
        listed = wanted = graph.most_wanted(broken)
        heading, rows = f"{heading} — by target", [f"  {count:3d}  [[{target}]]" for target, count in wanted]
    limit = args.limit or len(rows)
    lines = [heading, *(rows[:limit] or ["  (none)"]), *left_out(len(rows), limit)]
    return Reply("\n".join(lines), listed[:limit])


def run_frontier(args: Namespace, here: Here) -> Reply:
    ranked = [note for vault in here.vaults for note in graph.frontier(Resolver(vault))]
    ranked = sorted(ranked, key=lambda note: (-note.score, note.path))[: args.limit or here.registry.limit]
    rows = [
        f"  {note.score:7.4f}  out={note.outbound:<3d} in={note.inbound:<3d}  {note.days:3d}d  {shown(note.path)}"
        for note in ranked
    ]
    heading = "▸ Knowledge frontier: recent notes that link out more than they are linked to"
    return Reply("\n".join([heading, *(rows or ["  (no notes)"])]), ranked)
