"""A kill or a failing commit hook leaves no plaintext and no half stash."""

import shutil

import pytest

from tests.stash.machines import MARKER, files_in

# Stands in for git, and kills clew just before the call with the number in $KILL_AT.
KILLING_GIT = """#!/bin/sh
echo >> "$CALLS"
[ "$(wc -l < "$CALLS")" -eq "$KILL_AT" ] && kill -9 $PPID && exit 1
exec {git} "$@"
"""


def killed_at_each_step(machine, tmp_path, *args):
    """Runs the command again and again from the same state, killing it one git call later each time."""
    machine.home.write("bin/git", KILLING_GIT.format(git=shutil.which("git"))).chmod(0o755)
    places = {machine.repo: tmp_path / "saved-repo", tmp_path / "origin.git": tmp_path / "saved-origin"}
    for place, saved in places.items():
        shutil.copytree(place, saved)
    for step in range(1, 100):
        calls = machine.home.write("calls", "")
        path = f"{machine.home.path}/bin:{machine.home.env['PATH']}"
        done = machine.stash(*args, env={"PATH": path, "CALLS": str(calls), "KILL_AT": str(step)}, code=None)
        if done.returncode != -9:
            assert (done.returncode, step > 10) == (0, True)
            return
        yield
        for place, saved in places.items():
            shutil.rmtree(place)
            shutil.copytree(saved, place)


def test_a_killed_push_leaves_a_whole_committed_stash_or_none(desk, tmp_path):
    agent = desk.worker()
    agent.stop()
    before, outcomes = desk.state(), set()
    for _ in killed_at_each_step(desk, tmp_path, "push", "fix-cart", "--from", agent.id):
        assert desk.leaks() == []
        assert all(len(list(folder.iterdir())) == 7 for folder in desk.shelf.glob("*-fix-cart"))
        outcomes.add(is_made := bool(desk.json("list")))
        assert desk.git("status", "--short") == "M cart.py" if is_made else desk.state() == before
    assert outcomes == {False, True}


def test_a_killed_pop_is_finished_by_running_it_again(stashed, clone, tmp_path):
    laptop = clone()
    for _ in killed_at_each_step(laptop, tmp_path, "pop", "fix-cart", "--apply"):
        assert [entry["status"] for entry in laptop.json("list")] in (["active"], ["pop unfinished"])
        assert MARKER in laptop.stash("pop", "fix-cart", "--apply").stdout
        assert (laptop.repo / "cart.py").read_bytes() == (stashed.repo / "cart.py").read_bytes()
        assert laptop.git("status", "--short") == "M cart.py"
        assert laptop.git("log", "--format=%s").count("Pop stash") == 1
        assert laptop.leaks() == []


@pytest.mark.parametrize("hook", ["pre-commit", "commit-msg"])
def test_a_failing_commit_hook_undoes_a_push(desk, hook):
    agent = desk.worker()
    desk.git("add", "docs")
    desk.hook(hook, "echo >> docs/session-stash/README.md; echo the linter objects; exit 1")
    before = desk.state()

    assert "the linter objects" in agent.clew("stash", "push", "fix-cart", code=1).stderr

    assert desk.state() == before
    assert desk.leaks() == []


def test_a_commit_that_is_killed_leaves_only_gits_own_lock(desk):
    agent = desk.worker()
    before, hook = desk.state(), desk.hook("pre-commit", "kill -9 $PPID")

    agent.clew("stash", "push", "fix-cart", code=1)

    assert files_in(desk.repo) == before[0]
    assert "index.lock is still there" in desk.stash("list", code=1).stderr
    hook.unlink()
    (desk.repo / ".git/index.lock").unlink()
    assert desk.json("list") == []
    assert desk.state() == before


def test_a_failing_commit_hook_undoes_a_pop_and_its_claim(stashed, clone):
    laptop = clone()
    laptop.hook("pre-commit", "exit 1")
    before = laptop.state()

    assert laptop.stash("pop", "fix-cart", "--apply", code=1).stdout == ""

    assert laptop.state() == before
    assert laptop.leaks() == []
    stashed.stash("pop", "fix-cart")


def test_a_failing_commit_hook_undoes_a_conversion(stashed):
    stashed.hook("pre-commit", "exit 1")
    before = stashed.state()

    for target in ("plan", "task"):
        stashed.stash("convert", "fix-cart", "--to", target, code=1)

    assert stashed.state() == before
    assert files_in(stashed.home.vault / "Tasks") == {}


def test_a_full_disk_leaves_nothing(desk):
    agent = desk.worker()
    agent.shell("seq 99999", "\n".join(map(str, range(99999))))
    agent.stop()
    before = desk.state()
    limited = f"ulimit -f 1000; exec clew stash push fix-cart --from {agent.id}"

    assert "too large" in desk.home.run("sh", "-c", limited, cwd=desk.repo, code=1).stderr
    assert desk.state() == before
