"""Maps of content, and the stand-alone notes that they list."""

from clew import files
from clew.errors import ClewError
from clew.markdown import edit
from clew.markdown.document import Document, link_target
from clew.text import one_line
from clew.vault import fields, writing
from clew.vault.notes import stem
from clew.vault.registry import MOC_PREFIX, TASKS, Vault
from clew.vault.resolve import Resolver

NOTES = "Notes"


def add_moc(vault: Vault, topic: str, description: str = "") -> str:
    topic = fields.check_title(topic.removeprefix(MOC_PREFIX), "MOC")
    title = MOC_PREFIX + topic
    with writing.locked(vault):
        resolver = Resolver(vault)
        if existing := resolver.find(title):
            raise ClewError(f"{vault.path(existing)} already exists")
        description = writing.clean_line(description)
        text = f"# {title}\n" + (f"> {description}\n" if description else "")
        # An alias that another note has already would take that note's links.
        aliases = None if resolver.find(topic) else [topic]
        path = vault.path(vault.mocs, f"{title}.md")
        writing.create(vault, path, edit.set_fields(text, {"type": "moc", "aliases": aliases}))
        return path


def find_moc(vault: Vault, topic: str) -> str:
    resolver, name = Resolver(vault), link_target(topic)
    for found in map(resolver.find, (MOC_PREFIX + name, name)):
        if found and (files.is_within(found, vault.mocs) or stem(found).startswith(MOC_PREFIX)):
            return vault.path(found)
    raise ClewError(f"no MOC for {name}; `clew mocs` lists them, and `clew add moc` makes one")


def moc_link(vault: Vault, topic: str) -> str:
    return f"[[{stem(find_moc(vault, topic))}]]"


def list_in_moc(vault: Vault, moc_path: str, link: str, title: str = NOTES) -> None:
    def alter(text: str) -> str:
        listed = {fields.name_key(fields.name_in(each.target)) for each in Document(text).links()}
        return text if fields.name_key(link) in listed else edit.append(text, title, f"- {link}")

    writing.change(vault, moc_path, alter)


def add_to(vault: Vault, name: str, moc: str, entry: str) -> tuple[str, str]:
    """Add an entry to a note, and return its path and a link to it. A new note needs a MOC to list it."""
    moc_path = find_moc(vault, moc) if moc else ""
    resolver = Resolver(vault)
    if found := resolver.find(name):
        if not found.endswith(".md") or any(files.is_within(found, hot) for hot in (vault.sessions, TASKS)):
            raise ClewError(f"{found} cannot hold what must last; choose a project or an ordinary note")
        path = vault.path(found)
        link = f"[[{stem(found) if resolver.find(stem(found)) == found else found.removesuffix('.md')}]]"
    elif moc_path:
        title = fields.check_title(name, "note")
        path, link = vault.path(NOTES, f"{title}.md"), f"[[{title}]]"
        text = f"# {title}\nPart of [[{stem(moc_path)}]].\n"
        writing.create(vault, path, edit.set_fields(text, {"updated": fields.today()}))
    else:
        raise ClewError(f"no note resolves to {name}; to make it, add --moc TOPIC")

    def alter(text: str) -> str:
        if one_line(entry) in one_line(text):
            return text
        return writing.touched(edit.append(text, NOTES, edit.item(entry)))

    writing.change(vault, path, alter)
    if moc_path and moc_path != path:
        list_in_moc(vault, moc_path, link)
    return path, link
