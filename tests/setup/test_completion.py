import os
import pty
import select
import shutil
import subprocess
import sys

import pytest

from clew.cli.commands import COMMANDS
from tests.scratch import CHECKOUT

STARTS = {
    "bash": (["bash", "--norc"], 'eval "$(clew completion bash)"'),
    "zsh": (["zsh", "-f"], 'autoload -U compinit; compinit -u -D; eval "$(clew completion zsh)"'),
    "fish": (["fish", "--no-config"], "clew completion fish | source"),
}
TYPED = {
    "setu": "setup",
    "setup --rem": "setup --remove",
    "setup --yes cla": "setup --yes claude",
    "--format js": "--format json",
    "stash pus": "stash push",
    "resume fix-l": "resume fix-login",
    "ingest some-tr": "ingest some-transcript.jsonl",
}


def read_until(terminal, mark):
    seen = b""
    while mark not in seen:
        assert select.select([terminal], [], [], 60)[0], seen
        seen += os.read(terminal, 4096)


@pytest.mark.parametrize("shell", STARTS)
def test_tab_completes_in_the_real_shell(home, shell):
    if not shutil.which(shell):
        pytest.skip(f"{shell} is not installed")
    home.clew("start", "fix-login", "--goal", "Stop the 401")
    home.write("some-transcript.jsonl", "")
    argv, load = STARTS[shell]
    ours, theirs = pty.openpty()
    env = home.env | {"TERM": "dumb"}
    with subprocess.Popen([*argv, "-i"], env=env, preexec_fn=lambda: os.login_tty(theirs)) as process:
        try:
            # Ctrl-A and `echo` turn each completed line into a line of a file.
            lines = [load, *(f"clew {typed}\t >>lines\x01echo " for typed in TYPED)]
            for number, line in enumerate(lines):
                os.write(
                    ours,
                    f"{line}\x05; echo ready''{number}\n".encode()
                    if number
                    else f"{line}; echo ready''0\n".encode(),
                )
                read_until(ours, f"ready{number}".encode())
        finally:
            process.kill()
            os.close(ours)
            os.close(theirs)
    assert (home.path / "lines").read_text().splitlines() == [f"clew {line}" for line in TYPED.values()]


def test_every_command_is_offered(home):
    assert home.clew("completion", "bash", "--", "").stdout.split() == list(COMMANDS)


def test_the_reference_has_every_command_and_notices_drift(home):
    page = home.path / "commands.md"
    reference = (sys.executable, CHECKOUT / "scripts/reference", page)
    home.run(*reference)
    assert all(f"### clew {name}\n" in page.read_text() for name in [*COMMANDS, "stash push"])
    assert "| `--remove` | undo what setup did" in page.read_text()
    home.run(*reference, "--check")
    page.write_text(page.read_text().replace("--remove", "--undo"))
    assert "out of date" in home.run(*reference, "--check", code=1).stderr


def test_help_takes_a_commands_name(home):
    assert home.clew("help", "setup").stdout == home.clew("setup", "--help").stdout
