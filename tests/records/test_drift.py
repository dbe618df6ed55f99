import pytest

from tests.records.samples import BLOCKER, commit, day, record, teammates_brief
from tests.resume import work

NAMING = "See src/changed.py, src/moved.py:4, ./src/gone.py and src/kept.py."


@pytest.fixture
def files(home, repo):
    for name in ("changed", "moved", "gone", "kept", "unnamed"):
        home.write(repo / f"src/{name}.py", f"{name} = 1\n" * 9)
    commit(home, repo, "Add files")


def move_on(home, repo):
    for name in ("changed", "unnamed"):
        home.write(repo / f"src/{name}.py", "other\n")
    home.git(repo, "mv", "src/moved.py", "src/halfway.py")
    home.git(repo, "rm", "-q", "src/gone.py")
    commit(home, repo, "Rework the cart")
    home.git(repo, "mv", "src/halfway.py", "src/new.py")
    commit(home, repo, "Rename again")
    home.git(repo, "commit", "-q", "--allow-empty", "-m", "Release")


@pytest.mark.parametrize("writer", ["clew", "chamnan"])
def test_a_clone_is_told_what_changed_after_a_record(home, repo, files, put, tmp_path, writer):
    if writer == "clew":
        home.clew("record", "--title", "Cart", "--remaining", NAMING, cwd=repo)
    else:
        put(f"{day()}-cart.md", record("Cart", NAMING))
    commit(home, repo)
    assert "Since the record" not in teammates_brief(repo, tmp_path / "early")
    move_on(home, repo)
    since = teammates_brief(repo, tmp_path / "late").partition("Since the record “Cart”")[2]
    for fact in (
        "changed.py changed",
        "moved.py moved to src/new.py",
        "gone.py is gone",
        "Rework the",
        "Rename",
        "Release",
    ):
        assert fact in since
    assert not any(other in since for other in ("kept.py", "unnamed.py", "Add files", "Hand over"))


def test_committing_the_recorded_work_changes_no_file(claude, home, repo, tmp_path):
    work.do(claude).clew("record", "--title", "Cart")
    commit(home, repo, "Work in progress")
    since = teammates_brief(repo, tmp_path / "one").partition("Since the record")[2]
    assert "Work in progress" in since and "cart.py" not in since
    home.write(repo / "src/cart.py", "different\n")
    commit(home, repo)
    assert "cart.py was added" in teammates_brief(repo, tmp_path / "two").partition("Since the record")[2]


def test_a_change_that_is_not_committed_counts(home, repo, files, start):
    home.clew("record", "--title", "Cart", "--remaining", NAMING, cwd=repo)
    home.write(repo / "src/changed.py", "other\n")
    assert "src/changed.py changed" in start()


def test_a_commit_that_was_squashed_away_is_no_obstacle(home, repo, files, put, start):
    put(f"{day()}-cart.md", record("Cart", NAMING, branch="main commit=0123456789ab"))
    commit(home, repo)
    move_on(home, repo)
    assert "src/gone.py is gone" in start()


def test_a_change_is_found_behind_many_commits(home, repo, files):
    home.clew("start", "cart", "--goal", "Cart", "--next", NAMING, cwd=repo)
    move_on(home, repo)
    home.run("sh", "-c", "for n in $(seq 60); do echo $n > n; git add n; git commit -qm $n; done", cwd=repo)
    assert "src/gone.py is gone" in home.clew("brief", "cart", cwd=repo).stdout


def test_a_slow_git_is_asked_once(home, repo, put, start):
    for number in range(3):
        put(f"{day()}-{number}.md", record())
    home.write("slow/git", f"#!/bin/sh\necho asked >> {home.path}/asked\nexec sleep 60\n").chmod(0o755)
    assert BLOCKER in start(env={"PATH": f"{home.path}/slow:{home.env['PATH']}"})
    assert (home.path / "asked").read_text() == "asked\n"


def test_drift_is_told_once_when_the_record_and_the_session_are_the_same_work(home, repo, files):
    home.clew("start", "cart", "--goal", "Cart", "--next", "Restore src/gone.py", cwd=repo)
    home.clew("record", "cart", "--files", "src/changed.py", cwd=repo)
    move_on(home, repo)
    brief = home.clew("brief", "cart", cwd=repo).stdout
    facts = ("Restore", "src/gone.py is gone", "src/changed.py changed", "Rework the cart")
    assert [brief.count(fact) for fact in facts] == [1, 1, 1, 1]
