import json
from pathlib import Path

import pytest
import yaml

from tests import credentials
from tests.stash.machines import MARKER, files_in, work_in


def prepare(agent, *options):
    done = agent.clew("stash", "push", "fix-cart", "--unencrypted", "--format", "json", *options, code=3)
    return json.loads(done.stdout)


def test_invariant_plaintext_is_committed_only_once_its_exact_content_is_confirmed(keyless, clone):
    draft = prepare(keyless.worker())

    keyless.git("add", "-A")
    assert keyless.git("diff", "--cached", "--name-only") == "cart.py"
    assert [entry["status"] for entry in keyless.json("list")] == ["unconfirmed"]
    assert "not the digest" in keyless.stash("confirm", "fix-cart", "0" * 16, code=1).stderr

    keyless.stash("confirm", "fix-cart", draft["digest"])

    settings = yaml.safe_load((keyless.shelf / "settings.yaml").read_text())
    assert (settings["mode"], settings["unencrypted_stashes"]) == ("unencrypted", [draft["name"]])
    assert "| active, mode: unencrypted |" in (keyless.shelf / "README.md").read_text()
    keyless.git("push", "-q")
    laptop = clone(key=None)
    agent = laptop.agent()
    assert MARKER in agent.clew("stash", "pop", "fix-cart", "--apply").stdout
    assert work_in(laptop.repo) == work_in(keyless.repo)
    assert "no age key" in agent.clew("stash", "push", "next-one", code=3).stderr


def test_a_draft_that_changed_cannot_be_confirmed_and_can_be_discarded(keyless):
    draft = prepare(keyless.worker())
    (Path(draft["folder"]) / "resume.md").write_text("something else\n")

    keyless.stash("confirm", "fix-cart", draft["digest"], code=1)
    keyless.stash("discard", "fix-cart")

    assert keyless.leaks() == []


def test_every_file_is_scrubbed(keyless):
    private = "ssh db1.corp.internal as kim@example.com in /home/kim/shop"
    agent = keyless.worker()
    agent.ask(private)
    agent.shell("env", credentials.TEXT)
    agent.tool("Read", {"file_path": "/home/kim/notes.txt"}, "notes")
    log = keyless.home.write("run.log", f"{private}\n{credentials.TEXT}")

    draft = prepare(agent, "--ref", log, "--next", private, "--narrative", credentials.SAMPLES["github"][0])

    written = files_in(Path(draft["folder"]))
    everything = b"".join(data for data, _ in written.values())
    assert Path("refs/run.log") in written
    assert credentials.leaked(everything) == []
    assert b"kim" not in everything
    assert b"db1.corp" not in everything


@pytest.mark.parametrize("content", ["{github}", "{rsa}", "\0{github}"])
def test_a_secret_in_the_patch_refuses_it(keyless, content):
    agent = keyless.worker()
    agent.edit(
        "deploy",
        content.format(github=credentials.SAMPLES["github"][0], rsa=credentials.SAMPLES["rsa key"][0]),
    )

    said = agent.clew("stash", "push", "fix-cart", "--unencrypted", code=1).stderr

    assert "patch.diff (deploy)" in said
    assert credentials.leaked(said) == []
    assert keyless.leaks() == []


def test_a_ref_that_cannot_be_scrubbed_refuses_it(keyless):
    log = keyless.home.write("run.log", credentials.TEXT.encode("utf-16"))

    done = keyless.worker().clew("stash", "push", "fix-cart", "--unencrypted", "--ref", log, code=1)

    assert "cannot be scrubbed" in done.stderr
