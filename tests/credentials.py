"""Made-up credentials, assembled at run time so that no scanner takes them for real.

`SAMPLES` maps a kind to `(text, secret)`: the text as it would be typed, and the part that must not be kept.
"""

import random
import string

_random = random.Random(7)
ALPHANUMERIC = string.ascii_letters + string.digits
UPPER = string.ascii_uppercase + string.digits
HEX = "0123456789abcdef"


def noise(length, alphabet=ALPHANUMERIC):
    return "".join(_random.choices(alphabet, k=length))


def _sample(template, length, alphabet=ALPHANUMERIC):
    secret = noise(length - 1, alphabet) + "7"
    return template.replace("§", secret), secret


def _pem(label, begin=True, end=True, newline="\n"):
    lines = ["§", noise(64), noise(64), noise(10) + "=="]
    lines = [f"-----BEGIN {label}-----"] * begin + lines + [f"-----END {label}-----"] * end
    return _sample(newline.join(lines), 64)


SAMPLES = {
    "name in code marks": _sample("`DB_PASSWORD`: `§`", 12),
    "Dataview field": _sample("Password:: §", 12),
    "table column": _sample(
        "Logins:\n\n| User | Password | Role |\n|---|---|---|\n| ci | § | admin |\n\nEnd", 12
    ),
    "table row": _sample("Setup:\n\n| Name | Value |\n| :- | -: |\n| **API key** | `§` |\n\nEnd", 24),
    "anthropic": _sample("sk-ant-api03-§", 95),
    "openai": _sample("sk-proj-§", 74),
    "groq": _sample("gsk_§", 52),
    "hugging face": _sample("hf_§", 34, string.ascii_letters),
    "github": _sample("ghp_§", 36),
    "github app": _sample("ghs_§", 36),
    "github fine-grained": _sample("github_pat_§", 82),
    "gitlab": _sample("glpat-§", 20),
    "slack": _sample("xoxb-1234567890-1234567890-§", 24),
    "slack webhook": _sample("https://hooks.slack.com/services/T0AB12CD3/B0AB12CD3/§", 24),
    "discord webhook": _sample("https://discord.com/api/webhooks/123456789012345678/§", 68),
    "telegram": _sample("https://api.telegram.org/bot123456789:AA§/getMe", 33),
    "aws key id": _sample("AKIA§", 16, UPPER),
    "aws secret": _sample("aws_secret_access_key = §", 40, ALPHANUMERIC + "/+"),
    "google key": _sample("AIza§", 35),
    "google oauth": _sample("ya29.§", 80),
    "azure storage": _sample("AccountName=shop;AccountKey=§==;EndpointSuffix=core.windows.net", 86),
    "azure signature": _sample("https://shop.blob.core.windows.net/a?sv=2024&sig=§%3D", 43),
    "stripe": _sample("sk_live_§", 24),
    "stripe webhook": _sample("whsec_§", 32),
    "npm": _sample("npm_§", 36),
    "npmrc": _sample("//registry.example.com/:_authToken=§", 36, HEX),
    "pypi": _sample("pypi-§", 70),
    "docker hub": _sample("dckr_pat_§", 27),
    "digitalocean": _sample("dop_v1_§", 64, HEX),
    "hashicorp vault": _sample("hvs.§", 90),
    "databricks": _sample("dapi§", 32, HEX),
    "shopify": _sample("shpat_§", 32, HEX),
    "sendgrid": _sample(f"SG.{noise(22)}.§", 43),
    "twilio": _sample("SK§", 32, HEX),
    "age": _sample("AGE-SECRET-KEY-1§", 58, UPPER),
    "jwt": _sample(f"eyJ{noise(17)}.eyJ{noise(40)}.§", 43),
    "rsa key": _pem("RSA PRIVATE KEY"),
    "openssh key": _pem("OPENSSH PRIVATE KEY"),
    "pgp key": _pem("PGP PRIVATE KEY BLOCK"),
    "key in json": _pem("PRIVATE KEY", newline="\\n"),
    "key without its end": _pem("EC PRIVATE KEY", end=False),
    "key without its beginning": _pem("EC PRIVATE KEY", begin=False),
    "url password": _sample("postgres://shop:§@localhost:5432/shop", 14),
    "url password with @": _sample("redis://:a@§@localhost", 14),
    "url token": _sample("https://§@example.com/acme/shop.git", 40, HEX),
    "url query": _sample("https://example.com/v1?access_token=§&page=2", 24),
    "bearer header": _sample("Authorization: Bearer §", 32),
    "basic header": _sample("-H 'Authorization: Basic §=='", 22),
    "api key header": _sample("X-Api-Key: §", 32),
    "cookie": _sample("Cookie: theme=dark; sessionid=§", 32),
    "set-cookie": _sample("Set-Cookie: sid=§; HttpOnly", 32),
    "env": _sample("export DATABASE_PASSWORD=§", 12),
    "env in quotes": _sample('DEPLOY_TOKEN="§"', 20),
    "env key": _sample("MAPS_KEY=§", 20),
    "pgpassword": _sample("PGPASSWORD=§ psql -h localhost", 10),
    "password flag": _sample("deploy --password § --verbose", 12),
    "token flag": _sample("deploy --token=§", 24),
    "curl user": _sample("curl -s -u admin:§ https://example.com", 12),
    "mysql": _sample("mysql -u root -p§ shop", 12),
    "sshpass": _sample("sshpass -p '§' ssh example.com", 12),
    "docker login": _sample("docker login -u ci -p §", 16),
    "redis": _sample("redis-cli -a § ping", 16),
    "json": _sample('{"client_secret": "§", "scope": "read"}', 32),
    "escaped json": _sample(r"{\"apiKey\":\"§\"}", 32),
    "yaml": _sample("db:\n  password: §\n  port: 5432", 12),
    "xml": _sample("<password>§</password>", 12),
    "code": _sample("const apiKey = '§';", 32),
    "sql": _sample("ALTER USER shop WITH PASSWORD '§';", 12),
    "netrc": _sample("machine example.com login ci password §", 16),
    "key in prose": _sample("here is the api key: §", 24),
    "Markdown label": _sample("**Password:** `§`", 14),
    "piped password": _sample("echo § | docker login -u ci --password-stdin", 16),
    "URL key": _sample("https://example.com/maps?key=§&zoom=3", 32),
    "sentence": _sample("my password is §, please log in", 12),
}
TEXT = "\n\n".join(text for text, _ in SAMPLES.values())


def leaked(content):
    """The kinds whose secret is in `content`, which is text or bytes. Case is ignored, as indexes fold it."""
    text = (content if isinstance(content, str) else content.decode("latin-1")).lower()
    return [kind for kind, (_, secret) in SAMPLES.items() if secret.lower() in text]
