"""brief, start, resume, save, park and done"""

import argparse
import math
import os
from typing import TYPE_CHECKING

from clew import harnesses, text
from clew.brief import compose
from clew.cli.parser import positive
from clew.cli.reply import Reply
from clew.errors import UsageError
from clew.here import Here

if TYPE_CHECKING:
    from clew.vault.changes import Changes
    from clew.work.saving import Review

WORK = "a thread, or a conversation's id (default: the calling agent's)"
OUTCOMES = (
    "in_progress",
    "completed",
    "partial",
    "aborted",
    "deferred",
    "go",
    "fix_and_go",
    "rewrite",
    "kill",
)
SHOWN_UNDISTILLED = 8


def configure_brief(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("thread", nargs="?", metavar="THREAD", help=WORK)
    parser.add_argument("--transcript", metavar="FILE", help="brief this transcript alone, with no store")
    parser.add_argument("--budget", metavar="BYTES", type=positive, help="from 500 to 9000 (default: 3000)")
    parser.add_argument("--all", action="store_true", help="leave out nothing for lack of room")


def run_brief(args: argparse.Namespace, here: Here) -> Reply:
    if args.budget and args.budget not in compose.BUDGETS:
        raise UsageError("--budget must be from 500 to 9000; --all shows everything")
    limit = math.inf if args.all else compose.budget(args.budget)
    if args.transcript:
        if args.thread or here.over_mcp:
            raise UsageError("--transcript goes alone, and in a terminal")
        brief, misread = compose.of_transcript(os.path.join(here.cwd, args.transcript), limit)
        damage = f"clew: left out {text.count(misread, 'record')} that could not be understood"
        return Reply(brief, warning=damage if misread else "")
    from clew.brief import starting

    if not args.thread:
        return Reply(starting.on_request(here, limit))
    from clew.work import finding

    work = finding.by_name(here, args.thread)
    return Reply(starting.uncut(here, work) if args.all else compose.of_work(here, work, limit))


def configure_start(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("thread", metavar="THREAD", help="a short name, such as fix-login")
    parser.add_argument("--goal", metavar="TEXT", required=True, help="what the work is for, in a line")
    parser.add_argument(
        "--project", metavar="NAME", help="or none (default: the one that lists this repository)"
    )
    parser.add_argument("--next", metavar="TEXT", help="the first step")
    parser.add_argument(
        "--adopt", metavar="ID", default="", help="name this conversation's work, not the caller's"
    )


def run_start(args: argparse.Namespace, here: Here) -> Reply:
    from clew.work import lifecycle

    session = lifecycle.start(here, args.thread, args.goal, args.project, args.next, args.adopt)
    project = f", under the project {session.project}" if session.project else ""
    return Reply(f"Started {session.thread} in the vault {here.vault.id}{project}.\n{session.path}", session)


def configure_resume(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "thread", nargs="?", metavar="THREAD", help="a thread, its number, or a conversation's id"
    )
    parser.add_argument(
        "--none", action="store_true", help="drop the session that this conversation inherited"
    )


def run_resume(args: argparse.Namespace, here: Here) -> Reply:
    from clew.work import lifecycle, peers

    if args.none == bool(args.thread):
        raise UsageError("name the work to resume (`clew sessions` lists it), or give --none")
    if args.none:
        thread = lifecycle.leave(here)
        return Reply(
            f"This conversation has left {thread}." if thread else "This conversation has no session."
        )
    work, was_finished, holders = lifecycle.resume(here, args.thread)
    if was_finished:
        return Reply(
            f"The bookmark of {work.name} says that nothing is left, so it is now done. To reopen it, resume again."
        )
    warnings = [
        f"A live agent is on this work too: {harnesses.load(holder.harness).LABEL} {holder.short_id}."
        for holder in holders
    ]
    warnings += peers.holding(here, work.name) if work.note else []
    return Reply(
        "\n".join([*warnings, compose.of_work(here, work, compose.budget()) or f"Resumed {work.name}."])
    )


def configure_save(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("thread", nargs="?", metavar="THREAD", help=WORK)
    for name, what in (
        ("last", "what just happened"),
        ("next", "the next step, or none"),
        ("open", "blockers and open questions"),
        ("goal", "a new goal"),
        ("pr", "this repository's pull request"),
        ("state", "its state, such as open or merged"),
        ("skill", "the skill that did the work"),
        ("scope", "what the work covers"),
        ("replace", "words of one earlier entry to correct"),
    ):
        parser.add_argument(f"--{name}", metavar="TEXT", help=what)
    parser.add_argument(
        "--with", dest="correction", metavar="TEXT", help="that entry's new text; empty removes it"
    )
    for name, section in (("log", "Work log"), ("pin", "Pinned"), ("decision", "Decisions")):
        parser.add_argument(
            f"--{name}", metavar="TEXT", action="append", default=[], help=f"add to {section}"
        )
    parser.add_argument("--outcome", choices=OUTCOMES, metavar="WORD", help=", ".join(OUTCOMES))


configure_park = configure_done = configure_save


def run_save(args: argparse.Namespace, here: Here) -> Reply:
    from clew.work import lifecycle

    session = lifecycle.save(here, args.thread, *_changes(args))
    said = f"Saved {session.thread}."
    if session.status == "done":
        said += f" It is done, and is not offered until `clew resume {session.thread}` reopens it."
    return Reply(said, session)


def run_park(args: argparse.Namespace, here: Here) -> Reply:
    return _end(args, here, "parked")


def run_done(args: argparse.Namespace, here: Here) -> Reply:
    from clew.work import lifecycle, recording

    if not (conversation := lifecycle.unnamed(here, args.thread)):
        return _end(args, here, "done")
    changes, review = _changes(args)
    if any(changes) or any(review):
        raise UsageError(
            "this work has no note to save to; name it with `clew start`, or give `done` no text"
        )
    lifecycle.finish_unnamed(here, conversation)
    said = f"The work of {conversation.short_id} is done, and will not be offered again."
    return Reply("\n".join([said, *recording.reminders(here, conversation.id, is_done=True)]))


def _end(args: argparse.Namespace, here: Here, status: str) -> Reply:
    from clew.work import lifecycle, recording

    ended = lifecycle.end(here, args.thread, *_changes(args), status)
    session = ended.session
    because = ", as its bookmark says that nothing is left" if session.status != status else ""
    lines = [f"{session.thread} is {session.status}{because}. It is safe to clear the conversation."]
    lines += recording.reminders(here, session.thread, is_done=session.status == "done")
    lines += [f"{path} has the outcome, for your next commit." for path in ended.tombstones]
    if ended.undistilled:
        lines.append("Not yet distilled (`clew checkpoint` moves these to the project or a note):")
        lines += [f"  {text.shorten(entry, 140)}" for entry in ended.undistilled[:SHOWN_UNDISTILLED]]
        if (rest := len(ended.undistilled) - SHOWN_UNDISTILLED) > 0:
            lines.append(f"  and {rest} more")
    return Reply("\n".join(lines), ended, warning=ended.warning)


def _changes(args: argparse.Namespace) -> "tuple[Changes, Review]":
    from clew.vault.changes import Changes
    from clew.work.saving import Review

    if (args.replace is None) != (args.correction is None):
        raise UsageError("--replace and --with go together")
    changes = Changes(
        args.last,
        args.next,
        args.open,
        args.goal,
        args.log,
        args.pin,
        args.decision,
        fields={name: value for name in ("outcome", "skill", "scope") if (value := getattr(args, name))},
        corrections=[] if args.replace is None else [(args.replace, args.correction)],
    )
    return changes, Review(args.pr or "", args.state or "")
