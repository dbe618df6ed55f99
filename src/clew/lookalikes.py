"""Telling a secret from the code, prose and placeholders that match the same pattern.

Each test takes the text in its own case, and a match that may have been made on a lower-case copy.
"""

import re
from re import Match

_NAME_CHARACTERS = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-"
_PLACEHOLDER = (
    r"\\?\$(?:[{(]|[A-Z_][A-Z\d_]*+(?![a-z])|[A-Za-z_:.>-]+$|\d$)|#?\{|<[\w -]+(?:>|$)|%(?:[s(]|\w+%$)|`"
    r"|\[[A-Z]+\]|(?i:[a-z_-]{0,16}x{3,}+|your[-_ ][a-z_ -]+|redacted|[\w-]{0,16}(?:\.\.\.|…))$|\W*$"
)
_PLAIN_WORD = (
    r"(?i)str|string|bytes|text|int|bool|boolean|number|any|object|optional|none|null|nil|undefined|true"
    r"|false|yes|no|required|missing|invalid|incorrect|wrong|empty|unset|unknown|hidden|include|omit|inherit"
)
_PLACE = (
    r"(?![A-Za-z0-9+/]{32,}=*$)(?:~|\.\.?|[A-Za-z]:)?[/\\].*|[\w./-]+\.[a-z]{1,5}(?::\d+)+|\w+://.*|arn:.*"
    r"|[\w./-]+\.(?:json|pem|key|txt|ya?ml|py|[jt]s)"
)
# A call, a subscript or an attribute: get_token(), env["KEY"], settings.key2
_EXPRESSION = r"[&*!]?(?:[A-Za-z_]++(?:\??\.[A-Za-z_]\w{0,31}+)++!?$|[A-Za-z_](?:[\w?]|\.|::|->)*+!?[(\[<])"
_IDENTIFIER = r"(?:[A-Z]?[a-z]{2,}+\d*+_?){2,}+"
_KEY_PURPOSES = (
    "api|access|secret|private|signing|encryption|master|license|account|auth|app|client|subscription|"
    "service|role|session|shared|admin|deploy|hmac"
)


def is_generated(text: str, match: Match[str]) -> bool:
    """Tells a token from a name with the same prefix, such as sk-learn-compatible-wrapper."""
    return not re.fullmatch(r"(?:(?:[a-z]{1,19}|[A-Z]{1,15})\d{0,4}(?:[-_.]++|$))++", match["value"])


def is_literal(text: str, match: Match[str]) -> bool:
    """False for what stands in for a secret: $NAME, <name>, {name}, %s, ***, and the like."""
    return not re.match(_PLACEHOLDER, _value(text, match))


def is_opaque(text: str, match: Match[str]) -> bool:
    value = _value(text, match)
    return is_literal(text, match) and (_is_random(value) or value.endswith("="))


def is_told(text: str, match: Match[str]) -> bool:
    """In a sentence, the word after "password is" is more often "wrong" than the password."""
    if match["quote"] in ("'", '"'):
        return is_literal(text, match)
    ordinary = re.fullmatch(r"\W*+[a-z]+(?:[-_./'][a-z]+)*\W*|\d{1,3}\W*|[~.]*/.*", match["value"])
    mine = text[max(0, match.start() - 3) : match.start()].lower() == "my "
    ends_line = text[match.end() : match.end() + 1] in "\r\n"
    told = not ordinary or (mine and ends_line and not re.fullmatch(_PLAIN_WORD, match["value"]))
    return told and is_literal(text, match)


def is_assigned(text: str, match: Match[str]) -> bool:
    """Whether what is given to a name like `password` or `api_key` is a secret."""
    before = text[max(0, match.start() - 64) : match.end("name")]
    name = before[len(before.rstrip(_NAME_CHARACTERS)) :]
    sign, value = match["sign"], _value(text, match)
    flag = name.startswith("--")
    if sign == " " and not flag and ("_" not in name or len(value) < 20 or "/" in value[:1]):
        return False
    variable = name.isupper() and sign == "="
    holds = _named_for(name, variable, bool(match["quote"]))
    if not holds or not is_literal(text, match) or re.fullmatch(f"{_PLAIN_WORD}|{_PLACE}", value):
        return False
    if not variable and match["name"] in value.lower() and re.fullmatch(r"[A-Za-z_ .-]+", value):
        return False  # password=new_password, "password": "Password is required"
    if not (match["quote"] or variable or flag) and _is_code(text, match, holds):
        return False
    if holds == "password":
        return len(value) >= 3 and not (sign == " " and re.fullmatch("-.*|[a-z_]{1,6}", value))
    if variable:
        return len(value) >= 8 and not value.isdigit()
    return " " not in value and _is_random(value)


def is_private_host(text: str, match: Match[str]) -> bool:
    """`threading.local` and `settings.local` are not hosts, unless they stand where only a host can."""
    name = match["value"]
    if not name.endswith((".local", ".internal", ".private")):
        return True
    before, after = text[max(0, match.start() - 4) : match.start()], text[match.end() : match.end() + 3]
    if before.endswith(("//", "@", "ssh ", "-h ")) or re.fullmatch(r":\d\d", after):
        return True
    if before.endswith("/") or re.match(r"(?:com|org|io|jdk|self|this)\.", name):
        return False
    return name.endswith(".internal") or bool(re.search(r"[-\d]", name))


def _value(text: str, match: Match[str]) -> str:
    return text[match.start("value") : match.end("value")]


def _is_random(value: str) -> bool:
    """Letters and digits mixed, or cases that change too often for a camelCase name."""
    if re.fullmatch(r"[A-Za-z]{24,}", value):
        return len(re.findall("[a-z][A-Z]", value)) * 6 > len(value)
    return len(value) >= 8 and bool(re.search(r"\d", value) and re.search("[A-Za-z]", value))


def _named_for(name: str, variable: bool, quoted: bool) -> str:
    """What a name holds: a "password", which may be any word, a "token", which looks random, or neither."""
    words = "_".join(re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", name)).lower()
    if re.search(r"(?:password|passwd|passphrase|secret|_pwd)$", words) or name in ("PWD", "Pwd"):
        return "password"
    if words.endswith("_pass") or words == "pwd" or (words == "pass" and (quoted or variable)):
        return "password" if variable else "token"
    if variable and words.endswith("_key"):
        return (
            ""
            if re.search("(?:public|cache|primary|foreign|sort|partition|storage)_key$", words)
            else "token"
        )
    token = (
        rf"(?:(?<!page_)(?<!next_)token|credentials?|(?:^|_)auth|(?:{_KEY_PURPOSES})_?key(?:_base|_data)?)$"
    )
    return "token" if re.search(token, words) else ""


def _is_code(text: str, match: Match[str], holds: str) -> bool:
    """Of a value without quotes."""
    value = _value(text, match)
    if re.match(_EXPRESSION, value) or (holds == "token" and re.fullmatch(_IDENTIFIER, value)):
        return True
    if match["sign"] == ":":  # an image's tag, a scope, a line number
        return not _is_random(value) or (holds == "token" and len(value) < 16)
    if _is_random(value) or not re.fullmatch("[A-Za-z_]+", value):
        return False
    after = text[match.end() : match.end() + 2]
    ends_here = after[:1] in "\r\n&;'\"\\" or after == " #" or (match["sign"] == "=" and after[:1] == " ")
    return "_" in value or not ends_here  # another variable, a parameter's type, a sentence
