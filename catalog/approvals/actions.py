"""Approving a version for a realm, and taking that back."""

from contextlib import suppress

from django.db import transaction
from django.db.models import Q
from django.utils import timezone

from catalog.agents.actions import mark_secrets
from catalog.agents.models import AgentVersion
from catalog.approvals import recording
from catalog.approvals.queries import is_insider
from catalog.approvals.subjects import Subject, get_labelled, split_label
from cliq.core.wording import quote
from hub.access.actors import Access
from hub.access.permissions import Permission
from hub.audit import actions as audit
from hub.audit.models import AuditAction
from hub.common.errors import ConflictError, NotFoundError
from hub.orgs.models import Realm


@transaction.atomic
def approve(access: Access, realm: Realm, label: str, digest: str = "") -> Subject:
    """With a `digest`, only if the version still holds the content that the caller has read."""
    _require_insider(access, realm)
    row = get_labelled(access.org, label)
    subject = Subject.of(row)
    if digest and digest != subject.digest:
        message = (
            f"`{subject}` was replaced after you read it. Read it again before you approve it."
        )
        raise ConflictError(message, field="digest")
    recording.decide(access, realm, subject)
    if isinstance(row, AgentVersion) and row.is_latest:
        mark_secrets(row, Q(realm=realm))
    action = AuditAction.TEAM_APPROVE if subject.is_team else AuditAction.AGENT_APPROVE
    audit.record(access, action, subject, realm=realm.slug, digest=subject.digest)
    return subject


@transaction.atomic
def withdraw_approval(access: Access, realm: Realm, label: str) -> None:
    """Of all that has had this name and number, whoever stored it, in the catalog or not."""
    _require_insider(access, realm)
    name, version = split_label(label)
    with suppress(NotFoundError):
        subject = Subject.of(get_labelled(access.org, label))
        recording.decide(access, realm, subject, is_withdrawn=True)
    decision = {"decided_by": access.actor.label, "decided_at": timezone.now()}
    if not realm.approvals.filter(name=name, version=version).update(is_withdrawn=True, **decision):
        raise NotFoundError(f"The realm `{realm}` has no approval of {quote(label, 200)}.")
    action = AuditAction.TEAM_UNAPPROVE if name.startswith("@") else AuditAction.AGENT_UNAPPROVE
    audit.record(access, action, f"{name}@{version}", realm=realm.slug)


def _require_insider(access: Access, realm: Realm) -> None:
    access.require(Permission.RUN_TEAMS)
    access.require_use_of(realm)
    # Or any operator could approve their own work ahead of a restriction.
    if not is_insider(access.actor, realm):
        raise ConflictError(f"The realm `{realm}` is not restricted, so it runs any version.")
