from tests.vault import sample


def test_projects_are_listed_with_their_live_sessions(home, shop):
    sample.write(shop, {"Projects/Map.md": "---\ntype: moc\n---\n"})
    assert home.clew("projects").stdout == "🟢 Shop  [active]  1/3 sessions\n"
    assert home.clew("project", "shop").stdout == (
        "▸ Project: Shop\n  repos:  [shop]\n  [active]\n    login\n  [parked]\n    audit\n  [done]\n    shipped\n"
    )
    home.clew("project", "No", "such", code=1)


def test_a_new_project_is_listed_in_its_moc(home):
    home.clew("add", "moc", "Money", "--brief", "All that is paid.")
    home.clew("add", "project", "C++", "(port)", "--moc", "Money", "--repo", "engine")
    assert "- [[C++ (port)]]" in (home.vault / "MOCs/MOC - Money.md").read_text()
    assert "  moc:    [[MOC - Money]]" in home.clew("project", "c++ (port)").stdout
    assert "All that is paid." in home.clew("mocs").stdout
    assert "no MOC for Gone" in home.clew("add", "project", "X", "--moc", "Gone", code=1).stderr
    assert "already exists" in home.clew("add", "moc", "money", code=1).stderr
    home.clew("doctor", "--deep")


def test_a_status_renames_the_file_and_every_link_still_resolves(home, shop):
    (shop / "Projects/🟢 Shop.md").write_text(sample.project("Shop").replace('aliases: ["Shop"]\n', ""))
    note = sample.write(
        shop, {"Idea.md": "[[🟢 Shop|it]] [[Projects/🟢 Shop#Pinned]] [[Shop]] `[[🟢 Shop]]`"}
    )
    home.clew("set", "Shop", "status=Parked")
    text = (shop / "Projects/💤 Shop.md").read_text()
    assert all(line in text for line in ("status: parked\n", "aliases: [Shop]\n", "# 💤 Shop\n"))
    assert (
        note / "Idea.md"
    ).read_text() == "[[💤 Shop|it]] [[Projects/💤 Shop#Pinned]] [[Shop]] `[[🟢 Shop]]`"
    assert home.json("dangling") == []


def test_a_project_retires_only_when_its_sessions_are_done(home, shop):
    before = sample.read(shop)
    refusal = home.clew("set", "Shop", "status=done", "linear=x", code=1).stderr
    assert refusal.endswith(":\n  login (active)\n  audit (parked)\n")
    assert sample.read(shop) == before

    home.clew("done", "login")
    home.clew("done", "audit")
    assert "staging is slow" in home.clew("set", "Shop", "status=done").stdout
    home.clew("groom")
    assert home.clew("resolve", "Shop").stdout == f"{shop}/Projects/_archive/✅ Shop.md\n"
    assert "is retired" in home.clew("start", "x", "--goal", "y", "--project", "Shop", code=1).stderr

    home.clew("set", "Shop", "status=active")
    assert home.clew("projects").stdout == "🟢 Shop  [active]  0/0 sessions\n"


def test_a_session_takes_its_row_to_another_project(home, shop):
    home.clew("add", "project", "Big cart")
    home.clew("set", "audit", "project=big cart")
    notes = sample.read(shop)
    assert "audit" not in notes["Projects/🟢 Shop.md"]
    assert "- [[audit]] — by hand (SHOP-7, parked)" in notes["Projects/🟢 Big cart.md"]
    assert "project: Big cart\n" in notes["Sessions/audit/_index.md"]


def test_set_reaches_any_note_and_asks_when_a_name_is_shared(home, shop):
    home.clew("set", "MOC", "-", "Payments", "tags=a,b", "related=[[Shop]]")
    assert (
        (shop / "MOCs/MOC - Payments.md")
        .read_text()
        .startswith('---\ntags: [a, b]\nrelated: "[[Shop]]"\n---\n#')
    )
    home.clew("set", "Sessions/login/_index", "status=parked", "aliases=sign-in")
    assert "aliases: [sign-in, login]" in (shop / "Sessions/login/_index.md").read_text()
    home.clew("doctor")

    before = sample.read(sample.write(shop, {"Tasks/login.md": sample.task("login")}))
    assert "session:login or task:login" in home.clew("set", "login", "status=done", code=3).stderr
    for words in ("status=finished", "thread=x", "updated=soon", "status"):
        home.clew("set", "audit", "project=none", words, code=2)
    assert sample.read(shop) == before


def test_set_never_quietly_writes_a_field_that_was_meant_as_another(home, shop):
    before = sample.read(shop)
    for slip, meant in (("stauts", "status"), ("repo", "repos"), ("projet", "project")):
        assert f"did you mean {meant!r}" in home.clew("set", "login", f"{slip}=done", code=2).stderr
    assert sample.read(shop) == before
    home.clew("set", "report", "blocked-by=", "state=new", "due-date=soon")
    assert home.json("task", "report")["blocked_by"] == []
    home.clew("set", "login", "next=review it")
    assert home.json("bookmark", "login")["next"] == "review it"


def test_a_project_may_be_named_as_a_link_would(home, shop):
    for name in ("shop", "[[Shop|the shop]]", "Projects/🟢 Shop.md"):
        assert home.json("project", name)["name"] == "Shop"


def test_a_project_that_has_shipped_lists_what_is_not_distilled(home, shop):
    sample.write(shop, {"Projects/🟢 Old.md": sample.project("Old")})
    assert home.json("set", "Old", "status=shipped")["undistilled"] == ["staging is slow"]


def test_listings_of_the_first_vault_say_when_the_repository_has_another(home, repo):
    registry = '[vault.home]\npath = "~/H"\n[vault.work]\npath = "~/W"\nmatch_owners = "acme"\n'
    home.write(".config/vaultmem/config.toml", registry)
    home.clew("add", "moc", "Payments", cwd=repo)
    assert "-v work" in home.clew("mocs", cwd=repo).stderr
    listed = home.clew("mocs", "-v", "work", cwd=repo)
    assert (listed.stdout, listed.stderr) == ("MOC - Payments\n", "")


def test_a_row_takes_what_is_nested_under_it_along(home):
    for words in ("add project Shop", "add project Cart", "start tax --goal VAT --project Shop"):
        home.clew(*words.split())
    shop, cart = (home.vault / f"Projects/🟢 {name}.md" for name in ("Shop", "Cart"))
    shop.write_text(shop.read_text().replace("(status: active)\n", "(status: active)\n  - waits on legal\n"))
    home.clew("set", "tax", "project=Cart")
    assert "legal" not in shop.read_text() and "(status: active)\n  - waits on legal\n" in cart.read_text()
    home.clew("set", "tax", "project=none")
    assert "waits on legal" in cart.read_text()
