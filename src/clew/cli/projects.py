"""`projects` and `project`."""

from argparse import ArgumentParser, Namespace
from collections import Counter

from clew.cli.naming import aligned, holder
from clew.cli.reply import Reply
from clew.here import Here
from clew.vault import catalog, fields


def run_projects(args: Namespace, here: Here) -> Reply:
    lines, data = [], []
    for vault in here.vaults:
        tally = Counter((each.project, each.status) for each in catalog.sessions(vault))
        by_project: dict[str, Counter[str]] = {}
        for (name, status), number in tally.items():
            by_project.setdefault(fields.name_key(name), Counter())[status] += number
        for project in catalog.projects(vault):
            if project.type == "project":
                statuses = sum((by_project.get(key, Counter()) for key in project.keys), Counter[str]())
                active, total = statuses["active"], statuses.total()
                lines.append(f"{project.stem}  [{project.status}]  {active}/{total} sessions")
                data.append(
                    {
                        "vault": vault.id,
                        "name": project.name,
                        **project._asdict(),
                        "active": active,
                        "sessions": total,
                    }
                )
    nothing = "(no projects yet; `clew add project NAME` makes one)"
    return Reply("\n".join(lines[: args.limit]) or nothing, data[: args.limit])


def configure_project(parser: ArgumentParser) -> None:
    parser.add_argument("name", nargs="+", help="its name or an alias")


def run_project(args: Namespace, here: Here) -> Reply:
    name = " ".join(args.name)
    name = name if "[[" in name else fields.name_in(name)
    vault = holder(here, catalog.find_project, name)
    project = catalog.project(vault, name)
    sessions = catalog.sessions_of(vault, project)
    lines = [f"▸ Project: {project.name}"]
    lines += aligned({"repos": project.repos, "linear": project.linear, "moc": project.moc}, 8)
    for status in fields.GLYPHS:
        if threads := [f"    {each.thread}" for each in sessions if each.status == status]:
            lines += [f"  [{status}]", *threads]
    return Reply("\n".join(lines), {"name": project.name, **project._asdict(), "sessions": sessions})
