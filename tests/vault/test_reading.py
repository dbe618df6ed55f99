"""What holds for every command that reads notes."""

import re
import unicodedata

import pytest

from clew.cli import failures, parser
from clew.here import Here
from tests import credentials
from tests.mcp_client import serving
from tests.vault.library import NOTES, SAVINGS, snapshot, write_vault

WHOLE_VAULT = (["dangling"], ["frontier"], ["mocs"], ["index"], ["index", "all"], ["doctor", "--deep"])


def answers(home, root):
    commands = (
        *WHOLE_VAULT,
        ["neighbors", "Café billing"],
        ["backlinks", "fix-refunds"],
        ["cat", "fix-refunds", "--section", "## Pinned"],
        ["--format", "json", "ÜBER", "once"],
        ["--format", "files", "café", "key$"],
    )
    said = [home.clew(*words, env={"VAULTMEM_VAULT": str(root)}).stdout for words in commands]
    return [
        unicodedata.normalize("NFC", re.sub(r"search \S+", "", text.replace(str(root), ""))) for text in said
    ]


@pytest.mark.parametrize("saving", SAVINGS)
def test_notes_as_people_save_them_read_like_clean_ones(home, saving):
    messy = write_vault(home.path / "messy", saving=SAVINGS[saving])
    clean = write_vault(home.path / "clean")
    before = snapshot(messy)
    assert before != snapshot(clean)
    assert answers(home, messy) == answers(home, clean)
    assert snapshot(messy) == before


def test_a_vault_that_was_never_made_reads_as_empty_and_stays_unmade(home):
    for words in (*WHOLE_VAULT, ["doctor", "--fix"], ["walrus"]):
        home.clew(*words)
    assert home.json("frontier") == home.json("dangling") == home.json("mocs") == []
    assert not home.vault.exists()


@pytest.mark.parametrize(("name", "note"), [("kepano", "Kevin Kelly"), ("jackyzha0", "CRDT")])
def test_real_vaults_are_read_without_changing_a_byte(home, real_files, name, note):
    root = next(real_files.glob(f"**/vaults/{name}"))
    before, env = snapshot(root), {"VAULTMEM_VAULT": str(root)}
    for words in (["dangling", "--by-target"], ["frontier"], ["mocs"], ["cat", note], ["neighbors", note]):
        home.clew(*words, env=env)
    assert "[ORPHAN]" in home.clew("doctor", "--deep", env=env, code=2).stdout
    sources = home.json("backlinks", note, "-n", "999", env=env)
    mentions = home.clew("--format", "files", "-n", "999", note, env=env).stdout.splitlines()
    assert sources and set(sources) <= set(mentions)
    assert snapshot(root) == before


@pytest.fixture
def personal(home):
    """A personal vault that is primary and default, beside the work vault that `repo` routes to."""
    config = '[vault.personal]\npath = "~/personal"\n[vault.work]\npath = "~/work"\nmatch_owners = "acme"\n'
    home.write(".config/vaultmem/config.toml", config)
    diary = {"Diary.md": "hush [[hush]] refunds", "MOCs/MOC - hush.md": "> hush"}
    root = write_vault(home.path / "personal", diary | {"Home.md": NOTES["Home.md"].replace("Why", "hush")})
    work = write_vault(home.path / "work", NOTES | {"Notes/Cross.md": "[[Diary]] [[../../personal/Diary]]"})
    (work / "Shortcut.md").symlink_to(root / "Diary.md")
    (work / "Folder").symlink_to(root)
    return root


def test_an_agent_sees_only_its_repositorys_vault(home, repo, personal):
    def ask(*words):
        return failures.caught(lambda: parser.run(words, Here(str(repo), over_mcp=True)))

    for words in ("vaults", "refunds", "dangling", "frontier", "mocs", "index all"):
        assert re.search("hush|personal", home.clew(*words.split(), cwd=repo).stdout)
        reply = ask(*words.split())
        assert reply.code == 0 and not re.search(f"hush|{personal}", reply.text)
    for name in ("Diary", "Diar", "Shortcut", "Folder/Diary", "../personal/Diary", f"{personal}/Diary.md"):
        reply = ask("cat", name)
        assert (reply.code, reply.text) == (1, "") and "  Diary" not in reply.warning
    assert ask("verify", f"{personal}/Diary.md").text == ""
    assert ask("path", "personal").code == ask("-v", "personal", "refunds").code == 2
    assert ask("which", str(home.path)).code == 1


def test_a_name_is_found_in_any_vault_but_a_link_only_in_its_own(home, personal):
    assert home.clew("resolve", "Diary").stdout == f"{personal}/Diary.md\n"
    assert [link["path"] for link in home.json("links", "Cross")] == [None, None]
    home.clew("-v", "work", "resolve", "Diary", code=1)


def test_hubs_that_link_to_another_vault_are_not_read(home, personal):
    home.vault.mkdir(parents=True)
    for name in ("Home.md", "MOCs"):
        (home.vault / name).symlink_to(personal / name)
    env = {"VAULTMEM_CONFIG": "absent.toml"}
    assert home.json("mocs", env=env) == home.json("index", "all", env=env) == []
    assert "Curated" not in home.clew("hush", env=env).stdout


@pytest.mark.parametrize("form", ["cli", "json"])
def test_no_line_of_a_note_brings_a_credential_over_mcp(home, repo, form):
    home.write(home.vault / "Tasks/keys.md", f"# Keys\n{credentials.TEXT}\nthe end\n")
    last = (home.vault / "Tasks/keys.md").read_text().count("\n")
    with serving(home, repo) as mcp:
        for words in (
            ["cat", "keys"],
            ["task", "keys"],
            *(["grep", each] for _, each in credentials.SAMPLES.values()),
        ):
            assert not credentials.leaked(mcp.call("clew", args=["--format", form, words[0], "--", words[1]]))
        assert "the end" in mcp.call("clew", args=["cat", "keys", "--from", str(last)])


def test_a_command_in_one_string_is_not_taken_for_a_search(home, repo):
    with serving(home, repo) as mcp:
        assert "each word" in mcp.call("clew", args=["add task tax"], fails=True)
        assert "Added task tax" in mcp.call("clew", args=["clew", "add", "task", "tax"])
