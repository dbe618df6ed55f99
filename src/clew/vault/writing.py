"""What every change to a vault shares: one lock, a write that stays inside it, glyphs and aliases."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from clew import files
from clew.errors import ClewError
from clew.markdown import edit, frontmatter
from clew.markdown.document import Document, link_target
from clew.redact import redact
from clew.text import encodable, one_line, size
from clew.vault import fields, scaffold
from clew.vault.registry import PROJECTS, TASKS, Vault
from clew.vault.resolve import Resolver

MAX_ENTRY_BYTES = 100_000


@contextmanager
def locked(vault: Vault) -> Iterator[None]:
    """Hold this from looking a note up to the last write, since another process may move it. May be nested."""
    with files.locked(vault.root):
        yield


def change(vault: Vault, path: str, alter: Callable[[str], str], create: bool = False) -> bool:
    """Apply `alter` to a note's text, and say whether that changed it."""

    def checked(text: str) -> str:
        try:
            if problem := frontmatter.format_problem(text):
                raise ClewError(problem)
            return alter(text)
        except ClewError as error:
            raise type(error)(f"{path}: {error}") from None

    if create:
        scaffold.ensure(vault)
    return files.edit(files.contained(vault.root, path), checked, create)


def problem_in(path: str) -> str:
    """Why `change` would refuse this note, if it would."""
    problem = frontmatter.format_problem(files.read(path))
    return problem and f"{path}: {problem}"


def set_fields(vault: Vault, path: str, values: fields.Values) -> None:
    change(vault, path, lambda text: edit.set_fields(text, values))


def create(vault: Vault, path: str, text: str) -> None:
    scaffold.ensure(vault)
    if not files.write(files.contained(vault.root, path), text, only_if=lambda: not os.path.lexists(path)):
        raise ClewError(f"{path} already exists")


def move(vault: Vault, source: str, target: str) -> None:
    if os.path.lexists(target):
        raise ClewError(f"cannot move {source}: {target} already exists")
    for path in (source, target):
        files.contained(vault.root, os.path.dirname(path))
    os.makedirs(os.path.dirname(target), exist_ok=True)
    os.rename(source, target)


def clean(text: str) -> str:
    """Text on its way into a note: no credentials, and no characters that would make the file binary."""
    if size(text) > MAX_ENTRY_BYTES:
        raise ClewError(f"one entry may hold {MAX_ENTRY_BYTES:,} bytes at most; put the rest in a file")
    text = "\n".join(encodable(text).splitlines())
    return redact(text.translate(dict.fromkeys({*range(32), 127} - {9, 10}))).strip()


def clean_line(text: str) -> str:
    return one_line(clean(text))


def unlinked(text: str) -> str:
    """The same words, with what looks like a wikilink made plain text."""
    for link in reversed(Document(text).links()):
        text = f"{text[: link.start]}\\{text[link.start :]}"
    return text


def link_if_resolves(vault: Vault, names: list[str]) -> list[str]:
    """Each name as a link where a note about it exists, and else as plain text."""
    resolver = Resolver(vault)
    # These may share a repository's name by chance.
    work = (f"{vault.sessions}/", f"{TASKS}/", f"{PROJECTS}/")

    def spelled(name: str) -> str:
        found = resolver.find(link_target(name)) if frozenset("[]").isdisjoint(name) else None
        return f"[[{name}]]" if found and not found.startswith(work) else unlinked(name)

    return [spelled(name.removeprefix("[[").removesuffix("]]")) for name in names]


def with_glyph(text: str, status: str, name: str) -> str:
    """Put the status's glyph on the H1. `name` is the title of a note that has none."""
    if status not in fields.GLYPHS:
        return text
    h1 = Document(text).h1
    if h1 and fields.glyph_of(h1.title) == fields.GLYPHS[status]:
        return text
    return edit.set_title(text, f"{fields.GLYPHS[status]} {(h1 and fields.without_glyph(h1.title)) or name}")


def touched(text: str) -> str:
    """An ordinary note is dated only if its author dates it."""
    return edit.set_fields(text, {"updated": fields.today()}) if Document(text).front.get("updated") else text


def with_alias(text: str, name: str) -> str:
    aliases = Document(text).front.get_list("aliases")
    return text if name in aliases else edit.set_fields(text, {"aliases": [*aliases, name]})
