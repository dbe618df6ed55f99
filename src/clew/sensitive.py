"""What credentials and other private text look like. `redact` applies the table.

Every pattern starts with a literal where it can, which `re` finds quickly, and takes linear time: a
repetition is bounded, or nothing after it can fail.
"""

import re
from collections.abc import Callable
from typing import NamedTuple

from clew.lookalikes import is_assigned, is_generated, is_literal, is_opaque, is_private_host, is_told

MARK = "[REDACTED]"


class Rule(NamedTuple):
    kind: str
    cues: tuple[str, ...]  # the pattern is compiled and run only on text that holds one of these
    pattern: str  # its group `value` is replaced
    confirm: Callable[[str, re.Match[str]], bool] | None = None
    replacement: str = MARK


def _token(kind: str, prefixes: str, body: str = r"[\w-]{20,}") -> list[Rule]:
    # A token may follow an escape, as in JSON's `\n` or a URL's `%3D`, but not be the tail of a word.
    start = r"(?:(?<![A-Za-z0-9]{0})|(?<=\\[nrt]{0})|(?<=%\w\w{0}))"
    return [
        Rule(kind, (prefix,), f"(?P<value>{literal}{start.format(literal)}{body})", is_generated)
        for prefix in prefixes.split()
        for literal in [prefix.replace(".", r"\.")]
    ]


# Quoted, perhaps with the quotes escaped, or else up to whatever ends a word in a shell, a URL or code.
_VALUE = (
    r"""(?P<quote>\\?["']|)(?P<value>(?<=")(?:[^"\\\n]|\\[^"\n])++|(?<=')[^'\n]++"""
    r"""|(?:[^\s"'`,;&)}\\]|[,;&)}](?![\w-]{1,40}=)(?=[^\s"'`,;&)}\\]))++)"""
)
_SIGN = (
    r"""(?P<sign>(?:\\?["'])?\]?[ \t]{0,40}+(?:: ?str(?:ing)? =|:[=-]|=>|=(?!=)|:(?![:?]))[ \t]{0,40}+"""
    r"""|"?,?\s{1,40}+"?value"?: ?| )"""  # a pair of name and value, as in a container's environment; a flag
)
_NAMES = {
    "pass": "pass(?:word|wd|phrase)?",
    "pwd": "pwd",
    "secret": "secret",
    "token": "token",
    "key": "key(?:_base|-data)?",
    "auth": "auth",
    "credential": "credentials?",
}
_SAME_COMMAND = r"(?:[^\n|;]|(?<=\\)\n){0,300}?"

# Case matters in these, and each holds a long run of letters and digits, without which none is tried.
TOKEN_RUN = 14
TOKENS = [
    *_token("API key", "sk- gsk_ xai- pplx- r8_ hf_ nvapi- pcsk_ lsv2_ tvly-"),
    *_token("GitHub token", "ghp_ gho_ ghu_ ghs_ ghr_ github_pat_"),
    *_token("GitLab token", "glpat- glrt- gldt- glptt-", r"[\w-]{20,}(?:\.[\w-]+)*"),
    *_token("Slack token", "xox xapp-", r"[a-z]?-?\d[\w-]{10,}"),
    *_token("AWS key", "AKIA ASIA", r"[A-Z0-9]{16}\b"),
    *_token("Google key", "AIza GOCSPX- ya29.", r"(?:c\.)?[\w-]{20,}"),
    *_token("Stripe key", "sk_live_ sk_test_ rk_live_ rk_test_ whsec_", r"\w{14,}"),
    *_token("registry token", "npm_ pypi- dckr_pat_ rubygems_"),
    *_token("cloud token", "dop_v1_ doo_v1_ hvs. hvb. sbp_ sb_secret_ nfp_ glsa_ glc_ tskey- pscale_ dp.pt."),
    *_token("Databricks token", "dapi", "[0-9a-f]{32,}"),
    *_token("service token", "shpat_ shpss_ lin_api_ ntn_ figd_ PMAK- sntrys_ ATATT sq0atp-", r"[\w=-]{20,}"),
    *_token("SendGrid key", "SG.", r"[\w-]{16,32}\.[\w-]{16,}"),
    *_token("Twilio key", "SK", r"[0-9a-f]{32}\b"),
    *_token("age secret key", "AGE-SECRET-KEY-", r"(?:PQ-)?1[A-Z0-9]{20,}"),
    *_token("JWT", "eyJ", r"(?<!-eyJ)(?<!_eyJ)[\w-]{8,}+\.[\w-]*+\.[\w.-]*[\w-]"),
    Rule("Telegram token", (":AA",), r":(?<=\d{8}:)(?P<value>AA[\w-]{30,})"),
    Rule("webhook", ("hooks.slack.com/",), r"hooks\.slack\.com/[a-z]{1,12}/(?P<value>[\w/]{20,})"),
    Rule("webhook", ("/api/webhooks/",), r"/api/webhooks/\d{15,22}/(?P<value>[\w-]{20,})"),
]

# These and the rest see the text in lower case.
CREDENTIALS = [
    Rule(
        "private key",
        ("private key",),
        r"(?P<value>-----begin [a-z0-9 ]{0,20}private key(?: block)?-----"
        r"(?:(?:\s|\\[nr]|[\"',>]){1,40}+(?:[a-z0-9+/=]{16,}+|(?:proc-type|dek-info|version|comment): [^\n\\]*+))++"
        r"(?:[^-]{0,80}-----end [a-z0-9 ]{0,20}private key(?: block)?-----|(?:\n|\\n)[a-z0-9+/]{1,15}+(?:=+|\Z))?)",
    ),
    Rule(  # whose beginning was cut off
        "private key",
        ("-----end ",),
        r"(?<![a-z0-9+/=])(?P<value>(?:[a-z0-9+/=]{16,}+(?:\s|\\[nr]){1,20}+)++"
        r"(?P<end>(?:[a-z0-9+/=]{1,15}(?:\s|\\[nr]){1,20}){0,2}-----end [a-z0-9 ]{0,20}private key(?: block)?-----)?)",
        lambda text, match: bool(match["end"]),
    ),
    Rule(
        "URL password",
        ("://",),
        r"://[^\s:/\"'\[]{0,128}+:(?!\d{1,5}[/?,)])"
        r"(?P<value>(?:[^\s\"'@:]|:(?!//)|@(?=[^\s/@\"']{0,64}+@))++)@(?!sha256:)",
        is_literal,
    ),
    Rule("URL password", ("://",), r"://(?P<value>[\w-]{20,256}+)@", is_opaque),
    Rule("URL signature", ("sig=", "signature="), r"sig(?:nature)?=(?P<value>[\w%+/=-]{24,})", is_opaque),
    Rule(
        "auth header",
        ("authorization",),
        r"authorization[\\\"'\]]{0,3} ?[:=,] ?[\\\"']{0,2}(?:[a-z]{3,12} )?(?P<value>[\w.~+/=:-]{8,})",
        lambda text, match: (
            is_opaque(text, match) or bool(re.search("(?:bearer|basic) [a-z0-9+/]{12}", match[0]))
        ),
    ),
    Rule("auth header", ("bearer ",), r"bearer (?P<value>[\w~+/=-][\w.~+/=-]{14,}[\w=])", is_opaque),
    Rule(
        "cookie",
        ("cookie",),
        r"cookie(?:\\?[\"']?: ?| )\\?[\"']?(?P<value>(?:(?:; ?)?[\w.-]{1,64}+=[^\s\"'`\\;]*+)++)",
        lambda text, match: bool(re.search(r"=[\w%.:|+/=-]{8}", match["value"])),
    ),
    *(
        Rule("secret value", (cue,), f"(?P<name>{name}){_SIGN}{_VALUE}", is_assigned)
        for cue, name in _NAMES.items()
    ),
    Rule(  # in prose and Markdown
        "secret value",
        (
            " key: ",
            " key is ",
            " key:*",
            " key*",
            "password:*",
            "password*",
            "token:*",
            "token*",
            "token is ",
        ),
        r"(?:(?:api|access|secret|license) key|password|token)(?:\*\*:|:\*\*|:| is) [`\"']?"
        r"(?P<value>\w[\w+!@#%-]{9,}+=*+)(?![./(\[:]\S|\w)",
        is_opaque,
    ),
    Rule(  # a name in code marks, or a Dataview field
        "secret value",
        ("`: `", ":: "),
        r"(?:password|passwd|secret|token|api[_ -]?key)(?:`: `|:: )(?P<value>[^\s`]{8,200}+)",
        lambda text, match: is_opaque(text, match) and not re.search(r"[./(]", match["value"]),
    ),
    Rule("URL key", ("?key=", "&key="), r"[?&]key=(?P<value>[\w-]{20,})", is_opaque),
    Rule(
        "password",
        ("--password-stdin",),
        rf"(?:echo|printf) (?:-n )?[\"']?(?P<value>[^\s\"'|]{{3,300}})[\"']? ?\|{_SAME_COMMAND}--password-stdin",
        is_literal,
    ),
    Rule("secret value", ("password>",), r"password>(?P<value>[^<\s]{3,256})</", is_literal),
    Rule(
        "password",
        ("password ", "passphrase "),
        r"pass(?:word|phrase) (?:(?:for|of|to) (?:[\w.@-]{1,40} ){1,3})?(?:is|was):? (?:now )?"
        r"(?P<quote>[\"'`]?)(?P<value>(?<=[\"'])[^\"'\n]{1,200}(?=[\"'])|[^\s`]{0,200}[^\s`.,;)])",
        is_told,
    ),
    Rule(
        "password",
        ("password '", "identified by '"),
        r"(?:password|identified by) '(?<![\"']password ')(?P<value>[^'\s]{3,200})'",
        is_literal,
    ),
    Rule("password", ("login ",), r"login \S{1,64}\s{1,9}password (?P<value>[^\s`]+)", is_opaque),
    Rule(
        "password",
        ("curl ",),
        rf"curl {_SAME_COMMAND}(?<= )(?:-[a-z]{{0,4}}u ?|--user[ =])[\"']?[^\s:]{{0,64}}:(?P<value>[^\s\"'`]+)",
        is_literal,
    ),
    Rule(
        "password",
        ("mysql", "mariadb"),
        rf"(?:mysql|mariadb)[a-z]{{0,6}} {_SAME_COMMAND}(?<= )-p(?! |\d+\b){_VALUE}",
        is_literal,
    ),
    Rule(
        "password",
        ("sshpass", " login "),
        rf"(?:sshpass|(?:docker|podman|az) login) {_SAME_COMMAND}(?<= )-p ?{_VALUE}",
        is_literal,
    ),
    Rule("password", ("redis-cli ",), rf"redis-cli {_SAME_COMMAND}(?<= )-a {_VALUE}", is_literal),
]

# Its pattern is for a whole cell: one word, and no name such as a style sheet's `--gray-500`.
IN_TABLE = Rule(
    "secret value", tuple(_NAMES), r"(?!-*+[a-z]++(?:[-./](?:[a-z]++|\d{1,3}+))*[-./]\d{1,3}$)\S{3,256}"
)

_DATABASES = "postgres|postgresql|mysql|mariadb|mongodb|rediss?|amqps?|mssql|sqlserver|oracle|clickhouse"
_PRIVATE_DOMAINS = ("internal", "local", "corp", "lan", "intranet", "private", "home.arpa", "ts.net")

PRIVATE = [
    Rule(
        "connection string",
        ("://",),
        rf"(?:{_DATABASES})(?:\+\w{{1,20}})?://(?P<value>[^\s\"'`<>)]*[^\s\"'`<>).,;])",
        lambda text, match: match["value"] != MARK.lower(),
    ),
    Rule(
        "e-mail address",
        ("@",),
        r"(?<![\w.%+-])(?!git@)(?P<value>[\w.%+-]{1,64}+@(?!\d+x\.)(?:[a-z0-9-]{1,63}\.){1,8}[a-z]{2,24})(?![\w(])",
        replacement="[EMAIL]",
    ),
    Rule(
        "private host",
        tuple(f".{domain}" for domain in _PRIVATE_DOMAINS),
        r"(?<![\w.-])(?P<value>(?:[a-z0-9-]{1,63}+\.){1,8}"
        rf"(?:{'|'.join(_PRIVATE_DOMAINS)}|(?:internal|corp|intranet)\.[a-z0-9-]{{1,63}}\.(?:com|net|org|io|dev)))"
        r"(?![\w(-]|\.\w)",
        is_private_host,
        "[HOST]",
    ),
    Rule(
        "home path",
        ("/home/", "/users/", "\\users\\", "/root/"),
        r"(?<![\w.~\]-])(?P<value>(?:(?:/mnt/c|/var)?/(?:home|users)/|[a-z]:[\\/]{1,2}users[\\/]{1,2})[\w.-]*\w|/root(?=/))",
        lambda text, match: not text.startswith("/users/", match.start()),  # a route, where macOS has /Users
        "~",
    ),
]
