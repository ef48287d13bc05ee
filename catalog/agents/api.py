"""`agents/…`."""

from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework.fields import BooleanField, CharField

from catalog.agents import actions, bodies, queries, serializers
from catalog.agents.details import versions_and_users
from catalog.agents.listing import VersionFilter, list_versions
from catalog.agents.models import AgentVersion
from catalog.agents.serializers import describe
from catalog.teams.impact import broken_by_agent
from cliq.core.diff import compare
from cliq.core.formats import CheckedManifest, Submission, Text, cendriix
from hub.access.permissions import Permission
from hub.api.bodies import OrgBody
from hub.api.endpoints import Call, Result, endpoint, query_of
from hub.common.errors import InvalidError, NotFoundError
from hub.common.paging import DEFAULT_LIMIT
from hub.orgs.models import Org


@endpoint(serializers.RegisteredAgent(), statuses=[201, 200])
def register(call: Call, body: bodies.Submission) -> Result:
    """Register a version of an agent

    201 for a new version. 200 for an identical manifest, or one overwritten with `force`.
    """
    access = call.authorize(Permission.REGISTER_AGENTS)
    done = actions.register_agent(
        access, _check(body), force=body.force, fail_on_break=body.fail_on_break
    )
    return _registered(done)


@extend_schema(operation_id="agents_register_cendriix")
@endpoint(serializers.RegisteredAgent(), statuses=[201, 200])
def register_cendriix(call: Call, body: bodies.CendriixAgent) -> Result:
    """Register a Cendriix agent, as its own API does

    It answers as `agents/register` does. `org_id` may be in the query instead.
    """
    org_id = body.org_id or query_of(call.request, OrgBody).org_id
    access = call.actor.authorize(Permission.REGISTER_AGENTS, org_id=org_id)
    checked = actions.check_agent(Submission(body.definition), cendriix.FORMAT.name)
    return _registered(actions.register_agent(access, checked, force=body.force))


@endpoint(serializers.ManifestVerdict())
def validate(call: Call, body: bodies.Submission) -> dict[str, Any]:
    """Check a manifest, and store nothing"""
    org, checked = call.authorize(Permission.READ).org, _check(body)
    spec = actions.spec_if_registered(org, checked)
    breaks = broken_by_agent(org, spec) if spec else []
    return {"valid": checked.is_valid, "problems": checked.problems, "impact": {"breaks": breaks}}


@endpoint(
    serializers.AgentRows(),
    extra={"next_cursor": CharField(required=False, allow_null=True)},
)
def get(call: Call, body: bodies.AgentFilter) -> Result:
    """List the org's and the built-in agents, a row for each version

    All rows, unless `limit` or `cursor` is sent.
    """
    rows, next_cursor = list_versions(
        call.authorize(Permission.READ).org,
        VersionFilter(body.query, body.names, body.agent_type, body.format, body.latest_only),
        include_manifest=body.include_manifest,
        limit=body.limit or (None if body.cursor is None else DEFAULT_LIMIT),
        cursor=body.cursor,
    )
    return Result(rows, extra={"next_cursor": next_cursor})


@endpoint(serializers.AgentDetails())
def get_details(call: Call, body: bodies.AgentRef) -> dict[str, Any]:
    """Get one version of an agent, by default the latest"""
    org = call.authorize(Permission.READ).org
    version = require_version(body, org)
    versions, users = versions_and_users(org, version)
    return {**describe(version), "origin": version.origin, "versions": versions, "used_by": users}


@endpoint(BooleanField(help_text="False if nothing matched."))
def deregister(call: Call, body: bodies.AgentRemoval) -> bool:
    """Remove one version of an agent, by default all

    If a team needs it, that is 409 `agent/in_use` unless `force` is set.
    """
    access = call.authorize(Permission.REGISTER_AGENTS)
    version = _find_version(body, access.org)
    if version is None:
        return False
    only = version if body.id or body.version else None
    return actions.remove_agent(access, version.agent, only, force=body.force)


@endpoint(serializers.Changes())
def diff(call: Call, body: bodies.VersionPair) -> dict[str, Any]:
    """List what changed between two versions, and what of it is breaking"""
    org, name = call.authorize(Permission.READ).org, body.name
    old = queries.get_version(org, name, body.from_version)
    new = queries.get_version(org, name, body.to_version)
    return {"changes": compare(old.spec, new.spec)}


def require_version(body: bodies.AgentRef, org: Org) -> AgentVersion:
    """The version that the body names, by `id` or by `name` and perhaps `version`."""
    version = _find_version(body, org)
    if version is None:
        raise NotFoundError(f"{org.slug} has no such agent, or no such version of it.")
    return version


def _find_version(body: bodies.AgentRef, org: Org) -> AgentVersion | None:
    if body.id:
        return queries.find_version_by_id(org, body.id)
    if body.name:
        return queries.find_version(org, body.name, body.version)
    raise InvalidError("Say which agent, by `id` or `name`.", field="name")


def _check(body: bodies.Submission) -> CheckedManifest:
    companions = {role: Text(role, text) for role, text in body.companions.items()}
    submission = Submission(body.manifest, body.file, body.overrides, companions)
    return actions.check_agent(submission, body.format)


def _registered(done: actions.Registration) -> Result:
    return Result(
        {
            **describe(done.version),
            "outcome": done.outcome,
            "problems": done.problems,
            "impact": {"breaks": done.breaks},
        },
        status=201 if done.outcome is actions.Outcome.CREATED else 200,
    )
