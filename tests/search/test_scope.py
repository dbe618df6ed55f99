import time

import pytest

from tests.agents import Claude, Codex


def note(home, name, body, **fields):
    front = "".join(f"{key}: {value}\n" for key, value in fields.items())
    return home.write(home.vault / name, f"---\n{front}---\n{body}\n")


def test_the_scope_is_the_repository_and_its_projects(home, repo, talk, search, found):
    other = home.repo("blog")
    ours, theirs = talk("pangolin"), talk("pangolin", cwd=other)
    note(home, "Projects/Store.md", "pangolin, see [[Cited]]", repos="[shop]")
    note(home, "Projects/Writing.md", "pangolin", repos="[blog]")
    note(home, "Sessions/carts/_index.md", "pangolin", project="Store")
    note(home, "Sessions/carts/scratch.md", "pangolin")
    note(home, "Tasks/tax.md", "pangolin", project='"[[Store]]"')
    note(home, "Why.md", "pangolin", type="decision", session='"[[carts]]"')
    note(home, "Cited.md", "pangolin")
    note(home, "Citing.md", "pangolin, for [[carts]]")
    note(home, "Diary.md", "pangolin")
    note(home, "Templates/Blank.md", "pangolin", repos="[shop]")
    home.write(repo / ".chamnan/sessions/2026-01-05-carts.md", "# Carts\n## Remaining\n- pangolin\n")

    near = {ours.id, "Store.md", "_index.md", "scratch.md", "tax.md", "Why.md", "Cited.md", "Citing.md"}
    near.add("2026-01-05-carts.md")
    assert set(found("pangolin", "-n", "50")) == near
    assert set(found("pangolin", "-n", "50", "--all")) == near | {theirs.id, "Writing.md", "Diary.md"}
    [record] = search("pangolin", "--kind", "artifact", "--kind", "record", "--until", "2026-01-05")
    assert (record["kind"], record["line"]) == ("record", 3)
    [decision] = search("pangolin", "--kind", "decision")
    assert (decision["session"], decision["file"]) == ("carts", str(home.vault / "Why.md"))


def test_other_repositories_cannot_crowd_out_this_one(home, talk, found):
    ours = talk("A long request that mentions a pangolin once, among many other words")
    for number in range(60):
        note(home, f"Tasks/t{number}.md", "pangolin pangolin", repos="[blog]")
    assert found("pangolin", "-n", "1") == [ours.id]


def test_another_vault_is_never_searched_or_shown(home, repo, talk, found):
    private = home.repo("private")
    home.write(
        ".config/vaultmem/config.toml",
        f'[vault.work]\npath = "~/work"\n[vault.own]\npath = "~/own"\nmatch_paths = "{private}"\n',
    )
    diary = home.write("own/Diary.md", "pangolin\n")
    ours, theirs = talk("pangolin"), talk("pangolin", cwd=private)
    home.clew("index", "--rebuild")
    assert found("pangolin", "--all") == [ours.id]
    assert set(found("pangolin", "--all", "-v", "own")) == {theirs.id, "Diary.md"}
    for hit in (theirs.id, diary, "../own/Diary.md"):
        home.clew("show", hit, cwd=repo, code=1)


def test_a_record_is_shown_by_its_text_and_not_by_its_files_name(home, repo, search):
    home.write(repo / ".chamnan/sessions/2026-01-05-pangolin-scales.md", "# Pangolin scales are loose\n")
    assert [row["text"] for row in search("pangolin scales")] == ["# Pangolin scales are loose"]


def test_a_record_that_links_elsewhere_is_not_read(home, repo, found):
    (repo / ".chamnan/sessions").mkdir(parents=True)
    (repo / ".chamnan/sessions/2026-01-05-x.md").symlink_to(home.write("secret.md", "pangolin\n"))
    assert found("pangolin") == []
    home.clew("show", ".chamnan/sessions/2026-01-05-x.md", cwd=repo, code=1)


def test_filters_for_harness_and_date(home, talk, found):
    old, new = talk("pangolin", "walrus", age=10 * 86400), talk("pangolin", agent=Codex)
    then = time.strftime("%Y-%m-%d", time.gmtime(time.time() - 10 * 86400))
    assert found("pangolin", "--harness", "codex") == found("pangolin", "--since", "7d") == [new.id]
    assert found("pangolin", "--until", then) == found(None, "--since", then, "--until", then) == [old.id]
    old.age = 0
    old.ask("narwhal")
    home.clew("ingest")
    assert found("narwhal", "--since", "yesterday") == [old.id]
    assert found("walrus", "--since", "yesterday") == []


@pytest.mark.parametrize(
    "words", [["--kind", "nope", "x"], ["--harness", "nope", "x"], ["--since", "01/02/2026"], []]
)
def test_a_bad_filter_is_refused(home, words):
    home.clew("search", *words, code=2)


def test_which_sessions_touched_a_path(home, repo, terminal, talk, search, found):
    talk("What about src/auth/login.py?")
    editor, other = Claude(terminal(), repo), Claude(terminal(), repo)
    editor.ask("Fix the redirect")
    editor.edit("src/auth/login.py")
    editor.start()
    editor.clew("start", "redirect", "--goal", "Stop looping")
    other.ask("Fix the redirect")
    other.edit("src/auth/login.pyi")
    other.edit("src/oauth/login_test.py")

    [row] = search(None, "--file", "src/auth/login.py", "--kind", "conversation")
    assert (row["conversation"], row["session"]) == (editor.id, "redirect")
    for spelling in ("login.py", "./src/auth/login.py", str(repo / "src/auth/login.py")):
        assert found("redirect", "--file", spelling, "--kind", "conversation") == [editor.id]
    assert found(None, "--file", "login_test.py", cwd=repo / "src/oauth") == [other.id]
    assert found(None, "--file", "src/oauth/") == [other.id]


def test_show_opens_a_hit_in_its_surroundings(home, repo, talk, search):
    talk(*(f"turn {number}" if number != 15 else "pangolin" for number in range(1, 31)))
    note(home, "Tasks/zoo.md", "\n".join("a walrus" if n == 70 else f"line {n}" for n in range(3, 200)))
    [said], [written] = search("pangolin"), search("walrus")
    shown = home.json("show", said["hit"], "-n", "3", cwd=repo)["lines"]
    assert [line["text"] for line in shown] == ["turn 14", "pangolin", "turn 16"]
    assert written["hit"] == "Tasks/zoo.md:70"
    for hit in (written["hit"], f"{written['file']}:70", "zoo:70"):
        assert "69 line 69\n>  70 a walrus\n" in home.clew("show", hit, cwd=repo).stdout
    assert "past the end" in home.clew("show", "zoo:900", cwd=repo, code=1).stderr
    for hit in ("README.md", "", "\udcff"):
        home.clew("show", hit, cwd=repo, code=1)
