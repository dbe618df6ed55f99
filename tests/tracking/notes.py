"""Artifacts and milestones as people write them by hand."""

from datetime import UTC, datetime, timedelta

from tests.vault import sample


def in_days(days):
    return f"{datetime.now(UTC) + timedelta(days=days):%Y-%m-%d}"


def note(title, body="", **fields):
    front = "".join(f"{key}: {value}\n" for key, value in fields.items())
    return f"---\n{front}---\n# {title}\n{body}"


def finding(title, severity="S1", days=0, **fields):
    return note(title, type="finding", severity=severity, date=sample.ago(days), **fields)


def task(slug, status="backlog", **fields):
    return note(f"Do {slug}", type="task", status=status, updated=sample.ago(0), **fields)
