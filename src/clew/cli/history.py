"""history, timeline, recent and report"""

import os
import time
from argparse import ArgumentParser, Namespace
from collections.abc import Iterable
from itertools import islice

from clew import text
from clew.cli.parser import positive
from clew.cli.recalled import as_data
from clew.cli.reply import Reply, paragraphs, titled
from clew.here import Here
from clew.report import history
from clew.report.history import Entry, Product
from clew.report.pieces import Piece
from clew.vault import artifacts, catalog, fields
from clew.vault.scope import Scope

USUAL_ROWS = 10
LINE_BYTES = 300


def configure_history(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--all", action="store_true", help="the whole vault, not only this repository's projects"
    )


configure_timeline = configure_history


def run_history(args: Namespace, here: Here) -> Reply:
    scope = _scope(args, here)
    named = [piece for piece in _every_piece(here, scope) if piece.name]
    shown = list(history.entries(here, named[: args.limit or USUAL_ROWS]))
    blocks = [_block(entry, scope, _tally(entry)) for entry in shown]
    said = paragraphs(as_data(here, paragraphs(*blocks)), _rest(len(named) - len(shown)))
    return Reply(said or _nothing("No sessions", scope), shown)


def run_timeline(args: Namespace, here: Here) -> Reply:
    scope, limit = _scope(args, here), args.limit or USUAL_ROWS
    found = list(islice(history.productive(here, _every_piece(here, scope)), limit + 1))
    blocks = [
        _block(
            entry,
            scope,
            [*map(_product, entry.artifacts), *(f"• Commit: {each}" for each in entry.commits[::-1])],
        )
        for entry in found[:limit]
    ]
    said = paragraphs(
        as_data(here, paragraphs(*blocks)), "… and more; -n lists them" if found[limit:] else ""
    )
    return Reply(said or _nothing("No artifacts or commits", scope), found[:limit])


def configure_recent(parser: ArgumentParser) -> None:
    configure_history(parser)
    parser.add_argument("--days", metavar="N", type=positive, default=7, help="how far back (default: 7)")


def run_recent(args: Namespace, here: Here) -> Reply:
    from clew.vault import gates, milestones

    scope, now = _scope(args, here), time.time()
    sessions, tasks = catalog.sessions(here.vault), catalog.tasks(here.vault)
    made = artifacts.listed(here.vault, ("decision", "finding"))
    weighty = [each for each in made if each.kind == "decision" or each.severity in artifacts.SEVERE]
    lately = [
        piece
        for piece in history.every_piece(here, scope, sessions, weighty)
        if (now - piece.at) / 86400 <= args.days
    ]
    shown = list(history.entries(here, lately[: args.limit or here.registry.limit]))
    findings = artifacts.urgent(scope, made)
    progress, approaching = milestones.active(scope, sessions, tasks), gates.approaching(scope, tasks)

    told = {product.name for entry in shown for product in entry.artifacts}
    untold = [Product.of(each) for each in findings if each.name not in told]
    recalled = paragraphs(
        *(_block(entry, scope, map(_product, entry.artifacts)) for entry in shown),
        _rest(len(lately) - len(shown)),
        titled("▸ Other open findings", [_product(each) for each in untold], "  "),
        titled("▸ Milestones", [each.line for each in progress], "  "),
        titled("▸ Gates approaching", [each.line(LINE_BYTES) for each in approaching], "  "),
    )
    idle = "" if shown else _nothing(f"No work in the last {text.count(args.days, 'day')}", scope)
    data = {
        "sessions": shown,
        "more": len(lately) - len(shown),
        "findings": findings,
        "milestones": [
            each.milestone._asdict() | {"done": each.done, "total": each.total} for each in progress
        ],
        "gates": [each.task._asdict() | {"reason": each.reason} for each in approaching],
    }
    return Reply(paragraphs(idle, as_data(here, recalled)), data)


def configure_report(parser: ArgumentParser) -> None:
    parser.add_argument(
        "file", nargs="?", metavar="FILE", help="where to write it (default: in clew's cache)"
    )
    configure_history(parser)


def run_report(args: Namespace, here: Here) -> Reply:
    from clew.report import page

    path = os.path.abspath(os.path.join(here.cwd, args.file)) if args.file else page.usual_path()
    page.write(path, page.render(here, _scope(args, here), args.limit or page.USUAL_ENTRIES))
    return Reply(path, {"path": path})


def _scope(args: Namespace, here: Here) -> Scope:
    return Scope(here.vault, None if args.all else here.repo, here.cwd)


def _every_piece(here: Here, scope: Scope) -> list[Piece]:
    return history.every_piece(here, scope, catalog.sessions(here.vault), artifacts.listed(here.vault))


def _block(entry: Entry, scope: Scope, produced: Iterable[str]) -> str:
    is_elsewhere = not scope.repo or entry.repo != scope.repo.name
    place = (entry.project or entry.repo) if is_elsewhere else ""
    facts = " · ".join(filter(None, (entry.outcome, ", ".join(entry.skills[:3]), entry.harness, place)))
    lines = [
        entry.goal and f"Goal: {entry.goal}",
        entry.scope and f"Scope: {entry.scope}",
        entry.summary and f"{'Agent said' if entry.derived else 'Last'}: {entry.summary}",
        *produced,
        entry.next and f"Next: {entry.next}",
    ]
    heading = f"▸ {fields.minute(entry.at)}  {entry.name or '(no session)'}  {text.one_line(facts)}".rstrip()
    return "\n  ".join([heading, *(text.shorten(line, 2 * LINE_BYTES) for line in lines if line)])


def _tally(entry: Entry) -> list[str]:
    counts = ((len(entry.artifacts), "artifact"), (len(entry.commits), "commit"))
    made = ", ".join(text.count(number, noun) for number, noun in counts if number)
    return [f"Produced: {made}"] if made else []


def _product(product: Product) -> str:
    state = ", ".join(filter(None, (product.severity, product.status)))
    label = product.kind.title() + (f" ({state})" if state else "")
    return f"• {label}: {text.shorten(product.title, LINE_BYTES)}" + (
        f" [{product.name}]" if product.name else ""
    )


def _rest(number: int) -> str:
    return f"… and {number} more; -n lists them" if number else ""


def _nothing(what: str, scope: Scope) -> str:
    return f"{what} in {scope.repo.name}; --all looks at the whole vault." if scope.repo else f"{what}."
