import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from clew.redact import findings, redact, scrub
from tests.credentials import SAMPLES, TEXT, leaked

IDENTIFIERS = """\
commit 9fceb02d0ae598e95dc970b74767f19372d61af8
session 123e4567-e89b-12d3-a456-426614174000
tokenizer: src/tok.py:9
token: src/auth/token.py:91
author: Priya_Nair
ECONNREFUSED 127.0.0.1:5432
token = get_token()
secret = os.environ["SECRET"]
def login(password: str, token: Optional[str] = None)
connect(password=password, api_key=settings.key2)
privateKey: Uint8Array
let private_key = vec![0u8; 32];
export GH_TOKEN=$TOKEN PGPASSWORD="${DB_PASSWORD:?unset}"
curl -H "Authorization: Bearer $TOKEN" -u "$USER:$PASSWORD" http://localhost:3000/@vite/client
api_key: <your-key>
max_tokens=100000 MAX_TOKEN=100000
FATAL: password authentication failed for user "shop"
the password is wrong, and the token is expired
{"password": "Password is required"}
cat: /etc/passwd: Permission denied
--- PASS: TestSha256Sum (0.01s)
PWD=/srv/a-folder-with-a-rather-long-name/2024
SSH_KEY=~/.ssh/id_ed25519
docker pull acme/auth:v1.22.3
docker login --password-stdin -u ci
mysql -u root -p shop
pip install sk-learn-compatible-wrapper-v2
npm_config_fetch_retry_maxtimeout
task-9fceb02d0ae598e95dc970b74767f193
git clone git@example.com:acme/shop.git
key: 9fceb02d0ae598e95dc970b74767f19372d61af8
uses: docker://alpine:3.19@sha256:c5b1261d6d3e
-----BEGIN PRIVATE KEY----- is how such a file starts
threading.local() and settings.local.json and .env.local
GET /users/42 and src/home/index.ts and icon@2x.png and react@18.2.0""".splitlines()


@pytest.mark.parametrize("kind", SAMPLES)
@pytest.mark.parametrize("setting", ["{}", "İß 東京\r\n{}\r\nnext", "Use `{}` here."])
def test_credentials_go_wherever_they_stand(kind, setting):
    text = setting.format(SAMPLES[kind][0])
    cleaned = redact(text)
    assert leaked(cleaned) == []
    assert cleaned.startswith(setting.partition("{}")[0])
    assert cleaned.endswith(setting.partition("{}")[2])
    assert any(finding.credential for finding in findings(text))


@pytest.mark.parametrize("text", IDENTIFIERS)
def test_identifiers_survive(text):
    assert scrub(text) == text


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("password: swordfish", "password: [REDACTED]"),
        ("password = swordfish\nport = 1", "password = [REDACTED]\nport = 1"),
        ("my password is swordfish", "my password is [REDACTED]"),
        ('passphrase="correct horse battery"', 'passphrase="[REDACTED]"'),
        ("DB_PASS=Tr0ub4dor&3 make", "DB_PASS=[REDACTED] make"),
        ("Server=db;Pwd=abc;Pooling=true", "Server=db;Pwd=[REDACTED];Pooling=true"),
        ("- name: DB_PASSWORD\n  value: hunter2", "- name: DB_PASSWORD\n  value: [REDACTED]"),
        ("postgres://shop:a/b#c@localhost:5432/shop", "postgres://shop:[REDACTED]@localhost:5432/shop"),
        ('token: "password=hunter2 x"', 'token: "password=[REDACTED] x"'),
    ],
)
def test_only_the_secret_goes(text, expected):
    assert redact(text) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("ssh db1.prod.internal, then https://wiki.corp/a", "ssh [HOST], then https://[HOST]/a"),
        ("ECONNREFUSED nas.local:5432", "ECONNREFUSED [HOST]:5432"),
        ("see postgres://shop@db.example.com/shop.", "see postgres://[REDACTED]."),
        (r"/home/ada/a.py:3 /Users/ada/b C:\Users\ada\c", r"~/a.py:3 ~/b ~\c"),
        ("ask <ada@example.com>", "ask <[EMAIL]>"),
    ],
)
def test_text_for_git_loses_more(text, expected):
    assert redact(text) == text
    assert scrub(text) == expected


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_a_table_loses_its_secrets_and_nothing_else(newline):
    table = """\
| Host | DB password | Token | Secret | Commit |
|------|:------------|-------|--------|--------|
| db-1 \\| db-2 | {} | --color-primary-500 | NPM_TOKEN | 9fceb02d0ae5 |
| db-3 | `$DB_PASSWORD` | 12,000 | required | 1a2b3c4d5e6f |
| password | none | gray-500 | see the wiki | |

| Column | Type |
|---|---|
| password | varchar |
| api_key | VARCHAR(255) |
| ADMIN_PASSWORD | **{}** |
""".replace("\n", newline)
    assert redact(table.format("swordfish", "hunter2")) == table.format("[REDACTED]", "[REDACTED]")


def test_a_wikilinks_label_does_not_shift_the_columns():
    table = "| Host | Password |\n|---|---|\n| [[db-1|primary]] | {} |\n"
    assert redact(table.format("swordfish")) == table.format("[REDACTED]")


def test_findings_say_where_and_not_what():
    text = "ada@example.com\n\nAPI_TOKEN=abcd1234efgh"
    assert findings(text) == [("e-mail address", 1, (0, 15), False), ("secret value", 3, (27, 39), True)]


FRAGMENTS = [*TEXT.split(), *" ".join(IDENTIFIERS).split(), "/home/ada", "a@b.io", "db.internal"]
JOINED = st.lists(
    st.tuples(st.sampled_from(FRAGMENTS), st.sampled_from([" ", " ", "\n", ", ", "=", '"', ""]))
)


@settings(max_examples=300)
@given(JOINED.map(lambda pairs: "".join(word + gap for word, gap in pairs)))
def test_a_second_pass_finds_nothing(text):
    assert redact(redact(text)) == redact(text)
    assert findings(scrub(text)) == []


def test_real_transcripts_raise_few_alarms(real_files):
    lines = [
        line
        for path in real_files.glob("**/codex/**/*.jsonl")
        for line in path.read_text(errors="replace").splitlines()
    ]
    assert len(lines) > 1000
    assert sum(redact(line) != line for line in lines) < len(lines) / 200
