"""Publishing, withdrawing and deleting teams."""

import json

from django.db import transaction
from django.utils import timezone

from catalog.approvals.recording import note_removal, note_stored
from catalog.refusals import ProblemsError
from catalog.teams.impact import change_after_analysis
from catalog.teams.models import SECRET_MARK, Need, Team, TeamVersion
from catalog.teams.queries import TAG_MARK, history_of
from catalog.teams.releases import Release
from catalog.teams.removal import Removal
from cliq.core.problems import errors_in
from cliq.core.teams import CheckedTeam, Source
from cliq.core.versions import rank
from hub.access.actors import Access
from hub.access.permissions import Permission
from hub.audit import actions as audit
from hub.audit.models import AuditAction
from hub.common.errors import ConflictError, ForbiddenError, NotFoundError
from hub.orgs.models import Org


def publish_team(
    access: Access, release: Release, *, changelog: str = ""
) -> tuple[TeamVersion, bool]:
    """The version that holds these files, and whether it was made now."""
    access.require(Permission.PUBLISH_TEAMS)
    if release.twin:
        return release.twin, False
    if errors_in(release.problems):
        raise ProblemsError("invalid_team", release.problems)
    with transaction.atomic():
        teams = Team.objects.select_for_update()
        team, _ = teams.get_or_create(org=access.org, name=release.source.ref.name)
        # Again under the lock: two bumps at once get two numbers, or one if their files are equal.
        now = Release.of(access.org, release.source, release.bump, is_numbered=release.is_numbered)
        if now.twin:
            return now.twin, False
        require_unused(access.org, now.source)
        version = TeamVersion(team=team, changelog=changelog, published_by=access.actor.label)
        version.credit(access.actor)
        store_version(version, now.source, release.checked)
        note_stored(access, version)
        audit.record(access, AuditAction.TEAM_PUBLISH, version)
    return version, True


def require_unused(org: Org, source: Source) -> None:
    ref = source.ref
    used = TeamVersion.objects.filter(team__org=org, team__name=ref.name, version=ref.version)
    for withdrawn_at in used.values_list("withdrawn_at", flat=True):
        state = (
            "was withdrawn, and its number stays used" if withdrawn_at else "is already published"
        )
        raise ConflictError(f"`{ref}` {state}. Raise the version.", field="version")


def require_removable(team: Team) -> None:
    if team.is_builtin:
        raise ForbiddenError(f"`{team}` is built in, and cannot be withdrawn or deleted.")


def withdraw_version(access: Access, version: TeamVersion, *, force: bool = False) -> None:
    """Its files go and its number stays used. Past runs keep their own plan."""
    access.require(Permission.PUBLISH_TEAMS)
    team = version.team
    require_removable(team)

    def analyse() -> None:
        if not force:
            Removal(access.org, team, version).require_harmless()

    def withdraw(_: None) -> None:
        standing = team.versions.filter(id=version.id, withdrawn_at=None)
        note_removal(access, standing, retires=True)
        if not standing.update(withdrawn_at=timezone.now(), files_json="{}"):
            raise NotFoundError(f"`{version}` is no longer published.")
        version.needs.all().delete()
        _update_latest(team)
        audit.record(access, AuditAction.TEAM_WITHDRAW, version)

    change_after_analysis(access.org, [str(team)], analyse, withdraw)


@transaction.atomic
def delete_team(access: Access, team: Team, *, force: bool = False) -> None:
    """With every version, which frees their numbers."""
    access.require(Permission.PUBLISH_TEAMS)
    require_removable(team)
    if not Team.objects.select_for_update().filter(id=team.id).exists():
        raise NotFoundError(f"`{team}` is no longer there.")
    _require_no_closed_trigger(access, team)
    if not force:
        Removal(access.org, team).require_harmless()
    audit.record(access, AuditAction.TEAM_DELETE, team)
    note_removal(access, team.versions.filter(withdrawn_at=None), retires=False)
    team.versions.only("id").delete()
    team.delete()


def store_version(version: TeamVersion, source: Source, checked: CheckedTeam) -> None:
    """Call it in a transaction that holds the team's row."""
    about = checked.team
    version.version = source.ref.version or ""
    version.rank = rank(version.version)
    version.files_json = json.dumps(source.bundle.files, ensure_ascii=False)
    version.rules_version = source.rules_version
    version.description, version.tags = about.description, list(about.tags)
    version.phase_count = len(about.by_name)
    tags = "".join(f"{TAG_MARK}{tag}" for tag in about.tags)
    version.search_text = f"{version.team}\n{about.description}{tags}\n".casefold()
    version.save()
    agents = {(ref.key, ref.version) for ref in checked.agent_needs}
    teams = {(str(ref.unpinned), ref.version) for ref in source.team_refs}
    secrets = {(SECRET_MARK + name, None) for name in checked.own_secrets}
    Need.objects.bulk_create(
        Need(org=version.team.org, version=version, name=name, pin=pin or "")
        for name, pin in agents | teams | secrets
    )
    _update_latest(version.team)


def _update_latest(team: Team) -> None:
    team.latest, team.updated_at = history_of(team).first(), timezone.now()
    team.save(update_fields=["latest", "updated_at"])


def _require_no_closed_trigger(access: Access, team: Team) -> None:
    """A team's triggers go with it. The refusal says nothing of a private realm's."""
    realms = list(access.closed_realms.filter(triggers__team=team))
    if shown := next((realm for realm in realms if not realm.is_private), None):
        raise ForbiddenError(
            f"Deleting `{team}` would delete a trigger in the realm `{shown}`, "
            "which you may not use. Ask an admin."
        )
    if realms:
        raise ForbiddenError(f"You may not delete `{team}`. Ask an admin.")
