"""Registering and removing agents."""

import json
from dataclasses import dataclass, replace
from enum import StrEnum, auto
from functools import partial
from typing import Any
from uuid import uuid4

from django.db import transaction
from django.db.models import Q
from django.utils import timezone

from catalog.agents import queries
from catalog.agents.models import Agent, AgentVersion, Listed
from catalog.approvals.recording import note_removal, note_stored
from catalog.refusals import ProblemsError, within_limits
from catalog.settings.history.models import SettingChange
from catalog.settings.models import SettingValue
from catalog.teams.handoffs import follow_handoffs
from catalog.teams.impact import Break, broken_by_agent, change_after_analysis
from catalog.teams.removal import Removal
from cliq.core.formats import DEFAULT_FORMAT, FORMATS, CheckedManifest, Submission, check
from cliq.core.problems import Problem
from cliq.core.settings.resolution import resolve
from cliq.core.spec import AgentSpec
from cliq.core.versions import next_patch, rank
from cliq.core.wording import listing
from hub.access.actors import Access
from hub.access.permissions import Permission
from hub.audit import actions as audit
from hub.audit.models import AuditAction
from hub.common.errors import ConflictError, ForbiddenError, InvalidError
from hub.common.sql import insert, insert_unless_taken
from hub.orgs.models import Org

IN_USE = "agent/in_use"


class Outcome(StrEnum):
    CREATED = auto()
    OVERWRITTEN = auto()
    UNCHANGED = auto()


@dataclass(frozen=True)
class Registration:
    version: AgentVersion
    outcome: Outcome
    problems: list[Problem]
    breaks: list[Break]


@dataclass(frozen=True)
class Forecast:
    """What registering would do. Without an outcome, it would be refused."""

    outcome: Outcome | None
    existing: AgentVersion | None = None
    conflict: str = ""


def check_agent(submission: Submission, format: str | None = None) -> CheckedManifest:
    """Without a format, in the one that the manifest looks like."""
    with within_limits("manifest"):
        return check(submission, format)


def spec_if_registered(org: Org, checked: CheckedManifest) -> AgentSpec | None:
    """The spec, with the version that it would get now if it has none of its own."""
    spec = checked.spec
    if spec is None or spec.version:
        return spec
    latest = queries.find_version(org, spec.name)
    own = latest if latest and not latest.agent.is_builtin else None
    return replace(spec, version=_version_after(own, checked))


def forecast(org: Org, checked: CheckedManifest, *, force: bool) -> Forecast:
    spec = spec_if_registered(org, checked)
    agent = org.agents.filter(key=spec.key).first() if spec else None
    if spec is None or agent is None:
        return Forecast(Outcome.CREATED)
    try:
        existing, outcome = _place(agent, spec, checked, force)
    except ConflictError as conflict:
        return Forecast(None, conflict=conflict.message)
    return Forecast(outcome, existing)


def register_agent(
    access: Access, checked: CheckedManifest, *, force: bool = False, fail_on_break: bool = False
) -> Registration:
    """Store a version. Sending the same manifest again changes nothing; another needs `force`."""
    access.require(Permission.REGISTER_AGENTS)
    analyse = partial(analyse_registration, access.org, checked, fail_on_break=fail_on_break)
    store = partial(store_registration, access, checked, force=force)
    if fail_on_break and checked.spec:
        return change_after_analysis(access.org, [checked.spec.key], analyse, store)
    return store(analyse())


def analyse_registration(
    org: Org, checked: CheckedManifest, *, fail_on_break: bool = False
) -> list[Break]:
    """Refuse what cannot be registered, and give the teams that it would break."""
    if not checked.is_valid:
        raise ProblemsError("invalid_manifest", checked.problems)
    expected = spec_if_registered(org, checked)
    if expected is None:
        message = f"This is a {checked.kind}. Register the agent's manifest instead."
        raise InvalidError(message, field="manifest")
    if not expected.name:
        raise InvalidError("The manifest does not name the agent, so give it a name.", field="name")
    breaks = broken_by_agent(org, expected)
    if breaks and fail_on_break:
        teams = listing((str(each.version.team) for each in breaks), "and")
        raise ConflictError(
            f"`{expected.name}@{expected.version}` would break {teams}.",
            details={"impact": {"breaks": [each.as_dict() for each in breaks]}},
        )
    return breaks


@transaction.atomic
def store_registration(
    access: Access, checked: CheckedManifest, breaks: list[Break], *, force: bool
) -> Registration:
    """After `analyse_registration`."""
    access.require(Permission.REGISTER_AGENTS)
    assert checked.spec
    version, outcome = store_version(access, checked, checked.spec, force=force)
    if outcome is not Outcome.UNCHANGED:
        note_stored(access, version)
        if checked.spec.may_hand_off:
            follow_handoffs(access.org, checked.spec.key)
        is_new = outcome is Outcome.CREATED
        action = AuditAction.AGENT_REGISTER if is_new else AuditAction.AGENT_OVERWRITE
        provenance = {key: checked.origin.get(key) for key in ("source", "commit")}
        audit.record(access, action, version, **{k: v for k, v in provenance.items() if v})
    return Registration(version, outcome, checked.problems, breaks)


def require_removable(agent: Agent) -> None:
    if agent.is_builtin:
        raise ForbiddenError(f"`{agent.name}` is built in, and cannot be removed.")


def remove_agent(
    access: Access, agent: Agent, only: AgentVersion | None = None, *, force: bool = False
) -> bool:
    """Remove one version, or all, unless a team needs it. False if someone else got there first."""
    access.require(Permission.REGISTER_AGENTS)
    require_removable(agent)
    versions = agent.versions.filter(id=only.id) if only else agent.versions.all()

    def analyse() -> list[str]:
        removed = list(versions.values_list("version", flat=True))
        if removed and not force:
            Removal(access.org, agent, only).require_harmless(IN_USE)
        return removed

    def remove(removed: list[str]) -> bool:
        if removed:
            note_removal(access, versions.all(), retires=only is not None)
            versions.only("id").delete()
            update_latest(access, agent)
            if agent.format != DEFAULT_FORMAT:  # only those can have handoffs
                follow_handoffs(access.org, agent.key)
        for version in removed:
            audit.record(access, AuditAction.AGENT_REMOVE, f"{agent.name}@{version}")
        return bool(removed)

    return change_after_analysis(access.org, [agent.key], analyse, remove)


def store_version(
    access: Access | None, checked: CheckedManifest, spec: AgentSpec, *, force: bool
) -> tuple[AgentVersion, Outcome]:
    """Call it in a transaction: the lock on the agent's row orders concurrent writers.

    Without an access, it is a built-in.
    """
    org, by = (access.org, access.actor.label) if access else (None, "the Hub")
    listed = {
        "format": checked.format,
        "agent_type": spec.agent_type,
        "search_text": spec.search_text,
        "needs_settings": bool(resolve(spec).missing),
    }
    version_id = uuid4()  # a new agent can point at it at once, since keys are checked on commit
    new = Agent(
        org=org, key=spec.key, name=spec.name, is_builtin=not org, latest_id=version_id, **listed
    )
    agent = _add_or_lock(new)
    is_new = agent is new
    if not spec.version:
        spec = replace(spec, version=_version_after(None if is_new else agent.latest, checked))
    version, outcome = (None, Outcome.CREATED) if is_new else _place(agent, spec, checked, force)
    if version is None:
        version = AgentVersion(id=version_id, agent=agent, version=spec.version)
    elif outcome is Outcome.UNCHANGED:
        return version, outcome
    elif access:
        note_removal(access, [version], retires=True)
    if access:
        version.credit(access.actor)
    vars(version).update(listed)
    version.rank, version.description = rank(spec.version), spec.description
    version.origin, version.has_typed_settings = dict(checked.origin), True
    version.manifest_json = json.dumps(checked.manifest, ensure_ascii=False, separators=(",", ":"))
    version.registered_by, version.updated_at = by, timezone.now()
    if outcome is Outcome.CREATED:
        insert(version)
    else:
        version.save()
    if not is_new:
        update_latest(access, agent)
    return version, outcome


def update_latest(access: Access | None, agent: Agent) -> None:
    """Point an agent at its highest version, or delete it if it has none left."""
    latest = agent.versions.defer("manifest_json").order_by("-rank").first()
    if latest is None:
        agent.delete()
        return
    agent.latest = latest
    for field in Listed.COPIED:
        setattr(agent, field, getattr(latest, field))
    agent.save(update_fields=["latest", *Listed.COPIED])
    # A realm that is closed to this actor follows when it approves the version.
    mark_secrets(latest, ~Q(realm__in=access.closed_realms) if access else Q())


def _add_or_lock(new: Agent) -> Agent:
    """The new agent, or else the one that has its name. That may be removed before it is locked."""
    while not insert_unless_taken(new):
        if agent := Agent.objects.select_for_update().filter(org=new.org_id, key=new.key).first():
            return agent
    return new


def _place(
    agent: Agent, spec: AgentSpec, checked: CheckedManifest, force: bool
) -> tuple[AgentVersion | None, Outcome]:
    """The version that holds this number already, and what storing would do. Or a conflict."""
    if agent.name != spec.name:
        raise ConflictError(
            f"There is already an agent `{agent.name}`, and names cannot differ only in case.",
            field="name",
        )
    if agent.format != checked.format and not force:
        raise ConflictError(
            f"`{agent.name}` is a {agent.format_label} agent, and this is "
            f"{FORMATS[checked.format].label}. Use another name, or change its format with force.",
            field="name",
        )
    version = agent.versions.filter(version=spec.version).first()
    if version is None:
        return None, Outcome.CREATED
    if _holds(version, checked) and not (force and version.origin != checked.origin):
        return version, Outcome.UNCHANGED
    if force:
        return version, Outcome.OVERWRITTEN
    raise ConflictError(
        f"`{version}` is already registered with a different manifest. "
        "Raise the version, or overwrite it with force.",
        field="version",
    )


def mark_secrets(latest: AgentVersion, levels: Q) -> None:
    """All versions share the values, so no page or run of an older one may take these as plain."""
    agent = latest.agent
    if keys := [setting.key for setting in latest.spec.settings if setting.secret]:
        own = Agent.objects.filter(key=agent.key, is_builtin=False)
        orgs = ~Q(org__in=own.values("org")) if agent.is_builtin else Q(org=agent.org_id)
        theirs = Q(orgs, levels, agent=agent.key, key__in=keys)
        SettingValue.objects.filter(theirs, is_secret=False).update(is_secret=True)
        SettingChange.objects.filter(theirs).delete()


def _version_after(latest: AgentVersion | None, checked: CheckedManifest) -> str:
    if latest and _holds(latest, checked):
        return latest.version
    return next_patch(latest.version if latest else None)


def _holds(version: AgentVersion, checked: CheckedManifest) -> bool:
    return _canonical(version.manifest) == _canonical(checked.manifest)


def _canonical(manifest: Any) -> str:
    # Compared as text, because in Python `true` equals `1`.
    return json.dumps(manifest, sort_keys=True)
