"""The paths that a shell script names, and which of them it moves, removes or writes."""

import os
import re
import shlex
from collections.abc import Iterator
from typing import NamedTuple

from clew.journal import shell

_REMOVE = ("git rm", "rm", "unlink")
_CHANGE_ALL = ("chmod", "tee", "touch", "truncate", *_REMOVE)
_MOVE, _COPY = ("git mv", "mv"), ("cp", "ln")
_MAY_CHANGE = rf">(?!&1|/dev/null)|\b(?:{'|'.join(_CHANGE_ALL + _MOVE + _COPY)})\b"


class Mention(NamedTuple):
    path: str  # absolute, and perhaps a glob or a folder
    is_changed: bool = False
    is_removed: bool = False


def in_script(script: str, cwd: str) -> Iterator[Mention]:
    return _in_steps(shell.steps(script), cwd)


def changed_by(script: str, cwd: str) -> list[Mention]:
    """Far quicker than sifting all mentions: splitting words is slow, and few steps change anything."""
    may_change = re.compile(_MAY_CHANGE).search
    steps = shell.steps(script) if may_change(script) else []
    telling = [step for step in steps if may_change(step) or "cd" in step]
    return [mention for mention in _in_steps(telling, cwd) if mention.is_changed]


def _in_steps(steps: list[str], cwd: str) -> Iterator[Mention]:
    for step in steps:
        program, *words = _words(step) or [""]
        if program == "git" and words:
            program = f"git {words.pop(0)}"
        operands = [_absolute(cwd, word) for word in words if not word.startswith("-")]
        if program == "cd" and operands:
            cwd = operands[0]
            yield Mention(os.path.join(cwd, ""))
            continue
        written = [_absolute(cwd, words[at + 1]) for at in _redirections(words)]
        changed = _changed(program, operands) + written
        removed = operands if program in _REMOVE else operands[:-1] if program in _MOVE else []
        for path in dict.fromkeys(operands + changed):
            yield Mention(path, path in changed, path in removed)


def _absolute(cwd: str, word: str) -> str:
    if re.match(r"(?:~|\$HOME)(?:/|$)", word):
        word = os.path.expanduser(word.replace("$HOME", "~", 1))
    return os.path.normpath(os.path.join(cwd, word))


def _words(step: str) -> list[str]:
    if not re.search(r"""['"\\>]""", step):
        return step.split()
    lexer = shlex.shlex(step, posix=True, punctuation_chars=">")
    lexer.whitespace_split, lexer.commenters = True, ""
    try:
        return list(lexer)
    except ValueError:  # the journal keeps only the start of a long script
        return []


def _redirections(words: list[str]) -> list[int]:
    return [at for at, word in enumerate(words[:-1]) if word in (">", ">>")]


def _changed(program: str, operands: list[str]) -> list[str]:
    if program not in _MOVE + _COPY or len(operands) < 2:
        return operands if program in _CHANGE_ALL else []
    *sources, target = operands
    inside = [os.path.join(target, os.path.basename(source)) for source in sources]
    # A folder that was moved is the session's, but one that files were moved into is not.
    is_into = os.path.isdir(target) and any(
        os.path.lexists(path) or os.path.splitext(path)[1] for path in inside
    )
    return (inside if is_into else [target]) + (sources if program in _MOVE else [])
