"""`clew checkpoint`."""

import re
from argparse import ArgumentParser, ArgumentTypeError, Namespace

from clew.cli.reply import Reply
from clew.here import Here
from clew.text import shorten
from clew.vault import catalog, distill, notes
from clew.vault.sessions import DECISIONS, LOG


def configure_checkpoint(parser: ArgumentParser) -> None:
    parser.epilog = "With no options it numbers the entries. Pinned is never touched."
    parser.add_argument("thread", nargs="?", help="the session (default: this conversation's)")
    for name, what in (("--log", "log entries"), ("--decision", "decisions")):
        meaning = f"the {what} to collapse, such as 1-20,23 or all"
        parser.add_argument(name, metavar="NUMBERS", type=_numbers, default=(), help=meaning)
    parser.add_argument(
        "--section",
        metavar="TITLE",
        action="append",
        default=[],
        help="a topical section to collapse; may be repeated",
    )
    parser.add_argument(
        "--summary", metavar="TEXT", default="", help="what of them should last, in your words"
    )
    parser.add_argument(
        "--to", metavar="NOTE", default="", help="where it goes (default: the session's project)"
    )
    parser.add_argument(
        "--moc", metavar="TOPIC", default="", help="list that note in this MOC, making it if need be"
    )
    parser.add_argument("--pin", action="store_true", help="write to the project's Pinned, not its Decisions")


def run_checkpoint(args: Namespace, here: Here) -> Reply:
    thread = here.thread(args.thread)
    selection = distill.Selection(args.log, args.decision, tuple(args.section))
    target = distill.Target(args.to, args.moc, args.pin)
    if (args.summary, selection, target) == ("", distill.Selection(), distill.Target()):
        return _listing(catalog.session(here.vault, thread))
    done = distill.checkpoint(here.vault, thread, args.summary, selection, target)
    if not done.collapsed:
        return Reply(f"This checkpoint of {thread} was made already. For a new one, reword --summary.", done)
    lines = [
        f"▸ Checkpoint: {thread}, now {done.lines} lines",
        f"  summary:   {done.target}",
        f"  collapsed: {done.kept_in}",
    ]
    if done.left:
        lines.append(
            f"  left in place: {done.left}, for what looks like a credential, which clew does not copy"
        )
    return Reply("\n".join(lines), done)


def _listing(session: catalog.Session) -> Reply:
    document = notes.document(session.path)
    lines = [f"▸ Checkpoint: {session.thread} ({session.lines} lines)"]
    data = {}
    for title, option in ((LOG, "log"), (DECISIONS, "decision")):
        data[option] = entries = [item.text for item in distill.candidates(document, title)]
        lines += [f"{title} (--{option}):"] if entries else []
        lines += [f"{number:5}  {shorten(entry, 300)}" for number, entry in enumerate(entries, 1)]
    data["section"] = topics = distill.topical_sections(document)
    lines += [f"Topical sections (--section): {', '.join(topics)}"] if topics else []
    how = f"Choose what lasts: clew checkpoint {session.thread} --log 1-5,8 --decision all --summary TEXT"
    lines.append(how + " [--to NOTE --moc TOPIC]" if any(data.values()) else "Nothing to collapse.")
    return Reply("\n".join(lines), data)


def _numbers(word: str) -> distill.Numbers:
    if word == "all":
        return None
    numbers: list[int] = []
    for part in word.replace(" ", "").split(","):
        span = re.fullmatch(r"(\d{1,5})(?:-(\d{1,5}))?", part)
        if not span or not (run := range(int(span[1]), int(span[2] or span[1]) + 1)):
            raise ArgumentTypeError(f"{word!r} is neither `all` nor numbers such as 1-20,23")
        numbers += run
    return numbers
