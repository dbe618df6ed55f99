"""Many writers, sudden death, and names that try to get out."""

import shlex
import shutil
import signal
import sys
from concurrent.futures import ThreadPoolExecutor
from itertools import count

import pytest
import yaml

from tests.vault import sample

# Every change to a vault takes effect in a rename. This is clew, killed just before its Nth.
DYING = """
import itertools, os, signal, sys
sys.dont_write_bytecode = True
from clew.cli import main
fatal, renames = int(sys.argv.pop(1)), itertools.count(1)
def watch(event, _):
    if event == "os.rename" and next(renames) == fatal:
        os.kill(os.getpid(), signal.SIGKILL)
sys.addaudithook(watch)
sys.exit(main())
"""


def test_eight_writers_and_a_groom_lose_no_line(home, shop):
    def write(writer):
        for turn in range(3):
            thread = f"w{writer}-{turn}"
            home.clew("start", thread, "--goal", "x", "--project", "Shop")
            home.clew("save", "login", "--log", f"{thread} was here")
            home.clew("done", thread)
            home.clew("save", thread, "--log", "an afterthought")

    with ThreadPoolExecutor(8) as pool:
        writers = [pool.submit(write, writer) for writer in range(8)]
        while not all(each.done() for each in writers):
            home.clew("groom")
    for each in writers:
        each.result()
    home.clew("groom")

    notes = sample.read(shop)
    for thread in (f"w{writer}-{turn}" for writer in range(8) for turn in range(3)):
        assert notes["Sessions/login/_index.md"].count(f"{thread} was here") == 1
        assert notes["Projects/🟢 Shop.md"].count(f"- [[{thread}]] — x (status: archived)") == 1
        assert f"| [[{thread}]] |" in notes["Sessions/_meta.md"]
        assert "an afterthought" in notes[f"Sessions/_archive/{thread}/_index.md"]
    home.clew("doctor")


@pytest.mark.parametrize(
    ("setting", "command"),
    [
        ([], "start tax --goal x --project Shop"),
        ([], "task refund --promote --apply"),
        (["task refund --promote --apply"], "done refund --log finished --decision keep"),
        (["task refund --promote --apply", "done refund", "groom"], "set refund status=active"),
        ([], "checkpoint login --log 1-2 --decision all --section Analysis --summary x"),
        ([], "checkpoint login --log 1 --summary x --to New --moc Payments"),
        (["set refund 'related=[[🟢 Shop]]'"], "set Shop status=parked"),
        (["add project Cart"], "set login project=Cart"),
        ([], "add project Cart --moc Payments"),
        ([], "rm refund"),
        (["done login", "done audit", "set Shop status=done", "set refund status=done"], "groom"),
    ],
)
def test_a_command_killed_at_any_step_is_finished_by_running_it_again(home, shop, setting, command):
    for line in setting:
        home.clew(*shlex.split(line))
    start = sample.read(shop)
    home.clew(*command.split())
    whole = {name: sample.undated(text) for name, text in sample.read(shop).items()}
    for step in count(1):
        shutil.rmtree(shop)
        sample.write(shop, start)
        if (
            home.run(sys.executable, "-c", DYING, step, *command.split(), code=None).returncode
            != -signal.SIGKILL
        ):
            break
        home.clew(*command.split())
        assert {name: sample.undated(text) for name, text in sample.read(shop).items()} == whole, step
    assert step > 2


@pytest.mark.parametrize(
    "name",
    [
        "../out",
        "/tmp/out",
        "a/b",
        "..",
        "_archive",
        ".hidden",
        "a|b",
        "a]]b",
        "a: b",
        "a\x1bb",
        "x" * 300,
        "",
    ],
)
def test_no_name_leaves_the_vault_or_breaks_a_link(home, shop, name):
    before = sample.read(home.path.parent)
    for words in (
        ["start", "--goal", "x", "--", name],
        ["add", "--slug", name or ".", "task", "x"],
        ["add", "--", "project", name],
        ["add", "--", "moc", name],
    ):
        home.clew(*words, code=2)
    assert sample.read(home.path.parent) == before


def test_no_lookup_leaves_the_vault(home, shop):
    outside = {"out/_index.md": sample.session("out"), "out.md": sample.task("out")}
    before = sample.read(sample.write(home.data, outside))
    for command in ("bookmark", "save", "task", "rm", "checkpoint", "project"):
        home.clew(command, "../../out", code=1)
    home.clew("set", "../out", "status=done", code=1)
    (shop / "Sessions/linked").symlink_to(home.data / "out")
    assert "leads outside" in home.clew("save", "linked", "--log", "x", code=1).stderr
    assert sample.read(home.data) == before


def test_hostile_text_stays_text(home, shop, repo):
    text = 'a | b\n---\nstatus: done\n## Pinned\n``` "x": [[[y # (status: done) \\'
    options = [f"--{name}={text}" for name in ("last", "next", "log", "decision", "pr", "state", "scope")]
    home.clew("start", "tax", f"--goal={text}", cwd=repo)
    home.clew("park", "tax", *options, cwd=repo)
    home.clew(
        "add", "task", text, "--slug", "odd", f"--criterion={text}", f"--linear={text}", "--project", "Shop"
    )
    home.clew("task", "odd", "--promote", "--apply")

    flat = " ".join(text.split())
    bookmark = home.json("bookmark", "tax")
    assert [bookmark[key] for key in ("status", "goal", "last", "next", "pinned")] == [
        "parked",
        flat,
        flat,
        flat,
        [],
    ]
    assert home.json("worktrees", "tax") == [
        {"thread": "tax", "repo": "shop", "worktree": "main", "pr": flat, "state": flat}
    ]
    for name, key in (("Sessions/tax/_index.md", "scope"), ("Tasks/odd.md", "linear")):
        assert yaml.safe_load((shop / name).read_text().split("\n---\n")[0])[key] == flat
    home.clew("doctor")
