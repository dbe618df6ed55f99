import pytest


@pytest.fixture
def snapshot(home):
    """Every file, link and folder in the home, but for clew's own stores."""

    def take():
        return {
            str(path.relative_to(home.path)): (
                path.is_symlink() and path.readlink(),
                path.is_file() and (path.read_bytes(), path.stat().st_mode),
            )
            for path in home.path.rglob("*")
            if not {".local", ".cache"} & {*path.relative_to(home.path).parts[:1]}
        }

    return take


@pytest.fixture
def agents(home):
    """Claude Code and Codex look installed."""
    (home.path / ".claude").mkdir()
    (home.path / ".codex").mkdir()
