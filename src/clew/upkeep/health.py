"""Whether capture works: settings, journal, and each harness's wiring, hooks and transcripts. Changes nothing."""

import os
import subprocess
import time
from collections.abc import Iterator
from contextlib import suppress
from typing import Literal, NamedTuple

import apsw

from clew import files, git, harnesses, text
from clew.bridge import checkup
from clew.brief import compose
from clew.database import Connection
from clew.errors import ClewError
from clew.harnesses.protocol import Harness
from clew.here import Here
from clew.journal import conversations, mishaps, store, unwanted
from clew.upkeep import entries, receipt, setup

FAILURES_SHOWN_SECONDS = 7 * 86400
NEWEST_TRANSCRIPTS = 20
PROBE_SECONDS = 20
# A transcript can reach this size on its preamble alone, with nothing said in it.
PREAMBLE_BYTES = 64 << 10

Level = Literal["ok", "warning", "problem"]
Verdict = tuple[Level, str]


class Finding(NamedTuple):
    level: Level
    subject: str
    message: str  # the cause and the fix


def check(here: Here) -> list[Finding]:
    found, excluded = [], []
    try:
        excluded = unwanted.excluded_folders()
        compose.budget()
    except (ClewError, OSError) as error:
        found.append(Finding("problem", "settings", f"{error}. Hooks will not work until that is mended."))
    fault = _journal_fault(here) if here.has_journal else ""
    if fault:
        found.append(Finding("problem", "journal", fault))
    db = here.journal if here.has_journal and not fault else store.temporary()
    for harness in setup.installed():
        try:
            verdicts = [*_hooks(harness, here, None if fault else db, excluded), *_formats(harness, db)]
        except (ClewError, OSError) as error:
            verdicts = [("problem", str(error))]
        found += [Finding(level, harness.LABEL, message) for level, message in verdicts]
    found += [Finding(level, "bridge", message) for level, message in checkup.check(here)]
    return found + _failures()


def _journal_fault(here: Here) -> str:
    path = store.path()
    for needed in (os.path.dirname(path), path, f"{path}-wal", f"{path}-shm"):
        if os.path.exists(needed) and not os.access(needed, os.R_OK | os.W_OK):
            return f"{needed} cannot be written, so nothing new is stored. Check its owner and mode."
    try:
        damage = here.journal.execute("PRAGMA quick_check(1)").get
    except (apsw.CorruptError, apsw.NotADBError) as error:
        damage = error
    except (apsw.Error, ClewError) as error:
        return f"{path} cannot be used: {error}"
    if damage != "ok":
        return (
            f"{path} is damaged ({text.shorten(str(damage), 120)}). clew never replaces it, since it may "
            "hold what the agents have expired. Restore a backup, or salvage it with sqlite3's .recover, or "
            "move it aside with its -wal and -shm files and run `clew ingest`."
        )
    return "" if os.statvfs(path).f_bavail else f"the disk that holds {path} is full; free some space"


def _hooks(harness: Harness, here: Here, db: Connection | None, excluded: list[str]) -> Iterator[Verdict]:
    scopes = [scope for scope in ("", here.repo.root) if _is_wired(harness, scope)]
    known = [
        made
        for made in receipt.load().hookups
        if made.harness == harness.NAME and setup.is_in(made, harness.wiring("clew", made.project).changes)
    ]
    fired = db and db.execute("SELECT max(seen) FROM conversations WHERE harness = ?", (harness.NAME,)).get
    if not scopes:
        mend = f"Run `clew setup {harness.NAME}`"
        if fired and not known:
            yield (
                "ok",
                f"a hook last fired {text.ago(fired)}, but setup has not run. {mend} unless it has the plugin.",
            )
        else:
            yield (
                "problem" if any(not made.project for made in known) else "warning",
                f"clew is not connected. {mend}.",
            )
        return

    project = scopes[0]
    mend = f"Run `clew setup {harness.NAME}{' --project' * bool(project)}`."
    made = next((made for made in known if made.project == project), None)
    if made and (fault := _program_fault(made.program, harness)):
        yield "problem", f"its hooks run {made.program}, which {fault}. {mend}"
        return
    steps = setup.plan([harness], project).steps
    if stale := [step.path for step in steps if step.action not in ("none", "keep")]:
        yield "warning", f"not as this clew would set it up: {', '.join(stale)}. {mend}"
    if not db:
        return

    advice = harness.wiring("clew", project).still_to_do
    since = max(fired or 0, made.at if made else 0)
    if missed := _missed(harness, db, since, here.repo if project else None, excluded):
        advice = advice or "See that its settings allow hooks and trust the folder."
        yield "problem", f"no hook fired in the conversation begun {text.ago(missed)}. {advice}"
    elif fired:
        yield "ok", f"hooks fire; the last was {text.ago(fired)}."
    else:
        yield "warning", f"connected, but no hook has fired yet. {advice or 'Start a conversation.'}"


def _is_wired(harness: Harness, project: str) -> bool:
    for path in {change.path for change in harness.wiring("clew", project).changes}:
        written = files.read_if_present(path)
        is_shim = not path.endswith((".json", ".jsonc", ".toml"))
        if written and (is_shim or any(entries.hook_commands(entries.Document(path, written).data))):
            return True
    return False


def _program_fault(program: str, harness: Harness) -> str:
    """The hooks' own commands hide failure, and a repository's must not be run, so this starts clew itself."""
    try:
        done = subprocess.run(
            (program, "hook", harness.NAME), input=b"{}", capture_output=True, timeout=PROBE_SECONDS
        )
    except OSError as error:
        return f"cannot be started ({error.strerror})"
    except subprocess.TimeoutExpired:
        return f"did not answer in {PROBE_SECONDS} s"
    last_words = files.decode(done.stderr).strip().rpartition("\n")[2]
    return f"fails with exit code {done.returncode} ({last_words})" if done.returncode else ""


def _missed(
    harness: Harness, db: Connection, since: float, only: git.Repo | None, excluded: list[str]
) -> float:
    """When the newest conversation began that should have fired a hook and did not; 0 if there is none."""
    written = {path: os.path.getmtime(harnesses.file_of(path)) for path in harness.transcripts()}
    newest = sorted((path for path in written if written[path] > since), key=written.__getitem__)
    for path in reversed(newest[-NEWEST_TRANSCRIPTS:]):
        with suppress(StopIteration):
            batch = next(batch for batch in harness.read(path, {}) if batch.events)
            header, began, repo = batch.header, batch.events[0].at, git.locate(batch.header.cwd)
            known = conversations.by_id(db, header.conversation, harness.NAME)
            rules = unwanted.applying(unwanted.rules(db), header.conversation, repo.id, header.cwd)
            left_out = unwanted.is_excluded(header.cwd, excluded) or unwanted.forbid(rules, written[path], "")
            due = began > since and not header.subagent and (not only or repo.root == only.root)
            if due and not left_out and not (known and known.seen):
                return began
    return 0


def _formats(harness: Harness, db: Connection) -> Iterator[Verdict]:
    query = (
        "SELECT transcript, events FROM sources WHERE harness = ? AND (misread OR NOT events AND size > ?)"
    )
    rows = db.execute(f"{query} ORDER BY misread DESC", (harness.NAME, PREAMBLE_BYTES))
    present = [(path, events) for path, events in rows if os.path.exists(harnesses.file_of(path))]
    if lost := [path for path, events in present if not events]:
        yield (
            "problem",
            (
                f"nothing could be read from {text.count(len(lost), 'transcript')}, such as {lost[0]}. "
                "The format may have changed; upgrade clew."
            ),
        )
    if partly := [path for path, events in present if events]:
        yield (
            "warning",
            (
                f"some records were not understood in {text.count(len(partly), 'transcript')}, most in {partly[0]}. "
                "A crash can tear one; if more follow, upgrade clew."
            ),
        )


def _failures() -> list[Finding]:
    recent = [mishap for mishap in mishaps.read() if mishap.at > time.time() - FAILURES_SHOWN_SECONDS]
    if not recent:
        return []
    last = recent[-1]
    message = (
        f"{text.count(len(recent), 'failure')} in the past week, the last {text.ago(last.at)} "
        f"({last.harness}): {last.message}. They are in {mishaps.path()}, which you may delete."
    )
    return [Finding("warning", "hooks", message)]
