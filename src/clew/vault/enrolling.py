"""Making and changing milestones, and keeping each one's list of work in step."""

from clew.errors import ClewError
from clew.markdown import edit
from clew.markdown.document import Document
from clew.vault import catalog, changes, fields, milestones, writing
from clew.vault.catalog import Session, Task
from clew.vault.fields import Values
from clew.vault.milestones import WORK
from clew.vault.registry import MILESTONES, Vault
from clew.vault.resolve import Resolver

_STAMPS = {"active": "started_on", "done": "completed_on"}


def add(vault: Vault, name: str, about: str, values: Values) -> str:
    name, about = fields.check_title(name, "milestone"), writing.clean(about)
    text = f"# {name}\n" + (f"\n{about}\n" if about else "")
    text = edit.with_section(changes.with_fields(text, {"type": "milestone"}), WORK)[0].text
    text = with_values(text, {**values, "status": values.get("status") or "active"})
    with writing.locked(vault):
        # Under a name that is taken, it would take that note's links.
        if taken := Resolver(vault).find(name):
            raise ClewError(f"{vault.path(taken)} already has that name; choose another")
        writing.create(vault, path := vault.path(MILESTONES, f"{name}.md"), text)
    return path


def with_values(text: str, values: Values) -> str:
    new = dict(values)
    if "status" in new:
        status = fields.check_status(milestones.status_of(str(new["status"])), milestones.STATUSES)
        new["status"] = status
        if status != "done":
            new.setdefault("completed_on", None)
        if status in _STAMPS and not Document(text).front.get(_STAMPS[status]):
            new.setdefault(_STAMPS[status], fields.today())
    for key in ("target_date", *_STAMPS.values()):
        if new.get(key):
            new[key] = fields.check_date(str(new[key]), key)
    return changes.with_fields(text, {**new, "updated": new.get("updated") or fields.today()})


def move(vault: Vault, name: str, milestone: str) -> None:
    """After the field was set on a task or a session: a promoted task and its session go together."""
    for twin in (catalog.find_task(vault, name), catalog.find_session(vault, name)):
        if twin and twin.milestone and fields.name_key(twin.milestone) != fields.name_key(milestone):
            writing.set_fields(vault, twin.path, {"milestone": milestone or None})
    enrol(vault, name, milestone)


def enrol(vault: Vault, name: str, milestone: str) -> None:
    """List a task or session in that milestone, or in none, and in no other."""
    for each in milestones.listed(vault):
        belongs = fields.name_key(each.name) == fields.name_key(milestone)
        is_listed = fields.name_key(name) in map(fields.name_key, each.linked)
        if belongs and not is_listed:
            writing.change(vault, each.path, lambda text: edit.append(text, WORK, f"- [[{name}]]"))
        elif is_listed and not belongs:
            writing.change(vault, each.path, lambda text: _without(text, name))


def enrol_finished(vault: Vault) -> None:
    """Before archiving: work that joined by a field written in an editor would no longer be counted."""
    work: list[Task | Session] = [*catalog.tasks(vault), *catalog.sessions(vault)]
    for each in work:
        if each.status == "done" and each.milestone and milestones.find(vault, each.milestone):
            enrol(vault, each[0], each.milestone)


def _without(text: str, name: str) -> str:
    """A line that holds more than the link keeps its words."""
    document = Document(text)
    for link in reversed(document.links(document.section(WORK))):
        if fields.name_key(fields.name_in(link.target)) == fields.name_key(name):
            start, end = document.line_start(link.start), document.line_end(link.start)
            if (document.text[start : link.start] + document.text[link.end : end]).strip("-*+ \t\r\n"):
                text = edit.splice(text, link.start, link.end, link.target)
            else:
                text = edit.splice(text, start, end, "")
    return text
