"""Connecting clew to harnesses, and disconnecting it: first a plan that changes nothing, then its execution."""

import glob
import os
import re
import shutil
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Literal, NamedTuple

from clew import files, git, harnesses
from clew.errors import ClewError
from clew.harnesses.protocol import Entry, Harness, OwnFile
from clew.journal import ingest, unwanted
from clew.upkeep import backfill, entries, receipt
from clew.upkeep.entries import Origin
from clew.upkeep.receipt import Change, Hookup, Receipt

SKILLS = os.path.join(os.path.dirname(os.path.dirname(__file__)), "skills")


class Step(NamedTuple):
    """What is to become of one file."""

    path: str
    action: Literal["create", "change", "delete", "keep", "none"]  # "keep": it is not as clew wrote it
    old: list[Change]
    new: list[Change]
    origin: Origin


class Plan(NamedTuple):
    steps: list[Step]
    hookups: list[Hookup]  # all that there will be


def installed() -> list[Harness]:
    every = map(harnesses.load, harnesses.NAMES)
    return [harness for harness in every if os.path.isdir(harness.home()) or shutil.which(harness.PROGRAM)]


def removable(project: str) -> list[Harness]:
    """A harness may have been uninstalled since."""
    names = {made.harness for made in receipt.load().hookups if made.project == project}
    names.update(harness.NAME for harness in installed())
    return [harnesses.load(name) for name in harnesses.NAMES if name in names]


def readable(chosen: Sequence[Harness], only: git.Repo | None) -> list[tuple[backfill.Source, str]]:
    """The transcripts to backfill, each with the repository that it belongs to, if it says. Stores nothing."""
    excluded = unwanted.excluded_folders()
    found = []
    for source in backfill.everything(harness.NAME for harness in chosen):
        cwd = ""
        with suppress(ClewError, OSError):  # the backfill will say what is wrong with it
            cwd = ingest.folder_of(source.harness, source.transcript)
        repo = git.locate(cwd)
        if not (cwd and unwanted.is_excluded(cwd, excluded)) and (not only or repo.id == only.id):
            found.append((source, repo.id.removesuffix("/.git")))
    return found


def program(project: str = "") -> str:
    """How a harness is to start this clew."""
    running = os.path.abspath(sys.argv[0])
    if os.path.basename(running) != "clew":
        running = os.path.join(os.path.dirname(sys.executable), "clew")
    on_path = shutil.which("clew")
    if not on_path or os.path.realpath(on_path) != os.path.realpath(running):
        return running
    # A project's settings go to other machines, and a link on PATH outlasts an upgrade that moves its target.
    return "clew" if project else os.path.abspath(on_path)


def _hookup(harness: Harness, project: str) -> Hookup:
    wiring = harness.wiring(program(project), project)
    changes = [*wiring.changes, *_skills(wiring.skills_folder)]
    if project and wiring.changes[0].path == harness.wiring("clew", "").changes[0].path:
        raise ClewError(f"{wiring.changes[0].path} holds for every folder; run --project in a repository")
    for change in changes:
        if project and files.is_within(change.path, project):
            files.contained(project, change.path)
    return Hookup(harness.NAME, project, program(project), time.time(), changes)


def plan(chosen: Sequence[Harness], project: str, remove: bool = False) -> Plan:
    """Raises, naming the file, if any that must change is broken or cannot be written."""
    known = receipt.load()
    current = [_hookup(harness, project) for harness in chosen]
    names = [harness.NAME for harness in chosen]
    earlier = [made for made in known.hookups if made.project == project and made.harness in names]
    if not remove:
        earlier = [made for made in earlier if any(is_in(made, now.changes) for now in current)]
    unchanged = {
        made.harness: made for made in earlier if any(made.changes == now.changes for now in current)
    }
    current = [unchanged.get(made.harness, made) for made in current]
    staying = [made for made in known.hookups if made not in earlier] + ([] if remove else current)
    # Today's wiring counts as old too, so that removal works where the receipt is lost or another's.
    old, new = _by_file(known.hookups + current), _by_file(staying)
    steps = [
        _step(changes[0].path, old[real], new.get(real, []), known.origins.get(real))
        for real, changes in _by_file(current + earlier).items()
    ]
    return Plan(steps, staying)


def is_in(made: Hookup, profile: Sequence[Change]) -> bool:
    """A variable such as CODEX_HOME gives one harness several profiles, each with its own hooks."""
    return os.path.realpath(made.changes[0].path) == os.path.realpath(profile[0].path)


def carry_out(plan: Plan) -> None:
    with files.locked(receipt.path()):
        known = receipt.load()
        origins = known.origins | {os.path.realpath(step.path): step.origin for step in plan.steps}
        folders = {*known.folders}
        folders.update(*(_missing_folders(step.path) for step in plan.steps if step.action == "create"))
        # Saved first, so that a run that is cut short can be undone as well.
        receipt.save(Receipt(known.hookups, origins, sorted(folders)))
        for step in plan.steps:
            if step.action not in ("keep", "none"):
                _take(step)
        for folder in sorted(folders, reverse=True):
            with suppress(OSError):  # still in use
                os.rmdir(folder)
        in_use = _by_file(plan.hookups)
        origins = {path: origin for path, origin in origins.items() if path in in_use}
        receipt.save(Receipt(plan.hookups, origins, sorted(filter(os.path.isdir, folders))))


def _skills(folder: str) -> Iterator[OwnFile]:
    for name in sorted(glob.glob("*/**", root_dir=SKILLS, recursive=True)) if folder else ():
        if os.path.isfile(source := os.path.join(SKILLS, name)):
            yield OwnFile(os.path.join(folder, name), files.read(source))


def _by_file(hookups: Sequence[Hookup]) -> dict[str, list[Change]]:
    """Keyed by real path, since harnesses share files, by design or through the person's links."""
    grouped: dict[str, list[Change]] = {}
    for change in (change for made in hookups for change in made.changes):
        same_file = grouped.setdefault(os.path.realpath(change.path), [])
        if all(change[1:] != other[1:] for other in same_file):
            same_file.append(change)
    return grouped


def _entries(changes: list[Change]) -> list[Entry]:
    return [change for change in changes if isinstance(change, Entry)]


def _step(path: str, old: list[Change], new: list[Change], origin: Origin | None) -> Step:
    before = files.read_if_present(path)
    step = Step(path, "none", old, new, origin or Origin())
    # A file that clew made is the person's once they have moved it among their dotfiles.
    is_adopted = before and os.path.islink(path) and not step.origin.digest
    if _entries(old) and (not origin or is_adopted):
        step = step._replace(origin=entries.origin(path, before, _entries(old)))
    elif not _entries(old) and before is not None and not _is_as_written(before, old):
        return step._replace(action="keep")
    after = _rewritten(step, before or "")
    if before is not None and not after and not step.origin.digest:
        step = step._replace(action="delete")
    elif after != (before or ""):
        step = step._replace(action="create" if before is None else "change")
    if step.action != "none":
        _require_writable(path)
    return step


def _is_as_written(text: str, changes: list[Change]) -> bool:
    """By this clew, or by one that lies elsewhere, such as a teammate's."""
    program = re.compile(r""""[^"\n]*clew'?(?= hook |", "hook")""")
    written = (program.sub("", change.text) for change in changes if isinstance(change, OwnFile))
    return program.sub("", text) in written


def _rewritten(step: Step, text: str) -> str:
    if _entries(step.old):
        return entries.reconcile(step.path, text, _entries(step.old), _entries(step.new), step.origin)
    return next((change.text for change in reversed(step.new) if isinstance(change, OwnFile)), "")


def _take(step: Step) -> None:
    # Harnesses go on to keep keys in the settings files that they find.
    private = _entries(step.new) and not step.origin.digest
    files.edit(step.path, lambda text: _rewritten(step, text), create=True, mode=0o600 if private else 0o666)
    if step.action == "delete" and not files.read(step.path):
        os.unlink(os.path.realpath(step.path))


def _missing_folders(path: str) -> list[str]:
    """Those above `path`, innermost first."""
    folder = os.path.dirname(os.path.realpath(path))
    return [] if os.path.exists(folder) else [folder, *_missing_folders(folder)]


def _require_writable(path: str) -> None:
    real = os.path.realpath(path)
    folder = os.path.dirname([real, *_missing_folders(real)][-1])
    if not os.path.isdir(folder):
        raise ClewError(f"cannot write {path}: {folder} is not a folder")
    for needed in (folder, real):
        if os.path.exists(needed) and not os.access(needed, os.W_OK):
            raise ClewError(f"cannot write {path}: {needed} is read-only")
