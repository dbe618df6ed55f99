"""Where notes depart from their format. Archives are never checked."""

from collections.abc import Iterator
from typing import NamedTuple

from clew import files, index
from clew.vault import artifacts, catalog, fields, milestones, notes, queue, roster
from clew.vault.registry import ARTIFACTS, MILESTONES, PROJECTS, TASKS, Vault
from clew.vault.resolve import Resolver, is_archived

REQUIRED = {
    "session": ("thread", "status", "updated", "aliases"),
    "project": ("type", "status"),
    "task": ("status", "updated"),
}


class Finding(NamedTuple):
    code: str
    subject: str
    detail: str
    path: str  # absolute


class Shape(NamedTuple):
    """What the checks need from a session, project, task, milestone or finding."""

    values: dict[str, list[str]]  # the fields that are not empty
    status: str
    dated: bool
    glyph: str
    has_bookmark: bool
    rows: list[tuple[str, str]]  # a project's threads and their statuses


def check(resolver: Resolver) -> list[Finding]:
    paths = [path for path in notes.among(resolver.files) if not is_archived(path)]
    return _check(resolver.vault, paths, resolver.notes, whole=True)


def verify(vault: Vault, path: str) -> list[Finding]:
    """What is wrong with one file, its links included. Nothing, unless it is a live note of this vault."""
    name = notes.relative(vault, path)
    if not name or is_archived(name) or not notes.among([name]):
        return []
    resolver, read = Resolver(vault), notes.read(vault, [name])
    targets = read[name].links if read else []
    return _check(vault, [name], read) + [
        Finding("DANGLING", _subject(vault, name), f"[[{target}]] leads to no note", vault.path(name))
        for target in targets
        if not resolver.find(target, name)
    ]


def kind_of(vault: Vault, path: str) -> tuple[str, str]:
    """Whether a relative path is a live session, project or task, and its name. Both are empty if none."""
    folder, _, file = path.rpartition("/")
    if file == catalog.SESSION_FILE:
        above, _, thread = folder.rpartition("/")
        return ("session", thread) if above == vault.sessions else ("", "")
    kind = {PROJECTS: "project", TASKS: "task"}.get(folder, "")
    return kind, kind and file.removesuffix(".md")


def _subject(vault: Vault, path: str) -> str:
    is_tiered = kind_of(vault, path)[0]
    return path.removesuffix("/" + catalog.SESSION_FILE).removesuffix(".md") if is_tiered else path


def _check(vault: Vault, paths: list[str], read: dict[str, notes.Note], whole: bool = False) -> list[Finding]:
    tracked = (f"{MILESTONES}/", f"{ARTIFACTS}/{artifacts.FOLDERS['finding']}/")
    shaped = [path for path in paths if kind_of(vault, path)[0] or path.startswith(tracked)]
    shapes = index.facts(_shape, vault.root, shaped, whole)
    kinds = {kind_of(vault, path)[0] for path in shapes}
    sessions = catalog.sessions(vault) if "project" in kinds else []
    statuses = {fields.name_key(session.thread): session.status for session in sessions}
    tasks = catalog.tasks(vault) if "task" in kinds else []
    slugs = {fields.name_key(task.slug) for task in tasks} | catalog.archived_task_keys(vault)
    rings = {ring[0]: ring for ring in queue.cycles(tasks)}
    goals = {fields.name_key(each.name) for each in milestones.listed(vault)} if shapes else set()

    def faults(path: str) -> Iterator[tuple[str, str]]:
        if fields.is_conflict_copy(path):
            yield "SYNC-CONFLICT", "a sync tool kept this copy; merge what it has into the note and delete it"
        elif path not in read:
            yield "UNREADABLE", f"it may not be read, or is over {files.MAX_TEXT_BYTES >> 20} MiB"
        elif read[path].problem:
            yield "BROKEN-FM", read[path].problem
        elif path in shapes:
            shape, (kind, name) = Shape(*shapes[path]), kind_of(vault, path)
            yield from _tracking_faults(path, kind, shape, goals)
            if kind == "session":
                yield from _session_faults(name, shape)
            elif kind == "task":
                yield from _task_faults(shape, slugs, rings.get(name, []))
            elif kind and [each.lower() for each in shape.values.get("type", [])] != ["moc"]:
                yield from _project_faults(name, shape, statuses)

    return [
        Finding(code, _subject(vault, path), detail, vault.path(path))
        for path in paths
        for code, detail in faults(path)
    ]


def _session_faults(folder: str, shape: Shape) -> Iterator[tuple[str, str]]:
    thread, status = fields.without_glyph(folder), shape.status or "active"
    yield from _missing("session", shape)
    if thread != folder:
        yield "GLYPHED-FOLDER", f"a session's folder takes no glyph; name it {thread}"
    if fields.name_key(thread) not in map(fields.name_key, shape.values.get("aliases", [])):
        yield "NOALIAS", f"aliases lacks {thread}, so Obsidian cannot follow [[{thread}]]"
    if not shape.dated:
        yield "NO-UPDATED", "updated is absent or no clear date; write it as YYYY-MM-DD HH:MM"
    yield from _status_faults(status, shape)
    if status == "active" and not shape.has_bookmark:
        yield "EMPTY-BOOKMARK", "the session is active, but nothing under ## Bookmark says where it stands"


def _project_faults(stem: str, shape: Shape, statuses: dict[str, str]) -> Iterator[tuple[str, str]]:
    yield from _missing("project", shape)
    if shape.status:
        yield from _status_faults(shape.status, shape)
    if (glyph := fields.GLYPHS.get(shape.status)) and fields.glyph_of(stem) not in ("", glyph):
        yield "GLYPH-DESYNC", f"the status is {shape.status}, so the file's name should begin with {glyph}"
    for thread, listed in shape.rows:
        actual = statuses.get(fields.name_key(thread), listed)
        if listed not in ("archived", actual) and actual in fields.GLYPHS:
            yield "INDEX-DRIFT", f"the row of [[{thread}]] says {listed}, but the session is {actual}"


def _task_faults(shape: Shape, slugs: set[str], ring: list[str]) -> Iterator[tuple[str, str]]:
    yield from _missing("task", shape)
    if shape.status not in ("", *fields.TASK_STATUSES):
        yield "TASK-STATUS", f"the status {shape.status} is none of {', '.join(fields.TASK_STATUSES)}"
    for blocker in shape.values.get("blocked_by", []):
        if fields.name_key(blocker) not in slugs:
            yield "TASK-BLOCKED-DANGLING", f"blocked_by names {blocker}, which is no task"
    if ring:
        yield "TASK-CYCLE", f"these tasks wait for each other: {' → '.join(ring)}"
    if shape.status == "active" and "session" not in shape.values:
        yield "TASK-NO-SESSION", "the task is active, but names no session"


def _tracking_faults(path: str, kind: str, shape: Shape, goals: set[str]) -> Iterator[tuple[str, str]]:
    """`kind` is empty for a milestone or a finding."""
    written = {key: ", ".join(values) for key, values in shape.values.items()}
    date = "gate_date" if kind else "target_date"
    if kind in ("task", "") and date in written and fields.parse_date(written[date]) is None:
        yield "BAD-DATE", f"{date} is no clear date; write it as YYYY-MM-DD"
    if kind:
        # Some vaults use the field for ends of their own, and keep no milestones.
        if goals and "milestone" in written and fields.name_key(written["milestone"]) not in goals:
            yield "NO-MILESTONE", f"milestone names {written['milestone']}, which is none in {MILESTONES}/"
    elif path.startswith(MILESTONES):
        if milestones.status_of(shape.status) not in milestones.STATUSES:
            yield "BAD-STATUS", f"the status {shape.status} is none of {', '.join(milestones.STATUSES)}"
    else:
        if artifacts.finding_status(shape.status) not in artifacts.FINDING_STATUSES:
            yield "BAD-STATUS", f"the status {shape.status} is neither open nor resolved"
        if not artifacts.severity_of(written.get("severity", artifacts.USUAL_SEVERITY)):
            yield "BAD-SEVERITY", f"the severity {written['severity']} is none of S1, S2, S3, S4"


def _missing(kind: str, shape: Shape) -> Iterator[tuple[str, str]]:
    if absent := [name for name in REQUIRED[kind] if name not in shape.values]:
        yield "MISSING-FM", f"the frontmatter lacks {', '.join(absent)}"


def _status_faults(status: str, shape: Shape) -> Iterator[tuple[str, str]]:
    if status not in fields.GLYPHS:
        yield "BAD-STATUS", f"the status {status} is none of {', '.join(fields.GLYPHS)}"
    elif shape.glyph != fields.GLYPHS[status]:
        yield "GLYPH-DESYNC", f"the status is {status}, so the H1 should begin with {fields.GLYPHS[status]}"


def _shape(file: index.File) -> Shape:
    note = file.parsed()
    front = note.front
    return Shape(
        {name: values for name in front.fields if (values := front.get_list(name))},
        fields.status_of(front.get("status"), ""),
        fields.parse_date(front.get("updated")) is not None,
        fields.glyph_of(note.h1.title) if note.h1 else "",
        bool(note.body(note.section("Bookmark"))),
        [row[:2] for row in roster.rows(note)] if file.name.startswith(PROJECTS + "/") else [],
    )
