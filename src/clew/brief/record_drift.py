"""What changed in a repository after its records were written."""

import os
import re
import time
from collections.abc import Iterator

from clew import text
from clew.brief import drift, wording
from clew.brief.layout import Item, run_on
from clew.records import mark
from clew.records.folder import Folder
from clew.records.reading import Record

FIRST_SECTION = 51
MOST_RECORDS = 3
# A record's date is in its writer's time zone.
SLACK_SECONDS = 2 * 86400


def items(history: drift.History, folder: Folder, records: list[Record], said: list[Item]) -> Iterator[Item]:
    """Whatever is `said` already, or was for an earlier record, is left out."""
    told = "\n".join(item.text for item in said if item.section in (wording.CHANGES, wording.COMMITS))
    for place, (record, moved) in enumerate(_measured(history, folder, records[:MOST_RECORDS])):
        files = {
            path: change
            for path, change in moved.files.items()
            if f"{path} {change}" not in told
            and not (record.mark.seen and mark.fingerprint(history.repo.root, path) in record.mark.seen)
        }
        commits = [] if moved.commits and moved.commits[0][:7] in told else moved.commits
        section = run_on(FIRST_SECTION + place, f"Since the record “{text.shorten(record.title, 40)}”", "; ")
        for item in drift.items(section, drift.Drift(commits, files)):
            told += "\n" + item.text
            yield item._replace(rank=item.rank + 10 * place)


def _measured(
    history: drift.History, folder: Folder, records: list[Record]
) -> Iterator[tuple[Record, drift.Drift]]:
    repo = history.repo
    prefix = os.path.join(folder.root, "").removeprefix(os.path.join(repo.root, ""))
    paths = [prefix + record.path for record in records]
    earliest = min(map(_earliest, records), default=0)
    for record, path in zip(records, paths, strict=True):
        naming = record.text
        if prefix:  # its paths may be from its own folder
            naming += "".join(f" {prefix}{word}" for word in re.findall(r"[\w./-]+", record.text))
        anchor = record.mark.commit
        # In a clone every file is new, so the commit that brought the record says more than its time.
        anchor = anchor if history.has(anchor) else history.last_commit(path, paths, earliest)
        moment = record.mark.moment or os.path.getmtime(os.path.join(repo.root, path))
        yield record, history.since(moment, anchor, naming)


def _earliest(record: Record) -> float:
    """How far back its commit could be. Git would otherwise search the whole history."""
    year, month, day = map(int, (record.date or "1970-01-01").split("-"))
    moment = time.mktime((max(year, 1970), month, day, 0, 0, 0, 0, 0, -1)) - SLACK_SECONDS
    return moment if 0 < moment < time.time() else 0
