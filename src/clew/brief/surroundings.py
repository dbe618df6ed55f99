"""What else a starting agent should know of: other work, other agents, and what is due."""

from collections.abc import Iterator

from clew import text
from clew.brief import peers, tracking
from clew.brief.layout import Item, Section, lines
from clew.here import Here
from clew.journal.conversations import Conversation
from clew.stash import shelf
from clew.vault import catalog, picker, triage
from clew.vault.scope import Scope
from clew.work.peers import closing_topic
from clew.work.units import Work

STASHES = Section(74, "Stashes waiting for `clew stash pop`: ", "", is_surrounding=True)
OTHER_WORK = lines(80, "Other unfinished work here", is_surrounding=True)
PICKER = lines(81, is_surrounding=True)
GROOMING = lines(90, is_surrounding=True)

LONGEST_DIRECTIVE = 1000


def gather(
    here: Here,
    conversation: Conversation | None,
    work: Work | None,
    others: list[Work],
    with_picker: bool,
) -> tuple[list[Item], list[str]]:
    """The items, and the directions that go with them."""
    scope = Scope(here.vault, here.repo, here.cwd)
    # The summary that was shared when this work was parked says less than the brief does.
    shared = [
        item for item in peers.items(here, conversation) if not work or item.slot != closing_topic(work.name)
    ]
    items = [*shared, *tracking.findings(scope), *_other_work(others)]
    if waiting := shelf.waiting(here.repo):
        items.append(Item(STASHES, 0, text.join_within(waiting[::-1], 150), 40))
    if not with_picker:
        return items, []

    told = [each for piece in filter(None, (work, *others)) for each in piece.conversations]
    told += [conversation] if conversation else []
    names = {work.name if work else "", *(each.short_id for each in told)}
    topics = {item.slot for item in shared}
    items += tracking.latest(here, scope, lambda name: name in names or closing_topic(name) in topics)
    tasks = catalog.tasks(here.vault)
    items += [*tracking.milestones(here, scope, tasks), *tracking.gates(scope, tasks)]
    if due := triage.counts(here.registry, here.vault, here.picker.sessions, tasks):
        items.append(Item(GROOMING, "due", f"Due for `clew groom`: {due}", 80))
    choices = list(_picker(here.picker, work))
    directions = [text.shorten(picker.directive(here.registry), LONGEST_DIRECTIVE)] if choices else []
    return items + choices, directions


def _picker(choices: picker.Picker, work: Work | None) -> Iterator[Item]:
    shown = [choice for choice in choices.choices if not work or choice.session.thread != work.name]
    for count in range(1, len(shown) + 1):
        fewer = choices._replace(choices=shown[:count], more=choices.more + len(shown) - count)
        rank = 50 + 3 * count if count > 1 else 41
        yield Item(PICKER, "picker", f"Sessions — {picker.line(fewer)}", rank)


def _other_work(others: list[Work]) -> Iterator[Item]:
    for number, (_, conversations, evidence) in enumerate(others):
        latest, first = conversations[0], conversations[-1]
        where = ", ".join(filter(None, (latest.branch, text.ago(latest.updated))))
        about = text.shorten(first.title or (evidence.first_request if evidence else ""), 70)
        rank = 48 + 8 * number if number else 40.5
        yield Item(OTHER_WORK, number, f"{latest.short_id} ({where}): {about}", rank)
