"""forget"""

import argparse
import math
from datetime import date, datetime, time

from clew import text
from clew.cli.reply import Reply
from clew.errors import ClewError, UsageError
from clew.here import Here
from clew.journal import conversations, purge
from clew.upkeep import forget

SHORTEST_TEXT = 4


def configure_forget(parser: argparse.ArgumentParser) -> None:
    what = parser.add_mutually_exclusive_group()
    what.add_argument("--conversation", metavar="ID", help="one conversation")
    what.add_argument(
        "--repo", metavar="FOLDER", help="all so far in this repository, given by folder or remote"
    )
    what.add_argument(
        "--text", metavar="TEXT", help="every entry that holds this text, in any case, now or later"
    )
    parser.add_argument(
        "--since", metavar="DATE", type=date.fromisoformat, help="from the start of YYYY-MM-DD"
    )
    parser.add_argument("--until", metavar="DATE", type=date.fromisoformat, help="to the end of YYYY-MM-DD")
    parser.add_argument("--dry-run", action="store_true", help="say what would go, and change nothing")


def run_forget(args: argparse.Namespace, here: Here) -> Reply:
    gone = forget.forget(here, _selection(args, here), args.dry_run)
    amount = f"{text.count(gone.events, 'event')} in {text.count(len(gone.conversations), 'conversation')}"
    amount += f", and {text.count(gone.messages, 'shared message')}" if gone.messages else ""
    lines = [
        f"Would forget {amount}." if args.dry_run else f"Forgot {amount}. Later ingests will leave them out."
    ]
    for title, paths in (("Notes", gone.notes), ("Transcripts", gone.transcripts)):
        if paths:
            lines += [
                f"{title} that still hold it, which are yours to edit or delete:",
                *(f"  {p}" for p in paths),
            ]
    return Reply("\n".join(lines), gone)


def _selection(args: argparse.Namespace, here: Here) -> purge.Selection:
    since = datetime.combine(args.since, time.min).timestamp() if args.since else -math.inf
    until = datetime.combine(args.until, time.max).timestamp() if args.until else math.inf
    if since > until:
        raise UsageError("--since is after --until")
    if args.text is not None:
        if len(args.text.strip()) < SHORTEST_TEXT or args.since or args.until:
            raise UsageError(f"--text takes at least {SHORTEST_TEXT} characters, and no dates")
        return purge.Selection(text=args.text)
    if args.conversation is not None:
        if not (conversation := conversations.find(here.journal, args.conversation)):
            raise ClewError(f"the journal has no conversation {args.conversation}; `clew history` lists them")
        return purge.Selection([conversation], since=since, until=until)
    if args.repo is not None:
        return forget.at_place(here, args.repo)._replace(since=since, until=until)
    if not (args.since or args.until):
        raise UsageError("say what to forget: --conversation, --repo, --text, or --since and --until")
    return purge.Selection(since=since, until=until)
