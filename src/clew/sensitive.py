"""What credentials and other private text look like. `redact` applies the table.

Every pattern starts with a literal where it can, which `re` finds quickly, and takes linear time: a
repetition is bounded, or nothing after it can fail.
"""

import re
from collections.abc import Callable
from typing import NamedTuple

MARK = "[REDACTED]"


class Rule(NamedTuple):
    kind: str
    cues: tuple[str, ...]  # the pattern is compiled and run only on text that holds one of these
    pattern: str  # its group `value` is replaced
    # Given the matched text's source in its own case, says whether the match is the real thing.
    confirm: Callable[[str, re.Match[str]], bool] | None = None
    replacement: str = MARK


def _token(kind: str, prefixes: str, body: str = r"[\w-]{20,}") -> list[Rule]:
    # A token may follow an escape, as in JSON's `\n` or a URL's `%3D`, but not be the tail of a word.
    start = r"(?:(?<![A-Za-z0-9]{0})|(?<=\\[nrt]{0})|(?<=%\w\w{0}))"
    return [
        Rule(kind, (prefix,), f"(?P<value>{literal}{start.format(literal)}{body})", _is_generated)
        for prefix in prefixes.split()
        for literal in [prefix.replace(".", r"\.")]
    ]


def _is_generated(text: str, match: re.Match[str]) -> bool:
    """Tells a token from a name with the same prefix, such as sk-learn-compatible-wrapper."""
    return not re.fullmatch(r"(?:(?:[a-z]{1,19}|[A-Z]{1,15})\d{0,4}(?:[-_.]++|$))++", match["value"])


def _is_literal(text: str, match: re.Match[str]) -> bool:
    """False for what stands in for a secret: $NAME, <name>, {name}, %s, ***, and the like."""
    return not re.match(
        r"\\?\$(?:[{(]|[A-Z_][A-Z\d_]*+(?![a-z])|[a-z_]+$|\d$)|[#$]?\{|<[\w -]+(?:>|$)|%(?:[s(]|\w+%$)|`"
        r"|\[REDACTED|(?i:x+|your[-_ ][a-z_ -]+|redacted|[\w-]{0,16}(?:\.\.\.|…))$|\W*$",
        text[slice(*match.span("value"))],
    )


def _is_random(value: str) -> bool:
    """Letters and digits mixed, or cases that change too often for a camelCase name."""
    if re.fullmatch(r"[A-Za-z]{24,}", value):
        return len(re.findall("[a-z][A-Z]", value)) * 6 > len(value)
    return len(value) >= 6 and bool(re.search(r"\d", value) and re.search("[A-Za-z]", value))


def _is_opaque(text: str, match: re.Match[str]) -> bool:
    value = text[slice(*match.span("value"))]
    return _is_literal(text, match) and (_is_random(value) or value.endswith("="))


def _is_told(text: str, match: re.Match[str]) -> bool:
    """In a sentence, the word after "password is" is more often "wrong" than the password."""
    value = match["value"]
    plain = re.fullmatch(r"\W*[a-z]+(?:[-_./'][a-z]+)*\W*|\d{1,3}\W*|[~.]*/.*", value)
    return _is_literal(text, match) and bool(match["quote"] in ("'", '"') or not plain)


_NOT_VALUES = (
    "str string bytes text int bool boolean number any object optional none null nil undefined true false "
    "yes no required missing invalid incorrect wrong empty unset unknown hidden secret include omit inherit"
)
_CODE = r"[&*!@:]?[A-Za-z_$][\w$]*+(?:(?:\??\.|::|->)[A-Za-z_]\w{0,23}+)*+"
_PATH = r"(?:~|\.\.?)?(?:/[\w.@-]{1,24})+/?|[\w./-]+\.[a-z]{1,5}(?::\d+)*|\w+://.*|arn:.*"


def _is_assigned(text: str, match: re.Match[str]) -> bool:
    """Whether the value given to a name like `password` or `api_key` is a secret, and not code or prose."""
    value = text[slice(*match.span("value"))]
    before = text[max(0, match.start() - 64) : match.end("name")]
    name = before[len(before.rstrip(_NAME_CHARACTERS)) :]
    words = [word.lower() for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", name)]
    variable = name.isupper() and match["sign"] == "="
    flag = match["sign"].isspace()
    password = re.search(r"(?:password|passwd|passphrase|secret|_pass|_pwd)$|^pwd$", "_".join(words))
    if not (password or _names_token(words, variable)) or (flag and not name.startswith("--")):
        return False
    if not _is_literal(text, match) or value.lower() in _NOT_VALUES.split() or re.fullmatch(_PATH, value):
        return False
    if re.fullmatch(r"[A-Za-z_ .-]+", value) and words[-1] in value.lower() and not variable:
        return False  # password=new_password, "password": "Password is required"
    after = text[match.end("value") : match.end("value") + 2]
    if not match["quote"] and not variable and not flag:
        code = re.match(_CODE, value)
        rest = value[code.end() :] if code else "?"
        if code and (re.match(r"[(\[<]|!?$", rest) and (rest[:1] not in "!" or re.search("[.:>]", value))):
            return False  # get_token(), env["KEY"], settings.key2
        if re.fullmatch("[A-Za-z_]+", value) and (after[:1] not in "\r\n&;'\"" and match["sign"] != "="):
            return _is_random(value)  # a sentence, or a parameter's type
        if re.fullmatch("[A-Za-z_]+", value) and (" =" in match["sign"] or after[:1] in (",", ")")):
            return _is_random(value)  # another variable
    if password:
        return len(value) >= 3 and not (flag and re.fullmatch("-.*|[a-z]{1,6}", value))
    return " " not in value and (_is_random(value) or (variable and len(value) >= 8 and not value.isdigit()))


_NAME_CHARACTERS = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-"
_KEY_PURPOSES = (
    "api|access|secret|private|signing|encryption|master|license|account|auth|app|client|subscription|"
    "service|role|session|shared|admin|deploy|hmac"
)


def _names_token(words: list[str], variable: bool) -> bool:
    name = "".join(words)
    if variable and name.endswith("key"):
        return not re.search("(?:public|cache|primary|foreign|sort|partition|storage|^)key$", name)
    ending = rf"(?:(?<!page)(?<!next)token|credentials?|(?:{_KEY_PURPOSES})key(?:base|data)?)$"
    return words[-1:] == ["auth"] or bool(re.search(ending, name))


def _is_private_host(text: str, match: re.Match[str]) -> bool:
    """`threading.local` and `settings.local` are not hosts, unless they stand where only a host can."""
    if not match["value"].endswith((".local", ".internal", ".private", ".home")):
        return True
    before, after = text[max(0, match.start() - 4) : match.start()], text[match.end() : match.end() + 3]
    if before.endswith(("//", "@", "ssh ", "-h ")) or re.fullmatch(r":\d\d", after):
        return True
    name = match["value"]
    return not re.match(r"(?:com|org|io|jdk|self|this)\.", name) and (
        bool(re.search(r"[-\d]", name)) or (name.endswith(".internal") and not before.endswith("/"))
    )


# Quoted, perhaps with the quotes escaped, or else up to whatever ends a word in a shell, a URL or code.
_VALUE = (
    r"""(?P<quote>\\?["']|)(?P<value>(?<=")(?:[^"\\\n]|\\[^"\n])++|(?<=')[^'\n]++"""
    r"""|(?:[^\s"'`,;&)}\\]|[,;&)}](?![\w-]{1,40}=)(?=[^\s"'`,;&)}\\]))++)"""
)
_ASSIGNED = (
    r"""(?P<sign>(?:\\?["'])?\]?[ \t]{0,40}(?::[ ]?str(?:ing)?[ ]=|:=|=>|=(?!=)|:(?!:))[ \t]{0,40}|[ ])"""
)
_NAMES = (
    "pass(?:word|wd|phrase)?",
    "pwd",
    "secret",
    "token",
    "key(?:[-_]base|-data)?",
    "auth",
    "credentials?",
)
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
        r"(?:[^-]{0,80}-----end [a-z0-9 ]{0,20}private key(?: block)?-----|(?:\n|\\n)[a-z0-9+/=]++\Z)?)",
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
        r"://[^\s:/\"']{0,128}+:(?!\d+/)(?P<value>[^\s\"']{1,256}?)@(?![^\s/@\"']{0,64}@)",
        _is_literal,
    ),
    Rule("URL password", ("://",), r"://(?P<value>[\w-]{20,256}+)@", _is_opaque),
    Rule("URL signature", ("sig=", "signature="), r"sig(?:nature)?=(?P<value>[\w%+/=-]{24,})", _is_opaque),
    Rule(
        "auth header",
        ("authorization",),
        r"authorization[\\\"'\]]{0,3} ?[:=,] ?[\\\"']{0,2}(?:[a-z]{3,12} )?(?P<value>[\w.~+/=:-]{8,})",
        lambda text, match: (
            _is_opaque(text, match) or bool(re.search("(?:bearer|basic) [a-z0-9+/]{12}", match[0]))
        ),
    ),
    Rule("auth header", ("bearer ",), r"bearer (?P<value>[\w~+/=-][\w.~+/=-]{14,}[\w=])", _is_opaque),
    Rule(
        "cookie",
        ("cookie",),
        r"cookie(?:\\?[\"']?: ?| )\\?[\"']?(?P<value>[\w.-]{1,64}=[^\s\"'\\;$]{6,}+(?:; ?[\w.-]{1,64}=[^\s\"'\\;]*+)*+)",
    ),
    *(
        Rule(
            "secret value",
            (name.partition("(")[0].removesuffix("s?"),),
            f"(?P<name>{name}){_ASSIGNED}{_VALUE}",
            _is_assigned,
        )
        for name in _NAMES
    ),
    Rule("secret value", ("password>",), r"password>(?P<value>[^<\s]{3,256})</", _is_literal),
    Rule(
        "password",
        ("password ", "passphrase "),
        r"pass(?:word|phrase) (?:(?:for|of|to) (?:[\w.@-]{1,40} ){1,3})?(?:is|was):? (?:now )?"
        r"(?P<quote>[\"'`]?)(?P<value>(?<=[\"'])[^\"'\n]{1,200}(?=[\"'])|[^\s`]{0,200}[^\s`.,;)])",
        _is_told,
    ),
    Rule(
        "password",
        ("password '", "identified by '"),
        r"(?:password|identified by) '(?<![\"']password ')(?P<value>[^'\s]{3,200})'",
        _is_literal,
    ),
    Rule("password", ("login ",), r"login \S{1,64}\s{1,9}password (?P<value>\S+)", _is_opaque),
    Rule(
        "password",
        ("curl ",),
        rf"curl {_SAME_COMMAND}(?<= )(?:-[a-z]{{0,4}}u ?|--user[ =])[\"']?[^\s:]{{0,64}}:(?P<value>[^\s\"']+)",
        _is_literal,
    ),
    Rule(
        "password",
        ("mysql", "mariadb"),
        rf"(?:mysql|mariadb)[a-z]{{0,6}} {_SAME_COMMAND}(?<= )-p(?! |\d+\b){_VALUE}",
        _is_literal,
    ),
    Rule(
        "password",
        ("sshpass", " login "),
        rf"(?:sshpass|(?:docker|podman|az) login) {_SAME_COMMAND}(?<= )-p ?{_VALUE}",
        _is_literal,
    ),
    Rule("password", ("redis-cli ",), rf"redis-cli {_SAME_COMMAND}(?<= )-a {_VALUE}", _is_literal),
]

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
        _is_private_host,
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
