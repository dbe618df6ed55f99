"""stash list, convert and backlog"""

import argparse
from collections.abc import Iterator

from clew import text
from clew.cli.recalled import as_data
from clew.cli.reply import Reply
from clew.errors import DecisionNeeded
from clew.here import Here
from clew.stash import convert, reading, shelf


def run_list(args: argparse.Namespace, here: Here) -> Reply:
    closed = () if args.all else (shelf.CONSUMED, reading.CONVERTED)
    entries = [entry for entry in reading.entries(here.repo) if entry.status not in closed][: args.limit]
    if not entries:
        return Reply("No stash is waiting.", [])
    width = max(len(entry.name) for entry in entries)
    rows = "\n".join(_row(entry, width) for entry in entries)
    # Anyone who can commit can word a topic.
    return Reply("\n".join([as_data(here, rows), *off_ramp(here)]), entries)


def run_convert(args: argparse.Namespace, here: Here) -> Reply:
    request = convert.Request(args.to, args.title, args.text, args.reference, args.offline)
    done = convert.convert(here.repo, here.vault, args.name, request)
    made = f"the {done.target} {done.made}" if done.made else "a ticket"
    lines = [f"Converted {done.name} to {made}, scrubbed, and committed its move to backlog/."]
    if done.remote:
        lines.append(
            f"Created the ref {shelf.CLAIMS}/{done.name} on {done.remote}, so that no other clone pops it."
        )
    if done.target == "ticket":
        done = done._replace(body=convert.as_jira(done.body)) if args.tracker == "jira" else done
        lines += ["Its title and text, ready to paste:", text.fence(f"{done.title}\n\n{done.body.rstrip()}")]
    return Reply("\n".join(lines), done)


def run_backlog(args: argparse.Namespace, here: Here) -> Reply:
    if args.names:
        moved = convert.to_backlog(here.repo, args.names)
        return Reply(f"Moved to backlog/, and committed: {', '.join(moved)}", moved)
    for question in off_ramp(here):
        raise DecisionNeeded(question)
    return Reply("No more stashes are active than the threshold allows. Name any to move all the same.", [])


def off_ramp(here: Here) -> Iterator[str]:
    if oldest := reading.over_threshold(here.repo):
        yield (
            f"{len(shelf.waiting(here.repo))} stashes are active, {len(oldest)} over the threshold. Should some move "
            f"to backlog/? That is for the operator to say; the oldest:\n  clew stash backlog {' '.join(oldest)}"
        )


def _row(entry: reading.Entry, width: int) -> str:
    notes = (
        entry.status,
        "unencrypted" if entry.unencrypted else "",
        entry.branches and f"on {text.join_within(entry.branches, 120)}",
        text.shorten(entry.topic, 160),
    )
    return f"{entry.name:<{width}}  {'  '.join(note for note in notes if note)}"
