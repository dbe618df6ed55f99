import os
import time

import apsw
import pytest

from clew import index
from tests import credentials

parsed = []


def words(file):
    parsed.append(file.name)
    if file.text == "stop":
        raise KeyboardInterrupt
    if file.text == "slow":
        time.sleep(0.06)
    return file.text.split()


@pytest.fixture
def ask(home):
    def ask(names=("a", "b")):
        time.sleep(0.03)  # a file that has only just changed is not cached
        parsed.clear()
        return index.facts(words, str(home.path / "files"), names, whole=True)

    home.write("files/a", "one")
    home.write("files/b", "two")
    return ask


def stored(home):
    return b"".join(path.read_bytes() for path in (home.path / ".cache").rglob("*") if path.is_file())


def test_only_changed_files_are_parsed_even_if_size_and_mtime_are_kept(home, ask):
    assert ask() == ask() == {"a": ["one"], "b": ["two"]}
    assert parsed == []
    before = (home.path / "files/a").stat()
    os.utime(home.write("files/a", "uno"), ns=(before.st_atime_ns, before.st_mtime_ns))
    assert ask() == {"a": ["uno"], "b": ["two"]}
    assert parsed == ["a"]


def test_what_cannot_be_read_is_left_out(home, ask):
    os.mkfifo(home.path / "files/pipe")
    (home.path / "files/folder").mkdir()
    assert ask(["pipe", "a", "folder", "missing"]) == {"a": ["one"]}


def test_a_damaged_index_is_rebuilt(home, ask):
    right = ask()
    for path in (home.path / ".cache").rglob("facts-*"):
        path.write_bytes(b"junk" * 2000)
    assert [ask(), ask(), ask()] == [right] * 3
    assert parsed == []


def test_a_locked_or_impossible_index_still_gives_right_answers(home, ask, monkeypatch):
    ask()
    holder = apsw.Connection(str(next((home.path / ".cache").rglob("facts-*.db"))))
    holder.execute("BEGIN IMMEDIATE")
    home.write("files/a", "changed")
    assert ask()["a"] == ["changed"]
    monkeypatch.setenv("XDG_CACHE_HOME", str(home.path / "files/b"))
    assert ask() == {"a": ["changed"], "b": ["two"]}


def test_an_interrupted_run_keeps_its_progress(home, ask):
    home.write("files/a", "slow")
    home.write("files/b", "stop")
    with pytest.raises(KeyboardInterrupt):
        ask()
    home.write("files/b", "go")
    ask()
    assert parsed == ["b"]


def test_credentials_never_reach_it_and_erasing_leaves_nothing(home, shop):
    note = shop / "Sessions/login/_index.md"
    note.write_text(note.read_text().replace("- port 5433", f"- port 5433\n\n{credentials.TEXT}\n"))
    time.sleep(0.03)
    home.clew("bookmark", "login")
    assert b"port 5433" in stored(home)
    assert not credentials.leaked(stored(home))
    index.erase()
    assert stored(home) == b""


def test_an_edited_registry_counts_at_once_and_its_extensions_are_not_cached(home):
    for name in ("work", "play"):
        registry = f'[vault.{name}]\npath = "~/Notes"\n[ext.judge]\nkey = "marmalade"\n'
        home.write(".config/vaultmem/config.toml", registry)
        assert [home.clew("which").stdout for _ in range(2)] == [f"{name}\n"] * 2
    assert b"play" in stored(home) and b"marmalade" not in stored(home)
