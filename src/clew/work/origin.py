"""Which work an artifact comes from."""

from clew import git
from clew.errors import DecisionNeeded
from clew.here import Here
from clew.journal.conversations import Conversation
from clew.vault import catalog, projects
from clew.vault.catalog import Session
from clew.vault.producing import Origin


def find(here: Here, name: str | None, project: str | None) -> Origin:
    """The work of that name, or else the caller's, whether it has a session or not."""
    session, conversation = _work(here, name)
    repo = conversation.place if name and conversation else here.repo
    repos = [repo.name] if repo.common_dir else []
    return Origin(
        session.thread if session else "",
        conversation.id if conversation else "",
        session.project if session and project is None else _project(here, project, repo),
        session.repos if session and name else repos,  # named work may have been done somewhere else
    )


def _work(here: Here, name: str | None) -> tuple[Session | None, Conversation | None]:
    if name and (session := catalog.find_session(here.vault, name)):
        return session, None
    conversation = here.named_conversation(name) if name else here.conversation
    if not (conversation and here.may_see(conversation)):
        return catalog.session(here.vault, name) if name else None, None
    is_bound = conversation.thread and conversation.vault == here.vault.id
    return catalog.find_session(here.vault, conversation.thread) if is_bound else None, conversation


def _project(here: Here, name: str | None, repo: git.Repo) -> str:
    try:
        chosen = projects.choose(here.vault, name, repo)
    except DecisionNeeded:  # its repository files it well enough, and a question could lose it
        return ""
    return chosen.name if chosen else ""
