"""The `clew` executable."""

import gc
import os
import sys
from typing import NoReturn


def main() -> NoReturn:
    words = sys.argv[1:]
    # Most runs end before a first collection would pay for itself.
    gc.set_threshold(200_000)
    if words[:1] == ["hook"] and words[1:2] not in (["-h"], ["--help"]):
        # Ahead of argparse, which is slow to import and whose exit code 2 would block the agent.
        from clew import hooks

        hooks.main(words[1:])
    try:
        code = _run(words)
        sys.stdout.flush()
    except BrokenPipeError:
        code = 141
    except KeyboardInterrupt:
        code = 130
    # Everything is committed and closed, and tearing the interpreter down would be a tenth of a lookup's time.
    os._exit(code)


def _run(words: list[str]) -> int:
    from clew import files
    from clew.cli import failures, parser
    from clew.here import Here

    reply = failures.caught(lambda: parser.run(words, Here(os.getcwd())))
    if reply.text:
        sys.stdout.buffer.write(files.encode(_styled(reply.text) + "\n"))
        sys.stdout.buffer.flush()
    if reply.warning:
        print(reply.warning, file=sys.stderr)
    return reply.code


def _styled(text: str) -> str:
    if not sys.stdout.isatty():
        return text
    # Stored text must not drive the terminal.
    text = text.replace("\x1b", "␛")
    if os.environ.get("NO_COLOR") or os.environ.get("TERM") == "dumb":
        return text
    return "\n".join(f"\x1b[1m{line}\x1b[0m" if line.startswith("▸ ") else line for line in text.split("\n"))
