import shutil
import time

import pytest

from tests.agents import Claude, Codex
from tests.resume import work

DAY = 86400


def day(age):
    return time.strftime("%Y-%m-%d", time.gmtime(time.time() - age))


@pytest.fixture
def secret(home, terminal, repo):
    """Work on "falcon" ten days ago in its own repository, beside today's on the cart."""
    work.do(Codex(terminal(), repo))
    conversation = work.do(Claude(terminal(), home.repo("lab"), age=10 * DAY), "falcon")
    conversation.append({"type": "custom-title", "customTitle": "The falcon work"})
    home.clew("ingest")
    assert "falcon" in home.clew("search", "falcon", cwd=conversation.cwd).stdout
    return conversation


@pytest.mark.parametrize("how", ["conversation", "repo", "dates", "text"])
def test_what_is_forgotten_leaves_the_bytes_and_stays_out(home, secret, how):
    words = {
        "conversation": ["--conversation", secret.id],
        "repo": ["--repo", "lab"],
        "dates": ["--since", day(11 * DAY), "--until", day(9 * DAY)],
        "text": ["--text", "FALCON"],
    }[how]
    assert "Would forget 3 events in 1 conversation" in home.clew("forget", *words, "--dry-run").stdout
    assert b"falcon" in work.stored_bytes(home)

    assert home.json("forget", *words)["transcripts"] == [str(secret.path)]
    assert b"falcon" not in work.stored_bytes(home).lower()
    secret.path.write_text("\n" + secret.path.read_text())
    home.clew("ingest")
    assert home.json("search", "falcon", cwd=secret.cwd) == []
    assert b"falcon" not in work.stored_bytes(home).lower()
    assert b"cart is off by a cent" in work.stored_bytes(home)


def test_forgotten_text_is_kept_out_of_new_conversations(home, secret, claude):
    home.clew("forget", "--text", "falcon")
    claude.ask("Tell me about the Falcon plans")
    assert work.holds(work.do(claude, "refund").start("compact"), "refund")
    assert b"falcon" not in work.stored_bytes(home).lower()


def test_new_work_in_a_forgotten_repository_is_remembered(home, terminal, secret):
    home.clew("forget", "--repo", "lab")
    assert work.holds(work.do(Claude(terminal(), secret.cwd), "refund").start("compact"), "refund")


@pytest.mark.parametrize("change", ["deleted", "given a remote"])
def test_a_forgotten_repository_stays_out_whatever_becomes_of_its_folder(home, secret, change):
    home.clew("forget", "--repo", "lab")
    if change == "deleted":
        shutil.rmtree(secret.cwd)
    else:
        home.git(secret.cwd, "remote", "add", "origin", "git@example.com:acme/lab.git")
    home.clew("ingest")
    assert b"falcon" not in work.stored_bytes(home).lower()


def test_a_folder_stands_for_the_repositories_below_it(home, terminal):
    work.do(Claude(terminal(), home.repo("clients/lab")), "falcon").stop()
    home.git(home.path / "clients/lab", "remote", "add", "origin", "git@example.com:acme/lab.git")
    assert home.json("forget", "--repo", "clients")["events"] == 3
    assert b"falcon" not in work.stored_bytes(home)


def test_a_later_fork_does_not_bring_a_forgotten_conversation_back(home, terminal, secret):
    home.clew("forget", "--conversation", secret.id)
    fork = Claude(terminal(), secret.cwd)
    fork.path.write_text("".join(secret.path.read_text().replace(secret.id, fork.id).splitlines(True)[:-1]))
    assert work.holds(work.do(fork).start("fork")) and b"falcon" not in work.stored_bytes(home)


def test_a_forks_inherited_copy_goes_with_its_origin(home, terminal, repo):
    parent = work.do(Codex(terminal(), repo), "falcon")
    fork = work.do(Codex(terminal(), repo, meta={"forked_from_id": parent.id}))
    home.clew("ingest")
    home.clew("forget", "--conversation", parent.id)
    assert b"falcon" not in work.stored_bytes(home)
    assert work.holds(home.clew("brief", fork.id).stdout)


@pytest.mark.parametrize("how", ["--text", "--conversation"])
def test_notes_that_still_hold_it_are_named_and_left_alone(home, claude, how):
    work.do(claude, "falcon").clew("start", "secret-work", "--goal", "Right totals")
    note = home.vault / "Sessions/secret-work/_index.md"
    before = note.read_bytes()
    assert home.json("forget", how, "falcon" if how == "--text" else claude.id)["notes"] == [str(note)]
    assert note.read_bytes() == before


@pytest.mark.parametrize(
    "words",
    [
        [],
        ["--text", ""],
        ["--since", "soon"],
        ["--since", "2027-02-01", "--until", "2027-01-01"],
        ["--dryrun"],
    ],
)
def test_an_unclear_request_forgets_nothing(home, secret, words):
    home.clew("forget", *words, code=2)
    assert b"falcon" in work.stored_bytes(home)


def test_a_folder_inside_a_repository_stands_only_for_what_was_begun_there(home, terminal, repo):
    (repo / "legal").mkdir()
    work.do(Claude(terminal(), repo)).stop()
    work.do(Claude(terminal(), repo / "legal"), "falcon").stop()
    assert home.json("forget", "--repo", repo / "legal")["events"] == 3
    home.clew("ingest")
    assert b"falcon" not in work.stored_bytes(home) and b"cart is off" in work.stored_bytes(home)


def test_what_was_not_read_yet_below_a_folder_stays_out_too(home, terminal):
    work.do(Codex(terminal(), home.repo("clients/lab")), "falcon")
    work.do(Codex(terminal(), home.repo("clients-public")))
    home.clew("forget", "--repo", "clients")
    home.clew("ingest")
    assert b"falcon" not in work.stored_bytes(home) and b"cart is off" in work.stored_bytes(home)


def test_a_repository_is_forgotten_under_the_name_that_it_was_moved_to(home, secret):
    secret.cwd.rename(home.path / "workshop")
    assert home.json("forget", "--repo", "workshop")["events"] == 3


def test_a_live_agent_keeps_its_session_when_the_day_is_forgotten(home, claude):
    work.do(claude).clew("start", "fix-cart", "--goal", "Right totals")
    home.clew("forget", "--since", day(DAY))
    assert claude.clew("save", "--next", "use Decimal").stdout == "Saved fix-cart.\n"


def test_a_forgotten_text_takes_messages_with_it_and_no_agents_lock(home, terminal, repo, claude):
    claude.clew("start", "launch", "--goal", "Prepare the falcon")
    claude.clew("claim", "src", "--level", "locked", "--reason", "splitting it")
    claude.clew("share", "the falcon has landed")
    assert "and 1 shared message" in home.clew("forget", "--text", "falcon", "--dry-run").stdout
    home.clew("forget", "--text", "falcon")
    assert not any(b"falcon" in path.read_bytes() for path in home.data.glob("bridge-*"))
    other = Claude(terminal(), repo)
    assert other.fire("PreToolUse", **other.editing("src/cart.py"))["permissionDecision"] == "deny"
