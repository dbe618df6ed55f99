"""`clew record`."""

import os
import shlex
import sys
from argparse import ArgumentParser, Namespace

from clew import files, text
from clew.cli.reply import Reply
from clew.errors import UsageError
from clew.here import Here
from clew.markdown.document import Document, Span
from clew.records import checks, mark, page, reading, state, writing
from clew.records import folder as folders
from clew.records.folder import Folder
from clew.records.writing import Content
from clew.redact import redact
from clew.work import drafting, recording

OPTIONS = {
    "done": "what landed",
    "remaining": "what is next, exactly enough to pick up cold",
    "files": "a path, and what changed in it",
    "decisions": "what was decided, and why",
    "blockers": "what stopped progress, and what would unblock it",
}
NEEDLESS = (
    "Nothing is outstanding, so no record was written. If something is, give --remaining or --blockers."
)


def configure_record(parser: ArgumentParser) -> None:
    parser.add_argument(
        "thread",
        nargs="?",
        metavar="NAME",
        help="a thread, a conversation's id, or a record's file or slug (default: the calling agent's work)",
    )
    parser.add_argument("--title", metavar="TEXT", default="", help="what you were doing, in a few words")
    for name, what in OPTIONS.items():
        described = f"{what}; repeat it for more entries, or give the word `none` to leave the section out"
        parser.add_argument(f"--{name}", metavar="TEXT", action="append", help=described)
    modes = parser.add_mutually_exclusive_group()
    for name, what in (
        ("dry-run", "print the record, and write nothing"),
        ("check", "flag paraphrases, pasted text and secrets (default: in every unfinished record)"),
        ("close", "mark the record's work as done, for teammates too"),
        ("list", "list the unfinished records"),
    ):
        modes.add_argument(f"--{name}", action="store_true", help=what)
    modes.add_argument("--state", metavar="TEXT", help="overwrite STATE.md with this; - reads standard input")


def run_record(args: Namespace, here: Here) -> Reply:
    folder = folders.locate(here.cwd)
    sections = {name.title(): entries for name in OPTIONS if (entries := getattr(args, name))}
    given = Content(args.title.strip(), {heading: _entries(each) for heading, each in sections.items()})
    is_of_one = args.state is None and not args.list
    if (any(given) and (args.check or args.close or not is_of_one)) or (args.thread and not is_of_one):
        raise UsageError("--check and --close take only a name, and --list and --state go alone")
    if args.state is not None:
        reply = _overwrite_state(here, folder, args.state)
    elif args.list:
        reply = _list(here, folder, args.limit)
    elif args.check:
        reply = _check(here, folder, args.thread)
    elif args.close:
        reply = _close(here, folder, args.thread)
    else:
        reply = _write(here, folder, args.thread, given, args.dry_run)
    return reply._replace(warning=folder.config().problem if folder.exists else "")


def _entries(values: list[str]) -> list[str]:
    """A value may be a whole Markdown list."""
    entries = []
    for value in values:
        items = Document(value).items(Span(0, len(value)))
        is_list = "".join(value[item.start : item.end] for item in items).split() == value.split()
        entries += [item.text for item in items] if is_list else [value]
    return entries


def _write(here: Here, folder: Folder, name: str | None, given: Content, dry_run: bool) -> Reply:
    meant = recording.subject(here, folder, name)
    written = recording.write(here, folder, meant, given, dry_run)
    if written.outcome == "needless":
        return Reply(NEEDLESS, {"outcome": written.outcome})
    path = os.path.relpath(written.path, os.path.realpath(here.cwd))
    found = checks.check(written.text, drafting.exact_strings(here.repo, meant.work), here.repo.root)
    said = {
        "written": f"Wrote {path}.",
        "updated": f"Updated {path}.",
        "unchanged": f"{path} is up to date.",
        "finished": f"Nothing is outstanding in {path}, so briefs no longer show it.",
    }[written.outcome]
    if written.outcome == "written" and not dry_run:
        said += f" {_sharing(here, folder, os.path.basename(path))}".rstrip()
    lines = [
        f"Would be {path}:" if dry_run else said,
        "",
        page.readable(redact(mark.removed(written.text))).rstrip(),
    ]
    lines += ["", *(_worded(path, each) for each in found)] if found else []
    return Reply("\n".join(lines), {"outcome": written.outcome, "path": written.path, "findings": found})


def _sharing(here: Here, folder: Folder, name: str) -> str:
    if folder.reaches_teammates(name):
        return "Commit it for teammates to get it."
    return "Git ignores it, so teammates get it only after `git add --force`." if here.repo.git_dir else ""


def _check(here: Here, folder: Folder, name: str | None) -> Reply:
    found = recording.check(here, folder, name)
    lines = [_worded(path, each) for path, findings in found.items() for each in findings]
    data = [{"path": path, **each._asdict()} for path, findings in found.items() for each in findings]
    clean = f"Checked {text.count(len(found), 'record')}, and found nothing to mend."
    return Reply("\n".join(lines) or clean, data, code=int(bool(lines)))


def _worded(path: str, found: checks.Finding) -> str:
    return f"{path}:{found.line}: {found.kind}{f' “{found.words}”' if found.words else ''}: {found.advice}"


def _close(here: Here, folder: Folder, given: str | None) -> Reply:
    writing.must_be_on(folder)
    if not (name := recording.record_of(here, folder, recording.subject(here, folder, given))):
        raise UsageError("cannot tell which record to close; name it (`clew record --list` lists them)")
    is_news = writing.close(folder, name)
    return Reply(
        f"Closed {name}. Commit it for teammates to see that." if is_news else f"{name} is closed already."
    )


def _list(here: Here, folder: Folder, limit: int | None) -> Reply:
    records = reading.read(folder, [each.name for each in reading.unfinished(here, folder)[:limit]])
    data = [
        {"branch": each.mark.branch}
        | {key: getattr(each, key) for key in ("path", "date", "title", "blockers", "remaining", "problem")}
        for each in records
    ]
    lines = [
        f"{each.name}  {each.title}{each.mark.branch and f' [{each.mark.branch}]'}"
        + (f" (not read, as {each.problem})" if each.problem else " (blocked)" if each.blockers else "")
        for each in records
    ]
    return Reply("\n".join(lines) or "No unfinished records.", data)


def _overwrite_state(here: Here, folder: Folder, words: str) -> Reply:
    if words == "-" and here.over_mcp:
        raise UsageError("give the text of STATE.md itself")
    if os.path.isfile(os.path.join(here.cwd, words)):
        raise UsageError(
            f"--state takes the text itself; for that of a file: --state - < {shlex.quote(words)}"
        )
    dropped = state.overwrite(folder, files.decode(sys.stdin.buffer.read()) if words == "-" else words)
    lost = f" It no longer has these pinned sections: {', '.join(dropped)}" if dropped else ""
    return Reply(f"Wrote {folders.NAME}/{folders.STATE}.{lost}")
