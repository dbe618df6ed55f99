"""What a shell script does, as far as its text tells."""

import re
from collections.abc import Iterator

# Programs that look around or move things, and say nothing about how this project is built or tested.
EVERYDAY = frozenset(
    """
    [ [[ : . apply_patch awk basename break case cat cd chmod clew column comm command continue cp cut date
    df diff dirname do done du echo elif else env esac eval exit export false fd fi file find for git grep
    head if jq kill less ln local ls lsof mkdir mktemp mv nl open pgrep pkill popd printf ps pushd pwd read
    readlink realpath return rg rm rmdir sed seq set sleep sort source stat strings tail tee test then touch
    tr trap tree true type uniq unset until wait wc which while xargs xxd { }
    """.split()
)
# Those whose failure stops the work all the same.
GIT_STEPS = (
    "git am",
    "git apply",
    "git cherry-pick",
    "git commit",
    "git merge",
    "git pull",
    "git push",
    "git rebase",
)
LONGEST_STEP = 200

_HEREDOC = r"""(?sm)(<<-?\s*['"]?([A-Za-z_]\w*)['"]?[^\n]*)\n.*?(?:^[ \t]*\2$|\Z)"""
_PIECE = r"""(?s)((?:[^'"\\;&|\n$]+|'[^']*'|"(?:[^"\\]+|\\.)*+"|\\.|\$\([^()]*\)|\$|(?<=>)&|&(?=>))++)(\|(?!\|))?"""


def steps(script: str) -> list[str]:
    """The simple commands of a script. Of a pipeline only the first is given: the rest just filter."""
    if "<<" in script:
        script = re.sub(_HEREDOC, r"\1", script)
    if "#" in script:
        script = re.sub(r"(?m)^[ \t]*#.*", "", script)
    found, piped_into = [], False
    for piece, pipe in re.findall(_PIECE, script):
        step = " ".join(piece.replace("\\\n", " ").replace("2>&1", "").replace("2>/dev/null", "").split())
        if step.count("(") != step.count(")"):
            step = step.strip("() ")
        if step and not piped_into:
            found.append(step)
        piped_into = bool(pipe)
    return found


def program(step: str) -> str:
    words = step.split(" ", 8)
    for word in words:
        name, assigns, value = word.partition("=")
        if not (assigns and name.isidentifier()):
            return word.rpartition("/")[2] if word.startswith("/") else word
        if value.startswith(("$(", "`")) or value.count('"') == 1:
            break
    return ":"


def project_steps(all_steps: list[str]) -> list[str]:
    """The steps worth running again: tests, builds, linters, the project's own scripts."""
    return [s for s in all_steps if len(s) <= LONGEST_STEP and program(s) not in EVERYDAY and "<<" not in s]


def is_probe(step: str) -> bool:
    """A one-off look at something, which is seldom wanted again."""
    return program(step) in ("curl", "dig", "nc", "ping", "wget") or ' -c "' in step or " -e '" in step


def changes_history(script: str) -> bool:
    return any(step in script for step in GIT_STEPS)


def runs_clew(script: str) -> bool:
    return "clew " in script and any(program(step).endswith("clew") for step in steps(script))


def files_touched(all_steps: list[str]) -> Iterator[tuple[str, str]]:
    """("read" or "edit", path) for the plain ways in which agents read and write files from a shell."""
    folder = ""
    for step in all_steps:
        name, *words = step.split(" ")
        kind, paths = "", []
        if name == "cd" and words:
            folder = _joined(folder, words[0].strip("'\""))
        elif name in ("cat", "echo", "printf") and ">" in step:
            unquoted = re.sub(r"""(?<!>)(?<!> )(?:'[^']*'|"[^"]*")""", "", step)
            kind, paths = "edit", re.findall(r"(?<![\d&])>>? ?(\S+)", unquoted)[-1:]
        elif name == "sed" and words[:1] and words[0].startswith("-i"):
            kind, paths = "edit", words[-1:]
        elif name in ("cat", "head", "nl", "sed", "tail"):
            kind, paths = "read", words[-1:] if name == "sed" else words
        for path in paths:
            if re.fullmatch(
                r"(?!-|/dev/)[\w./@+-]*\.[A-Za-z]\w*", path := _joined(folder, path.strip("'\""))
            ):
                yield kind, path


def _joined(folder: str, path: str) -> str:
    return path if path.startswith("/") or not folder else f"{folder}/{path}"
