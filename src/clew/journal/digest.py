"""Picking the identifiers out of what was written and what was printed."""

import re
from itertools import pairwise

ERROR_LINES = 8
# Enough of each end of a long output to hold its first error and its summary.
OUTPUT_END = 30_000
MOST_SYMBOLS = 60

_DEFINITION = (
    r"(?m)^[ \t]*(?:(?:export|default|async|pub(?:\(\w+\))?|public|private|protected|static|abstract|final) )*"
    r"(?:func(?: \([^)\n]*\))?|function\*?|def|class|fn|fun|type|interface|struct|enum|trait|"
    r"const(?= \w+ = (?:async )?\((?:[^()]|\([^()]*\)){0,999}+\)(?::[^=\n]+)? ?=>))"
    r" ([A-Za-z_]\w{3,})"
    r"(?= ?[(<\[{:=]| (?:struct|interface|extends|implements)\b| \w+$|$)"
)
_TERMINAL_CODES = r"\x1b(?:\[[0-9;?]*[A-Za-z]|\][^\x07\x1b]*(?:\x07|\x1b\\))?"
# From the most telling to the least.
_ERROR_SIGNS = (
    r"^E  +\w|^CONFLICT |^(?:[\w.]+\.)?\w*(?:Error|Exception)\b(?: \[\w+\])?: "
    r"|\b(?:panic|fatal|error(?:\[\w+\]| TS\d+)?): "
    r"|\.\w{1,5}[:(]\d+(?:[:,]\d+)?\)?(?:: +\S| +(?:error|- error|lint/))",
    r"--- FAIL|^FAILED |^FAIL |^ERROR\b|[✗✘×✖●] |\bnot ok\b|\bE[A-Z]{4,}\b",
    r"(?i)error|fail|not found|no such|denied|cannot|can't|could not|unable|unknown|invalid|refused|timed out",
)
_NOT_ERRORS = (
    r"^(?:[-= ]*(?:PASS|RUN|ok\b|[Ww]arning|hint:)|at |File \"|\$ )"
    r"|\b(?:INFO|DEBUG|PASSED)\b|\b0 (?:errors|failed)\b|\] \$ "
)
_FAILURE_REPORT = (
    r"(?m)^(?:\[[\w:-]+\] )?[ \t]*(?:--- FAIL|FAIL(?:ED)?\s|ERROR task failed|Traceback \(most recent"
    r"|test result: FAILED|error(?:\[E\d+\])?: |(?:=+ |Tests:? +)?[1-9]\d* failed\b|\S+\.go:\d+:\d+: |\S+ error TS\d+)"
)


def symbols(code: str) -> list[str]:
    """The functions and types that this code defines."""
    return list(dict.fromkeys(re.findall(_DEFINITION, code)))[:MOST_SYMBOLS]


def plain(output: str) -> str:
    """The output without colours, and without the middle if it is very long."""
    if len(output) > 2 * OUTPUT_END:
        output = output[:OUTPUT_END].rpartition("\n")[0] + "\n" + output[-OUTPUT_END:].partition("\n")[2]
    output = re.sub(_TERMINAL_CODES, "", output) if "\x1b" in output else output
    if "\r" in output:  # a progress bar, of which a terminal shows only the last state
        output = "\n".join(line.rstrip().rpartition("\r")[2] for line in output.split("\n"))
    return output.replace("\b", "\n")  # a spinner's frames


def reports_failure(output: str) -> bool:
    """For a command whose own status is hidden, as by `| tail`."""
    hinted = any(word in output for word in ("FAIL", "fail", "error", "Traceback", ".go:"))
    return hinted and bool(re.search(_FAILURE_REPORT, output))


def error_lines(output: str) -> list[str]:
    """The lines that say what went wrong, the most telling first."""
    lines = list(dict.fromkeys(filter(None, (line.strip() for line in output.splitlines()))))
    # Some compilers put the place on a line of its own, under the message.
    found = dict.fromkeys(f"{said} {place}" for said, place in pairwise(lines) if place.startswith("--> "))
    for sign in _ERROR_SIGNS:
        tells = re.compile(sign).search
        for line in lines:
            if len(found) < ERROR_LINES and tells(line[:300]) and not re.search(_NOT_ERRORS, line[:300]):
                found[line] = None
    # Where little stands out, the ends of the output are the best guess.
    ends = (line for line in lines[-1:] + lines[:2] if not any(line in told for told in found))
    return list(found | dict.fromkeys(ends if len(found) < 3 else ()))[:ERROR_LINES]


def commits(script: str, output: str) -> list[str]:
    if "git " not in script or not any(verb in script for verb in ("commit", "cherry-pick", "revert")):
        return []
    return [" ".join(found) for found in re.findall(r"(?m)^\[[^\]\n]+ ([0-9a-f]{7,40})\] (.+)", output)]


def pull_requests(script: str, output: str) -> list[str]:
    if "pr create" not in script and "mr create" not in script:
        return []
    return re.findall(r"https://\S{1,300}/(?:pull|merge_requests)/\d+", output)[:1]
