"""setup"""

import argparse
import os
import sys
from collections import Counter

from clew import harnesses, text
from clew.cli import ingest
from clew.cli.reply import Reply, paragraphs, titled
from clew.errors import ClewError, DecisionNeeded
from clew.harnesses.protocol import Harness
from clew.here import Here
from clew.journal import store
from clew.search import refresh
from clew.upkeep import setup
from clew.upkeep.setup import Plan

DONE = {"create": "created", "change": "changed", "delete": "deleted"}


def configure_setup(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "harnesses",
        nargs="*",
        metavar="HARNESS",
        help=f"any of {', '.join(harnesses.NAMES)} (default: those that are installed)",
    )
    parser.add_argument(
        "--project", action="store_true", help="only for this repository, in its own settings"
    )
    parser.add_argument("-y", "--yes", action="store_true", help="do not ask")
    parser.add_argument("--remove", action="store_true", help="undo what setup did; the memory stays")


def run_setup(args: argparse.Namespace, here: Here) -> Reply:
    project = here.repo.root if args.project else ""
    named = [harnesses.load(name) for name in dict.fromkeys(args.harnesses)]
    if args.remove:
        return _remove(named or setup.removable(project), project, args.yes)
    if chosen := named or setup.installed():
        return _connect(chosen, project, args.yes, here)
    return Reply(
        f"Found none of the agents that clew knows: {', '.join(harnesses.NAMES)}.\n"
        "Install one and run `clew setup` again, or name it: clew setup HARNESS"
    )


def _connect(chosen: list[Harness], project: str, yes: bool, here: Here) -> Reply:
    plan = setup.plan(chosen, project)
    readable = setup.readable(chosen, here.repo if project else None)
    counts = Counter(repo for _, repo in readable if repo)
    repositories = [f"  {_short(repo)} ({text.count(n, 'transcript')})" for repo, n in counts.most_common()]
    if not yes:
        _ask(
            f"Connect clew to {_labels(chosen)}.",
            titled("Files:", _files(plan, done=False)),
            titled("Repositories whose transcripts it will read (they stay on this machine):", repositories),
        )
    setup.carry_out(plan)
    reading = ingest.read_in(here, [source for source, _ in readable])
    to_do = [step for harness in chosen if (step := harness.wiring("clew", project).still_to_do)]
    report = paragraphs(
        f"clew is connected to {_labels(chosen)}.",
        titled("Files:", _files(plan, done=True)),
        titled("Repositories:", repositories),
        f"{reading.text}\n{refresh.prepare(here)}",
        titled("Still to do:", [f"  {step}" for step in [*to_do, "Restart any agent that is running."]]),
        "`clew doctor` says whether the hooks fire.",
    )
    data = _data(chosen, plan) | {"repositories": counts, "ingested": reading.data, "still_to_do": to_do}
    return reading._replace(text=report, data=data)


def _remove(chosen: list[Harness], project: str, yes: bool) -> Reply:
    plan = setup.plan(chosen, project, remove=True)
    needed = any(step.action in DONE for step in plan.steps)
    if needed and not yes:
        _ask(f"Disconnect clew from {_labels(chosen)}.", titled("Files:", _files(plan, done=False)))
    setup.carry_out(plan)
    elsewhere = sorted(filter(os.path.isdir, {made.project for made in plan.hookups} - {project}))
    report = paragraphs(
        f"clew is disconnected from {_labels(chosen)}." if needed else "There is nothing to remove.",
        titled("Files:", _files(plan, done=True)),
        titled("Still set up with --project:", [f"  {_short(folder)}" for folder in elsewhere]),
        f"Your notes and {_short(store.path())} stay; `clew forget` erases evidence." if needed else "",
    )
    return Reply(report, _data(chosen, plan))


def _ask(*blocks: str) -> None:
    proposal = paragraphs(*blocks)
    if not sys.stdin.isatty():
        raise DecisionNeeded(f"{proposal}\n\nNothing was changed. To go ahead, run it again with --yes.")
    print(f"{proposal}\n\nGo ahead? [y/N] ", end="", file=sys.stderr, flush=True)
    if sys.stdin.readline().strip().lower() not in ("y", "yes"):
        raise ClewError("nothing was changed")


def _files(plan: Plan, done: bool) -> list[str]:
    return [
        f"  {DONE[step.action] if done else step.action} {_short(step.path)}"
        if step.action in DONE
        else f"  {'kept' if done else 'keep'} {_short(step.path)}, which is not as clew wrote it"
        for step in plan.steps
        if step.action != "none"
    ]


def _data(chosen: list[Harness], plan: Plan) -> dict[str, object]:
    changes = [{"path": step.path, "action": step.action} for step in plan.steps if step.action != "none"]
    return {"harnesses": [harness.NAME for harness in chosen], "files": changes}


def _labels(chosen: list[Harness]) -> str:
    return ", ".join(harness.LABEL for harness in chosen)


def _short(path: str) -> str:
    home = os.path.expanduser("~/")
    return "~/" + path.removeprefix(home) if path.startswith(home) else path
