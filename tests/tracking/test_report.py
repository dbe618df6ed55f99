import pytest

from tests.resume.work import do
from tests.scratch import OUTER_ENV
from tests.tracking.browser import CHROMIUM, browsing
from tests.tracking.notes import finding, in_days, note, task
from tests.vault import sample

MARKUP = """"'></title></script><img src=x onerror=alert(1)> {{ 7*7 }} &amp; `<u>x</u>`"""


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    if not CHROMIUM:
        assert not OUTER_ENV.get("CI"), "CI must have Chromium"
        pytest.skip("Chromium is not installed")
    with browsing(tmp_path_factory.mktemp("chromium")) as opened:
        yield opened


@pytest.fixture
def page(home, run):
    notes = sample.notes() | {
        "Artifacts/Findings/race.md": finding("Refunds race", session="login"),
        "Artifacts/Findings/typo.md": finding("Café is misspelt", "S4", status="resolved"),
        "Milestones/Beta.md": note(
            "Beta", "## Work\n[[shipped]] [[login]] [[refund]]\n", target_date=in_days(9)
        ),
        "Tasks/drop.md": task("drop", gate="clients have moved", gate_date=in_days(3)),
    }
    sample.write(home.vault, notes)
    return home.path / run("report ../page.html").strip()


def test_it_shows_the_board_milestones_findings_gates_and_timeline(browser, page):
    browser.open(page)
    assert browser.texts("h3") == ["Shop", "No project"]
    columns = {
        name: browser.texts(f".column.{name} .name")
        for name in ("backlog", "next", "active", "parked", "done")
    }
    assert list(columns.values()) == [["report", "drop"], ["refund"], ["login"], ["audit"], ["shipped"]]
    assert browser.texts(".milestone") == ["Beta 1 of 3 done · due in 9 days"]
    assert browser.texts(".finding") == ["S1 Refunds race 5 minutes ago", "S4 Café is misspelt resolved"]
    assert browser.texts(".gate") == ["Do drop due in 3 days Until clients have moved"]
    assert "finding S1 Refunds race" in browser.texts(".products li")
    assert [each["request"]["url"] for each in browser.reported("Network.requestWillBeSent")] == [
        page.as_uri()
    ]
    assert browser.reported("Log.entryAdded", "Runtime.exceptionThrown") == []


def test_the_filter_keeps_what_has_every_word(browser, page):
    browser.open(page)
    browser.press("/RACE login")
    assert [heading.split()[0] for heading in browser.texts("h2")] == ["Findings", "Timeline"]
    assert browser.texts(".entry .name") == ["login"]
    assert browser.texts("#nothing") == []
    browser.press("(.*")
    assert browser.texts("[data-item]") == []
    assert len(browser.texts("#nothing")) == 1


def test_it_follows_the_colour_scheme_and_fits_a_phone(browser, page):
    def brightness(scheme, part):
        browser.open(page, scheme, width=380)
        assert browser.value("document.documentElement.scrollWidth") == 380
        return int(browser.value(f"getComputedStyle(document.body).{part}")[4:].partition(",")[0])

    assert brightness("light", "color") < 64 < 192 < brightness("light", "backgroundColor")
    assert brightness("dark", "backgroundColor") < 64 < 192 < brightness("dark", "color")


def test_users_text_stays_text(browser, home, run, claude):
    claude.branch = MARKUP
    claude.ask(MARKUP)
    claude.say(MARKUP)
    for words in (
        ("add", "finding", MARKUP),
        ("add", "task", MARKUP, "--gate", MARKUP, "--gate-date", in_days(1)),
        ("start", "cart", "--goal", MARKUP, "--next", MARKUP),
        ("set", "cart", *(f"{key}={MARKUP}" for key in ("outcome", "skill", "scope"))),
    ):
        claude.clew(*words)
    browser.open(home.path / run("report").strip())
    shown = MARKUP.replace("`", "")
    assert browser.texts(".card b") == [shown, shown]
    assert all(shown in browser.texts(part)[0] for part in (".finding", ".gate p", ".story p", ".products"))
    assert (
        browser.value("document.querySelectorAll('img, u, [onerror]').length + document.scripts.length") == 1
    )


def test_an_empty_vault_has_a_page_too(browser, home, run):
    browser.open(home.path / run("report").strip())
    assert browser.texts("main")[0].endswith(
        "No work yet. Sessions, tasks and conversations will appear here."
    )


def test_it_replaces_only_its_own_page(run, repo):
    run("report page.html", "report page.html")
    assert (repo / "page.html").stat().st_mode & 0o777 == 0o600
    assert "not a report of clew's" in run("report README.md", code=1)
    assert (repo / "README.md").read_text() == "# shop\n"
    assert "is a folder" in run("report .", code=1)


def test_forget_erases_the_page_in_the_cache(home, run, claude):
    do(claude).stop()
    page = home.path / run("report").strip()
    assert "Make the cart" in page.read_text()
    run(f"forget --conversation {claude.id}")
    assert not page.exists()
