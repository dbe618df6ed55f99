"""The text under `## Bookmark`: Last, Next and Open, on one line or several, in bold or as a list."""

import re
from collections.abc import Mapping

from clew.markdown import edit
from clew.markdown.document import Document, Span
from clew.text import one_line

LABELS = ("last", "next", "open")
_LABEL = re.compile(
    r"(?:(?:^[ \t]*(?:[-*+>] +)?|[·•|][ \t\xa0]*)[*_]{0,2}(?i:(last|next|open))|(?<=[.;] )[*_]{0,2}(Last|Next|Open))"
    r"(?:[*_]{1,2}:|:(?:[*_]{1,2}(?=\s))?)",
    re.M,
)
_NOTHING = r"[*_`]*(?:none|nothing(?: (?:left|more|next|further))?|n/a|done|shipped|finished|complete)[*_`]*"
# What a remark on that may be made of. Any other word might be a step that is still to come.
_CLOSING_WORDS = """
    all and as closed complete completed deployed done finished fixed in is it landed main merged
    now pr released see shipped the to tracked was with work
""".split()
_TRACKER_ITEM = (
    r"(?:https?://\S+|\[[^\]]*\]\(https?://\S+\)|(?:(?:pr|mr|issue) )?[\w./-]*[#!]\d+|(?-i:[A-Z]+)-\d+)"
)


def read(document: Document) -> tuple[str, str, str]:
    """Text that carries no label counts as Last."""
    section = document.section("Bookmark")
    if not section:
        return "", "", ""
    spans, labels_start = _values(document, Span(section.body_start, section.end))
    spans.setdefault("last", Span(section.body_start, labels_start))
    values = {label: one_line(document.text[start:end]) for label, (start, end) in spans.items()}
    last, next_step, still_open = (_unescaped(values.get(label, "")) for label in LABELS)
    return last, next_step, still_open


def write(text: str, values: Mapping[str, str], before: tuple[str, ...]) -> str:
    """Replace those values, and leave the others and the layout as they are."""
    for label, value in values.items():
        document, section = edit.with_section(text, "Bookmark", before)
        spans, _ = _values(document, Span(section.body_start, section.end))
        text, said = document.text, f" {_escaped(one_line(value))}".rstrip()
        if label in spans:
            text = edit.splice(text, *spans[label], said)
        elif spans and (end := max(spans.values()).end) and not document.in_code(end - 1):
            text = edit.splice(text, end, end, f" · {label.title()}:{said}")
        else:
            text = edit.append_block(text, "Bookmark", f"{label.title()}:{said}")
    return text


def is_finished(next_step: str, still_open: str) -> bool:
    """Whether it says that nothing comes next, or names no step and leaves open only what a tracker holds."""
    if next_step.strip("-–— "):
        said = re.fullmatch(rf"(?i)✅? ?{_NOTHING}(?:[.!]?|( ?[(–—].*| - .*))", next_step)
        remark = (
            re.sub(
                rf"(?i){_TRACKER_ITEM}|\b{_NOTHING}|no (?:further|more) work(?: needed)?|\bv?\d[\w.]*",
                "",
                said[1] or "",
            )
            if said
            else ""
        )
        return said is not None and set(re.findall(r"\w+", remark.lower())) <= set(_CLOSING_WORDS)
    return bool(re.fullmatch(rf"(?i)(?:{_TRACKER_ITEM}[,; .]*+)++", still_open))


def _values(document: Document, body: Span) -> tuple[dict[str, Span], int]:
    """Where each label's value lies, and where the first label starts. A blank line ends a value."""
    labels = [
        label for label in _LABEL.finditer(document.text, *body) if not document.in_code(label.end() - 1)
    ]
    starts = [*(label.start() for label in labels), body.end]
    spans: dict[str, Span] = {}
    for label, stop in zip(labels, starts[1:], strict=True):
        value = document.text[label.end() : stop]
        gaps = (gap.start() for gap in re.finditer(r"\n[ \t\r]*\n", value))
        end = next((gap for gap in gaps if not document.in_code(label.end() + gap)), len(value))
        name = (label[1] or label[2]).lower()
        spans.setdefault(name, Span(label.end(), label.end() + len(value[:end].rstrip())))
    return spans, starts[0]


def _escaped(value: str) -> str:
    """A value can neither forge a label nor, with an odd backtick, turn the next one into code."""
    document = Document(f"x. {value}")

    def escape(found: re.Match[str]) -> str:
        return found[0] if document.in_code(found.start()) else "\\" + found[0]

    colons = {label.start() + label[0].index(":") for label in _LABEL.finditer(document.text)}
    marks = re.sub("[`:]", lambda m: escape(m) if m[0] == "`" or m.start() in colons else ":", document.text)
    return marks[3:]


def _unescaped(value: str) -> str:
    return re.sub(r"(?i)((?:last|next|open)[*_]*)\\:", r"\1:", value).replace("\\`", "`")
