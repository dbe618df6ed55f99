import random

import pytest

from tests.agents import Codex
from tests.stash.machines import work_in

LINES = "".join(f"line {number}\n" for number in range(40))
NOISE = random.Random(5).randbytes(5000)
HOSTILE_SETTINGS = {
    "diff.noprefix": "true",
    "diff.context": "0",
    "diff.external": "false",
    "color.ui": "always",
    "apply.whitespace": "fix",
    "status.showUntrackedFiles": "no",
}


def send(desk, agent, *options):
    agent.ask("Put this work aside for now")
    agent.clew("stash", "push", "fix-cart", *options)
    desk.git("push", "-q")


def test_every_kind_of_change_arrives_byte_for_byte(desk, clone):
    names = ("staged", "both", "gone", "moved", "run.sh", "now-a-link", "now-a-folder", "folder/a")
    desk.commit({name: name + LINES for name in names} | {"logo.png": NOISE})
    script = """
        echo more >> staged; git add staged
        echo one >> both; git add both; echo two >> both
        rm gone; git mv moved renamed; echo edited >> renamed; chmod +x run.sh
        rm now-a-link; ln -s both now-a-link
        rm now-a-folder; mkdir now-a-folder; echo in > now-a-folder/file
        rm -r folder; echo a file > folder
    """
    desk.home.run("sh", "-ec", script, cwd=desk.repo)
    new = {
        "logo.png": NOISE[::-1],
        "new.bin": b"\0\1\2",
        "empty": b"",
        "windows.txt": b"a\r\nb\nc\r\n",
        "latin.txt": b"caf\xe9  \n\tno end",
        'deep/naïve "name" *.txt': b"odd\n",
        "-dash\nbreak": b"odd\n",
        "caf\udce9": b"odd\n",
    }
    for name, content in new.items():
        desk.write(name, content)
    for name, value in HOSTILE_SETTINGS.items():
        desk.git("config", name, value)
    send(desk, desk.agent(), "--add", ".")
    laptop = clone(*(f"--config={name}={value}" for name, value in HOSTILE_SETTINGS.items()))

    popped = laptop.json("pop", "fix-cart", "--apply")

    assert work_in(laptop.repo) == work_in(desk.repo)
    assert popped["applied"]["differing"] == []
    assert laptop.git("diff", "--cached", "--name-only") == ""


def test_line_ends_that_git_converts_are_put_back(desk, clone):
    desk.commit({".gitattributes": "* text\n"})
    agent = desk.agent()
    agent.edit("cart.py", "def total():\r\n    return 1\r\n")
    agent.edit("run.bat", "echo\r\n")
    send(desk, agent)
    laptop = clone()

    laptop.stash("pop", "fix-cart", "--apply")

    assert work_in(laptop.repo) == work_in(desk.repo)


@pytest.fixture
def laptop(desk, clone):
    """A second machine with a stash that changes line 3 of notes.txt and adds new.py."""
    desk.commit({"notes.txt": LINES})
    agent = desk.agent()
    agent.edit("notes.txt", LINES.replace("line 3\n", "stashed\n"))
    agent.edit("new.py")
    send(desk, agent)
    return clone()


def test_a_patch_merges_with_commits_and_uncommitted_changes(laptop):
    laptop.commit({"notes.txt": LINES.replace("line 5\n", "committed\n")})
    mine = LINES.replace("line 5\n", "committed\n").replace("line 30\n", "dirty\n")
    laptop.write("notes.txt", mine)

    popped = laptop.json("pop", "fix-cart", "--apply")

    assert (laptop.repo / "notes.txt").read_text() == mine.replace("line 3\n", "stashed\n")
    assert popped["applied"]["differing"] == ["notes.txt"]


@pytest.mark.parametrize("name", ["notes.txt", "new.py"])
def test_on_conflict_the_tree_is_untouched_and_the_stash_stays(laptop, name):
    laptop.write(name, LINES.replace("line 3\n", "mine\n"))
    before = laptop.state()

    assert f"conflict in {name}" in laptop.stash("pop", "fix-cart", "--apply", code=1).stderr

    assert laptop.state() == before
    assert laptop.git("ls-remote", "origin", "refs/clew/*") == ""


def test_the_patch_is_applied_only_when_asked_and_may_be_asked_for_later(laptop, desk):
    assert "has not been popped" in laptop.stash("apply", "fix-cart", code=1).stderr
    laptop.stash("pop", "fix-cart")
    assert laptop.git("status", "--short") == ""

    laptop.stash("apply", "fix-cart")

    assert work_in(laptop.repo) == work_in(desk.repo)


def test_popping_where_the_work_still_is_changes_no_file(desk):
    agent = desk.worker()
    agent.shell("rm README.md")
    (desk.repo / "README.md").unlink()
    send(desk, agent)
    before, successor = work_in(desk.repo), desk.agent(Codex)

    assert "already has" in successor.clew("stash", "pop", "fix-cart", "--apply").stdout

    assert work_in(desk.repo) == before
    assert "patch: `README.md`, `cart.py`" in successor.clew("stash", "push", "again").stdout


def test_applied_work_travels_on_with_the_next_stash(laptop):
    agent = laptop.agent(Codex)
    agent.clew("stash", "pop", "fix-cart", "--apply")

    assert "patch: `new.py`, `notes.txt`" in agent.clew("stash", "push", "onward").stdout


def test_mixed_line_ends_that_git_evens_out_are_named(desk, clone):
    settings = {"core.autocrlf": "true", "core.safecrlf": "true"}
    for name, value in settings.items():
        desk.git("config", name, value)
    agent = desk.agent()
    agent.edit("mixed.txt", "a\r\nb\n")
    agent.edit("windows.txt", "a\r\nb\r\n")
    send(desk, agent)
    laptop = clone("--config=core.autocrlf=true")

    said = laptop.stash("pop", "fix-cart", "--apply").stdout

    assert "by git's conversions:\n[clew:data]\n`mixed.txt`\n" in said
    assert (laptop.repo / "windows.txt").read_bytes() == b"a\r\nb\r\n"
    assert "already has" in desk.stash("pop", "fix-cart", "--apply", "--offline").stdout


def test_a_pop_leaves_the_persons_staged_work_staged(laptop):
    laptop.write("README.md", "staged\n")
    laptop.git("add", "README.md")
    laptop.write("README.md", "staged, and more\n")

    laptop.stash("pop", "fix-cart", "--apply")

    assert laptop.git("show", ":README.md") == "staged"
    assert laptop.git("status", "--short", "README.md") == "MM README.md"


def with_filter(machine, name, clean, smudge):
    for setting, value in (("clean", clean), ("smudge", smudge), ("required", "true")):
        machine.git("config", f"filter.{name}.{setting}", value)


def test_a_file_under_lfs_travels_itself_and_not_as_a_pointer(desk, clone):
    desk.commit({".gitattributes": "*.bin filter=lfs -text\n"})
    with_filter(desk, "lfs", "git hash-object --stdin", "cat")  # as LFS does, it gives git only a hash
    agent = desk.agent()
    agent.edit("model.bin", NOISE.hex())
    assert "filter" not in agent.clew("stash", "push", "fix-cart", "--dry-run").stdout
    send(desk, agent)
    laptop = clone()
    with_filter(laptop, "lfs", "git hash-object --stdin", "cat")

    laptop.stash("pop", "fix-cart", "--apply")

    assert work_in(laptop.repo) == work_in(desk.repo)
    assert "already has" in desk.stash("pop", "fix-cart", "--apply", "--offline").stdout


def test_another_filter_is_warned_of_and_one_that_fails_stops_the_pop_in_time(desk, clone):
    desk.commit({".gitattributes": "*.nb filter=strip\n", "plot.nb": "old\n"})
    with_filter(desk, "strip", "grep -v output", "cat")
    agent = desk.worker()
    agent.edit("plot.nb", "new\noutput\n")
    said = agent.clew("stash", "push", "fix-cart").stdout
    assert "git filter gives it (--ref carries the file itself): `plot.nb`" in said
    desk.git("push", "-q")
    laptop = clone()
    with_filter(laptop, "strip", "cat", "false")
    before = laptop.state()

    assert "filter of 'plot.nb' fails" in laptop.stash("pop", "fix-cart", "--apply", code=1).stderr

    assert laptop.state() == before
    with_filter(laptop, "strip", "cat", "cat")
    assert laptop.json("pop", "fix-cart", "--apply")["applied"]["differing"] == ["plot.nb"]
