"""search, show"""

import argparse
from typing import Any

from clew import harnesses, text
from clew.cli.recalled import as_data
from clew.cli.reply import Reply
from clew.errors import UsageError
from clew.here import Here
from clew.journal.conversations import Conversation
from clew.search import finding, model, periods, shelves
from clew.search.finding import Hit
from clew.search.scope import Filters
from clew.vault import fields

HITS = 10
EXCERPT_BYTES, LEAD_IN = 280, 80


def configure_search(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("query", nargs="*", metavar="QUERY", help="an identifier, a path, an error, keywords or a question")
    add("--all", action="store_true", help="the whole vault, and not just this repository and its projects")
    add("--kind", action="append", default=[], help=f"only these: artifact, {', '.join(shelves.KINDS)}")
    add("--harness", action="append", default=[], metavar="NAME", help="only this agent's conversations")
    add("--since", metavar="DATE", help="from this day on: 2026-03-05, yesterday, 7d")
    add("--until", metavar="DATE", help="up to the end of this day")
    add("--file", default="", metavar="PATH", help="only what edited, read or names this file or folder")


def run_search(args: argparse.Namespace, here: Here) -> Reply:
    kinds = _chosen("kind", args.kind, ("artifact", *shelves.KINDS))
    filters = Filters(
        args.all,
        (*kinds, *shelves.ARTIFACTS, "note") if "artifact" in kinds else kinds,
        _chosen("harness", args.harness, harnesses.NAMES),
        periods.between(args.since, args.until),
        args.file,
    )
    if not args.query and filters == Filters(args.all):
        raise UsageError('say what to look for, as in: clew search "ECONNREFUSED 5432", or --file src/db.py')
    hits = finding.search(here, " ".join(args.query), filters, args.limit or HITS)
    warning = ""
    if args.query and model.chosen() != model.OFF and not model.ready():
        warning = "clew: searched by keyword only; `clew index` fetches the model that finds other wording"
    if not hits:
        wider = "" if args.all else " in this repository and its projects; --all searches the whole vault"
        return Reply(f"Nothing found{wider}.", [], warning=warning)
    listing = "\n".join(f"{_heading(here, hit)}\n  {_excerpt(hit)}" for hit in hits)
    words = f"{as_data(here, listing)}\n`clew show HIT` opens one in its surroundings."
    return Reply(words, [_row(here, hit) for hit in hits], warning=warning)


def configure_show(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("hit", metavar="HIT", help="as search names it: a conversation or a note, then :LINE")


def run_show(args: argparse.Namespace, here: Here) -> Reply:
    from clew.search import surroundings

    found = surroundings.of(here, args.hit, args.limit)
    talk, lines = found.conversation, []
    for line, _, speaker, words in found.shown:
        lead = f"{'>' if line == found.line else ' '}{line:>4} "
        lines.append(lead + (f"{speaker}: " if speaker else "") + words.replace("\n", "\n      "))
    about = (
        [
            talk.harness,
            fields.day(found.shown[0].at if found.shown else talk.updated),
            talk.thread,
            talk.title,
        ]
        if talk
        else []
    )
    name = _name(here, talk, found.file)
    words = as_data(here, "\n".join(["▸ " + " · ".join(filter(None, [name, *about])), *lines]))
    if len(found.shown) < found.last:
        words += f"\nIt runs from 1 to {found.last}; another :LINE, or -n, shows more."
    shown = [{"line": each.line, "speaker": each.speaker or None, "text": each.text} for each in found.shown]
    data = {"conversation": talk and talk.id, "file": found.file or None, "line": found.line, "lines": shown}
    return Reply(words, data)


def _chosen(what: str, given: list[str], allowed: tuple[str, ...]) -> tuple[str, ...]:
    names = tuple(name.strip().lower() for listed in given for name in listed.split(",") if name.strip())
    for name in names:
        if name not in allowed:
            raise UsageError(f"no {what} is called {name!r}; choose from {', '.join(allowed)}")
    return names


def _name(here: Here, conversation: Conversation | None, file: str) -> str:
    if conversation:
        return conversation.short_id
    return file.removeprefix(here.vault.root + "/").removeprefix(here.repo.root + "/")


def _handle(here: Here, hit: Hit) -> str:
    return f"{_name(here, hit.source.conversation, hit.source.file)}:{hit.line}"


def _heading(here: Here, hit: Hit) -> str:
    source, talk = hit.source, hit.source.conversation
    facts = (
        _handle(here, hit),
        "this conversation" if hit.is_own else talk.harness if talk else source.kind,
        fields.day(hit.passage.at or source.updated),
        talk.place.name if talk and talk.repo != here.repo.id else "",
        source.session,
        text.shorten(source.title, 80),
    )
    return "▸ " + " · ".join(dict.fromkeys(filter(None, facts)))


def _excerpt(hit: Hit) -> str:
    """From the start of the line that matches, or from a little before the match if that is far along."""
    words, speaker = hit.passage.text, hit.passage.speaker
    start = 0
    if text.size(words) > EXCERPT_BYTES:
        start = words.rfind("\n", 0, hit.focus) + 1
        lead_in = LEAD_IN if words[start : hit.focus].isascii() else LEAD_IN // 3
        if hit.focus - start > lead_in:
            start = words.find(" ", hit.focus - lead_in, hit.focus) + 1 or hit.focus - lead_in
    said = f"{speaker}: " if speaker in ("user", "agent") else ""
    return said + ("…" if start else "") + text.shorten(words[start:], EXCERPT_BYTES)


def _row(here: Here, hit: Hit) -> dict[str, Any]:
    source, talk = hit.source, hit.source.conversation
    return {
        "kind": source.kind,
        "session": source.session or None,
        "conversation": talk and talk.id,
        "file": source.file or None,
        "line": hit.line,
        "text": hit.passage.text,
        "score": round(hit.score, 3),
        "hit": _handle(here, hit),
        "title": source.title or None,
        "harness": talk and talk.harness,
        "date": fields.day(hit.passage.at or source.updated),
    }
