"""`clew add`."""

from argparse import ArgumentParser, Namespace
from collections.abc import Callable
from typing import NamedTuple

from clew.cli.reply import Reply
from clew.errors import UsageError
from clew.here import Here
from clew.vault import (
    artifacts,
    enrolling,
    fields,
    notes,
    producing,
    projects,
    tasks,
    topics,
    writing,
)
from clew.work import origin


class Kind(NamedTuple):
    add: Callable[[Namespace, Here], str]  # returns the new note's path
    options: tuple[str, ...]


def _add_task(args: Namespace, here: Here) -> str:
    draft = tasks.Draft(
        args.title,
        args.slug or "",
        args.brief or "",
        args.criterion or (),
        args.status or "backlog",
        projects.choose(here.vault, args.project, here.repo),
        args.repo or (),
        args.linear or "",
        args.blocked_by or (),
        args.milestone or "",
        args.gate or "",
        args.gate_date or "",
    )
    return tasks.add(here.vault, draft).path


def _add_project(args: Namespace, here: Here) -> str:
    return projects.add(
        here.vault, args.title, args.brief or "", _repos(args, here), args.linear or "", args.moc or ""
    ).path


def _add_moc(args: Namespace, here: Here) -> str:
    return topics.add_moc(here.vault, args.title, args.brief or "")


def _add_milestone(args: Namespace, here: Here) -> str:
    project = projects.choose(here.vault, args.project, here.repo)
    values: fields.Values = {
        "status": args.status,
        "project": project and project.name,
        "repos": (args.repo if project else _repos(args, here)) or None,
        "target_date": args.target_date,
    }
    return enrolling.add(here.vault, args.title, args.brief or "", values)


def _add_artifact(args: Namespace, here: Here) -> str:
    found = origin.find(here, args.session, args.project)
    given = {name: getattr(args, name) for name in ARTIFACT_FIELDS[args.kind] if getattr(args, name)}
    return producing.add(
        here.vault,
        args.kind,
        args.title,
        args.brief or "",
        found._replace(repos=args.repo or found.repos),
        given,
    )


def _repos(args: Namespace, here: Here) -> list[str]:
    return args.repo or ([here.repo.name] if here.repo.git_dir else [])


ARTIFACT_FIELDS = {
    "decision": (*producing.PROSE["decision"], "confidence"),
    "finding": (*producing.PROSE["finding"], "severity", "category"),
    "insight": (*producing.PROSE["insight"], "confidence"),
    "hypothesis": (*producing.PROSE["hypothesis"], "conclusion"),
    "note": (),
}
KINDS = {
    "task": Kind(
        _add_task,
        (
            "brief",
            "criterion",
            "slug",
            "status",
            "project",
            "repo",
            "linear",
            "blocked_by",
            "milestone",
            "gate",
            "gate_date",
        ),
    ),
    "project": Kind(_add_project, ("brief", "repo", "linear", "moc")),
    "moc": Kind(_add_moc, ("brief",)),
    "milestone": Kind(_add_milestone, ("brief", "status", "project", "repo", "target_date")),
    **{
        kind: Kind(_add_artifact, ("brief", "session", "project", "repo", *own))
        for kind, own in ARTIFACT_FIELDS.items()
    },
}


def configure_add(parser: ArgumentParser) -> None:
    parser.add_argument("kind", choices=KINDS, help="what to add")
    parser.add_argument("title", nargs="+", help="its title")

    def option(name: str, metavar: str, meaning: str, action: str = "store") -> None:
        taking = [kind for kind, each in KINDS.items() if name.replace("-", "_") in each.options]
        kinds = ", ".join(taking).replace(", ".join(artifacts.FOLDERS), "any artifact")
        repeats = "; may be repeated" if action == "append" else ""
        parser.add_argument(f"--{name}", metavar=metavar, action=action, help=f"{kinds}: {meaning}{repeats}")

    option("brief", "TEXT", "what it is about; for a task, all that is needed to start cold")
    option("criterion", "TEXT", "an outcome that can be checked", "append")
    option("slug", "SLUG", "its name (default: made from the title)")
    option(
        "status", "STATUS", "backlog (the default) or next; for a milestone, active (the default) or planned"
    )
    option("project", "NAME", "its project, or none (default: the one that lists this repository)")
    option("repo", "NAME", "a repository (default: a task's project's; else this one)", "append")
    option("linear", "URL", "the item in your tracker")
    option("blocked-by", "SLUG", "a task that must be done first", "append")
    option("moc", "TOPIC", "the map of content above it")
    option("milestone", "NAME", "the milestone that it is part of")
    option("gate", "TEXT", "defer it until this condition is met")
    option("gate-date", "DATE", "defer it until this day")
    option("target-date", "DATE", "when it should be reached")
    option("session", "THREAD", "the session or conversation that produced it (default: the calling agent's)")
    option("rationale", "TEXT", "why")
    option("alternatives", "TEXT", "one that was turned down", "append")
    option("confidence", "LEVEL", "high, medium or low")
    option("severity", "LEVEL", "S1 (critical), S2 (high), S3 (medium, the default) or S4 (low)")
    option("category", "WORD", "such as security or performance")
    option("why-it-matters", "TEXT", "what goes wrong if it stays")
    option("suggested-fix", "TEXT", "what would resolve it")
    option("sources", "TEXT", "one that it rests on", "append")
    option("prediction", "TEXT", "what must be seen if it is true")
    option("test", "TEXT", "how to find out")
    option("result", "TEXT", "what was seen")
    option("conclusion", "WORD", "confirmed, eliminated or inconclusive")


def run_add(args: Namespace, here: Here) -> Reply:
    kind = KINDS[args.kind]
    for name in sorted({name for each in KINDS.values() for name in each.options} - set(kind.options)):
        if getattr(args, name) is not None:
            raise UsageError(f"--{name.replace('_', '-')} does not apply to a {args.kind}")
    args.title = " ".join(args.title)
    with writing.locked(here.vault):
        path = kind.add(args, here)
    name = notes.stem(path)
    return Reply(f"Added {args.kind} {name}: {path}", {"kind": args.kind, "name": name, "path": path})
