"""What an agent is told when it edits a file that a peer has claimed or just edited."""

from collections.abc import Callable, Iterator

from clew.bridge import claims
from clew.bridge.claims import Claim, Edit
from clew.bridge.presence import Agent
from clew.bridge.store import Store
from clew.bridge.targets import Target
from clew.here import Here

SHOWN = 5


class Overlaps:
    def __init__(self, here: Here, store: Store, peers: dict[str, Agent], edited: list[Target]) -> None:
        self.here, self.store, self.peers, self.edited = here, store, peers, edited
        standing = claims.held(store, peers)
        self.claimed = [
            (each, target) for target in edited for each in standing if claims.touches(each, target)
        ]

    def denial(self) -> str:
        if not (locks := [(claim, target) for claim, target in self.claimed if claim.level == "locked"]):
            return ""
        advice = (
            "Work on something else, or ask its holder with `clew share --to AGENT TEXT`. "
            f"The user can lift it, in a terminal of their own: `clew release --force --id {locks[0][0].id}`."
        )
        return self._worded("this edit is denied, because of another agent's lock.", list(locks), advice)

    def warning(self, is_new: Callable[..., bool]) -> str:
        """Once for each file and claim, and once for each file and peer that edited it."""
        found: dict[tuple[str, Target], Claim | Edit] = {
            (edit.agent, target): edit for edit, target in self._just_edited() if is_new(edit.agent, target)
        }
        for claim, target in self.claimed:
            found.pop((claim.agent, target), None)  # the claim says more
        rows = [(row, target) for (_, target), row in found.items()]
        rows += [(claim, target) for claim, target in self.claimed if is_new(claim.id, target)]
        advice = "Keep their changes intact; `clew share --to AGENT TEXT` reaches them."
        return self._worded("another agent is working on what you are editing.", rows, advice) if rows else ""

    def _just_edited(self) -> Iterator[tuple[Edit, Target]]:
        wanted = {(target.repo, target.path): target for target in self.edited}
        for edit in claims.edits(self.store, self.peers, claims.JUST_EDITED_SECONDS):
            if target := wanted.get((edit.repo, edit.path)):
                yield edit, target

    def _worded(self, opening: str, rows: list[tuple[Claim | Edit, Target]], advice: str) -> str:
        from clew.bridge import wording

        words = wording.Wording(self.here, self.store)
        lines = [
            words.claim(row, self.peers[row.agent], root)
            if isinstance(row, Claim)
            else words.edit(row, self.peers[row.agent], root)
            for row, root in dict.fromkeys((row, target.root) for row, target in rows)
        ]
        return f"clew: {opening} {wording.AS_DATA}\n{wording.fenced(wording.at_most(SHOWN, lines))}\n{advice}"
