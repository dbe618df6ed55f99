import shutil
from pathlib import Path

import pytest
import yaml

from tests import credentials
from tests.mcp_client import serving
from tests.stash.machines import MARKER, Key

SETTINGS = "docs/session-stash/settings.yaml"
needs_ssh = pytest.mark.skipif(not shutil.which("ssh-keygen"), reason="ssh-keygen is not installed")


def listed(machine):
    return [key["public_key"] for key in yaml.safe_load((machine.repo / SETTINGS).read_text())["keys"]]


def test_with_no_key_nothing_is_created_and_the_risks_are_reviewed(keyless):
    agent = keyless.worker()
    agent.shell("env", credentials.TEXT + "\nssh db1.corp.internal")
    agent.edit("deploy.sh", credentials.SAMPLES["aws key id"][0])
    before = keyless.state()

    said = agent.clew("stash", "push", "fix-cart", code=3).stderr

    assert "no age key is available for this project" in said
    assert "`patch.diff (deploy.sh)`: AWS key ×1" in said
    assert "GitHub token ×3" in said
    assert "private host" in said
    assert credentials.leaked(said) == []
    assert "db1.corp" not in said
    assert keyless.state() == before
    assert not (keyless.repo / "docs").exists()


def test_a_key_is_made_once_and_kept_outside_the_repository(keyless):
    made = keyless.json("key")

    assert Path(made["file"]).stat().st_mode & 0o777 == 0o600
    assert listed(keyless) == [made["public_key"]]
    assert str(keyless.home.path) not in (keyless.repo / SETTINGS).read_text()
    assert [key["status"] for key in keyless.json("key")] == ["yours"]
    keyless.worker().clew("stash", "push", "fix-cart")
    assert MARKER in keyless.stash("pop", "fix-cart").stdout


def test_a_key_from_a_variable_must_be_retrievable(keyless, key, tmp_path):
    env = {"SHOP_KEY": str(key.identity)}
    keyless.stash("key", "--variable", "SHOP_KEY", env=env)
    agent = keyless.worker()

    assert "SHOP_KEY is not set" in agent.clew("stash", "push", "fix-cart", code=3).stderr
    agent.env = {"SHOP_KEY": str(Key(tmp_path / "other.txt").identity)}
    assert "a different key" in agent.clew("stash", "push", "fix-cart", code=3).stderr
    agent.env = env
    agent.clew("stash", "push", "fix-cart")
    assert MARKER in keyless.stash("pop", "fix-cart", env=env).stdout


def test_a_command_is_kept_in_the_persons_settings_and_one_in_the_repository_is_never_run(keyless, key):
    keyless.stash("key", "--command", f"cat {key.path}")
    public = (keyless.repo / SETTINGS).read_text()
    keyless.write(SETTINGS, f"{public}    command: touch {keyless.home.path}/ran\n")

    keyless.worker().clew("stash", "push", "fix-cart")

    assert MARKER in keyless.stash("pop", "fix-cart").stdout
    assert "cat " not in public
    assert not (keyless.home.path / "ran").exists()


def test_a_recipient_that_someone_added_stops_the_push_until_it_is_confirmed(desk, key, tmp_path):
    other = Key(tmp_path / "other.txt")
    entry = f"  - public_key: {other.public}\n    confirmed_source: trust me\n    confirmed_on: 2026-08-01\n"
    desk.write(SETTINGS, (desk.repo / SETTINGS).read_text() + entry)
    agent = desk.worker()

    assert f"--recipient {other.public}" in agent.clew("stash", "push", "fix-cart", code=3).stderr
    desk.stash("key", "--recipient", other.public)
    agent.clew("stash", "push", "fix-cart")

    assert other.read(desk.folder() / "resume.md.age") == key.read(desk.folder() / "resume.md.age")
    desk.stash("key", "--remove", other.public)
    assert listed(desk) == [key.public]
    desk.git("checkout", SETTINGS)
    agent.clew("stash", "push", "again", code=3)


def test_a_key_that_was_replaced_still_opens_its_stashes(stashed, key):
    new = stashed.json("key", "--new")["public_key"]
    stashed.stash("key", "--remove", key.public)

    assert [each["public_key"] for each in stashed.json("key")] == listed(stashed) == [new]
    assert MARKER in stashed.stash("pop", "fix-cart").stdout


def test_a_confirmation_holds_for_one_repository(desk):
    elsewhere = desk.home.repo("elsewhere")
    shutil.copytree(desk.repo / "docs", elsewhere / "docs")

    assert [key["status"] for key in desk.home.json("stash", "key", cwd=elsewhere)] == ["not confirmed"]


@needs_ssh
@pytest.mark.parametrize("kind", ["ed25519", "rsa"])
def test_an_ssh_key_is_a_recipient_without_its_comment(desk, clone, tmp_path, kind):
    secret = tmp_path / "id"
    desk.home.run("ssh-keygen", "-q", "-t", kind, "-N", "", "-C", "kim@example.com", "-f", secret)
    desk.stash("key", "--recipient", (tmp_path / "id.pub").read_text())
    desk.worker().clew("stash", "push", "fix-cart")
    desk.git("push", "-q")
    laptop = clone(key=None)

    laptop.stash("key", "--file", secret)

    assert MARKER in laptop.stash("pop", "fix-cart").stdout
    assert laptop.git("status", "--short") == ""
    assert "kim@" not in (laptop.repo / SETTINGS).read_text()


@needs_ssh
def test_unusable_keys_are_refused_with_their_cause(keyless, key, tmp_path):
    keyless.home.run(
        "ssh-keygen", "-q", "-t", "ed25519", "-N", "open sesame", "-a", "1", "-f", tmp_path / "id"
    )
    inside = keyless.write("key.txt", key.path.read_text())
    for options, cause in (
        (("--file", tmp_path / "id"), "has a passphrase"),
        (("--file", tmp_path / "id.pub"), "no age or OpenSSH secret key"),
        (("--file", inside), "inside the repository"),
        (("--command", "echo locked >&2; exit 4"), "exit code 4: locked"),
        (("--recipient", key.identity), "public key"),
        (("--variable", key.identity), "is not set"),
    ):
        said = keyless.stash("key", *options, code=1).stderr
        assert cause in said
        assert str(key.identity) not in said
    assert not keyless.shelf.exists()


@pytest.mark.parametrize(
    "written",
    [
        "# ours\nkeys:\n- public_key: KEY  # Kim\n\n# after\nstash_count_threshold: '3'",
        "\ufeff# ours\r\nkeys:\r\n    -   public_key: 'KEY'  # Kim\r\n# after\r\n",
        "# ours\nkeys: [{public_key: KEY}]  # Kim\nmode:\n# after\n",
    ],
)
def test_settings_keep_their_comments_and_line_ends(desk, key, tmp_path, written):
    other = Key(tmp_path / "other.txt")
    desk.write(SETTINGS, written.replace("KEY", key.public))

    desk.stash("key", "--recipient", other.public)
    desk.worker().clew("stash", "push", "fix-cart")

    after = (desk.repo / SETTINGS).read_bytes().decode()
    assert listed(desk) == [key.public, other.public]
    assert all(comment in after for comment in ("# ours", "# Kim", "# after"))
    assert after.count("\r\n") == (after.count("\n") if "\r" in written else 0)


@pytest.mark.parametrize(
    "written", ["keys: [", "keys: age1", "- a", "stash_count_threshold: many", b"\xff\xfek\0"]
)
def test_broken_settings_are_named(keyless, written):
    keyless.write(SETTINGS, written)

    assert SETTINGS in keyless.stash("key", code=1).stderr


def test_agents_stash_over_mcp_but_decide_nothing_for_the_operator(desk, key):
    agent = desk.worker()
    before = desk.state()
    with serving(desk.home, desk.repo) as client:
        for words in (
            "key",
            f"key --recipient {key.public}",
            "key --command true",
            "push fix-cart --unencrypted",
            "push fix-cart --include cart.py",
            "confirm fix-cart 0123",
            "backlog fix-cart",
            "pop fix-cart --offline",
            "show fix-cart resume.md --output out",
        ):
            assert "for the operator" in client.call("clew", agent, True, args=["stash", *words.split()])
        outside = ["stash", "push", "fix-cart", "--ref", str(key.path)]
        assert "outside this worktree" in client.call("clew", agent, True, args=outside)
        assert desk.state() == before

        client.call("clew", agent, args=["stash", "push", "fix-cart"])
        assert MARKER in client.call("clew", agent, args=["stash", "pop", "fix-cart"])


def test_keys_stay_confirmed_when_the_repository_gains_a_remote(stashed, key):
    stashed.git("remote", "set-url", "origin", "git@example.com:acme/shop.git")

    assert MARKER in stashed.stash("show", "fix-cart", "resume.md").stdout
    assert [each["status"] for each in stashed.json("key")] == ["yours"]
    stashed.stash("key", "--remove", key.public)
    assert stashed.json("key")["public_key"] != key.public


def test_a_stash_that_only_others_can_open_says_so(keyless, key):
    keyless.stash("key", "--recipient", key.public)
    agent = keyless.worker()

    assert "cannot open it yourself" in agent.clew("stash", "push", "fix-cart").stdout
    keyless.stash("key", "--file", key.path)
    assert "cannot open it yourself" not in agent.clew("stash", "push", "again").stdout


@pytest.mark.parametrize("change", ["moved", "given another remote"])
def test_a_clone_keeps_its_keys(stashed, change):
    if change == "moved":
        stashed.repo = stashed.repo.rename(stashed.home.path / "store")
    else:
        stashed.git("remote", "set-url", "origin", "git@example.com:acme/shop.git")
        stashed.stash("key", "--new")
        stashed.git("remote", "set-url", "origin", "git@example.com:acme/store.git")

    assert {key["status"] for key in stashed.json("key")} == {"yours"}
    assert "resume.md" in stashed.json("show", "fix-cart")


def test_on_a_branch_that_lists_no_keys_a_stash_is_for_ones_own_alone(desk, key, tmp_path):
    former = Key(tmp_path / "former.txt")
    desk.stash("key", "--recipient", former.public)
    (desk.shelf / "settings.yaml").unlink()

    desk.worker().clew("stash", "push", "fix-cart")

    router = (desk.folder() / "AGENTS.md").read_text()
    assert key.public in router and former.public not in router
