"""`clew groom`."""

import os
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from typing import Any

from clew.cli.reply import Reply
from clew.here import Here
from clew.records import folder, retention
from clew.upkeep.groom import Groomed, groom
from clew.vault import fields
from clew.vault.archive import Move
from clew.vault.catalog import Session, Task
from clew.vault.registry import Registry


def configure_groom(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--dry-run", action="store_true", help="say what would move or go, and change nothing"
    )


def run_groom(args: Namespace, here: Here) -> Reply:
    results = [groom(here.registry, vault, args.dry_run) for vault in here.vaults]
    moves = [(result.vault.label, move) for result in results for move in result.moves]
    wording = _would_move if args.dry_run else _moved
    lines = [f"{label}: {line}" for label, move in moves if move.goes for line in wording(move)]
    if not lines:
        lines.append("Nothing to archive.")
    elif args.dry_run:
        lines.append("(dry run — nothing was changed)")
    lines += _triage(here.registry, results)
    if drifted := sum(result.drifted_rows for result in results):
        lines += ["", f"Index drift: {drifted} row(s) of the Agent Index; `clew doctor` names them"]
    warnings = [f"{label}: {_stayed(move)}" for label, move in moves if not move.goes]
    pruned = retention.prune(folder.locate(here.cwd), args.dry_run)
    lines += _records(pruned, args.dry_run)
    data = [_data(result) | ({"records": pruned} if result.vault == here.vault else {}) for result in results]
    return Reply("\n".join(lines), data, warning="\n".join(filter(None, [*warnings, pruned.warning])))


def _records(pruned: retention.Pruned, dry_run: bool) -> Iterator[str]:
    if pruned.deleted or pruned.kept:
        yield f"\nSession records (kept for {pruned.days}d; git can give back what is deleted):"
    for name in pruned.deleted:
        was_open = ", which was never closed" if name in pruned.unfinished else ""
        yield f"  {'would delete' if dry_run else 'deleted'} {name}{was_open}"
    yield from (f"  kept {name}: {reason}" for name, reason in pruned.kept.items())


def _moved(move: Move) -> Iterator[str]:
    kind = "" if move.kind == "session" else f"{move.kind} "
    yield f"archived {kind}{move.name} → {os.path.dirname(move.target)}/"


def _would_move(move: Move) -> Iterator[str]:
    yield f"{move.source} → {move.target}"
    if move.row_in:
        yield f"would flip {move.row_in.removesuffix('.md')} session line [[{move.name}]] → archived"


def _stayed(move: Move) -> str:
    if not move.held_by:
        return f"skip {move.name}: {move.obstacle}"
    listed = "".join(f"\n    {session.thread} ({session.status})" for session in move.held_by)
    return f"NOT archiving {move.name} (done) until these sessions are done or in another project:{listed}"


def _triage(registry: Registry, results: list[Groomed]) -> Iterator[str]:
    headings = {
        "cold": f"Cold parked (>{registry.cold_days}d; resume it, or distil it and mark it done):",
        "stale": f"Stale active (>{registry.stale_active_days}d; mark it done, park it, or save to it):",
        "bloated": f"Checkpoint due (>{registry.bloat_lines}L; run `clew checkpoint`):",
        "stale_tasks": f"Stale backlog (>{registry.task_stale_days}d; promote it, re-scope it, or remove it):",
    }
    for name, heading in headings.items():
        rows = [
            f"  {result.vault.label}: {_row(each, by_length=name == 'bloated')}"
            for result in results
            for each in sorted(getattr(result.due, name), key=lambda each: (each.updated, each.path))
        ]
        yield from ["", heading, *rows] if rows else []


def _row(due: Session | Task, by_length: bool) -> str:
    measure = (
        f"{due.lines}L" if by_length and isinstance(due, Session) else f"{fields.age_days(due.updated)}d"
    )
    return f"{due[0]} ({measure}, {due.project or 'no project'})"


def _data(result: Groomed) -> dict[str, Any]:
    due = {name: listed for name, listed in result.due._asdict().items() if name != "done"}
    return {"vault": result.vault.id, "moves": result.moves, **due, "index_drift": result.drifted_rows}
