import os

from tests.records.samples import commit, day, record, records_of


def slugs(repo):
    return {path.stem.rpartition("-")[2] for path in records_of(repo)}


def test_groom_deletes_only_old_records_that_git_can_give_back(home, repo, put):
    for ago, slug in ((31, "old"), (40, "edited"), (40, "staged"), (40, "overlooked"), (30, "recent")):
        put(f"{day(ago)}-{slug}.md", record(slug))
    put("2020-13-45-impossible.md", record())
    put("README.md", "About these")
    commit(home, repo)
    os.utime(repo / f".chamnan/sessions/{day(30)}-recent.md", (1e9, 1e9))
    for slug in ("edited", "staged", "overlooked", "untracked"):
        put(f"{day(40)}-{slug}.md", record("Newer words"))
    home.git(repo, "add", f".chamnan/sessions/{day(40)}-staged.md")
    home.git(repo, "update-index", "--assume-unchanged", f".chamnan/sessions/{day(40)}-overlooked.md")
    before = slugs(repo)
    assert f"would delete {day(31)}-old.md" in home.clew("groom", "--dry-run", cwd=repo).stdout
    assert slugs(repo) == before
    said = home.clew("groom", cwd=repo).stdout
    assert slugs(repo) == before - {"old"}
    assert f"deleted {day(31)}-old.md, which was never closed" in said
    assert f"kept {day(40)}-untracked.md: it was never committed" in said
    assert said.count("has changes that are not committed") == 3 and "kept 2020-13-45-impossible.md" in said
    assert not (repo / ".chamnan/config.json").exists()


def test_the_retention_is_chamnans_setting(home, repo, put):
    for ago in (2, 9, 400):
        put(f"{day(ago)}-{ago}.md", record())
    commit(home, repo)
    for days, left in ((0, {"2", "9", "400"}), (365, {"2", "9"}), (5, {"2"})):
        spelled = f'\ufeff{{"session_retention_days": {days}}}'
        config = home.write(repo / ".chamnan/config.json", spelled)
        home.clew("groom", cwd=repo)
        assert slugs(repo) == left and config.read_text() == spelled


def test_the_last_handover_is_spared_until_it_is_closed(home, repo, put):
    put(f"{day(50)}-first.md", record())
    put(f"{day(40)}-last.md", record())
    commit(home, repo)
    assert "it is the latest, and unfinished" in home.clew("groom", cwd=repo).stdout
    assert slugs(repo) == {"last"}
    home.clew("record", "last", "--close", cwd=repo)
    commit(home, repo)
    assert home.json("groom", cwd=repo)[0]["records"]["deleted"] == [f"{day(40)}-last.md"]


def test_outside_git_nothing_is_deleted(home):
    old = home.write("plain/.chamnan/sessions/2020-01-01-old.md", record("Old", "", ""))
    assert "never committed" in home.clew("groom", cwd=home.path / "plain").stdout
    assert old.exists()
