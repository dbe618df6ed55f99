import pytest

from bench import paraphrases
from tests import credentials
from tests.records.samples import day, record

NAME = f"{day()}-cart.md"


@pytest.fixture
def check(home, repo, put):
    def findings(content):
        put(NAME, content)
        return home.json("record", NAME, "--check", cwd=repo, code=None)

    return findings


def test_a_paraphrase_is_flagged_with_the_exact_string_from_the_evidence(claude, home, repo):
    claude.ask("Stop the login from failing")
    claude.edit("src/middleware/auth.ts")
    claude.edit("src/routes/auth.ts")
    claude.shell("npm run lint")
    claude.shell(
        "npm run test:integration -- --grep auth", "Error: connect ECONNREFUSED 127.0.0.1:5432", code=1
    )
    vague = ["--remaining", "Fix the auth middleware, then run the integration tests"]
    said = claude.clew(
        "record", *vague, "--blockers", "Stuck on a connection error", "--files", "none"
    ).stdout
    assert "write `src/middleware/auth.ts`" in said
    found = home.json("record", "--check", cwd=repo, code=1)
    assert {each["words"]: each["exact"] for each in found} == {
        "the auth middleware": "src/middleware/auth.ts",
        "the integration tests": "npm run test:integration -- --grep auth",
        "a connection error": "Error: connect ECONNREFUSED 127.0.0.1:5432",
    }


@pytest.mark.parametrize(
    ("vague", "exact"),
    [
        ("Look at the cascade timeout code", "src/cascade.py:214"),
        ("The auth middleware file rejects it", "src/middleware/auth.ts:52"),
        ("Run the integration tests", "`npm run test:integration`"),
        ("Revert the churn ranking change", "a29362d"),
        ("It hit a database connection error", "ECONNREFUSED 127.0.0.1:5432"),
        ("The output is close to the limit", "8,878 of 9,000 bytes"),
    ],
)
def test_a_description_is_fine_only_beside_the_thing_itself(check, vague, exact):
    assert [(each["kind"], each["line"]) for each in check(record(remaining=vague))] == [("paraphrase", 7)]
    assert check(record(remaining=f"{vague} ({exact})")) == []


@pytest.mark.parametrize(
    "words",
    [
        "Reword the login error message",
        "Write unit tests for refunds",
        "Keep the same file for both",
        "Ask whether the user can change plans",
        "user: postgres is what the container expects",
        "Run:\n  ```sh\n  npm ci\n  npm run build\n  npm test\n  ```",
    ],
)
def test_ordinary_words_raise_no_alarm(check, words):
    assert check(record(remaining=words)) == []


@pytest.mark.parametrize(
    ("words", "kind"),
    [
        ("**User:** is it done?\n- **Claude:** not quite", "pasted conversation"),
        ("So far:\n```python\ndef total():\n    a = 1\n    return a\n```", "file contents"),
        ("So far:\n\n@@ -1,2 +1,2 @@\n-a\n+b", "file contents"),
        ("Deploy to build7.corp.internal", "private host"),
        ("Use postgres://db.example.com/shop", "connection string"),
    ],
)
def test_what_should_not_be_committed_is_flagged(check, words, kind):
    assert [each["kind"] for each in check(record(remaining=words))] == [kind]


def test_a_named_files_lines_are_known_without_a_fence(check, home, repo):
    source = "def total(items):\n    prices = [item.price for item in items]\n    return sum(prices)\n"
    home.write(repo / "src/cart.py", source)
    assert [each["kind"] for each in check(record() + "\n" + source)] == ["file contents"]


def test_a_message_is_known_without_a_speaker(claude):
    request = "Please look into why the totals come out a cent short when a coupon applies. " * 3
    claude.ask(request)
    assert (
        "pasted conversation"
        in claude.clew("record", "--title", "Cart", "--remaining", request, code=None).stdout
    )


def test_a_credential_is_flagged_and_not_repeated(home, repo, put):
    path = put(NAME, record() + credentials.TEXT)
    said = home.clew("record", "--check", cwd=repo, code=1).stdout
    assert "credential “GitHub token”" in said and not credentials.leaked(said)
    assert path.read_text() == record() + credentials.TEXT


def test_what_would_keep_a_record_from_being_read_is_flagged(check):
    found = check("## Next steps\n- Ship it\n## Blockers\n- none\n")
    assert [each["kind"] for each in found] == ["heading", "no title", "empty section"]


def test_real_summaries_rarely_raise_an_alarm(real_files):
    checked = list(paraphrases.check_all(real_files / "transcripts"))
    assert len(checked) > 50
    assert sum(len(each.flags) for each in checked) < sum(each.entries for each in checked) / 200
