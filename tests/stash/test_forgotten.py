"""A stash reads the harness's transcript, which still has all that clew was told to forget or keep out of."""

import pytest

from tests.agents import Claude, Codex
from tests.stash.machines import MARKER


@pytest.fixture
def stash_of(desk, key):
    """Stashes an agent's work, and gives all the text that travels."""

    def push(agent):
        agent.clew("stash", "push", "fix-cart")
        told = "".join(key.read(path).decode() for path in desk.folder().glob("*.age"))
        assert MARKER in told
        return told

    return push


def forget(desk, *options):
    desk.home.clew("forget", *options, cwd=desk.repo)


def test_what_was_forgotten_stays_out(desk, key):
    agent = desk.worker()
    agent.shell("grep -r hush-hush .", "the merger is on Friday")
    agent.stop()
    desk.home.clew("forget", "--text", "hush-hush", cwd=desk.repo)
    agent.clew("stash", "push", "fix-cart")

    transcript = key.read(desk.folder() / "transcript.md.age").decode()
    assert MARKER in transcript
    assert "hush-hush" not in transcript
    assert "merger" not in transcript


def test_forgotten_text_is_known_in_a_tools_arguments(desk, stash_of):
    agent = desk.worker()
    agent.tool("WebSearch", {"query": 'the "falcon" deal'}, "It closes on Friday")
    forget(desk, "--text", 'the "falcon" deal')

    told = stash_of(agent)

    assert "falcon" not in told and "Friday" not in told


def test_a_summary_does_not_bring_back_what_was_forgotten(desk, stash_of):
    agent = desk.worker()
    agent.ask("Project falcon closes on Friday")
    agent.record("user", "Summary: the deal closes on Friday", isCompactSummary=True)
    forget(desk, "--text", "falcon")

    assert "Friday" not in stash_of(agent)


def test_what_clew_recalled_does_not_travel(desk, stash_of):
    earlier, agent = desk.agent(), desk.worker()
    earlier.ask("The falcon merger closes on Friday")
    earlier.stop()
    recalled = agent.clew("brief", earlier.id).stdout
    assert "falcon" in recalled
    agent.shell(f"clew brief {earlier.id}", recalled)
    forget(desk, "--conversation", earlier.id)

    assert "falcon" not in stash_of(agent)


@pytest.mark.parametrize("kind", [Claude, Codex])
@pytest.mark.parametrize("dates", [(), ("--since", "2000-01-01")], ids=["whole", "by date"])
def test_a_fork_does_not_bring_back_its_forgotten_parent(desk, stash_of, kind, dates):
    parent = desk.agent(kind, age=60)
    parent.ask("The falcon merger closes on Friday")
    parent.stop()
    if kind is Codex:
        fork = Codex(parent.terminal, desk.repo, meta={"forked_from_id": parent.id})
    else:
        fork = Claude(parent.terminal, desk.repo)
        fork.path.write_text(parent.path.read_text().replace(parent.id, fork.id))
    fork.start("fork")
    fork.age = -5
    fork.ask(f"Now round the {MARKER} prices")
    fork.stop()
    forget(desk, "--conversation", parent.id, *dates)

    assert "falcon" not in stash_of(fork)


def test_nor_does_a_fork_that_was_made_afterwards(desk, stash_of):
    parent = desk.agent(age=60)
    parent.ask("The falcon merger closes on Friday")
    parent.stop()
    forget(desk, "--conversation", parent.id)
    fork = Claude(parent.terminal, desk.repo)
    fork.path.write_text(parent.path.read_text().replace(parent.id, fork.id))
    fork.start("fork")
    fork.ask(f"Now round the {MARKER} prices")

    assert "falcon" not in stash_of(fork)


def test_nothing_of_an_excluded_folder_travels_however_it_was_reached(desk, stash_of):
    desk.home.write(".config/clew/config.toml", 'exclude = ["~/clients", "~/shop/hr"]\n')
    notes = desk.home.write("clients/notes", "falcon")
    (desk.repo / "shortcut").symlink_to(notes.parent)
    agent = desk.worker()
    for path in (notes, desk.repo / "../clients/notes", desk.repo / "shortcut/notes"):
        agent.tool("Read", {"file_path": str(path)}, "falcon")
    for script in (
        "cat ~/clients/notes",
        'tail "$HOME/clients/notes"',
        "cd .. && cd clients && cat notes",
        "ls hr",
    ):
        agent.shell(script, "falcon")
    agent.tool("Grep", {"pattern": "f", "path": str(notes.parent)}, "falcon")
    agent.shell("grep -r f .", "./hr/pay.csv:falcon")
    agent.shell("ls ~/clients-api src/hr/", "nothing to hide")

    told = stash_of(agent)

    assert "falcon" not in told
    assert "nothing to hide" in told
