"""The files of a vault, and what every note has: aliases, links, a status and a date."""

import os
from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple

from clew import files, index
from clew.errors import ClewError
from clew.vault import fields
from clew.vault.registry import TEMPLATES, Vault

if TYPE_CHECKING:
    from clew.markdown.document import Document


class Note(NamedTuple):
    aliases: list[str]
    links: list[str]
    status: str
    updated: float
    problem: str  # what is broken in the frontmatter


def walk(vault: Vault, folder: str = "") -> list[str]:
    """Every file, relative to the root and sorted, but for hidden ones and links that leave the vault."""
    found, root = [], vault.root + "/"
    prefixes = [folder and folder + "/"]
    if not files.is_within(os.path.realpath(root + folder), os.path.realpath(root)):
        return []
    for prefix in prefixes:
        try:
            entries = list(os.scandir(root + prefix))
        except OSError:
            continue
        for entry in entries:
            if (name := entry.name)[0] == ".":
                continue
            if entry.is_file(follow_symlinks=False):
                found.append(prefix + name)
            elif entry.is_dir(follow_symlinks=False):
                prefixes.append(f"{prefix}{name}/")
            elif relative(vault, entry.path):
                found.append(prefix + name)
    return sorted(found)


def among(paths: list[str]) -> list[str]:
    """The notes among a vault's files. Templates are not notes."""
    return [path for path in paths if path.endswith(".md") and not path.startswith(TEMPLATES + "/")]


def relative(vault: Vault, path: str) -> str | None:
    """The file's name in the vault, once links are followed. None if it is hidden, elsewhere or no file."""
    if not os.path.isfile(path):
        return None
    name = os.path.relpath(os.path.realpath(path), os.path.realpath(vault.root))
    return None if "/." in f"/{name}" else name


def read(vault: Vault, paths: list[str], whole: bool = False) -> dict[str, Note]:
    return {path: Note(*facts) for path, facts in index.facts(_note, vault.root, paths, whole).items()}


def parsed(text: str) -> "Document":
    # A search reads no Markdown, and should not wait for the import.
    from clew.markdown.document import Document

    return Document(text)


def document(path: str) -> "Document":
    return parsed(index.legible(files.read(path)))


def lines(path: str, heading: str | None, clean: Callable[[str], str]) -> list[str]:
    """A note's lines, or those of one section. The heading's exact spelling is tried first."""
    note = parsed(clean(index.legible(files.read(path))))
    text = note.text
    if "\0" in text:
        raise ClewError(f"{path} is not UTF-8 text")
    if heading is not None:
        spelled = {f"{'#' * each.level} {each.title}": each for each in reversed(note.sections)}
        if not (section := spelled.get(heading.strip()) or note.section(heading)):
            raise ClewError("\n  ".join([f"no section {heading!r} in {path}", *reversed(spelled)]))
        text = text[section.start : section.end]
    text = text.removeprefix("\ufeff").replace("\r\n", "\n")
    return text.removesuffix("\n").split("\n") if text else []


def link_targets(note: "Document") -> list[str]:
    """Each once, in order, without the shell tests such as `[[ -f $x ]]` that look like links."""
    targets = dict.fromkeys(link.target for link in note.links())
    return [t for t in targets if t and t[0] != "-" and t[-1] != "/" and set(t).isdisjoint('"$`')]


def stem(path: str) -> str:
    return os.path.basename(path).removesuffix(".md")


def shown(path: str) -> str:
    """An absolute path as listings print it."""
    return path.rpartition("/Obsidian/")[2]


def _note(file: index.File) -> Note:
    from clew.markdown.frontmatter import format_problem

    note = file.parsed()
    front = note.front
    return Note(
        front.get_list("aliases"),
        link_targets(note),
        front.get("status").lower(),
        fields.parse_date(front.get("updated")) or file.mtime,
        format_problem(file.saved) or front.problem,
    )
