"""cat, grep, index and mocs."""

import os
from argparse import ArgumentParser, Namespace
from collections import Counter
from collections.abc import Callable

from clew import index
from clew.cli import program
from clew.cli.naming import NOTE_HELP, find_note, left_out
from clew.cli.parser import positive
from clew.cli.reply import Reply
from clew.errors import ClewError, UsageError
from clew.here import Here
from clew.vault import agent_index, grep, notes, registry, terms
from clew.vault.registry import Vault

ROW_WIDTH = 140
HIT_WIDTH = 240


def configure_cat(parser: ArgumentParser) -> None:
    parser.add_argument("note", nargs="+", help=NOTE_HELP)
    parser.add_argument("--section", metavar="HEADING", help="only this section, such as '## Pinned'")
    parser.add_argument("--from", dest="first", metavar="N", type=positive, default=1, help="start at line N")
    parser.add_argument("--lines", metavar="N", type=positive, help="print at most N lines")


def run_cat(args: Namespace, here: Here) -> Reply:
    resolver, name = find_note(here, args.note, "no note resolves to {}")
    path = resolver.vault.path(name)
    numbered = list(enumerate(notes.lines(path, args.section, _cleaner(here)), 1))[args.first - 1 :][
        : args.lines
    ]
    text = "\n".join(f"{number:6d}\t{line}" for number, line in numbered)
    return Reply(text, [grep.Line(path, *line) for line in numbered])


def _cleaner(here: Here) -> Callable[[str], str]:
    """The server redacts what it sends, but a key that was cut into lines looks like none."""
    if not here.over_mcp:
        return lambda text: text
    from clew.redact import redact_in_place

    return redact_in_place


def configure_grep(parser: ArgumentParser) -> None:
    parser.add_argument("words", nargs="+", help='words, "phrases in double quotes" or regular expressions')
    parser.add_argument(
        "--exclude", metavar="PATTERN", action="append", default=[], help="leave out the notes that hold this"
    )
    parser.add_argument("--format", choices=("cli", "json", "files"), default="cli", help="how to print")


def run_grep(args: Namespace, here: Here) -> Reply:
    if not (wanted := terms.split(" ".join(args.words))):
        raise UsageError("give at least one word to search for")
    excluded = [terms.Term(pattern) for pattern in args.exclude if pattern]
    hits = grep.search(here.vaults, wanted, excluded)
    limit = args.limit or here.registry.limit
    if args.format == "files":
        return Reply("\n".join(hits[:limit]))
    if args.format == "json":
        return Reply(
            data=[line for hit in hits[:limit] for line in grep.best_lines(hit, wanted, _cleaner(here))]
        )

    out = _curated(here.vaults[0], wanted, excluded, limit)
    out.append("▸ Note content matches")
    for hit in hits[:limit]:
        out.append(f"  {notes.shown(hit)}")
        out += [
            f"      {terms.excerpt(line.text, wanted, HIT_WIDTH)}"
            for line in grep.best_lines(hit, wanted, _cleaner(here))
        ]
    if not hits:
        lack = f"no note contains all {len(wanted)} terms" if wanted[1:] else "no content matches"
        out.append(f"  ({lack}; `clew search` also goes by meaning, and looks in conversations)")
    return Reply("\n".join([*out, *left_out(len(hits), limit)]))


def _curated(vault: Vault, wanted: list[terms.Term], excluded: list[terms.Term], limit: int) -> list[str]:
    rows = []
    for file, _, text in grep.curated(vault, wanted, excluded):
        source = "" if file == vault.path(vault.home) else f"MOC: {os.path.basename(file)}: "
        rows.append(f"  {source}{terms.excerpt(text, wanted, HIT_WIDTH)}")
    return ["▸ Curated index", *rows[:limit], *left_out(len(rows), limit), ""] if rows else []


def configure_index(parser: ArgumentParser) -> None:
    parser.add_argument("prefix", nargs="*", help="list the sections that begin like this, or `all`")
    parser.add_argument("--rebuild", action="store_true", help="first discard all that clew has cached")


def run_index(args: Namespace, here: Here) -> Reply:
    vault = here.vaults[0]
    if args.rebuild:
        index.erase()
        for each in here.vaults:
            notes.read(each, notes.among(notes.walk(each)), whole=True)
    search = "" if args.prefix else _prepare_search(here)
    has_home = vault.root == registry.own_root() or os.path.isfile(vault.path(vault.home))
    if not has_home and not args.rebuild:
        raise ClewError(f"no {vault.home} in {vault.root}; `clew init --vault {vault.id}` adds one")
    rows = agent_index.rows(vault)
    if args.prefix:
        return _index_rows(rows, " ".join(args.prefix))._replace(warning=_not_ours(here))
    counts, mocs = Counter(row.section for row in rows), run_mocs(args, here)
    sections = [f"  {section or '(no section)':<16} {count}" for section, count in counts.items()]
    lines = [
        f"▸ Agent Index of {vault.label}",
        *(sections or ["  (empty)"]),
        f"\n▸ Maps of Content\n{mocs.text}",
        "\n`clew index SECTION` lists a section's notes, and `clew index all` every one.",
        search,
    ]
    data = {"sections": dict(counts), "mocs": mocs.data, "search": search}
    return Reply("\n".join(filter(None, lines)), data, warning=mocs.warning)


def _prepare_search(here: Here) -> str:
    """Not under vaultmem's name, by which people's own hooks call this."""
    if program.name() != "clew":
        return ""
    from clew.search import refresh

    return refresh.prepare(here)


def _index_rows(rows: list[agent_index.Row], prefix: str) -> Reply:
    if prefix.lower() != "all":
        rows = [row for row in rows if row.section.casefold().startswith(prefix.casefold())]
    sections: dict[str, list[str]] = {}
    for row in rows:
        line = row.line if len(row.line) <= ROW_WIDTH else row.line[: ROW_WIDTH - 1] + "…"
        sections.setdefault(row.section, [f"### {row.section or '(no section)'}"]).append(line)
    text = "\n\n".join("\n".join(lines) for lines in sections.values())
    return Reply(text or f"(no rows for {prefix!r}; `clew index` lists the sections)", rows)


def run_mocs(args: Namespace, here: Here) -> Reply:
    mocs = agent_index.mocs(here.vaults[0])[: args.limit]
    text = "\n".join(f"{moc.name}\n    {moc.description}".rstrip() for moc in mocs)
    return Reply(text or "(no MOCs yet; `clew add moc TOPIC` makes one)", mocs, warning=_not_ours(here))


def _not_ours(here: Here) -> str:
    """The curated listings are the first vault's, as in vaultmem, wherever `add` would write."""
    first, ours = here.vaults[0].id, here.vault.id
    return f"This is the first vault, {first}. For this repository's, add -v {ours}." if first != ours else ""
