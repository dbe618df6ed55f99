from datetime import UTC, datetime, timedelta

from tests.agents import Claude, Terminal
from tests.scratch import Home

REMAINING = "Round in `src/cart.py:12`"
BLOCKER = "The ledger export is locked until OPS-41 closes"


def day(ago=0):
    return (datetime.now(UTC) - timedelta(days=ago)).date().isoformat()


def record(title="Cart totals", remaining=REMAINING, blocker=BLOCKER, branch=""):
    sections = {"Done": "Found the cause", "Remaining": remaining, "Blockers": blocker}
    mark = f"<!-- clew branch={branch} -->\n" if branch else ""
    return f"# {title}\n{mark}" + "".join(f"\n## {key}\n- {said}\n" for key, said in sections.items() if said)


def records_of(repo):
    return sorted((repo / ".chamnan/sessions").glob("*.md"))


def text_of(repo):
    (only,) = records_of(repo)
    return only.read_text()


def commit(home, repo, subject="Hand over"):
    home.git(repo, "add", "-A")
    home.git(repo, "commit", "-qm", subject)


def teammates_brief(repo, folder):
    """The first brief in a fresh clone, on a machine that has never run clew."""
    home = Home(folder)
    home.git(home.path, "clone", "-q", "--no-local", repo, "clone")
    terminal = Terminal(home)
    try:
        return Claude(terminal, home.path / "clone").start()
    finally:
        terminal.kill()
