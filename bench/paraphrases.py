#!/usr/bin/env python3
"""How often `clew record --check` flags a paraphrase in summaries that harnesses really wrote.

    python -m bench.paraphrases TRANSCRIPTS [--half 0|1] [--show]

Each compaction summary and recap becomes a record, all of it under Remaining, and is checked against the
evidence of its own transcript. The rules were written while looking at half 0 only.
"""

import argparse
import re
import zlib
from pathlib import Path
from typing import NamedTuple

from clew import harnesses
from clew.errors import ClewError
from clew.journal import conversations, evidence, ingest, store
from clew.markdown.document import Document
from clew.records import checks, page
from clew.work import drafting
from clew.work.units import Work


class Checked(NamedTuple):
    half: int
    entries: int
    flags: list[tuple[checks.Finding, str]]  # each with the text from its line on


def summaries_in(path):
    try:
        harness = harnesses.must_identify(str(path))
    except ClewError:
        return []
    events = (event for batch in harness.read(str(path), {}) for event in batch.events)
    said = (
        event.body if event.kind == "compaction" else event.text
        for event in events
        if event.kind in ("compaction", "recap")
    )
    return list(filter(None, said))


def exact_strings(path):
    db = store.temporary()
    ingest.catch_up(db, harnesses.must_identify(str(path)), str(path), excluded=[])
    found = conversations.select(db, "updated", limit=1)
    return drafting.exact_strings(found[0].place, Work(None, found, evidence.gather(db, found)))


def check_all(transcripts):
    seen = set()
    for path in sorted(path for path in transcripts.rglob("*") if path.is_file()):
        summaries = [each for each in dict.fromkeys(summaries_in(path)) if each not in seen]
        seen.update(summaries)
        exact = exact_strings(path) if summaries else None
        for summary in summaries:
            text = "# Summary\n## Remaining\n" + re.sub(r"(?m)^#{1,2} ", "### ", summary)
            document, lines = Document(text), text.split("\n")
            entries = list(page.entries(document, page.sections(document)[page.REMAINING]))
            flags = [each for each in checks.check(text, exact, "/nonexistent") if each.kind == "paraphrase"]
            half = zlib.crc32(path.name.encode()) % 2
            yield Checked(half, len(entries), [(each, "\n".join(lines[each.line - 1 :])) for each in flags])


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("transcripts", type=Path)
    parser.add_argument("--half", type=int, choices=(0, 1))
    parser.add_argument("--show", action="store_true", help="print each flag in its surroundings")
    args = parser.parse_args()
    checked = [each for each in check_all(args.transcripts) if args.half in (None, each.half)]
    for flag, rest in (pair for each in checked for pair in each.flags if args.show):
        at = rest.find(flag.words)
        print(f"{flag.words} -> {flag.exact[:80]}\n    {rest[max(0, at - 150) : at + 150]!r}")
    print(
        f"{len(checked)} summaries, {sum(each.entries for each in checked)} entries: "
        f"{sum(len(each.flags) for each in checked)} flags in {sum(bool(each.flags) for each in checked)} summaries"
    )


if __name__ == "__main__":
    main()
