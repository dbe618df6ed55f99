"""stash push, confirm and discard"""

import argparse
import os
import shlex
from collections.abc import Iterator

from clew import files, text
from clew.cli import stash_shelf
from clew.cli.reply import Reply
from clew.errors import DecisionNeeded, UsageError
from clew.here import Here
from clew.stash import filemap, push, review, unencrypted
from clew.stash.filemap import Choices
from clew.work import stashing

LIST_BYTES = 1200
FOR_OTHERS = "You cannot open it yourself: it is encrypted only to other people's keys. See `clew stash key`."


def run_push(args: argparse.Namespace, here: Here) -> Reply:
    slug = push.checked_slug(args.slug)
    choices = Choices(
        *([_in_worktree(here, path) for path in paths] for paths in (args.add, args.include, args.leave))
    )
    request = push.Request(slug, args.topic, choices, [_ref(here, path) for path in args.ref])
    session = stashing.session_for(here, args.work, slug, stashing.Told(args.narrative, args.next))
    if args.dry_run:
        contents = push.preview(here.repo, session, request)
        return Reply("\n".join(["Nothing was created. A stash would hold:", *_contents(contents)]), contents)
    if args.unencrypted:
        return _draft(unencrypted.prepare(here.repo, session, request))
    try:
        committed, contents, is_for_others = push.encrypted(here.repo, session, request)
    except DecisionNeeded as question:
        if args.work or not here.conversation:
            raise
        raise DecisionNeeded(
            f"{question}\nIn a terminal, add `--from {here.conversation.short_id}` to the push."
        ) from None
    lines = [
        f"Stashed {committed.name}, encrypted, with:",
        *_contents(contents),
        *([FOR_OTHERS] if is_for_others else []),
        *_committed(here, committed),
    ]
    return Reply("\n".join(lines), committed._asdict() | contents._asdict())


def run_confirm(args: argparse.Namespace, here: Here) -> Reply:
    committed = unencrypted.confirm(here.repo, args.name, args.digest)
    return Reply(
        "\n".join([f"Stashed {committed.name}, unencrypted.", *_committed(here, committed)]), committed
    )


def run_discard(args: argparse.Namespace, here: Here) -> Reply:
    return Reply(f"Discarded {unencrypted.discard(here.repo, args.name)}, which was never committed.")


def _in_worktree(here: Here, given: str) -> str:
    folder, name = os.path.split(os.path.normpath(os.path.join(here.cwd, given)))
    path = os.path.join(os.path.realpath(folder), name)
    if not files.is_within(path, here.repo.root):
        raise UsageError(f"{given} is outside this worktree; --ref carries such a file")
    return os.path.relpath(path, here.repo.root)


def _ref(here: Here, given: str) -> str:
    path = os.path.normpath(os.path.join(here.cwd, os.path.expanduser(given)))
    # The server runs outside the agent's sandbox, and must not read for it what it may not read itself.
    if here.over_mcp and not files.is_within(os.path.realpath(path), here.repo.root):
        raise UsageError(f"{given} is outside this worktree; copy it in, or push from a shell")
    return path


def _contents(contents: push.Contents) -> Iterator[str]:
    found = contents.files
    expired = f" ({contents.expired} from the journal, whose transcript is gone)" if contents.expired else ""
    yield f"  transcript: {text.count(contents.conversations, 'conversation')}{expired}"
    yield f"  patch: {_listed(list(found.carried)) or 'no uncommitted work'}"
    if contents.refs:
        yield f"  refs: {_listed(contents.refs)}"
    for paths, words in (
        (list(found.contested), "Also edited by another session, for the operator to --include or --leave"),
        (found.left, "Left out"),
        (found.foreign, "Not carried: another session's"),
        (
            found.unclaimed,
            "Not carried: uncommitted, but not in this session's evidence (--add PATH carries one)",
        ),
        (
            found.untravelled,
            "Not carried: edited, but ignored by git or outside its worktree (see --add and --ref)",
        ),
        (
            contents.filtered,
            "Carried only as its git filter gives it (--ref carries the file itself)",
        ),
    ):
        if paths:
            yield f"{words}: {_listed(paths)}"


def _listed(paths: list[str]) -> str:
    return text.join_within(list(map(filemap.shown, paths)), LIST_BYTES)


def _committed(here: Here, committed: push.Committed) -> Iterator[str]:
    yield f"Committed as {committed.commit} on {committed.branch or 'a detached HEAD'}. Your files are as they were."
    if not committed.push:
        yield "This repository has no remote, so the stash stays in this clone."
    else:
        yield f"It is only in this clone until you run: {shlex.join(committed.push)}"
    if committed.unpushed:
        yield f"The work is based on {text.count(committed.unpushed, 'unpushed commit')}, which that push also sends."
    for name in committed.oversized:
        yield f"{name} is over {push.HOSTED_FILE_BYTES >> 20} MiB, which GitHub and some other hosts refuse."
    yield from stash_shelf.off_ramp(here)


def _draft(draft: unencrypted.Draft) -> Reply:
    lines = [f"Prepared {draft.name}, not committed, in {draft.folder}", *_contents(draft.contents)]
    lines += [
        "Scrubbed out:",
        review.table([each for each in draft.exposures if not review.is_in_patch(each)]),
    ]
    if in_patch := list(filter(review.is_in_patch, draft.exposures)):
        lines += ["Still in the patch, which must stay exact:", review.table(in_patch)]
    lines += [
        "This stash will be committed unencrypted. Read it: is that intended, and is it free of secrets?",
        f"  If so:  clew stash confirm {draft.name} {draft.digest}",
        f"  If not: clew stash discard {draft.name}",
    ]
    return Reply("\n".join(lines), draft, DecisionNeeded.exit_code)
