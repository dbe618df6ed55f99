"""A stash made in one real client is popped in another, on a machine that has only a clone and the key."""

from contextlib import closing

import pytest

from tests.clients.drivers.codex import Codex
from tests.clients.rig.model import Model
from tests.clients.rig.sealed import SealedHome
from tests.scratch import Home
from tests.stash.machines import work_in

pytestmark = pytest.mark.clients

NARRATIVE = "Floats were ruled out: 0.1 + 0.2 is not 0.3"


@pytest.fixture
def laptop(tmp_path):
    with closing(SealedHome(Home(tmp_path / "laptop"))) as home, closing(Model(home.listener)) as model:
        yield home, model


def test_from_claude_code_to_codex_without_a_parallel_agents_edits(connect, home, repo, laptop, tmp_path):
    for name in ("cart.py", "tax.py", "old.py", "unused.py"):
        home.write(repo / name, f"# {name}\nrate = 1\n")
    home.git(repo, "add", ".")
    home.git(repo, "commit", "-qm", "Add the shop")
    home.git(tmp_path, "init", "-q", "--bare", "origin.git")
    home.git(repo, "remote", "set-url", "origin", tmp_path / "origin.git")
    key = home.json("stash", "key", cwd=repo)["file"]
    claude, peer = connect("claude"), connect("codex")
    claude.setup()
    peer.after_setup()
    peer.run("Raise the tax", peer.edit("tax.py", "rate = 1", "rate = 2"), peer.write("vat.py", "vat = 1\n"))
    claude.run(
        "Fix the rounding in the cart, then stash this session",
        claude.edit("cart.py", "rate = 1", "rate = Decimal('1.00')"),
        claude.write("money/cents.py", "CENT = '¢'\n"),
        claude.shell(r"git mv old.py new.py && rm unused.py && printf '\000\377\r\n' > logo.bin"),
        claude.mcp("clew", args=["stash", "push", "fix-cart", "--narrative", NARRATIVE]),
        claude.shell("git push -q origin main"),
    )
    far_home, far_model = laptop
    far_home.git(far_home.path, "clone", "-q", tmp_path / "origin.git", "shop")
    clone = far_home.path / "shop"
    far_home.clew("stash", "key", "--file", key, cwd=clone)
    codex = Codex(far_home, far_model, clone)
    codex.setup()

    turn = codex.run("Pop the stash", codex.mcp("clew", args=["stash", "pop", "fix-cart", "--apply"]))

    assert "fix-cart" in turn.requests[0].recalled
    assert NARRATIVE in turn.requests[-1].recalled
    assert "Fix the rounding in the cart" in turn.requests[-1].recalled
    assert "This conversation now continues the session fix-cart" in turn.requests[-1].text
    assert (clone / "logo.bin").read_bytes() == b"\0\xff\r\n"
    assert (repo / "tax.py").read_text().endswith("rate = 2\n")
    home.git(repo, "checkout", "tax.py")
    (repo / "vat.py").unlink()
    assert work_in(clone) == work_in(repo)
