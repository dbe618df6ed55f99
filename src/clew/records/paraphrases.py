"""Finding descriptions that stand where a path, a command, an error or a commit should."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple


class Exact(NamedTuple):
    """Strings from the evidence."""

    code: Sequence[str] = ()  # paths and symbols
    errors: Sequence[str] = ()
    commands: Sequence[str] = ()
    commits: Sequence[str] = ()
    messages: Sequence[str] = ()  # of the conversation


class Kind(NamedTuple):
    source: str  # the field of Exact that may hold what was meant
    wanted: str
    nouns: str
    identifier: str  # what the thing itself looks like


class Paraphrase(NamedTuple):
    words: str
    wanted: str
    exact: str  # empty if the evidence has nothing like it


_QUOTED = r"`[^`]+`|\"[^\"]{4,}\"|“[^”]{4,}”"
_PATH = r"\w/[\w.-]+/|\w\.[a-z]{1,5}\b(?!\.)"
_SYMBOL = r"[a-z\d]_[a-z]|[a-z][A-Z][a-z]|\w\(\)"
_COMMAND = r"\b(?:npm|pnpm|yarn|npx|bun|pytest|cargo|mvn|gradlew?|mise|tox|go test|make [\w-]+:)|\s--?[a-z]"
KINDS = (
    Kind(
        "code",
        "its path or its name",
        "middleware|module|file|handler|function|method|class|component|script|helper|code|controller",
        f"`[^`]+`|{_PATH}|{_SYMBOL}",
    ),
    Kind(
        "errors",
        "the error's own words",
        "error|exception|traceback",
        rf"{_QUOTED}|\b[A-Z][A-Z_]{{4,}}\b|[a-z](?:Error|Exception)\b|\b[A-Z]*\d{{3,}}\b|(?i:error|exception)s?:",
    ),
    Kind(
        "commands",
        "the command that runs them",
        "tests|test suite|specs",
        f"`[^`]+`|{_PATH}|{_SYMBOL}|{_COMMAND}",
    ),
    Kind(
        "commits",
        "the commit's hash",
        "commit|change",
        rf"\b(?=[a-f]*\d)[\da-f]{{7,40}}\b|#\d|`[^`]+`|{_PATH}",
    ),
)
# These join phrases, so an article before them belongs to another noun.
_JOINING = (
    "a an the and or but of to in on at by for from with without as is are was were be been has have had that "
    "which when where if so not no it its this these those all any each every can will should must may than"
)
# These point at something said nearby, or at something that has no name yet.
_POINTING = (
    "same new other another first second last next previous latest above following existing original old current "
    "whole entire full single separate small simple actual main only remaining relevant real "
    "parent base merge head"
)
# A phrase with one of these after it is about something else, as in "the error message" or "the file name".
_ENDS_THERE = (
    rf"(?=\s*(?:$|[.,;:!?)—–]|-\s)|\s+(?:{_JOINING.replace(' ', '|')}|still|now|again|after|before|until|because|"
    r"once|then|while|does|do|did|go|goes|needs?|fails?|pass(?:es)?|breaks?|hangs?|keeps?|throws?|returns?|"
    r"rejects?|drops?|times? out|comes?|shows?|gives?|locally|\w+ed|\w+n't)\b)"
)
_NO_NUMBER = (
    r"(?i)\b(?:close to|near|nearly at|almost at|just (?:under|over)) the (?:\w+ )?(?:limit|ceiling|cap)\b"
)


def find(entry: str, section: str, exact: Exact) -> Iterator[Paraphrase]:
    """A description is fine beside the thing itself. Sections are read apart, so another one does not count."""
    prose = re.sub(r"(?s)```.*?```|" + _QUOTED, " ` ", entry).replace("*", "")
    for kind in KINDS:
        article = "an?|the|some" if kind.source == "errors" else "the"
        modifier = rf"(?!(?:{_JOINING.replace(' ', '|')})\b)[a-z][a-z-]{{1,30}} "
        phrase = rf"\b(?:{article}) (?P<about>(?:{modifier}){{1,3}}?)(?P<noun>{kind.nouns})(?: file)?\b{_ENDS_THERE}"
        for found in re.finditer(phrase, prose, re.I):
            about = re.findall(r"[a-z]+", found["about"].lower())
            if about[0] in _POINTING.split():
                continue
            meant = _likeliest(about, found["noun"].lower(), kind, getattr(exact, kind.source))
            is_named = _is_spelled_out(about, entry if meant else section) or (meant and meant in entry)
            # Some other identifier in the entry gets the benefit of the doubt, unless the evidence is plain.
            is_plain = _likeness([*about, found["noun"].lower()], meant) > len(about)
            if not is_named and (is_plain or not re.search(kind.identifier, entry)):
                yield Paraphrase(found[0], kind.wanted, meant)
    if (vague := re.search(_NO_NUMBER, prose)) and not re.search(r"\d", entry):
        yield Paraphrase(vague[0], "the figure and the limit", "")


def _is_spelled_out(about: list[str], words: str) -> bool:
    names = re.findall(r"`[^`\n]+`|(?<![\w/.-])[\w/.-]*\w[./_]\w[\w/.-]*", words)
    return any(_likeness(about, name) == len(about) for name in names)


def _likeliest(about: list[str], noun: str, kind: Kind, candidates: Sequence[str]) -> str:
    alike = [each for each in candidates if _likeness(about, each)]
    # An error seldom holds the word that describes it, but the one that is failing is the one people mean.
    fallback = candidates[0] if candidates and kind.source == "errors" else ""
    return max(alike, key=lambda each: _likeness([*about, noun], each), default=fallback)


def _likeness(words: list[str], name: str) -> int:
    """How many of the words begin in the name: `conn` does for "connection", and `auth` for "authentication"."""
    lower = name.lower()
    return sum(word[:4] in lower for word in words)
