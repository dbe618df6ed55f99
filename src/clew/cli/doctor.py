"""doctor and verify."""

import os
from argparse import ArgumentParser, Namespace
from collections import Counter
from typing import TYPE_CHECKING

from clew.cli import program
from clew.cli.naming import left_out
from clew.cli.reply import Reply, paragraphs, titled
from clew.here import Here
from clew.vault import lints, registry

if TYPE_CHECKING:
    from clew.upkeep.doctor import Report, VaultReport

MARKS = {"ok": "✓", "warning": "⚠", "problem": "✗"}


def configure_verify(parser: ArgumentParser) -> None:
    parser.add_argument("file", nargs="?", default="", help="a path; any but a vault's live note passes")


def run_verify(args: Namespace, here: Here) -> Reply:
    for vault in here.vaults:
        if findings := lints.verify(vault, os.path.join(here.cwd, args.file)):
            heading = f"▸ {program.name()} verify: {os.path.relpath(findings[0].path, vault.root)}"
            return Reply("\n".join([heading, *map(_worded, findings)]), findings, code=1)
    return Reply(data=[])


def configure_doctor(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--deep", action="store_true", help="also list notes that nothing links to or indexes"
    )
    parser.add_argument(
        "--fix", action="store_true", help="mend glyphs, aliases and rows, showing each change"
    )
    parser.epilog = "exit codes: 0 clean, 1 the registry or the installation, 2 notes, 3 both"


def run_doctor(args: Namespace, here: Here) -> Reply:
    from clew.upkeep import doctor

    report = doctor.examine(here, args.deep, args.fix)
    problems = [f"  {line}: {reason}" if line else f"  {reason}" for line, reason in report.config]
    health = [f"  {MARKS[each.level]} {each.subject}: {each.message}" for each in report.health]
    sections = [
        titled(f"▸ Config errors in {registry.path()}", problems),
        *(titled(f"▸ Mended in {vault.root}", _mends(vault)) for vault in report.vaults),
        _findings(report, args.limit, args.fix),
        titled("▸ Hooks and stores", health),
        titled("▸ Vault growth", [_growth(vault) for vault in report.vaults]),
    ]
    return Reply(paragraphs(*sections), report, report.exit_code)


def _mends(vault: "VaultReport") -> list[str]:
    lines = []
    for path, changes, failure in vault.mends:
        lines += [f"  {path}", *(f"        {change}" for change in changes)]
        if failure:
            lines.append(f"        not mended: {failure}")
    return lines


def _findings(report: "Report", limit: int | None, fixed: bool) -> str:
    from clew.vault.mend import MENDABLE

    codes = Counter(finding.code for vault in report.vaults for finding in vault.findings)
    if not codes:
        return (
            "" if report.exit_code else f"{program.name()} doctor: clean, with no drift and no lint findings"
        )
    lines = [
        _worded(finding) + (f" (vault {vault.id})" if report.vaults[1:] else "")
        for vault in report.vaults
        for finding in vault.findings
    ]
    lines[limit or len(lines) :] = left_out(len(lines), limit or len(lines))
    if not fixed and MENDABLE & codes.keys():
        lines.append("  `clew doctor --fix` mends glyphs, aliases and project rows.")
    broken, stale = codes["BROKEN"], codes["STALE"]
    others = codes.total() - broken - stale
    return titled(f"▸ Index drift — {broken} broken, {stale} stale; {others} schema lint finding(s)", lines)


def _worded(finding: lints.Finding) -> str:
    return f"  [{finding.code}] {finding.subject}\n        {finding.detail}"


def _growth(vault: "VaultReport") -> str:
    absent = "" if vault.exists else f" · {vault.root} does not exist yet"
    return f"  {vault.id}: {vault.notes} notes · search {vault.search_seconds:.2f}s{absent}"
