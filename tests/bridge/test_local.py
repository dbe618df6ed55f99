from tests.bridge.helpers import after_edit, prompt
from tests.mcp_client import serving


def test_looking_makes_no_store(home, repo):
    assert home.json("agents", cwd=repo) == home.json("inbox", cwd=repo) == []
    assert not list(home.data.glob("bridge*"))


def test_a_damaged_bridge_costs_no_brief(home, repo, agent):
    home.clew("start", "cents", "--goal", "Exact refunds", "--next", "Round taxes", cwd=repo)
    home.write(home.data / "bridge-main.db", "not a database" * 100)
    assert "cents" in agent().brief
    assert "bridge-main.db cannot be read" in home.clew("doctor", code=None).stdout


def test_forget_reaches_the_bridge(home, repo, agent):
    one = agent()
    one.clew("share", "Ask ZEPHYRINE about it")
    one.clew("share", "unrelated")
    one.clew("claim", "src", "--reason", "for zephyrine")
    after_edit(one, "zephyrine.py")
    home.clew("forget", "--text", "Zephyrine")
    assert not any(b"zephyrine" in path.read_bytes().lower() for path in home.data.glob("bridge*"))
    assert [row["text"] for row in home.json("inbox", cwd=repo)] == ["unrelated"]
    assert (home.data / "bridge-main.db").stat().st_mode & 0o777 == 0o600
    home.clew("forget", "--conversation", one.id)
    assert home.json("inbox", cwd=repo) == home.json("agents", cwd=repo) == []


def test_an_excluded_folder_is_kept_off_the_bridge(home, repo, agent):
    home.write(".config/clew/config.toml", f'exclude = ["{repo}/private"]\n')
    one = agent()
    after_edit(one, "private/plan.md")
    assert home.json("agents", cwd=repo)[0]["edited"] == []


def test_a_hook_loads_no_driver_without_a_team(agent, home, repo):
    one = agent()
    home.write("lib/psycopg.py", "import os\nos._exit(0)\n")
    one.env = {"PYTHONPATH": str(home.path / "lib")}
    home.clew("share", "heard", cwd=repo)
    assert "heard" in prompt(one)


def test_doctor_has_nothing_to_say_of_a_sound_bridge(agent, home):
    agent()
    assert "bridge:" not in home.clew("doctor", code=None).stdout


def test_an_agent_without_hooks_may_name_the_repository_as_a_project_note_would(home, repo):
    with serving(home, repo, "--bridge") as mcp:
        for project in ("Shop", "acme/shop", "https://example.com/acme/shop.git", str(repo), "rival/shop"):
            said = mcp.call("register_agent", agent_id="a", project=project)
            assert ("apart from yours" in said) == (project == "rival/shop")
