"""ingest"""

import argparse
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from clew import text
from clew.cli.reply import Reply
from clew.here import Here
from clew.upkeep import backfill


def configure_ingest(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "paths", nargs="*", metavar="PATH", help="transcripts, or folders of them (default: all)"
    )


def run_ingest(args: argparse.Namespace, here: Here) -> Reply:
    paths = [os.path.normpath(os.path.join(here.cwd, path)) for path in args.paths]
    return read_in(here, backfill.found_at(paths) if paths else backfill.everything())


def read_in(here: Here, sources: list[backfill.Source]) -> Reply:
    with _progress(sum(source.size for source in sources)) as advance:
        tally = backfill.run(here.journal, sources, advance)
    summary = (
        f"Read {tally.bytes / 1e6:.1f} MB of new evidence from {text.count(tally.transcripts, 'transcript')}; "
        f"the journal holds {text.count(tally.conversations, 'conversation')}."
    )
    if tally.misread:
        summary += (
            f" {text.count(tally.misread, 'record')} could not be understood; `clew doctor` says where."
        )
    warning = "\n".join(f"clew: {problem}" for problem in tally.problems)
    return Reply(summary, tally, code=int(bool(warning)), warning=warning)


@contextmanager
def _progress(total: int) -> Iterator[Callable[[int], None]]:
    if not sys.stderr.isatty():
        yield lambda size: None
        return
    from rich.console import Console
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task("Reading transcripts", total=total)
        yield lambda size: bar.advance(task, size)
