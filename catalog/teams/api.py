"""`teams/…`, and the org's schema of a team.yml."""

from base64 import b64decode, b64encode
from typing import Any
from uuid import UUID

from drf_spectacular.utils import extend_schema
from rest_framework.fields import JSONField
from rest_framework.request import Request
from rest_framework.response import Response

from catalog.agents import queries as agent_queries
from catalog.agents.serializers import ManifestVerdict
from catalog.refusals import ProblemsError, within_limits
from catalog.teams import actions, bodies, queries, serializers
from catalog.teams.lookups import check_in
from catalog.teams.models import TeamVersion
from catalog.teams.releases import Release, name_draft
from catalog.teams.serializers import describe
from cliq.core.builtins import BUILTIN_SCOPE
from cliq.core.shapes import Schema
from cliq.core.teams import Bundle, BundleError, Source, TeamRef
from cliq.core.teams.diff import compare_bundles
from cliq.core.teams.schema import team_schema
from hub.access.actors import Access
from hub.access.permissions import Permission
from hub.api.bodies import OrgBody
from hub.api.endpoints import BEARER_OR_BROWSER, Call, actor_of, endpoint, route
from hub.api.schema import error_responses
from hub.api.serializers import flag
from hub.common.errors import ForbiddenError, InvalidError
from hub.orgs.models import Org


@endpoint(serializers.PublishedTeam())
def publish(call: Call, body: bodies.TeamSubmission) -> dict[str, Any]:
    """Publish a version of a team

    If the files are those of the latest version, nothing is made, and the reply names that version
    with `unchanged`. Otherwise a number that has been used is refused with 409.
    """
    try:
        draft = _draft(body)
    except BundleError as error:
        raise ProblemsError("invalid_team", [error.problem]) from None
    if draft.ref.scope == BUILTIN_SCOPE:
        raise ForbiddenError(f"`@{BUILTIN_SCOPE}` holds only the built-in teams.")
    permission, slug = Permission.PUBLISH_TEAMS, draft.ref.scope or None
    org_id = body.org_id
    access = call.actor.authorize(permission, org_id=org_id, slug=None if org_id else slug)
    release = _release(body, access.org, draft)
    impact = {"breaks": release.breaks}
    version, is_new = actions.publish_team(access, release, changelog=body.changelog)
    return {
        "id": version.team.id,
        "name": version.team.name,
        "scope": version.team.scope,
        "status": "published",
        "version": version.version,
        "version_id": version.id,
        "unchanged": not is_new,
        "problems": release.problems,
        "impact": impact,
    }


@endpoint(ManifestVerdict())
def validate(call: Call, body: bodies.TeamSubmission) -> dict[str, Any]:
    """Check a team, and store nothing"""
    try:
        draft = _draft(body)
    except BundleError as error:
        return {"valid": False, "problems": [error.problem], "impact": {"breaks": []}}
    release = _release(body, _authorize(call, body, Permission.READ, draft.ref.scope).org, draft)
    checked = release.checked
    return {
        "valid": checked.valid,
        "problems": checked.problems,
        "impact": {"breaks": release.breaks},
    }


@endpoint(serializers.TeamList())
def get(call: Call, body: bodies.TeamFilter) -> dict[str, Any]:
    """List the org's and the built-in teams"""
    scope = body.scope.removeprefix("@")
    org = _authorize(call, body, Permission.READ, scope).org
    page = body.page_of(queries.teams_of(org, scope=scope, query=body.query, tag=body.tag))
    return {
        "teams": [describe(team, team.latest, team.latest) for team in page.items if team.latest],
        **{name: getattr(page, name) for name in ("total", "limit", "offset", "next_cursor")},
    }


@endpoint(serializers.TeamDetails())
def get_by_id(call: Call, body: bodies.WhichVersion) -> dict[str, Any]:
    """Get one version of a team, by default the latest"""
    access, version = _version(call, body, Permission.READ, body.version)
    history, bundle = list(queries.history_of(version.team)), version.source.bundle
    checked = check_in(access.org, version.source)
    return {
        **describe(version.team, version, history[0] if history else version),
        "version": version.version,
        "version_id": version.id,
        "versions": history,
        "workflow": checked.workflow,
        "inputs": checked.definition.get("inputs") or [],
        "run_inputs": checked.inputs,
        "roles": [{"name": name, "content_md": text} for name, text in bundle.roles.items()],
        "readme": bundle.readme,
        "raw_manifest": bundle.manifest,
        "problems": checked.problems,
    }


@endpoint(serializers.TeamHistory())
def get_versions(call: Call, body: bodies.WhichTeam) -> dict[str, Any]:
    """List a team's versions"""
    _, named = _version(call, body, Permission.READ)
    team, history = named.team, list(queries.history_of(named.team))
    latest = history[0] if history else named
    return {"name": team.name, "scope": team.scope, "version": latest.version, "versions": history}


@endpoint(serializers.TeamDownload())
def download(call: Call, body: bodies.WhichVersion) -> dict[str, Any]:
    """Get a version's files as a zip"""
    _, version = _version(call, body, Permission.READ, body.version)
    return {
        "filename": version.filename,
        "data_base64": b64encode(version.source.bundle.to_zip()).decode(),
        "rules_version": version.rules_version,
        "version": version.version,
        "version_id": version.id,
    }


@endpoint(serializers.TeamDiff())
def diff(call: Call, body: bodies.TeamVersionPair) -> dict[str, Any]:
    """Compare the files of two versions"""
    access, ref = _team(call, body, Permission.READ)
    old = queries.get_version(access.org, ref, body.from_version)
    new = queries.get_version(access.org, ref, body.to_version)
    return {"files": compare_bundles(old.source.bundle, new.source.bundle)}


@endpoint(serializers.Withdrawn())
def delete_version(call: Call, body: bodies.Withdrawal) -> dict[str, Any]:
    """Withdraw a version

    Its number stays used. If another team needs it, that is 409 unless `force` is set.
    """
    access, version = _version(call, body, Permission.PUBLISH_TEAMS, body.version)
    actions.withdraw_version(access, version, force=body.force)
    return {"withdrawn": True, "version": version.version}


@endpoint(flag("deleted"))
def delete(call: Call, body: bodies.TeamDeletion) -> dict[str, bool]:
    """Delete a team with all its versions

    If another team needs it, that is 409 unless `force` is set.
    """
    access, ref = _team(call, body, Permission.PUBLISH_TEAMS)
    if body.version or _pin(ref):
        message = "This deletes every version. To withdraw one, use `teams/delete_version`."
        raise InvalidError(message, field="name" if _pin(ref) else "version")
    actions.delete_team(access, queries.get_team(access.org, ref), force=body.force)
    return {"deleted": True}


@endpoint(JSONField())
def get_schema(call: Call, body: OrgBody) -> Schema:
    """Get the org's team.schema.json, in the usual envelope"""
    return _schema_of(call.authorize(Permission.READ).org)


@extend_schema(responses={200: {"type": "object"}, **error_responses()}, tags=["teams"])
@route("GET", BEARER_OR_BROWSER)
def schema(request: Request, slug: str) -> Response:
    """Get the JSON Schema of a team.yml with this org's agents, for editors"""
    return Response(_schema_of(actor_of(request).authorize(Permission.READ, slug=slug).org))


def _schema_of(org: Org) -> Schema:
    return team_schema([each.spec for each in agent_queries.latest_versions(org)])


def _draft(body: bodies.TeamSubmission) -> Source:
    if (body.files is not None) == bool(body.data_base64):
        raise InvalidError("Send the bundle as either `files` or `data_base64`.", field="files")
    with within_limits():
        if body.files is not None:
            bundle = Bundle.from_files(body.files)
        else:
            bundle = Bundle.from_zip(_decoded(body.data_base64))
    return name_draft(bundle, name=body.name, scope=body.scope, version=body.version)


def _decoded(text: str) -> bytes:
    try:
        return b64decode("".join(text.split()), validate=True)
    except ValueError:
        raise InvalidError("`data_base64` is not base64.", field="data_base64") from None


def _release(body: bodies.TeamSubmission, org: Org, draft: Source) -> Release:
    return Release.of(org, draft, "" if body.version else body.bump, is_numbered=bool(body.version))


def _authorize(call: Call, body: OrgBody, permission: Permission, scope: str) -> Access:
    """For someone in several orgs, a scope says which."""
    if not body.org_id and len(call.actor.accesses) > 1 and scope not in ("", BUILTIN_SCOPE):
        return call.actor.authorize(permission, slug=scope)
    return call.authorize(permission)


def _team(
    call: Call, body: bodies.WhichTeam, permission: Permission
) -> tuple[Access, TeamRef | UUID]:
    if body.team_id:
        return call.authorize(permission), body.team_id
    named = TeamRef.parse(body.name)
    scope = named.scope if named else body.scope.removeprefix("@")
    access = _authorize(call, body, permission, scope)
    if not body.name:
        raise InvalidError("Say which team, by `team_id` or `name`.", field="name")
    label = f"@{scope}/{body.name}" if scope and body.name[0] != "@" else body.name
    return access, queries.ref_of(access.org, label)


def _version(
    call: Call, body: bodies.WhichTeam, permission: Permission, version: str = ""
) -> tuple[Access, TeamVersion]:
    access, ref = _team(call, body, permission)
    if version and _pin(ref) not in (None, version):
        raise InvalidError("`name` and `version` name different versions.", field="version")
    return access, queries.get_version(access.org, ref, version)


def _pin(ref: TeamRef | UUID) -> str | None:
    return ref.version if isinstance(ref, TeamRef) else None
