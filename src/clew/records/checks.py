"""What a record should not hold, and what would keep it from being read."""

import os
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import NamedTuple

from clew import files, redact
from clew.errors import ClewError, UsageError
from clew.markdown.document import Document, Section, title_key
from clew.records import page, paraphrases
from clew.records.folder import unreadable
from clew.records.paraphrases import Exact
from clew.text import one_line, shorten

CONVERSATION, CONTENTS = "pasted conversation", "file contents"
ADVICE = {
    CONVERSATION: "write the conclusion, not the transcript",
    CONTENTS: "name the file and say what changed",
}
LONGEST_OUTPUT, LONGEST_CODE = 12, 2  # lines in a fence
QUOTED_LETTERS = 160  # of a message, word for word
COPIED_LINES = 3  # of a file, in a row
MOST_COMPARED = 30  # files

_SPEAKER = (
    r"(?im)(?:^[ \t>*+_-]{0,12}|(?<=[.?!] ))[*_]{0,2}(?:(?P<asks>user|human|me|you)|%s)[*_]{0,2}:[*_]{0,2}\s"
)
_AGENTS = "assistant|ai|agent|claude|codex|gemini|copilot|chatgpt"
_FENCE = r"(?ms)(?P<fence>`{3,}+|~{3,}+)(?P<language>\w{0,40}+)[^\n`]{0,200}+\n(?P<body>.*?)(?:^[ \t]*(?P=fence)|\Z)"
_NOT_SOURCE = ("", "sh", "bash", "zsh", "shell", "console", "text", "txt", "log", "output", "powershell")
_MEANT_TO_CARRY = r"remaining|blocke[rd]|next steps?|to ?dos?|left to do"


class Finding(NamedTuple):
    line: int
    kind: str
    words: str  # never those of a secret
    advice: str
    exact: str = ""  # from the evidence, to write instead


def check(text: str, exact: Exact, root: str) -> list[Finding]:
    if problem := unreadable(text):
        return [Finding(1, "unreadable", "", problem)]
    found = [
        Finding(
            each.line,
            "credential" if each.credential else each.kind,
            each.kind if each.credential else "",
            "take it out; this file is committed",
        )
        for each in redact.findings(text)
    ]
    document = Document(text)
    found += [*_of_form(document), *_of_entries(document, exact), *_copied(text, root)]
    found += [Finding(_line(text, start), kind, "", ADVICE[kind]) for kind, start, _ in _pasted(text)]
    # One paste may be noticed in two ways, a line apart.
    pastes = {(each.kind, each.line) for each in found if each.kind in ADVICE}
    return sorted({each for each in found if (each.kind, each.line - 1) not in pastes})


def refuse_pasted(entries: Iterable[str]) -> None:
    text = "\n".join(entries)
    if problem := unreadable(text):
        raise UsageError(f"nothing was written: {problem}")
    for kind, start, end in _pasted(text):
        words = shorten(redact.scrub(text[start:end]), 60)
        raise UsageError(f"nothing was written: “{words}” looks like {kind}; {ADVICE[kind]}")


def without_pasted(words: str) -> str:
    """A note's entry, up to where anything pasted begins."""
    return words[: min((start for _, start, _ in _pasted(words)), default=len(words))].rstrip(": \n")


def _pasted(text: str) -> Iterator[tuple[str, int, int]]:
    # One label may be a setting or a list of tools. It takes both sides to make a conversation.
    turns = list(re.finditer(_SPEAKER % _AGENTS, text))
    if len({bool(turn["asks"]) for turn in turns}) == 2:
        yield CONVERSATION, turns[0].start(), len(text)
    elif screen := re.search(r"(?m)^[ \t-]{0,12}(?:⏺|⎿) ", text):
        yield CONVERSATION, screen.start(), len(text)
    for block in re.finditer(_FENCE, text):
        most = LONGEST_OUTPUT if block["language"].lower() in _NOT_SOURCE else LONGEST_CODE
        if sum(bool(line.strip()) for line in block["body"].split("\n")) > most:
            yield CONTENTS, *block.span()
    if diff := re.search(r"(?m)^[ \t]{0,12}(?:diff --git |@@ -\d+(?:,\d+)? \+\d)", text):
        yield CONTENTS, diff.start(), len(text)


def _of_form(document: Document) -> Iterator[Finding]:
    if not page.title(document):
        yield Finding(1, "no title", "", "begin with `# What you were doing`")
    sections = page.sections(document)
    for section in document.sections:
        line, heading = _line(document.text, section.start), page.heading_of(section)
        own = [each for each in sections.get(heading, ()) if each.start == section.start]
        if own and not any(page.entries(document, own, with_ticked=True)):
            yield Finding(line, "empty section", heading, "leave it out")
        is_inside = any(
            each.start <= section.start < each.end for parts in sections.values() for each in parts
        )
        key = title_key(section.title)
        if section.level > 1 and not is_inside and re.match(_MEANT_TO_CARRY, key) and " closed " not in key:
            advice = "only Remaining and Blockers reach the next session"
            yield Finding(line, "heading", redact.scrub(page.readable(section.title)), advice)


def _of_entries(document: Document, exact: Exact) -> Iterator[Finding]:
    text = document.text
    quotes = [one_line(each)[:QUOTED_LETTERS] for each in exact.messages if len(each) >= QUOTED_LETTERS]
    for entry in page.entries(document, [Section("", 0, 0, document.body_start, len(text))]):
        if any(quote in one_line(entry.text) for quote in quotes):
            yield Finding(_line(text, entry.start), CONVERSATION, "", ADVICE[CONVERSATION])
    sections = page.sections(document)
    for heading in page.HEADINGS:
        body = "\n".join(map(document.body, sections[heading]))
        for entry in page.entries(document, sections[heading]):
            for words, wanted, meant in paraphrases.find(redact.scrub(entry.text), body, exact):
                advice = f"write `{meant}`" if meant else f"write {wanted}"
                yield Finding(_line(text, entry.start), "paraphrase", words, advice, meant)


def _copied(text: str, root: str) -> Iterator[Finding]:
    """Lines of a file that the record names, fenced or not."""
    numbered = [
        (number, line.strip()) for number, line in enumerate(text.split("\n"), 1) if len(line.strip()) > 8
    ]
    words = dict.fromkeys(word.rstrip(".") for word in re.findall(r"[\w./-]+", text))
    named = [word for word in words if ".chamnan/" not in word and os.path.isfile(os.path.join(root, word))]
    for path in named[:MOST_COMPARED]:
        with suppress(OSError, ClewError):
            lines = {line.strip() for line in files.read(files.contained(root, path)).split("\n")}
            for at, (number, _) in enumerate(numbered[: 1 - COPIED_LINES]):
                if all(line in lines for _, line in numbered[at : at + COPIED_LINES]):
                    yield Finding(number, CONTENTS, "", ADVICE[CONTENTS])
                    break


def _line(text: str, position: int) -> int:
    return text.count("\n", 0, position) + 1
