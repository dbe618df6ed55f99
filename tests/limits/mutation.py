"""Damaging a file in small ways. The same generator state always gives the same damage."""

import copy
import json
import re

SYNTAX = (
    *"\0\r\n\t\"'`\\/[]{}<>|#*:,=-~$&!%",
    *("\r\n", "\ufeff", "\u2028", "\x85", "\x1b[", "İ", "²", "😀", "---\n", "\n```", "\n## ", "\n- ", "\n> "),
    *("[[", "]]", "<!--", "-->", "/*", "//", '"""', "&a ", "*a", "!!x ", "? ", "\\ud800", "\\u0000", "../"),
    *("password=", "-----BEGIN PRIVATE KEY-----\n", "://", "[clew:data]", "[/clew:data]", "<<EOF\n", "$("),
)
NUMBERS = ("0", "-1", "0000", "9999", "99", "1e999", "nan", "²", "9" * 30, "9" * 5000)
VALUES = (
    *(None, True, 0, -1, 0.5, 1 << 70, 1e300, float("nan"), float("inf"), [], {}, [None], [[]], {"": {}}),
    *("", " ", "/", "~x", "\0", "/a\0b", "\ud800", "/\ud800", "/\udcff", "/" + "a" * 300, "a/" * 3000),
    *("0001-01-01T00:00:00Z", "9999-12-31T23:59:59-23:00"),
)
SCALAR = rb"(?m)(?<=[:=] ).*$"


def of_bytes(random, data):
    for _ in range(random.choice((1, 1, 2, 4))):
        start = random.randint(0, len(data))
        end = min(len(data), start + random.choice((0, 1, 5, 40, 400)))
        match random.randrange(8):
            case 0:
                new = b""
            case 1:
                new = random.randbytes(end - start + 1)
            case 2:
                new = data[start:end] * random.choice((2, 50))
            case 3:
                new, end = b"", len(data)
            case 4 if numbers := list(re.finditer(rb"\d+", data)):
                (start, end), new = random.choice(numbers).span(), random.choice(NUMBERS).encode()
            case 5 if scalars := list(re.finditer(SCALAR, data)):
                (start, end), new = random.choice(scalars).span(), json.dumps(random.choice(VALUES)).encode()
            case _:
                new = random.choice(SYNTAX).encode() * random.choice((1, 1, 3, 2000, 30_000))
        data = data[:start] + new + data[end:]
    return data


def of_json(random, data):
    """Of one document, or one a line. It mostly stays JSON, and so gets past the decoder to the reader."""
    try:
        records = [json.loads(data)]
    except ValueError:
        records = [json.loads(line) for line in data.splitlines() if line.strip()]
    if random.random() < 0.15:
        return of_bytes(random, data)
    for _ in range(random.choice((1, 1, 3, 8))):
        container, key = random.choice(list(_places(records)))
        if isinstance(old := container[key], str) and random.random() < 0.4:
            container[key] = of_bytes(random, old.encode("utf-8", "replace")).decode("utf-8", "replace")
        elif isinstance(container, dict) and random.random() < 0.15:
            del container[key]
        else:
            container[key] = copy.deepcopy(random.choice(VALUES))
    return "".join(json.dumps(record) + "\n" for record in records).encode()


def _places(value):
    if isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(len(value)):
            yield value, key
            yield from _places(value[key])
