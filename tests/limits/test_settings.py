"""clew's own settings, the vault registry and the harnesses' settings, when too large or too deep."""

import json
import tomllib

import pytest

DEEP = "nested more than 50 levels deep"
READERS = {
    ".config/clew/config.toml": ["brief"],
    ".config/vaultmem/config.toml": ["vaults"],
    ".codex/config.toml": ["setup", "codex", "--yes"],
}
TOML = {
    "lists": ("a = " + "[" * 100_000, DEEP),
    "closed lists": ("[mcp_servers.clew]\na = " + "[" * 200 + "]" * 200, DEEP),
    "dotted key": ("a." * 30_000 + "a = 1", DEEP),
    "quoted key": ("a = { " + '"=" . ' * 30_000 + "a = 1 }", DEEP),
    "table": ("[" + "a." * 30_000 + "a]", DEEP),
    "size": ("#" * 1_000_001, "limit of 1,000,000 characters"),
    "nul": ('exclude = ["/a\\u0000"]', "NUL character"),
    "spaces": ("a = 'b" + " " * 200_000 + "\nc = d" + " " * 200_000 + "e", "TOML"),
}


@pytest.mark.parametrize("name", READERS)
@pytest.mark.parametrize(("text", "cause"), TOML.values(), ids=TOML)
def test_toml_past_a_limit_is_refused_by_name(home, capped, name, text, cause):
    path = home.write(name, text)
    refusal = capped(*READERS[name], code=1).stderr
    assert str(path) in refusal
    assert cause in refusal
    assert path.read_text() == text


def test_dots_in_a_string_are_no_nesting(home, capped):
    home.write(".codex/config.toml", f'instructions = "{"Be brief. " * 100}{"." * 100}"\n')
    capped("setup", "codex", "--yes")


@pytest.mark.parametrize(
    ("inside", "cause"),
    [("[" * 60 + "]" * 60, DEEP), ("[" * 100_000, DEEP), (" " * (16 << 20), "limit of 16 MiB")],
    ids=["closed lists", "lists", "size"],
)
def test_json_past_a_limit_is_refused_before_anything_is_changed(home, capped, inside, cause):
    path = home.write(".claude/settings.json", f'{{"hooks": {{"Stop": [{inside}]}}}}')
    refusal = capped("setup", "claude", "--yes", code=1).stderr
    assert str(path) in refusal
    assert cause in refusal
    assert not (home.path / ".claude.json").exists()


def test_the_megabytes_that_claude_code_keeps_are_edited_and_restored(home, capped):
    projects = {f"/code/{n}": {"history": ["a, b // c"], "cost": n} for n in range(30_000)}
    path = home.write(".claude.json", text := json.dumps({"projects": projects}, indent=2))
    capped("setup", "claude", "--yes")
    assert "clew" in json.loads(path.read_text())["mcpServers"]
    capped("setup", "claude", "--yes", "--remove")
    assert path.read_text() == text


def test_two_byte_order_marks_are_no_empty_file(home, capped):
    path = home.write(".claude.json", "\ufeff\ufeff")
    assert f"{path} is not valid" in capped("setup", "claude", "--yes", code=1).stderr


def test_a_server_written_with_dotted_keys_is_removed(home, capped):
    path = home.write(".codex/config.toml", '[mcp_servers]\ndb.command = "db"\nclew.command = "old"\n')
    capped("setup", "codex", "--yes")
    capped("setup", "codex", "--yes", "--remove")
    assert tomllib.loads(path.read_text()) == {"mcp_servers": {"db": {"command": "db"}}}
