"""What sessions produce: decisions, findings, insights, hypotheses and notes, each kind in its own folder."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, NamedTuple

from clew import index
from clew.vault import catalog, fields
from clew.vault.registry import ARTIFACTS, Vault
from clew.vault.scope import Scope

if TYPE_CHECKING:
    from clew.markdown.document import Document

FOLDERS = {
    "decision": "Decisions",
    "finding": "Findings",
    "insight": "Insights",
    "hypothesis": "Hypotheses",
    "note": "Notes",
}
SEVERITIES = {"S1": "critical", "S2": "high", "S3": "medium", "S4": "low"}
SEVERE = ("S1", "S2")
USUAL_SEVERITY = "S3"
FINDING_STATUSES = ("open", "resolved")
_RESOLVED = ("resolved", "fixed", "closed", "done")


class Artifact(NamedTuple):
    kind: str
    name: str
    path: str
    title: str
    at: float  # when it was made
    session: str
    conversation: str  # the harness's id
    project: str
    repos: list[str]
    severity: str  # of a finding
    status: str  # whether a finding is open, or what became of a hypothesis


def folder(vault: Vault, kind: str) -> str:
    return vault.path(ARTIFACTS, FOLDERS[kind])


def kind_at(vault: Vault, path: str) -> str:
    """Empty for a file that is no artifact."""
    return next((kind for kind in FOLDERS if path.rpartition("/")[0] == folder(vault, kind)), "")


def listed(vault: Vault, kinds: Iterable[str] = FOLDERS) -> list[Artifact]:
    """In no order."""
    return [
        Artifact(kind, name, path, *facts)
        for kind in kinds
        for name, path, facts in catalog.notes_in(
            _finding_facts if kind == "finding" else _other_facts, folder(vault, kind)
        )
    ]


def urgent(scope: Scope, among: Iterable[Artifact]) -> list[Artifact]:
    """The severe findings that are open."""
    severe = (each for each in among if each.status == "open" and each.severity in SEVERE)
    return by_severity(filter(scope.holds, severe))


def by_severity(findings: Iterable[Artifact]) -> list[Artifact]:
    """The open ones first, then the worst, then the latest."""
    return sorted(findings, key=lambda each: (each.status != "open", each.severity, -each.at, each.name))


def severity_of(written: str) -> str:
    """`S1` for `s1`, `1`, `critical` or `S1_critical`. Empty if it is no severity."""
    words = set(fields.slug(written).split("-"))
    return next((code for code, word in SEVERITIES.items() if words <= {code.lower(), code[1], word}), "")


def finding_status(written: str) -> str:
    status = fields.status_of(written, "open")
    return "resolved" if status in _RESOLVED else status


def _finding_facts(file: index.File) -> tuple[Any, ...]:
    document = file.parsed()
    get = document.front.get
    # A slip in the status must not hide a finding, so whatever is not resolved is open.
    status = "resolved" if finding_status(get("status")) == "resolved" else "open"
    return *_common_facts(file, document), severity_of(get("severity")) or USUAL_SEVERITY, status


def _other_facts(file: index.File) -> tuple[Any, ...]:
    document = file.parsed()
    return *_common_facts(file, document), "", document.front.get("conclusion").lower()


def _common_facts(file: index.File, document: "Document") -> tuple[Any, ...]:
    get = document.front.get
    return (
        (document.h1 and document.h1.title) or get("summary") or file.name.removesuffix(".md"),
        fields.parse_date(get("date")) or fields.parse_date(get("updated")) or file.mtime,
        fields.plain_name(get("session")),
        get("conversation"),
        fields.plain_name(get("project")),
        document.front.get_list("repos"),
    )
