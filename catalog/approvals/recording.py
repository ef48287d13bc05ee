"""Writing approvals down as versions come, run and go, so that they outlast their authors' access.

Each function is a part of another action, and runs in its transaction.
"""

from collections.abc import Iterable

from django.utils import timezone

from catalog.approvals.models import Approval
from catalog.approvals.queries import Ledger, Standing
from catalog.approvals.subjects import Subject, Version, authorship_of
from hub.access.actors import Access
from hub.common.sql import Select
from hub.orgs.models import Realm

_RESTRICTED = Select(Realm, sql="FROM hub_realm WHERE org_id = %s AND is_restricted ORDER BY id")


def decide(access: Access, realm: Realm, subject: Subject, *, is_withdrawn: bool = False) -> None:
    decision = {"decided_by": access.actor.label, "decided_at": timezone.now()}
    realm.approvals.update_or_create(
        **vars(subject),
        defaults={
            "is_withdrawn": is_withdrawn,
            "removed_at": None,
            "is_retired": False,
            **decision,
        },
    )


def note_stored(access: Access, row: Version) -> None:
    for realm in _restricted_realms(access):
        if access.may_use(realm):
            decide(access, realm, Subject.of(row))


def note_used(realm: Realm, standings: Iterable[Standing]) -> None:
    """What the realm runs on its author's word stays approved when the author leaves."""
    authored = [each for each in standings if each.row and each.row.needs_approval]
    _keep(realm, authored)


def note_removal(access: Access, rows: Iterable[Version], *, retires: bool) -> None:
    """Call it before the content goes. With `retires`, no outsider can bring that back."""
    for realm in _restricted_realms(access):
        is_outsider = not access.may_use(realm)
        for row in rows if is_outsider or retires else ():
            subject = Subject.of(row)
            standing = Ledger(realm, [subject.name]).standing(row)
            if standing.is_approved:
                _keep(realm, [standing])
                mark = {"removed_at": timezone.now()} if is_outsider else {"is_retired": True}
                realm.approvals.filter(**vars(subject)).update(**mark)


def _keep(realm: Realm, approved: Iterable[Standing]) -> None:
    """As of when each was stored, or running a pinned one would lift a later removal's bar."""
    Approval.objects.bulk_create(
        (
            Approval(realm=realm, **vars(each.subject), decided_by=by, decided_at=at)
            for each in approved
            if each.row
            for by, at in [authorship_of(each.row)]
        ),
        ignore_conflicts=True,
    )


def _restricted_realms(access: Access) -> Iterable[Realm]:
    for [realm] in _RESTRICTED.rows(access.org.id):
        realm.org = access.org
        yield realm
