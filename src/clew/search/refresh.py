"""Getting search ready ahead of time, for `setup` and `index`."""

from clew import text
from clew.database import Connection
from clew.errors import ClewError
from clew.here import Here
from clew.journal import conversations
from clew.search import model, shelves, store


def prepare(here: Here) -> str:
    """Fetch the model if it is missing, index all there is, and say how search stands."""
    try:
        return _prepare(here)
    except ClewError as error:  # the commands that call this have other work, which should not fail for it
        return f"Search is not ready: {error}"


def _prepare(here: Here) -> str:
    name, manner = model.chosen(), "by keyword and by meaning"
    if name == model.OFF:
        manner = "by keyword only, as search.model is off"
    elif not model.ready():
        try:
            model.fetch(name)
        except (ClewError, OSError) as error:
            manner = f"by keyword only: {error}; `clew index` tries again"
    notes, talks = store.using(lambda db: _fill(db, here))
    return f"Search covers {text.count(notes, 'note')} and {text.count(talks, 'conversation')}, {manner}."


def _fill(db: Connection, here: Here) -> tuple[int, int]:
    listings = (*map(shelves.list_vault, here.vaults), shelves.list_records(here.cwd))
    notes = [entry for listing in listings for entry in shelves.entries(db, listing).values()]
    talks = []
    if here.has_journal:
        every = conversations.select(here.journal, "updated")
        wanted = [each for each in every if not here.bounded or here.may_see(each)]
        talks = shelves.conversations(db, here.journal, wanted)
    if db.total_changes():
        store.compact(db)
    numbers = [entry.number for entry in (*notes, *talks)]
    if (folder := model.ready()) and len(store.vectors(db, model.edition(folder), numbers)) < len(numbers):
        from clew.search import meaning

        meaning.signs(db, meaning.load(folder), numbers)
    return len(notes), len(talks)
