import pytest

from clew import git
from clew.vault import registry

CONFIG = ".config/vaultmem/config.toml"
TWO_VAULTS = """\
[defaults]
vault = "personal"

[vault.work]
label = "Work"  # shown in the picker
path = "~/Obsidian/Work"
match_owners = "acme, acme-*,corp/platform"
match_paths = "~/jobs/*,~/clients/*"

[vault.personal]
path = "~/Obsidian/Personal"
sessions = "Threads"
"""


@pytest.fixture
def two_vaults(home):
    home.write(CONFIG, TWO_VAULTS)


def test_without_a_registry_there_is_one_vault_and_nothing_is_made(home):
    assert home.clew("vaults").stdout == f"main\t{home.vault}\tSessions\tHome.md\tdefault\n"
    assert home.clew("path", "main", env={"VAULTMEM_VAULT": "~/n"}).stdout == f"{home.path}/n\n"
    assert not home.vault.exists()


@pytest.mark.parametrize(
    "text",
    [
        TWO_VAULTS,
        "\ufeff" + TWO_VAULTS.replace("\n", "\r\n"),
        TWO_VAULTS.replace('"', ""),
        TWO_VAULTS.replace('"', "").replace("\n", "\r\n"),
        TWO_VAULTS.replace('"~/jobs/*,~/clients/*"', '["~/jobs/*", "~/clients/*"]'),
        TWO_VAULTS + "jev = true\n[ext.jev]\nmodel = 'x'\n",
    ],
)
def test_vaults_are_listed_however_the_registry_was_saved(home, text):
    home.write(CONFIG, text)
    assert home.clew("vaults").stdout.replace(str(home.path), "~").splitlines() == [
        "work\t~/Obsidian/Work\tSessions\tHome.md\towners=acme,acme-*,corp/platform globs=~/jobs/*,~/clients/*",
        "personal\t~/Obsidian/Personal\tThreads\tHome.md\tdefault",
    ]


@pytest.mark.parametrize(
    ("remote", "vault"),
    [
        ("git@github.com:acme/shop.git", "work"),
        ("https://gitlab.example.com/Acme-Labs/team/shop", "work"),
        ("ssh://git@example.com:2222/corp/platform/shop.git", "work"),
        ("git@ssh.dev.azure.com:v3/acme/project/shop", "work"),
        ("https://example.com/corp/games/shop", "personal"),
        ("https://example.com/someone/acme", "personal"),
    ],
)
def test_owners_route_on_any_host(home, two_vaults, remote, vault):
    done = home.clew("which", home.repo("shop", remote))
    assert done.stdout == f"{vault}\n"
    assert ("low-confidence guess" in done.stderr) == (vault == "personal")


def test_every_path_rule_routes_even_through_a_link(home, two_vaults):
    elsewhere = home.write("disk/site/notes.txt", "").parent
    (home.path / "clients").symlink_to(elsewhere.parent)
    assert home.clew("which", "clients/site").stdout == "work\n"
    assert home.clew("which", cwd=elsewhere).stdout == "work\n"


@pytest.mark.parametrize("remote", [None, "git@example.com:someone/shop.git"])
def test_a_worktree_routes_as_its_repository_does(home, two_vaults, remote):
    home.git(home.repo("jobs/shop", remote), "worktree", "add", "-q", home.path / "aside")
    assert home.clew("which", "aside").stdout == "work\n"
    stored = git.Repo(*git.locate(str(home.path / "aside"))[:3])
    assert registry.load().route(stored).id == "work"


def test_unknown_ids_are_usage_errors(home, two_vaults):
    assert "usage: clew path <work|personal>" in home.clew("path", "wrok", code=2).stderr
    assert "work, personal" in home.clew("-v", "wrok", "init", code=2).stderr
    assert not (home.path / "Obsidian").exists()


def test_variables_beat_the_registry(home, monkeypatch):
    home.write(CONFIG, "[defaults]\ncold_days = 30\nbloat_lines = 99\n")
    monkeypatch.setenv("OBSIDIAN_SESSION_COLD_DAYS", "5")
    assert registry.load()[3:] == (20, 5, 7, 14, 99)
    monkeypatch.setenv("VAULTMEM_COLD_DAYS", "0")
    assert registry.load().cold_days == 0
    assert (
        "VAULTMEM_BLOAT_LINES must be"
        in home.clew("vaults", env={"VAULTMEM_BLOAT_LINES": "x"}, code=1).stderr
    )


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('[vault.a]\npath = "~/a\n', "line 2"),
        ('[vault.a]\nlabel = "A"\n', "[vault.a] needs"),
        ('[defaults]\nvault = "b"\n[vault.a]\npath = "~/a"\n', "no [vault.b]"),
        ('[vault.a]\npath = "~/a"\nsessions = "../b"\n', "inside the vault"),
        ("[vault.a]\npath = 3\n", "path must be a quoted string"),
    ],
)
def test_a_registry_that_cannot_be_trusted_stops_routing(home, text, cause):
    home.write(CONFIG, text)
    assert cause in home.clew("which", code=1).stderr


def test_the_starter_registry_works_as_written(home):
    home.clew("init", "--config")
    assert home.clew("which").stdout == "personal\n"
    assert home.clew("path", "personal").stdout == f"{home.path}/Obsidian/Personal\n"
    assert "already exists" in home.clew("init", "--config", code=1).stderr


def test_the_starter_registry_keeps_the_vault_in_use(home):
    home.clew("init")
    home.clew("init", "--config")
    assert home.clew("path").stdout == f"{home.vault}\n"


def test_init_makes_the_named_vault_and_overwrites_nothing(home, two_vaults):
    mine = home.write("Obsidian/Work/Home.md", "mine\n")
    assert f'Scaffolded vault "work" at {mine.parent}' in home.clew("init", "--vault", "work").stdout
    assert mine.read_text() == "mine\n"
    assert "backlog | next | active | done" in (mine.parent / "Templates/Task.md").read_text()
    assert not (home.path / "Obsidian/Personal").exists()
    home.clew("init")
    assert (home.path / "Obsidian/Personal/Threads").is_dir()


def test_a_vaults_own_folder_routes_to_it(home, two_vaults):
    notes = home.write("Obsidian/Work/Notes/a.md", "").parent
    assert home.clew("which", cwd=notes).stdout == "work\n"
    home.git(notes.parent, "init", "-q")
    assert home.clew("which", cwd=notes).stdout == "work\n"


def test_a_name_that_both_vaults_have_means_the_repositorys_own(home, two_vaults):
    for vault in ("Work", "Personal"):
        home.write(f"Obsidian/{vault}/Site.md", "")
    assert "/Personal/" in home.clew("resolve", "Site", cwd=home.repo("blog")).stdout
