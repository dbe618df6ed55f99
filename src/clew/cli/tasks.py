"""`next`, `task` and `rm`."""

from argparse import ArgumentParser, Namespace

from clew.cli.naming import age_and_project, aligned, holder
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
    facts: dict[str, str | list[str]] = {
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
    lines = [f"▸ Task: {task.slug}", *aligned(facts, 9), "", body]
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


def configure_rm(parser: ArgumentParser) -> None:
    parser.add_argument("slug", metavar="TASK", help="the task's slug")


def run_rm(args: Namespace, here: Here) -> Reply:
    from clew.vault.tasks import remove

    path = remove(here.vault, args.slug)
    return Reply(f"Removed task {args.slug}; its note is now {path}", {"path": path})
