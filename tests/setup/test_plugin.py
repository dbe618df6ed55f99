import json
import tomllib
from pathlib import Path

from clew.harnesses import claude, codex
from clew.upkeep.setup import SKILLS
from tests.scratch import CHECKOUT


def read(path):
    return json.loads(path.read_text())


ROOT = CHECKOUT / read(CHECKOUT / ".claude-plugin/marketplace.json")["plugins"][0]["source"]
MANIFEST = read(ROOT / ".claude-plugin/plugin.json")
HOOKS = read(ROOT / MANIFEST["hooks"])["hooks"]


def test_the_plugin_is_the_package():
    assert (ROOT / "skills").samefile(Path(SKILLS))
    assert (
        MANIFEST["version"] == tomllib.loads((CHECKOUT / "pyproject.toml").read_text())["project"]["version"]
    )


def test_its_hooks_and_server_are_those_that_setup_installs():
    server = read(ROOT / MANIFEST["mcpServers"])["mcpServers"]["clew"]
    for harness in (claude, codex):
        changes = harness.wiring("clew", "").changes
        groups = {entry.keys[1]: entry.value for entry in changes if entry.keys[0] == "hooks"}
        assert groups.keys() == HOOKS.keys()
        for event, [ours] in HOOKS.items():
            assert json.dumps(ours["hooks"]).replace("auto", harness.NAME) == json.dumps(
                groups[event]["hooks"]
            )
            assert {*groups[event].get("matcher", "").split("|")} <= {*ours.get("matcher", "").split("|")}
        [theirs] = [entry.value for entry in changes if entry.keys[-1] == "clew"]
        assert theirs.items() <= server.items()


def test_its_hooks_pass_in_silence_where_clew_is_not_installed(home):
    for [group] in HOOKS.values():
        done = home.run("/bin/sh", "-c", group["hooks"][0]["command"], stdin="{}", env={"PATH": "/nowhere"})
        assert done.stdout + done.stderr == ""
