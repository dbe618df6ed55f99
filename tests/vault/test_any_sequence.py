"""Any sequence of lifecycle commands leaves `doctor` clean, and the bytes it had no call to change."""

import random
import re
from collections import Counter
from difflib import ndiff

import pytest

from clew.cli import parser
from clew.errors import ClewError
from clew.here import Here
from tests.vault import sample

CHOICES = {
    "thread": ["login", "audit", "shipped", "refund", "report", "tax"],
    "task": ["refund", "report", "extra"],
    "project": ["Shop", "Cart"],
    "status": ["active", "parked", "done"],
    "text": ["plain", "a | b", "two\n## lines", "none", "`code", "x: y # z", "é🟢", "---"],
}
COMMANDS = [
    "start {thread} --goal={text} --project {project}",
    "save {thread} --log={text} --next={text} --pin={text} --decision={text}",
    "park {thread} --last={text}",
    "done {thread}",
    "resume {thread}",
    "set session:{thread} status={status}",
    "set session:{thread} project={project}",
    "checkpoint {thread} --log 1 --summary={text}",
    "checkpoint {thread} --decision all --summary={text} --to Lessons --moc Payments",
    "add task {task} --project {project} --criterion={text}",
    "set task:{task} blocked_by={task}",
    "set task:{task} status=done",
    "task {task} --promote --apply",
    "rm {task}",
    "add project {project} --moc Payments",
    "set project:{project} status={status}",
    "groom",
]
# For each command, the lines that it may reword or remove. It may only add to the rest.
BOOKKEEPING = r"status:|updated:|# [🟢💤✅] |- \[\[\w+\]\] — "
MAY_CHANGE = {
    "start": r"updated:",
    "save": r"updated:|Last: ",
    "park": BOOKKEEPING + r"|Last: ",
    "set": BOOKKEEPING + r"|project:|blocked_by:|.*\*\*Project:",
    "checkpoint": r"updated:|- |  ## lines",
    "add": r"(?!)",
    "task": r"status:|updated:",
    "rm": r"blocked_by:",
}


def by_identity(notes):
    """Notes keep their identity through renames and archiving."""
    return {
        re.sub(r"_archive/|[🟢💤✅] ", "", name): text for name, text in notes.items() if "_meta" not in name
    }


def lost_lines(before, after):
    differences = ndiff(before.splitlines(keepends=True), after.splitlines(keepends=True))
    return [line[2:] for line in differences if line.startswith("- ")]


def pinned(text):
    return text.partition("## Pinned")[2].partition("## Work log")[0]


@pytest.mark.parametrize("seed", range(12))
def test_any_sequence_of_commands(home, seed):
    dice, worked = random.Random(seed), Counter()
    styles = [lambda text: text, lambda text: "\ufeff" + text.replace("\n", "\r\n")]
    sample.write(home.vault, {name: dice.choice(styles)(text) for name, text in sample.notes().items()})
    for _ in range(50):
        template = dice.choice(COMMANDS)
        words = [
            re.sub(r"{(\w+)}", lambda slot: dice.choice(CHOICES[slot[1]]), word) for word in template.split()
        ]
        before = by_identity(sample.read(home.vault))
        try:
            parser.run(words, Here(str(home.path)))
        except ClewError:
            assert by_identity(sample.read(home.vault)) == before, words
            continue
        worked[words[0]] += 1
        after = by_identity(sample.read(home.vault))
        for name, old in before.items():
            if name not in after:
                assert (words[0], name) == ("rm", f"Tasks/{words[1]}.md")
                continue
            is_taken_up = words[0] == "start" and name == f"Tasks/{words[1]}.md"
            may_change = "status:|updated:" if is_taken_up else MAY_CHANGE.get(words[0], BOOKKEEPING)
            for line in lost_lines(old, after[name]):
                assert re.match(may_change, line), (words, name, line)
            assert after[name].count("\r\n") == (after[name].count("\n") if "\r\n" in old else 0)
            if words[0] == "checkpoint" and name.endswith("_index.md"):
                assert pinned(after[name]) == pinned(old)
        doctor = parser.run(["doctor"], Here(str(home.path)))
        assert doctor.code == 0, (words, doctor.text)
    assert parser.run(["dangling"], Here(str(home.path))).data == []
    assert worked.total() > 15
