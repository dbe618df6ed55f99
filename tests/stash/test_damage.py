"""Invariant: fail loud. Whatever is wrong with a stash stops its pop with the cause, and changes nothing."""

import gzip
import hashlib
import io
import json
import shutil
import tarfile

import pytest

from tests import credentials
from tests.stash.machines import Key


def refusal(machine):
    before = machine.state()
    done = machine.stash("pop", "fix-cart", "--apply", code=1)
    assert done.stdout == ""
    assert machine.state() == before
    assert machine.git("ls-remote", "origin", "refs/clew/*") == ""
    return done.stderr


def forge(folder, key, name, plaintext):
    """As anyone could who has the public key: the manifest is made to agree."""
    manifest = json.loads(key.read(folder / "manifest.json.age"))
    manifest["sha256"][name] = hashlib.sha256(plaintext).hexdigest()
    key.write(folder / f"{name}.age", plaintext)
    key.write(folder / "manifest.json.age", json.dumps(manifest).encode())


def archive(name, size=0, kind=tarfile.REGTYPE):
    member = tarfile.TarInfo(name)
    member.size, member.type = size, kind
    return member.tobuf() + bytes(1024)


def test_a_wrong_key(stashed, clone, tmp_path):
    assert "wrong key" in refusal(clone(key=Key(tmp_path / "other.txt")))


def test_a_machine_that_was_never_told_of_a_key_asks(stashed, clone):
    assert "clew stash key --file" in clone(key=None).stash("pop", "fix-cart", code=3).stderr


def test_a_missing_stash(desk):
    assert "there is no stash 'fix-cart'" in refusal(desk)


def test_each_file_missing_or_truncated(stashed):
    for path in sorted(stashed.folder().iterdir()):
        whole = path.read_bytes()
        path.unlink()
        assert f"{path.name} is missing" in refusal(stashed)
        if path.suffix == ".age":
            path.write_bytes(whole[:-1])
            assert f"{path.name} is truncated or damaged" in refusal(stashed)
        path.write_bytes(whole)


def test_swapped_sidecars(stashed):
    folder = stashed.folder()
    stashed.worker().clew("stash", "push", "other", "--include", "cart.py")

    shutil.copy(stashed.folder("other") / "transcript.md.age", folder)
    assert "transcript.md does not match the manifest" in refusal(stashed)
    shutil.copytree(stashed.folder("other"), folder, dirs_exist_ok=True)
    assert "the manifest of another stash" in refusal(stashed)
    shutil.copy(folder / "resume.md.age", folder / "manifest.json.age")
    assert "not a stash's manifest" in refusal(stashed)


def test_a_router_that_breaks_the_scrubbing_contract(stashed):
    router = stashed.folder() / "AGENTS.md"
    whole = router.read_text()
    for words in (
        credentials.SAMPLES["github"][0],
        "/home/kim/keys",
        "ssh db1.corp.internal",
        "kim@example.com",
    ):
        router.write_text(f"{whole}\n{words}\n")
        said = refusal(stashed)
        assert "breaks the scrubbing contract" in said
        assert words not in said


def test_plaintext_beside_the_ciphertext_is_never_committed(stashed, key):
    (stashed.folder() / "resume.md").write_bytes(key.read(stashed.folder() / "resume.md.age"))

    assert "holds plaintext" in refusal(stashed)
    assert "holds plaintext" in stashed.stash("backlog", "fix-cart", code=1).stderr


@pytest.mark.parametrize("link", ["consumed", "README.md", "{name}/resume.md.age"])
def test_links_that_lead_out(stashed, tmp_path, link):
    path = stashed.shelf / link.format(name=stashed.folder().name)
    outside = tmp_path / "outside"
    path.rename(outside) if path.exists() else outside.mkdir()
    path.symlink_to(outside)

    assert "symbolic link" in refusal(stashed)


def test_archives_that_escape_or_are_oversized(stashed, key):
    for packed, cause in (
        (archive("refs/../../x"), "leads outside"),
        (archive("/refs/x"), "leads outside"),
        (archive("refs/link", kind=tarfile.SYMTYPE), "is a link"),
        (archive("refs/huge", size=1 << 40), "goes over the limit"),
        (archive("refs/a")[:512] * 1001, "goes over the limit"),
        (gzip.compress(archive("refs/a")), "not a plain tar archive"),
    ):
        forge(stashed.folder(), key, "refs.tar", packed)
        assert cause in refusal(stashed)
    with (stashed.folder() / "refs.tar.age").open("ab") as file:
        file.truncate(40 << 20)
    assert "refs.tar is larger than the limit" in refusal(stashed)


def test_patches_that_escape(stashed, key, tmp_path):
    (stashed.repo / "link").symlink_to(tmp_path)
    for path in ("../escaped", ".git/hooks/pre-commit", "link/escaped", "docs/session-stash/settings.yaml"):
        patch = f"diff --git a/{path} b/{path}\nnew file mode 100755\n--- /dev/null\n+++ b/{path}\n@@ -0,0 +1 @@\n+x\n"
        forge(stashed.folder(), key, "patch.diff", patch.encode())
        assert "outside" in refusal(stashed)


def test_oversized_refs_stop_the_push(desk):
    with (huge := desk.home.path / "core").open("wb") as file:
        file.seek(40 << 20, io.SEEK_SET)
        file.write(b"x")
    agent = desk.worker()
    before = desk.state()

    assert "goes over the limit" in agent.clew("stash", "push", "fix-cart", "--ref", huge, code=1).stderr
    assert desk.state() == before
