from tests.vault import sample


def test_a_dry_run_says_what_the_real_one_does(home, shop):
    more = {
        "Projects/✅ Old.md": sample.project("Old", "done", {"last": "OLD-1, done"}),
        "Sessions/last/_index.md": sample.session("last", "done", "Old"),
        "Tasks/gone.md": sample.task("gone", "done"),
    }
    before = sample.read(sample.write(shop, more))
    home.clew("groom", "--dryrun", code=2)
    assert home.clew("groom", "--dry-run").stdout.splitlines()[:7] == [
        "Vault: Sessions/last → Sessions/_archive/last",
        "Vault: would flip Projects/✅ Old session line [[last]] → archived",
        "Vault: Sessions/shipped → Sessions/_archive/shipped",
        "Vault: would flip Projects/🟢 Shop session line [[shipped]] → archived",
        "Vault: Projects/✅ Old.md → Projects/_archive/✅ Old.md",
        "Vault: Tasks/gone.md → Tasks/_archive/gone.md",
        "(dry run — nothing was changed)",
    ]
    assert sample.read(shop) == before

    assert home.clew("groom").stdout.splitlines()[:4] == [
        "Vault: archived last → Sessions/_archive/",
        "Vault: archived shipped → Sessions/_archive/",
        "Vault: archived project ✅ Old → Projects/_archive/",
        "Vault: archived task gone → Tasks/_archive/",
    ]
    after = sample.read(shop)
    assert after["Projects/_archive/✅ Old.md"] == more["Projects/✅ Old.md"].replace(
        "1, done", "1, archived"
    )
    assert after["Sessions/_archive/last/_index.md"] == more["Sessions/last/_index.md"]
    assert home.clew("groom").stdout.startswith("Nothing to archive.\n")


def test_what_cannot_move_stays_and_is_named(home, shop):
    (shop / "Projects/🟢 Shop.md").unlink()
    more = {
        "Projects/✅ Shop.md": sample.project("Shop", "done", {"shipped": "done"}),
        "Sessions/_archive/shipped/_index.md": "an earlier one",
    }
    before = sample.read(sample.write(shop, more))
    skipped, held, *holders = home.clew("groom").stderr.splitlines()
    assert skipped.startswith("Vault: skip shipped")
    assert held.startswith("Vault: NOT archiving ✅ Shop (done)")
    assert holders == ["    audit (parked)", "    login (active)", "    shipped (done)"]
    assert sample.read(shop) == before


def test_the_four_triage_lists_and_index_drift(home, shop):
    more = {
        "Sessions/stalled/_index.md": sample.session("stalled", project="", days=7),
        "Sessions/long/_index.md": sample.session("long", days=6, log=120),
        "Home.md": "<!-- AGENT-INDEX:START -->\n### A\n| [[Gone]] | x |\n<!-- AGENT-INDEX:END -->\n",
    }
    sample.write(shop, more)
    _, *reports, drift = home.clew("groom", "--dry-run").stdout.split("\n\n")
    assert [(report.partition(";")[0], *report.splitlines()[1:]) for report in reports] == [
        ("Cold parked (>21d", "  Vault: audit (30d, Shop)"),
        ("Stale active (>7d", "  Vault: stalled (7d, no project)"),
        ("Checkpoint due (>150L", "  Vault: long (153L, Shop)"),
        ("Stale backlog (>14d", "  Vault: refund (20d, Shop)"),
    ]
    assert drift.startswith("Index drift: 1 row(s)")
    assert "Cold parked" not in home.clew("groom", env={"VAULTMEM_COLD_DAYS": "31"}).stdout


def test_links_to_the_files_beside_a_session_follow_it_into_the_archive(home, shop):
    home.write(shop / "Sessions/login/trace.png", "")
    home.write(shop / "Notes/bug.md", "![[Sessions/login/trace.png]]\n")
    home.clew("done", "login"), home.clew("groom")
    assert [link["path"] for link in home.json("links", "bug")] == [
        f"{shop}/Sessions/_archive/login/trace.png"
    ]
