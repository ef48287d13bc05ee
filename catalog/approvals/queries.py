"""Whether a version is approved for a realm, and on what ground."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from copy import copy
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property

from django.db.models import Q, QuerySet

from catalog.agents.models import AgentVersion
from catalog.approvals.models import Approval
from catalog.approvals.subjects import Subject, Version, authorship_of, files_of
from catalog.teams.models import TeamVersion
from cliq.core.teams import Bundle
from cliq.core.teams.diff import FileDiff, compare_bundles
from cliq.core.versions import rank
from hub.access.actors import Access, Actor
from hub.access.permissions import Permission
from hub.orgs.models import Realm

_MOST_SEARCHED = 50  # versions, for the last one that is approved


@dataclass(frozen=True)
class Standing:
    subject: Subject
    row: Version | None  # None if the catalog no longer has this content
    is_approved: bool
    reason: str


class Ledger:
    """A realm's approvals of some names. It judges as if the realm were restricted."""

    def __init__(self, realm: Realm, names: Collection[str]) -> None:
        self._realm = realm
        self._approvals = defaultdict[str, list[Approval]](list)
        self._insiders: dict[object, bool] = {}
        for approval in realm.approvals.filter(name__in=names):
            self._approvals[approval.name].append(approval)

    def standing(self, row: Version) -> Standing:
        """For a new run."""
        subject = Subject.of(row)
        approval = self.approval_of(subject)
        if approval and approval.is_retired and not approval.is_withdrawn:
            approval = None
        found = self._judge(subject, row, approval)
        since = approval.decided_at if approval else authorship_of(row)[1]
        if found.is_approved and (gone := self._replaced(subject, row, since)):
            reason = f"It stands in for `{gone}`, which someone outside the realm took away."
            return Standing(subject, row, False, reason)
        return found

    def standing_in_plan(self, subject: Subject, row: Version | None) -> Standing:
        """For a run that has its own copy, and so cannot fall to another version."""
        return self._judge(subject, row, self.approval_of(subject))

    def approval_of(self, subject: Subject) -> Approval | None:
        same = (each for each in self._approvals[subject.name] if each.version == subject.version)
        return next((each for each in same if each.digest == subject.digest), None)

    def _judge(self, subject: Subject, row: Version | None, approval: Approval | None) -> Standing:
        if approval and approval.is_withdrawn:
            return Standing(subject, row, False, f"{approval.decided_by} withdrew its approval.")
        if approval:
            return Standing(subject, row, True, f"It is approved by {approval.decided_by}.")
        if row is None:
            return Standing(subject, row, False, "The catalog no longer has it as it was.")
        if not row.needs_approval:
            return Standing(subject, row, True, "It is built in, or older than approvals.")
        is_approved = self._is_by_insider(row)
        verb = "published" if subject.is_team else "registered"
        may = "may" if is_approved else "may not"
        reason = f"It was {verb} by {authorship_of(row)[0]}, who {may} use the realm."
        return Standing(subject, row, is_approved, reason)

    def _replaced(self, subject: Subject, row: Version, since: datetime) -> Approval | None:
        """What the realm would be running, had an outsider not removed or overwritten it."""
        for other in self._approvals[subject.name]:
            if other.is_withdrawn or other.removed_at is None or other.removed_at < since:
                continue
            is_overwritten = other.version == subject.version and other.digest != subject.digest
            if is_overwritten or (row.is_latest and other.rank > rank(subject.version)):
                return other
        return None

    def _is_by_insider(self, row: Version) -> bool:
        author = row.author_id or row.author_token_id
        if author not in self._insiders:
            self._insiders[author] = is_insider(Actor(row.author, row.author_token), self._realm)
        return self._insiders[author]


def is_insider(actor: Actor, realm: Realm) -> bool:
    """Whether they may run teams in the realm now, and still could if it were restricted."""
    token, user = actor.token, actor.user
    if (token and (token.revoked_at or token.is_expired)) or (user and not user.is_active):
        return False
    restricted = copy(realm)
    restricted.is_restricted = True
    return any(
        access.org.id == realm.org_id
        and access.has(Permission.RUN_TEAMS)
        and access.may_use(restricted)
        for access in actor.accesses
    )


def standings(
    realm: Realm, subjects: Collection[Subject], planned_at: datetime | None = None
) -> list[Standing]:
    """For a new run, or for one whose plan was made at that time."""
    ledger = Ledger(realm, {subject.name for subject in subjects})
    rows: dict[Subject, Version] = {}
    emptied: dict[str, Version] = {}
    for row in _versions(realm, subjects):
        if not (isinstance(row, TeamVersion) and row.withdrawn_at):
            rows[Subject.of(row)] = row
        elif planned_at and row.created_at <= planned_at:  # so the plan has what it held
            emptied[str(row)] = row
    return [
        ledger.standing(rows[subject])
        if subject in rows and not planned_at
        else ledger.standing_in_plan(subject, rows.get(subject) or emptied.get(str(subject)))
        for subject in subjects
    ]


def approvals_in(realm: Realm) -> QuerySet[Approval]:
    return realm.approvals.order_by("-decided_at", "-id")


class Proposal:
    """A version as someone sees it who is to approve it."""

    def __init__(self, access: Access, realm: Realm, row: Version) -> None:
        self.realm, self.row, self.subject = realm, row, Subject.of(row)
        self.may_decide = is_insider(access.actor, realm)
        self._ledger = Ledger(realm, [self.subject.name])
        self.standing = self._ledger.standing(row)

    @cached_property
    def baseline(self) -> Version | None:
        """The nearest other version that is approved: an earlier one, if there is any."""
        others = _named(self.realm, self.subject).exclude(id=self.row.id).order_by("-rank")
        earlier = others.filter(rank__lte=self.row.rank)[:_MOST_SEARCHED]
        later = others.filter(rank__gt=self.row.rank).reverse()[:_MOST_SEARCHED]
        rows = (row for some in (earlier, later) for row in some.iterator(chunk_size=5))
        return next((row for row in rows if self._ledger.standing(row).is_approved), None)

    @property
    def files(self) -> list[tuple[str, str]]:
        return sorted(files_of(self.row).files.items())

    @cached_property
    def diffs(self) -> list[FileDiff]:
        before = files_of(self.baseline) if self.baseline else Bundle({})
        return compare_bundles(before, files_of(self.row))


def _named(realm: Realm, subject: Subject) -> QuerySet[TeamVersion] | QuerySet[AgentVersion]:
    if not subject.is_team:
        return _agent_versions(realm, [subject.name])
    scope, _, name = subject.name.partition("/")
    owner = realm.org_id if scope == f"@{realm.org.slug}" else None
    return _team_versions(realm, [name]).filter(team__org=owner, withdrawn_at=None)


def _versions(realm: Realm, subjects: Collection[Subject]) -> Iterable[Version]:
    """Those that these subjects may be. An org's comes after a built-in with the same content."""
    numbers = {subject.version for subject in subjects}
    teams = [subject.name.partition("/")[2] for subject in subjects if subject.is_team]
    agents = [subject.name for subject in subjects if not subject.is_team]
    yield from _team_versions(realm, teams).filter(version__in=numbers)
    yield from (
        _agent_versions(realm, agents).filter(version__in=numbers).order_by("-agent__is_builtin")
    )


def _team_versions(realm: Realm, names: Collection[str]) -> QuerySet[TeamVersion]:
    visible = Q(team__org=realm.org_id) | Q(team__org=None)
    return TeamVersion.objects.filter(visible, team__name__in=names).select_related("team__org")


def _agent_versions(realm: Realm, keys: Collection[str]) -> QuerySet[AgentVersion]:
    visible = Q(agent__org=realm.org_id) | Q(agent__org=None)
    return AgentVersion.objects.filter(visible, agent__key__in=keys).select_related("agent")


def is_unapproved_change(realm: Realm, version: AgentVersion) -> bool:
    """Whether this manifest is not approved, and the realm has trusted another of its name."""
    key = version.agent.key
    ledger = Ledger(realm, [key])
    if ledger.standing(version).is_approved:
        return False
    others = _agent_versions(realm, [key]).exclude(id=version.id)
    return realm.approvals.filter(name=key).exists() or any(
        ledger.standing(other).is_approved for other in others
    )
