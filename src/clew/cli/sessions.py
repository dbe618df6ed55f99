"""Reading sessions: `sessions`, `bookmark`, `worktrees`, `status` and `nudge`."""

import os
from argparse import ArgumentParser, Namespace
from typing import Any

from clew.cli import program
from clew.cli.naming import age_and_project, holder
from clew.cli.reply import Reply
from clew.errors import ClewError
from clew.here import Here
from clew.vault import catalog, picker, sessions, triage
from clew.vault.catalog import Session
from clew.vault.registry import MOC_PREFIX, Vault


def configure_sessions(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--all", action="store_true", help="list every session outside the archive, one a line"
    )


def run_sessions(args: Namespace, here: Here) -> Reply:
    try:
        return _every_session(here, args.limit) if args.all else _picker(here)
    except ClewError as error:  # people wire this command up as a hook
        return Reply(data=[], warning=f"{program.name()}: {error}")


def _picker(here: Here) -> Reply:
    vaults = here.vaults if here.bounded else here.registry.vaults  # as in vaultmem, -v does not narrow it
    pickers = [picker.pick(here.registry, vault) for vault in vaults]
    listed = "\n".join(f"{each.vault.label}: {picker.line(each)}" for each in pickers if each.choices)
    lines = [f"Sessions — {listed or 'none yet'}", "→ resume #, new <name>, or skip"]
    lines += _grooming_due(here, {each.vault: each.sessions for each in pickers})
    lines.append(picker.directive(here.registry))
    data = [
        {"number": number, **_data(each.vault, session)}
        for each in pickers
        for number, session in each.choices
    ]
    return Reply("\n".join(lines), data)


def _every_session(here: Here, limit: int | None) -> Reply:
    listed = [(vault, each) for vault in here.vaults for each in picker.arranged(catalog.sessions(vault))]
    listed = listed[:limit]
    lines = [
        f"{vault.label}: {each.thread}  [{each.status}]  {age_and_project(each)}" for vault, each in listed
    ]
    return Reply("\n".join(lines) or "Sessions — none yet", [_data(*pair) for pair in listed])


def _named(here: Here, given: str | None) -> tuple[Vault, Session]:
    """By its thread, or by a conversation's id; with neither, the caller's."""
    vault = holder(here, catalog.find_session, given) if given else here.vault
    found = catalog.find_session(vault, given) if given else None
    return vault, found or catalog.session(vault, here.thread(given))


def _data(vault: Vault, session: Session) -> dict[str, Any]:
    return {"vault": vault.id, **session._asdict()}


def _grooming_due(here: Here, listed: dict[Vault, list[Session]]) -> list[str]:
    counted = ((vault.label, triage.counts(here.registry, vault, each)) for vault, each in listed.items())
    due = " · ".join(f"{label}: {counts}" for label, counts in counted if counts)
    return [f"⚠ {due} — run `{program.name()} groom`"] if due else []


def configure_bookmark(parser: ArgumentParser) -> None:
    parser.add_argument("thread", nargs="?", help="the session (default: this conversation's)")


def run_bookmark(args: Namespace, here: Here) -> Reply:
    vault, session = _named(here, args.thread)
    note = sessions.read(vault, session.thread)
    said = {name: getattr(note, name) for name in ("goal", "last", "next", "open", "pinned", "finished")}
    return Reply(
        f"▸ Bookmark: {note.session.thread}\n{note.resumable}".rstrip(), _data(vault, note.session) | said
    )


def configure_worktrees(parser: ArgumentParser) -> None:
    parser.add_argument("thread", nargs="?", help="one session, of any status (default: every active one)")
    parser.add_argument("--format", metavar="{cli,json}", default="cli", help="how to print")


def run_worktrees(args: Namespace, here: Here) -> Reply:
    if args.format not in ("cli", "json"):
        raise ClewError("--format wants cli|json")
    if args.thread:
        vault, session = _named(here, args.thread)
        wanted = {vault: [session]}
    else:
        wanted = {
            vault: [s for s in catalog.sessions(vault) if s.status == "active"] for vault in here.vaults
        }
    overviews = sorted(each for vault, listed in wanted.items() for each in sessions.overviews(vault, listed))
    rows = [(each.session.thread, row) for each in overviews for row in each.git][: args.limit]
    lines = [
        "  ".join(filter(None, (thread, row.repo, row.worktree, row.pr, row.state and f"[{row.state}]")))
        for thread, row in rows
    ]
    nothing = f"no Git state rows in {args.thread}" if args.thread else ""
    return Reply("\n".join(lines) or nothing, [{"thread": thread, **row._asdict()} for thread, row in rows])


def run_status(args: Namespace, here: Here) -> Reply:
    from clew.vault import agent_index

    primary = here.vaults[0]
    if not os.path.exists(primary.path(primary.home)):
        return Reply()
    indexed = len(agent_index.rows(primary))
    topics = [moc.name.removeprefix(MOC_PREFIX) for moc in agent_index.mocs(primary)]
    due = _grooming_due(here, {vault: catalog.sessions(vault) for vault in here.vaults})
    lines = [
        f"{program.name()}: {indexed} indexed notes · MOCs: {', '.join(topics) or 'none'}",
        "  reflex: before working something out again, look for it with `clew search WORDS`",
        *(f"  {line}" for line in due),
    ]
    return Reply("\n".join(lines), {"indexed": indexed, "mocs": topics, "grooming": "".join(due)})


def run_nudge(args: Namespace, here: Here) -> Reply:
    from clew.vault import nudge

    if not nudge.is_due(here.vaults):
        return Reply()
    return Reply(
        f"⚠ {program.name()}: notes have changed, but no session's _index.md has; record the work with `clew save`"
    )
