import json
import os
import pty
import re
import subprocess
import tomllib
from pathlib import Path

import pytest

from clew import harnesses
from clew.upkeep.setup import SKILLS
from tests import credentials
from tests.scratch import CLEW
from tests.setup.transcripts import claude_transcript

pytestmark = pytest.mark.usefixtures("agents")

THEIRS = {"hooks": [{"type": "command", "command": "notify-send done"}]}
SETTINGS = json.dumps({"model": "opus", "hooks": {"Stop": [THEIRS]}}, indent=4) + "\n"
CONFIG = '# mine\nmodel = "o3"  # fast\n\n[mcp_servers.docs]\ncommand = "docs"\n\n# the screen\n[tui]\nmouse = true\n'


def read_json(path):
    return json.loads(path.read_text())


def change_json(path, change):
    data = read_json(path)
    change(data)
    path.write_text(json.dumps(data, indent=4) + "\n")


def in_terminal(home, answer):
    ours, theirs = pty.openpty()
    os.write(ours, answer.encode())
    done = subprocess.run([CLEW, "setup"], stdin=theirs, capture_output=True, text=True, timeout=120)
    os.close(ours)
    os.close(theirs)
    return done


def test_installs_hooks_server_and_skills_and_backfills(home, repo):
    claude_transcript(home, repo)
    said = home.clew("setup", "--yes").stdout
    assert f"{CLEW} hook claude" in str(read_json(home.path / ".claude/settings.json")["hooks"]["Stop"])
    assert read_json(home.path / ".claude.json")["mcpServers"]["clew"]["command"] == CLEW
    assert tomllib.loads((home.path / ".codex/config.toml").read_text())["mcp_servers"]["clew"]["args"] == [
        "mcp"
    ]
    skills = sorted(path.parent.name for path in Path(SKILLS).glob("*/SKILL.md"))
    assert skills
    for folder in (".claude/skills", ".agents/skills"):
        assert sorted(os.listdir(home.path / folder)) == skills
    assert "1 conversation" in said
    assert "/hooks" in said


def test_without_a_terminal_it_lists_what_it_would_do_and_changes_nothing(home, repo, snapshot):
    claude_transcript(home, repo)
    claude_transcript(home, home.repo("diary"), "c2")
    home.write(".config/clew/config.toml", 'exclude = ["~/diary"]')
    before = snapshot()
    question = home.clew("setup", code=3).stderr
    assert "create ~/.claude/settings.json" in question
    assert "example.com/acme/shop (1 transcript)" in question
    assert "diary" not in question
    assert snapshot() == before
    assert not home.data.exists()


@pytest.mark.parametrize(("answer", "code"), [("y\n", 0), ("\n", 1), ("no\n", 1)])
def test_in_a_terminal_it_asks(home, answer, code):
    done = in_terminal(home, answer)
    assert (done.returncode, "Go ahead?" in done.stderr) == (code, True)
    assert (home.path / ".claude/settings.json").exists() == (code == 0)


def test_only_installed_or_named_harnesses_are_touched(home):
    (home.path / ".codex").rmdir()
    assert home.json("setup", "--yes")["harnesses"] == ["claude"]
    assert home.json("setup", "codex", "--yes")["harnesses"] == ["codex"]
    assert "no harness is called 'claud'" in home.clew("setup", "claud", "--yes", code=2).stderr


def test_a_machine_with_no_harness_is_told_so(home):
    (home.path / ".codex").rmdir()
    (home.path / ".claude").rmdir()
    assert "Found none" in home.clew("setup").stdout


@pytest.mark.parametrize("name", harnesses.NAMES)
@pytest.mark.parametrize("scope", [(), ("--project",)])
def test_a_second_run_changes_nothing_and_removal_leaves_no_trace(home, repo, snapshot, name, scope):
    before = snapshot()
    assert home.json("setup", name, *scope, "--yes", cwd=repo)["files"]
    connected = snapshot()
    assert home.json("setup", name, *scope, "--yes", cwd=repo)["files"] == []
    assert snapshot() == connected
    home.clew("setup", "--remove", *scope, "--yes", cwd=repo)
    assert snapshot() == before
    assert not (home.data / "setup.json").exists()


def test_the_persons_settings_keep_their_place_and_come_back_byte_for_byte(home, snapshot):
    settings = home.write(".claude/settings.json", SETTINGS)
    config = home.write(".codex/config.toml", CONFIG)
    settings.chmod(0o640)
    before = snapshot()
    home.clew("setup", "--yes")
    assert read_json(settings)["hooks"]["Stop"][0] == THEIRS
    assert settings.read_text() == json.dumps(read_json(settings), indent=4) + "\n"
    assert config.read_text().startswith(CONFIG)
    home.clew("setup", "--remove", code=3)
    home.clew("setup", "--remove", "--yes")
    assert snapshot() == before


def test_removal_keeps_what_the_person_added_since(home):
    home.clew("setup", "--yes")
    settings, config = home.path / ".claude/settings.json", home.path / ".codex/config.toml"
    change_json(settings, lambda data: data["hooks"]["Stop"].append(THEIRS))
    change_json(settings, lambda data: data["hooks"]["SessionEnd"][0]["hooks"].extend(THEIRS["hooks"]))
    config.write_text(config.read_text() + "\n# the screen\n[tui]\nmouse = true\n")
    home.clew("setup", "--remove", "--yes")
    assert read_json(settings) == {"hooks": {"Stop": [THEIRS], "SessionEnd": [THEIRS]}}
    assert config.read_text().strip() == "# the screen\n[tui]\nmouse = true"


def test_a_moved_program_replaces_the_old_entries_where_they_stand(home):
    old = home.path / "old place/clew"
    old.parent.mkdir()
    old.write_bytes(Path(CLEW).read_bytes())
    old.chmod(0o755)
    home.run(old, "setup", "--yes")
    hooks, servers = home.path / ".codex/hooks.json", home.path / ".claude.json"
    assert "old place" in hooks.read_text()
    change_json(hooks, lambda data: data["hooks"]["Stop"].append(THEIRS))
    change_json(servers, lambda data: data["mcpServers"]["clew"].update(env={"A": "1"}))
    home.clew("setup", "--yes")
    ours, theirs = read_json(hooks)["hooks"]["Stop"]
    assert (CLEW in str(ours), theirs) == (True, THEIRS)
    assert read_json(servers)["mcpServers"]["clew"] == {"command": CLEW, "args": ["mcp"], "env": {"A": "1"}}
    assert "old place" not in hooks.read_text() + (home.path / ".codex/config.toml").read_text()


def test_removal_works_without_the_receipt(home):
    settings = home.write(".claude/settings.json", SETTINGS)
    config = home.write(".codex/config.toml", CONFIG)
    home.clew("setup", "--yes")
    (home.data / "setup.json").unlink()
    home.clew("setup", "--remove", "--yes")
    assert (settings.read_text(), config.read_text()) == (SETTINGS, CONFIG)


def test_symlinked_dotfiles_stay_links(home, snapshot):
    target = home.write("dotfiles/claude.json", SETTINGS)
    (home.path / ".claude/settings.json").symlink_to(target)
    before = snapshot()
    home.clew("setup", "--yes")
    assert (home.path / ".claude/settings.json").is_symlink()
    assert "hook claude" in target.read_text()
    home.clew("setup", "--remove", "--yes")
    assert snapshot() == before


def test_a_settings_file_that_was_moved_among_dotfiles_is_emptied_and_not_deleted(home):
    home.clew("setup", "claude", "--yes")
    link, target = home.path / ".claude/settings.json", home.path / "claude.json"
    link.symlink_to(link.rename(target))
    home.clew("setup", "--remove", "--yes")
    assert link.is_symlink() and json.loads(target.read_text()) == {}


def test_shared_skills_stay_while_another_harness_needs_them(home):
    shared = home.path / ".agents/skills"
    shared.mkdir(parents=True)
    (home.path / ".claude/skills").symlink_to(shared)
    home.clew("setup", "--yes")
    home.clew("setup", "--remove", "claude", "--yes")
    assert os.listdir(shared)
    home.clew("setup", "--remove", "codex", "--yes")
    assert not os.listdir(shared)


def test_a_skill_that_the_person_edited_is_neither_replaced_nor_deleted(home):
    home.clew("setup", "claude", "--yes")
    skill = next((home.path / ".claude/skills").glob("*/SKILL.md"))
    skill.write_text("mine")
    assert "not as clew wrote it" in home.clew("setup", "claude", "--yes").stdout
    home.clew("setup", "--remove", "--yes")
    assert skill.read_text() == "mine"


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        (".codex/config.toml", "model = ", "not valid UTF-8 TOML"),
        (".codex/config.toml", "mcp_servers = 3", "mcp_servers should be a table"),
        (".codex/hooks.json", '{"hooks": {\n"Stop": [}', "line 2"),
        (".codex/hooks.json", '{"hooks": {"Stop": {}}}', "hooks.Stop should be a list"),
        (".codex/hooks.json", "[]", "the top level should be a table"),
        (".codex/hooks.json", "{}".encode("utf-16"), "not valid UTF-8 JSON"),
        pytest.param(".codex/hooks.json", "[" * 100_000, "not valid UTF-8 JSON", id="deep"),
    ],
)
def test_a_broken_file_is_named_before_anything_changes(home, snapshot, name, content, cause):
    path = home.write(name, content)
    before = snapshot()
    complaint = home.clew("setup", "--yes", code=1).stderr
    assert str(path) in complaint
    assert cause in complaint
    assert snapshot() == before


def test_no_copy_of_the_persons_settings_is_kept(home):
    home.write(".claude/settings.json", json.dumps({"env": {"ALL": credentials.TEXT}}))
    home.clew("setup", "--yes")
    others = [path for path in home.path.rglob("*") if path.is_file() and path.name != "settings.json"]
    assert [kind for path in others for kind in credentials.leaked(path.read_bytes())] == []


def test_a_project_is_set_up_and_read_alone(home, repo):
    claude_transcript(home, repo)
    claude_transcript(home, home.repo("other"), "c2")
    result = home.json("setup", "--project", "--yes", cwd=repo)
    assert all(file["path"].startswith(f"{repo}/") for file in result["files"])
    assert result["ingested"]["conversations"] == 1
    assert read_json(repo / ".mcp.json")["mcpServers"]["clew"]["command"] == "clew"


def test_a_link_in_a_repository_leads_no_write_elsewhere(home, repo, snapshot):
    (repo / ".claude").symlink_to(home.path / ".codex")
    before = snapshot()
    assert "leads outside" in home.clew("setup", "--project", "--yes", cwd=repo, code=1).stderr
    assert snapshot() == before


def test_a_second_profile_leaves_the_first_connected(home, snapshot):
    work = {"CODEX_HOME": str(home.path / "work")}
    before = snapshot()
    home.clew("setup", "codex", "--yes")
    home.clew("setup", "codex", "--yes", env=work)
    assert all("hook codex" in (home.path / each / "hooks.json").read_text() for each in (".codex", "work"))
    home.clew("setup", "--remove", "--yes")
    assert snapshot() == before


@pytest.mark.parametrize("name", ["copilot", "pi"])
def test_a_file_that_a_clew_elsewhere_wrote_is_replaced(home, repo, name):
    home.clew("setup", name, "--project", "--yes", cwd=repo)
    [file] = repo.glob(".*/*/clew.js*")
    ours = file.read_text()
    file.write_text(re.sub(r'"[^"]*clew(?= hook|", "hook)', '"/opt/else/clew', ours))
    assert file.read_text() != ours
    (home.data / "setup.json").unlink()
    home.clew("setup", name, "--project", "--yes", cwd=repo)
    assert file.read_text() == ours


def test_the_home_is_no_project(home):
    assert "every folder" in home.clew("setup", "--project", "--yes", cwd=home.path, code=1).stderr


def test_a_project_that_is_gone_is_not_said_to_be_set_up(home, repo):
    home.clew("setup", "--project", "--yes", cwd=repo)
    assert "Still set up" in home.clew("setup", "--remove", "--yes").stdout
    repo.rename(home.path / "elsewhere")
    assert "Still set up" not in home.clew("setup", "--remove", "--yes").stdout
