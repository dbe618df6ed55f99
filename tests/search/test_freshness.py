import os
import shutil
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests import credentials
from tests.mcp_client import serving


@pytest.fixture
def index(home):
    return home.path / ".cache/clew/index"


def test_what_was_saved_or_said_a_moment_ago_is_found(home, repo, talk, search, found):
    agent = talk("Hello")
    assert found("pangolin") == []
    agent.say("The pangolin is the culprit.")
    assert "this conversation" in agent.clew("search", "pangolin").stdout
    home.clew("start", "zoo", "--goal", "Feed them", cwd=repo)
    home.clew("save", "zoo", "--next", "Weigh the walrus", cwd=repo)
    assert [row["session"] for row in search("walrus")] == ["zoo"]


def test_notes_follow_edits_and_deletion(home, found):
    note = home.write(home.vault / "Tasks/zoo.md", "walrus\n")
    assert found("walrus") == ["zoo.md"]
    before = note.stat()
    note.write_text("marmot\n")
    os.utime(note, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert (found("walrus"), found("marmot")) == ([], ["zoo.md"])
    note.unlink()
    assert found("marmot") == []


def test_notes_are_read_as_people_save_them(home, search):
    text = "---\nstatus: next\n---\n# Zoo\n\nThe café has a walrus.\n"
    saved = {"bom": "\ufeff" + text, "crlf": text.replace("\n", "\r\n"), "cr": text.replace("\n", "\r")}
    for name, content in (saved | {"latin": text.encode("latin-1"), "n\udcffme": text}).items():
        home.write(home.vault / f"Tasks/{name}.md", content)
    home.write(home.vault / "Tasks/binary.md", b"walrus\0")
    assert [(row["line"], row["title"]) for row in search("walrus")] == [(6, "Zoo")] * 5


def test_a_running_server_sees_additions_and_forgetting(home, repo, talk, model, index):
    agent = talk("Where does the pangolin sleep?")
    with serving(home, repo) as mcp:
        assert "pangolin" in mcp.call("search", query="where does it sleep?")
        agent.say("Beside the walrus.")
        assert "Beside the walrus" in mcp.call("search", query="what about a walrus?")
        assert "Beside the walrus" in mcp.call("show", hit=f"{agent.id[-8:]}:1")
        home.clew("forget", "--text", "pangolin")
        assert "pangolin" not in mcp.call("search", query="where does the pangolin sleep?")
        assert "Beside the walrus" in mcp.call("search", query="walrus")
    assert not any(b"pangolin" in file.read_bytes() for file in index.iterdir())


def test_a_running_server_follows_notes_and_an_index_that_is_renumbered(home, repo, index):
    zoo = home.write(home.vault / "Tasks/zoo.md", "walrus\n")
    with serving(home, repo) as mcp:

        def finds(word):
            time.sleep(0.03)  # what has only just changed is read anew in any case
            return all("zoo.md" in mcp.call("search", query=word) for _ in range(2))

        assert finds("walrus")
        zoo.write_text("marmot\n")
        assert finds("marmot")
        zoo.parent.rename(home.path / "aside")
        home.clew("search", "marmot", cwd=repo)
        (home.path / "aside").rename(zoo.parent)
        assert finds("marmot")
        shutil.rmtree(index)
        assert finds("marmot")


def test_a_deleted_or_damaged_index_loses_nothing(home, talk, search, model, index):
    talk("Where does the pangolin sleep?", "Under the porch.")
    home.write(home.vault / "Tasks/zoo.md", "Feed the pangolin.\n")
    before = search("where is the pangolin?")
    assert len(before) == 2
    shutil.rmtree(index)
    with ThreadPoolExecutor() as pool:
        assert list(pool.map(search, ["where is the pangolin?"] * 3)) == [before] * 3
    for file in index.glob("search-*"):
        file.write_bytes(b"junk" * 2000)
    assert search("where is the pangolin?") == before


@pytest.mark.parametrize("is_indexed", [True, False])
def test_a_read_only_home_still_searches(home, repo, talk, model, found, is_indexed):
    if not shutil.which("unshare") or subprocess.run(["unshare", "-rm", "true"]).returncode:
        pytest.skip("no mount namespaces here")
    agent = talk("Where does the pangolin sleep?")
    if is_indexed:
        found("pangolin")
    agent.say("Too late for the journal.")
    home.write(home.vault / "Tasks/zoo.md", "Feed the pangolin.\n")
    script = (
        'mount --bind ~ ~ && mount -o remount,bind,ro ~ && cd "$0" && clew search "where is the pangolin?"'
    )
    output = home.run("unshare", "-rm", "sh", "-c", script, repo).stdout
    assert "Feed the pangolin" in output
    assert "does the pangolin sleep" in output


def test_credentials_reach_neither_the_index_nor_the_reader(home, repo, index):
    home.write(home.vault / "Tasks/keys.md", f"# pangolin\n{credentials.TEXT}\n")
    output = home.clew("search", "pangolin", cwd=repo).stdout + home.clew("show", "keys", "-n", "999").stdout
    assert "[REDACTED]" in output
    assert not credentials.leaked(output)
    assert not credentials.leaked(b"".join(file.read_bytes() for file in index.iterdir()))
