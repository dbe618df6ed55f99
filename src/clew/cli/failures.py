"""Turning whatever goes wrong into a message that names the cause and the fix."""

import errno
from collections.abc import Callable

import apsw

from clew import settings
from clew.cli import program
from clew.cli.reply import Reply
from clew.errors import ClewError

SANDBOX_HINT = (
    "In a sandbox, use clew's MCP tools (`session`, `save`, or `clew` for the rest): they run outside it."
)


def caught(command: Callable[[], Reply]) -> Reply:
    try:
        return command()
    except ClewError as error:
        return _failed(str(error), program.exit_code(error))
    except UnicodeEncodeError:
        return _failed("an argument or a file's name is not valid UTF-8")
    except BrokenPipeError:
        raise
    except OSError as error:
        cause = f"{error.filename}: {error.strerror}" if error.filename else str(error)
        denied = error.errno in (errno.EROFS, errno.EACCES, errno.EPERM)
        return _failed(f"{cause}. {SANDBOX_HINT}" if denied else cause)
    except (apsw.ReadOnlyError, apsw.CantOpenError):
        return _failed(f"cannot write to {settings.data_dir()}. {SANDBOX_HINT}")
    except (apsw.CorruptError, apsw.NotADBError) as error:
        return _failed(f"a database is damaged ({error}); `clew doctor` says which, and what to do")
    except (apsw.BusyError, apsw.FullError, apsw.IOError) as error:
        return _failed(f"cannot use the store in {settings.data_dir()}: {error}")


def _failed(message: str, code: int = 1) -> Reply:
    return Reply(code=code, warning=f"{program.name()}: {message}")
