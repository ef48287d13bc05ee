"""What a run asks of its workspace, and which runs can be in one together."""

from collections.abc import Iterable, Iterator
from itertools import chain
from uuid import UUID

from cliq.core.branches import is_ref
from cliq.core.problems import Problem
from cliq.core.wording import quote
from cliq.protocol.features import Feature
from cliq.protocol.inventory import Inventory
from runs.dispatch.needs import Needs


class Occupancy:
    """A workspace holds one run, or any number that each have a worktree."""

    def __init__(self, holders: Iterable[tuple[UUID | None, str, bool]]) -> None:
        """`holders` is read only if some run names a workspace."""
        self._holders, self._added = holders, list[tuple[UUID, str, bool]]()

    def add(self, daemon_id: UUID, workspace: str, worktree: bool) -> None:
        self._added.append((daemon_id, workspace, worktree))

    def closed_to(self, workspace: str, worktree: bool) -> set[UUID]:
        """The daemons on which that workspace has no room for such a run."""
        if not workspace:
            return set()
        return {
            daemon_id
            for daemon_id, held, in_worktree in chain(self._holders, self._added)
            if daemon_id and held == workspace and not (worktree and in_worktree)
        }


def order_problems(needs: Needs, workspace: str, worktree: bool, ref: str) -> Iterator[Problem]:
    """Those that no daemon could make up for."""
    if Feature.WORKTREE in needs.features and not workspace:
        phase = needs.features[Feature.WORKTREE]
        who = f"The map {quote(phase)} gives each item a worktree, which" if phase else "A worktree"
        message = f"{who} needs a workspace that is a git repository."
        hint = "Name one that a daemon offers."
        yield Problem(
            "error", "workspace_required", message, "workspace", phase=phase or None, hint=hint
        )
    if ref and not is_ref(ref):
        message = f"{quote(ref)} is not the name of a branch or a tag, or the id of a commit."
        yield Problem("error", "ref_invalid", message, "ref")
    elif ref and not worktree:
        message = "Only a run with a worktree of its own can start from a ref."
        yield Problem("error", "worktree_required", message, "ref", hint="Ask for a worktree too.")


def daemon_problems(needs: Needs, workspace: str, inventory: Inventory) -> Iterator[Problem]:
    if workspace not in inventory.workspaces:
        message = f"It offers no workspace {quote(workspace)}."
        hint = "Start it with `--workspace NAME=PATH`."
        yield Problem("error", "workspace_missing", message, "workspace", hint=hint)
    elif Feature.WORKTREE in needs.features and inventory.lacks_repository(workspace):
        message = f"Its workspace {quote(workspace)} is not a git repository with a commit."
        hint = "Offer a clone, on a machine that has git."
        yield Problem("error", "workspace_not_repository", message, "workspace", hint=hint)
