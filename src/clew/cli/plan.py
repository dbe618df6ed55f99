"""Reading the plan: `next`, `task`, `projects` and `project`."""

from argparse import ArgumentParser, Namespace
from collections import Counter
from typing import Any

from clew.cli.naming import age_and_project, holder
from clew.cli.reply import Reply
from clew.errors import ClewError
from clew.here import Here
from clew.vault import catalog, fields, gates, notes, queue, triage
from clew.vault.catalog import Task
from clew.vault.registry import Vault


def run_next(args: Namespace, here: Here) -> Reply:
    tasks = {vault: catalog.tasks(vault) for vault in here.vaults}
    queues = {vault: queue.load(vault, listed) for vault, listed in tasks.items()}
    ready = sorted((task for each in queues.values() for task in each.ready), key=queue.order)
    shown = ready[: args.limit or here.registry.limit]
    blocked = [(vault, *pair) for vault, each in queues.items() for pair in each.blocked]
    cycles = [ring for vault, each in queues.items() if each.blocked for ring in queue.cycles(tasks[vault])]

    if ready:
        lines = ["Ready (queued first, then oldest):", *map(_ready_line, shown)]
        lines += [f"  … {len(ready) - len(shown)} more"] if len(ready) > len(shown) else []
    else:
        lines = [
            "Nothing ready." if any(tasks.values()) else "No tasks yet; `clew add task TITLE` makes one."
        ]
    if blocked:
        lines += ["", "Blocked:"]
        lines += [
            f"  {vault.label}: {task.slug} — blocked by {', '.join(names)}" for vault, task, names in blocked
        ]
    if deferred := [task for each in queues.values() for task in each.deferred]:
        lines += ["", "Deferred:", *(f"  {task.slug} — until {gates.condition(task)}" for task in deferred)]
    lines += [
        f"⚠ cycle: {' → '.join(ring)}; break it with `clew set {ring[0]} blocked_by=`" for ring in cycles
    ]
    if stale := triage.stale_tasks(here.registry, ready):
        days = here.registry.task_stale_days
        lines += ["", f"⚠ {len(stale)} task(s) untouched >{days}d: promote, re-scope or remove them"]
    waiting = [task._replace(blocked_by=names) for _, task, names in blocked]
    return Reply(
        "\n".join(lines),
        {
            "ready": shown,
            "more": len(ready) - len(shown),
            "blocked": waiting,
            "deferred": deferred,
            "cycles": cycles,
        },
    )


def _ready_line(task: Task) -> str:
    return f"  {task.slug}  [{task.status}]  {task.title or task.slug}  {age_and_project(task)}"


def configure_task(parser: ArgumentParser) -> None:
    parser.add_argument("slug", nargs="+", help="the task")
    parser.add_argument("--promote", action="store_true", help="show the edits that turn it into a session")
    parser.add_argument("--apply", action="store_true", help="with --promote, make those edits")


def run_task(args: Namespace, here: Here) -> Reply:
    if args.apply and not args.promote:
        raise ClewError("usage: clew task SLUG --promote --apply")
    slug = " ".join(args.slug)
    vault = holder(here, catalog.find_task, slug)
    task = catalog.task(vault, slug)
    if not args.apply:
        return _promotion_preview(vault, task) if args.promote else _task_in_full(vault, task)
    from clew.vault.tasks import promote

    session, project, note = promote(vault, task.slug)
    lines = [f"▸ Promoted task → session: {task.slug}", f"  wrote:   {session}", f"  updated: {project}"]
    lines += [f"  updated: {note}", _take_up(here, vault, task.slug)]
    return Reply(
        "\n".join(lines), {"thread": task.slug, "session": session, "project": project, "task": note}
    )


def _take_up(here: Here, vault: Vault, thread: str) -> str:
    """As after `start`, the agent that asked is now on the new session."""
    if vault != here.vault or not here.conversation:
        return f"To work on it: clew resume {thread}"
    from clew.work.lifecycle import bind

    bind(here, here.conversation, thread)
    return f"This conversation is now on {thread}. Its brief: clew task {thread}"


def _task_in_full(vault: Vault, task: Task) -> Reply:
    note = notes.document(task.path)
    body = note.text[note.body_start :].replace("\r\n", "\n").strip()
    facts = {
        "status": task.status,
        "project": task.project,
        "repos": task.repos,
        "linear": task.linear,
        "blocked": ", ".join(queue.blockers(vault, task)),
        "gate": gates.condition(task),
        "part of": task.milestone,
        "session": task.session,
        "updated": fields.minute(task.updated),
        "file": task.path,
    }
    lines = [f"▸ Task: {task.slug}", *_aligned(facts, 9), "", body]
    return Reply("\n".join(lines), task._asdict() | {"body": body})


def _promotion_preview(vault: Vault, task: Task) -> Reply:
    slug = task.slug
    lines = [f"▸ Promote task → session: {slug}"]
    if blockers := queue.blockers(vault, task):
        lines.append(f"  ⚠ blocked by {', '.join(blockers)}")
    if task.status not in queue.WAITING:
        lines.append(f"  ⚠ already {task.status}")
    lines += [
        f"  1. Write {vault.path(vault.sessions, slug, catalog.SESSION_FILE)} with",
        *(f"       {field}" for field in (f"thread: {slug}", f"aliases: [{slug}]", f"task: {slug}")),
        f"  2. Link the brief from it as [[{slug}]], and do not copy it.",
        f"  3. List the session in {task.project or 'a project (the task has none yet)'}.",
        f"  4. Set in {task.path}",
        *(f"       {field}" for field in ("status: active", f"session: {slug}")),
        f"To do all four: clew task {slug} --promote --apply",
    ]
    return Reply("\n".join(lines))


def run_projects(args: Namespace, here: Here) -> Reply:
    lines, data = [], []
    for vault in here.vaults:
        tally = Counter((each.project, each.status) for each in catalog.sessions(vault))
        by_project: dict[str, Counter[str]] = {}
        for (name, status), number in tally.items():
            by_project.setdefault(fields.name_key(name), Counter())[status] += number
        for project in catalog.projects(vault):
            if project.type == "project":
                statuses = sum((by_project.get(key, Counter()) for key in project.keys), Counter[str]())
                active, total = statuses["active"], statuses.total()
                lines.append(f"{project.stem}  [{project.status}]  {active}/{total} sessions")
                data.append(
                    {
                        "vault": vault.id,
                        "name": project.name,
                        **project._asdict(),
                        "active": active,
                        "sessions": total,
                    }
                )
    nothing = "(no projects yet; `clew add project NAME` makes one)"
    return Reply("\n".join(lines[: args.limit]) or nothing, data[: args.limit])


def configure_project(parser: ArgumentParser) -> None:
    parser.add_argument("name", nargs="+", help="its name or an alias")


def run_project(args: Namespace, here: Here) -> Reply:
    name = " ".join(args.name)
    name = name if "[[" in name else fields.name_in(name)
    vault = holder(here, catalog.find_project, name)
    project = catalog.project(vault, name)
    sessions = catalog.sessions_of(vault, project)
    lines = [f"▸ Project: {project.name}"]
    lines += _aligned({"repos": project.repos, "linear": project.linear, "moc": project.moc}, 8)
    for status in fields.GLYPHS:
        if threads := [f"    {each.thread}" for each in sessions if each.status == status]:
            lines += [f"  [{status}]", *threads]
    return Reply("\n".join(lines), {"name": project.name, **project._asdict(), "sessions": sessions})


def _aligned(facts: dict[str, Any], width: int) -> list[str]:
    spelled = {
        key: value if isinstance(value, str) else f"[{', '.join(value)}]"
        for key, value in facts.items()
        if value
    }
    return [f"  {key + ':':<{width}}{value}" for key, value in spelled.items()]
