"""Stashes are plain age and git: others open clew's, and clew opens theirs."""

import re

import pytest

from tests.stash.machines import MARKER, needs_age, work_in

pytestmark = needs_age

NAME = "2026-08-14_09-30-fix-cart"
LISTING = f"""\
# Session Stashes

Active stashes (1). Newest last.

| Stash | Date | Topic (one line) | Status |
|-------|------|------------------|--------|
| 2026-08-01_10-00-older | 2026-08-01 | Older work | backlog |
| {NAME} | 2026-08-14 | Cart work | active |

## Off-ramp

See settings.yaml.
"""


def follow_router(machine, key, code=0):
    """Runs each step of AGENTS.md in a shell of its own, with no clew on the PATH."""
    opening, *steps = re.findall(r"(?s)```sh\n(.*?)```", (machine.folder() / "AGENTS.md").read_text())
    env, said = {"PATH": "/usr/local/bin:/usr/bin:/bin", "KEY": str(key.path)}, ""
    for step in steps:
        done = machine.home.run("sh", "-c", opening + step, cwd=machine.repo, env=env, code=None)
        said += done.stdout + done.stderr
        if done.returncode:
            break
    assert done.returncode == code, said
    return said


def test_the_router_alone_resumes_and_consumes_a_stash(stashed, clone, key):
    laptop = clone(key=None)

    assert f"Fix the rounding of {MARKER}" in follow_router(laptop, key)

    assert work_in(laptop.repo) == work_in(stashed.repo)
    assert laptop.git("status", "--short") == "M cart.py"
    assert re.search(
        r"- Popped: \d{4}-", (laptop.shelf / "consumed" / laptop.folder().name / "consumed.md").read_text()
    )
    assert "fix-cart" not in (laptop.shelf / "README.md").read_text()
    assert "Active stashes (0)." in (laptop.shelf / "README.md").read_text()
    assert "already popped in another clone" in stashed.stash("pop", "fix-cart", code=1).stderr


def test_the_router_stops_at_a_stash_that_clew_popped_elsewhere(stashed, clone, key):
    stashed.stash("pop", "fix-cart")

    assert MARKER not in follow_router(clone(key=None), key, code=1)


def test_the_router_stops_at_a_swapped_sidecar(stashed, key):
    key.write(stashed.folder() / "patch.diff.age", b"another patch\n")

    assert "patch.diff fails its check" in follow_router(stashed, key, code=1)


@pytest.mark.parametrize("armor", [(), ("--armor",)])
def test_clew_pops_a_stash_that_age_made_before_there_were_manifests(keyless, key, armor):
    keyless.write("new.py", "x = 1\n")
    patch = keyless.home.run(
        "git", "diff", "--no-index", "/dev/null", "new.py", cwd=keyless.repo, code=1
    ).stdout
    (keyless.repo / "new.py").unlink()
    sidecars = {
        "resume.md": f"# Resume\n\n## Headline\n{MARKER}\n\n## Story\nLong ago.\n",
        "transcript.md": "# Session\n\n## Next action\nGo on.\n",
        "file-map.md": "- new.py\n",
        "git-tag.txt": keyless.git("rev-parse", "HEAD"),
        "patch.diff": patch,
    }
    source = '"Password manager entry: shop session-stash key"'
    entry = f"  - public_key: {key.public}\n    confirmed_source: {source}\n    confirmed_on: 2026-08-14\n"
    router = f"# Stash\n\nPublic key: {key.public} ({source})\n\n`age -d -i <keyfile> resume.md.age`\n"
    keyless.write(keyless.shelf / "settings.yaml", f"# Settings\nstash_count_threshold: 8\nkeys:\n{entry}")
    keyless.write(keyless.shelf / "README.md", LISTING)
    folder = keyless.write(keyless.shelf / NAME / "AGENTS.md", router).parent
    for name, content in sidecars.items():
        keyless.home.run("age", *armor, "-r", key.public, "-o", folder / f"{name}.age", stdin=content)
    keyless.git("add", ".")
    keyless.git("commit", "-qm", "Stash")
    keyless.stash("key", "--file", key.path)

    said = keyless.stash("pop", NAME, "--apply", "--window", "32k").stdout

    assert MARKER in said
    assert "Long ago" not in said
    assert "no manifest" in said
    assert keyless.git("status", "--short") == "?? new.py"
    expected = LISTING.replace(f"| {NAME} | 2026-08-14 | Cart work | active |\n", "").replace("(1)", "(0)")
    assert (keyless.shelf / "README.md").read_text() == expected
