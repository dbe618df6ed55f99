"""Which commands are failing now, as against having failed once."""

from collections.abc import Iterable
from typing import NamedTuple

from clew.harnesses.events import NOT_RUN
from clew.journal import shell
from clew.journal.rows import Row

# A failure that this many later runs have left behind is no longer what the work is about.
HORIZON = 6
# These only start the real tool.
_LAUNCHERS = frozenset(
    "bundle bunx exec hatch npx pdm pipenv poetry python python3 run sudo time timeout uv uvx".split()
)
# These do quite different things by their next word.
_DISPATCHERS = frozenset(
    """
    ./gradlew bash bun cargo deno docker dotnet gh go gradle just make mise mix mvn node npm pnpm sh yarn
    """.split()
)


class Failure(NamedTuple):
    script: str
    status: int  # an exit code, or FAILED
    lines: list[str]
    edited_since: bool


class Run(NamedTuple):
    tool: tuple[str, ...]
    targets: list[str]

    def covers(self, other: "Run") -> bool:
        """Whether it ran at least what the other did, as `pytest` does `pytest tests/a.py`."""
        prefixes = tuple(target.removesuffix("...") for target in self.targets)
        return self.tool == other.tool and (
            not prefixes or any(t.startswith(prefixes) for t in other.targets)
        )


def among(rows: Iterable[Row]) -> list[Failure]:
    """The commands that failed, and that no later run has overtaken. `rows` has the latest first."""
    failures: list[Failure] = []
    later: list[Run] = []
    scripts, edited, is_latest = 0, False, True
    for row in rows:
        edited = edited or (row.kind == "edit" and not row.status)
        if row.kind != "command" or row.status in (None, NOT_RUN):
            continue
        steps = row.names.split("\n") if row.names else ["git"] * shell.changes_history(row.text)
        runs = [_run(step) for step in steps]
        if runs:
            stands = not all(any(since.covers(run) for since in later) for run in runs)
        else:  # a search that finds nothing also fails, but silently, and the agent moves on
            stands = is_latest and bool(row.error) and not edited
        if row.status and stands:
            failures.append(Failure(row.text, row.status, row.error.split("\n") if row.error else [], edited))
        # While a tool fails, its latest failure says enough.
        later += [run._replace(targets=[]) for run in runs] if row.status else runs
        scripts, is_latest = scripts + any(not shell.is_probe(step) for step in steps), False
        if scripts >= HORIZON:
            break
    return failures


def _run(step: str) -> Run:
    words = [
        word for word in step.split(" ") if word[0] not in "->" and "=" not in word and not word.isdecimal()
    ]
    words = [word for word in words if word.rpartition("/")[2] not in _LAUNCHERS] or ["python"]
    named = 2 if words[0] in _DISPATCHERS else 1
    return Run((words[0].rpartition("/")[2], *words[1:named]), words[named:])
