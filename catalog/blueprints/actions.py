"""Installing and updating blueprints. Each is an agent, so the catalog does the storing."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from catalog.agents.actions import (
    Outcome,
    analyse_registration,
    spec_if_registered,
    store_registration,
)
from catalog.agents.models import AgentVersion
from catalog.agents.queries import find_version
from catalog.blueprints import queries
from catalog.blueprints.staging import Files, Staged, stage
from catalog.refusals import ProblemsError
from catalog.teams.impact import Break, change_after_analysis
from cliq.core.formats import CheckedManifest
from cliq.core.wording import quote
from hub.access.actors import Access
from hub.access.permissions import Permission
from hub.common.errors import InvalidError
from hub.orgs.models import Org


@dataclass(frozen=True)
class Installed:
    staged: Staged
    version: AgentVersion
    outcome: Outcome
    previous_checksum: str | None


@dataclass(frozen=True)
class _Analysis:
    staged: Staged
    before: AgentVersion | None
    force: bool
    breaks: list[Break]


def install(
    access: Access, staged: Sequence[Staged], *, force: bool | None = None
) -> list[Installed]:
    """Install all of them or none.

    Unless `force` says otherwise, a version is replaced only by another copy from its own source.
    """
    access.require(Permission.REGISTER_AGENTS)
    if not all(each.checked.is_valid for each in staged):
        raise ProblemsError(
            "invalid_manifest", [p for each in staged for p in each.checked.problems]
        )
    for name, count in Counter(each.blueprint.id.lower() for each in staged).items():
        if count > 1:
            raise InvalidError(f"{count} of the blueprints have the id {quote(name)}.")
    # In one order, so that two installs cannot each wait for a lock that the other holds.
    ordered = sorted(staged, key=lambda each: each.blueprint.id.lower())
    return change_after_analysis(
        access.org,
        [each.checked.spec.key for each in ordered if each.checked.spec],
        lambda: [_analyse(access.org, each, force) for each in ordered],
        lambda analyses: [_install(access, each) for each in analyses],
    )


def update(access: Access, current: AgentVersion, files: Files | None = None) -> Installed:
    """Install a blueprint again, from these files or else from its repository."""
    access.require(Permission.REGISTER_AGENTS)
    if files is None and current.origin.get("source_kind") != "git":
        message = f"`{current.agent}` was installed from a folder, so send its files again."
        raise InvalidError(message, field="files")
    scope = current.origin.get("scope", "workspace")
    staged = stage(files or queries.revision_of(current), scope)
    own_id = current.outline.id
    # If none has the id, a lone one whose AGENT.md is broken is the likely one, and says why.
    chosen = [each for each in staged if each.blueprint.id == own_id] or [
        each for each in staged if not each.blueprint.id
    ]
    if not chosen:
        raise InvalidError(f"The source no longer has the blueprint {quote(own_id)}.")
    return install(access, [_named(each, current.agent.name) for each in chosen], force=True)[0]


def _named(staged: Staged, name: str) -> Staged:
    """Keep the name that a blueprint was registered under, if that is not its id."""
    checked = staged.checked
    if checked.spec is None or checked.spec.name == name:
        return staged
    spec, manifest = replace(checked.spec, name=name), {"name": name, **checked.manifest}
    return replace(staged, checked=replace(checked, spec=spec, manifest=manifest))


def _analyse(org: Org, staged: Staged, force: bool | None) -> _Analysis:
    checked = staged.checked
    before = _predecessor(org, checked)
    if force is None:
        force = before is not None and _repository(before.origin) == _repository(checked.origin)
    breaks = analyse_registration(org, checked, fail_on_break=not force)
    return _Analysis(staged, before, force, breaks)


def _install(access: Access, found: _Analysis) -> Installed:
    done = store_registration(access, found.staged.checked, found.breaks, force=found.force)
    previous = found.before.manifest["checksum"] if found.before else None
    return Installed(found.staged, done.version, done.outcome, previous)


def _predecessor(org: Org, checked: CheckedManifest) -> AgentVersion | None:
    """The snapshot that this one would overwrite, or for a new version, the last one installed."""
    if (spec := spec_if_registered(org, checked)) is None:
        return None
    found = find_version(org, spec.name, spec.version) or queries.find_installed(org, spec.name)
    return found if found and found.format == checked.format else None


def _repository(origin: Mapping[str, str]) -> str:
    return origin["source"] if origin.get("source_kind") == "git" else ""
