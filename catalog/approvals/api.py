"""The routes that show, give and withdraw approvals."""

from typing import Annotated

from pydantic import Field
from rest_framework import serializers

from catalog.approvals import actions
from catalog.approvals.models import Approval
from catalog.approvals.queries import Proposal, approvals_in
from catalog.approvals.subjects import get_labelled
from hub.access.actors import Access
from hub.access.permissions import Permission
from hub.api.bodies import PagedBody
from hub.api.endpoints import Call, endpoint
from hub.api.fields import Text, TextOrBlank
from hub.api.serializers import EpochMillis, Reply, page_of
from hub.common.errors import InvalidError
from hub.common.paging import Page
from hub.orgs.bodies import RealmRef
from hub.orgs.models import Realm
from hub.orgs.queries import get_realm

Digest = Annotated[
    TextOrBlank, Field(description="From `get_approval`. Any other content is then refused.")
]


class TeamInRealm(RealmRef):
    team: Text = Field(max_length=400, description="`@scope/name@version`.")

    def label(self, access: Access) -> str:
        return self.team if self.team.startswith("@") else f"@{access.org.slug}/{self.team}"


class AgentInRealm(RealmRef):
    agent: Text = Field(max_length=400, description="`name@version`.")

    def label(self, access: Access) -> str:
        if self.agent.startswith("@"):
            raise InvalidError("An agent has no scope. Write `name@version`.", field="agent")
        return self.agent


class TeamApproval(TeamInRealm):
    digest: Digest = ""


class AgentApproval(AgentInRealm):
    digest: Digest = ""


class ApprovalFilter(PagedBody, RealmRef):
    pass


class ProposedFile(Reply):
    path = serializers.CharField()
    lines = serializers.ListField(child=serializers.CharField())


class ProposalReply(Reply):
    name = serializers.CharField(source="subject.name")
    version = serializers.CharField(source="subject.version")
    digest = serializers.CharField(source="subject.digest")
    approved = serializers.BooleanField(source="standing.is_approved")
    reason = serializers.CharField(source="standing.reason")
    compared_with = serializers.CharField(source="baseline", allow_null=True)
    changes = ProposedFile(source="diffs", many=True)


class ApprovedReply(Reply):
    approved = serializers.BooleanField()
    name = serializers.CharField()
    version = serializers.CharField()
    digest = serializers.CharField()


class ApprovalWithdrawn(Reply):
    withdrawn = serializers.BooleanField()


class ApprovalReply(Reply):
    name = serializers.CharField()
    version = serializers.CharField()
    digest = serializers.CharField()
    is_withdrawn = serializers.BooleanField()
    decided_by = serializers.CharField()
    decided_at = EpochMillis()


@endpoint(ProposalReply())
def get_team_approval(call: Call, body: TeamInRealm) -> Proposal:
    """Say whether a team's version is approved for a realm, and how it differs from one that is"""
    return _proposal(call, body)


@endpoint(ProposalReply())
def get_agent_approval(call: Call, body: AgentInRealm) -> Proposal:
    """Say whether a manifest is approved for a realm, and how it differs from one that is"""
    return _proposal(call, body)


@endpoint(ApprovedReply())
def approve_team(call: Call, body: TeamApproval) -> dict[str, object]:
    """Let a restricted realm run a version of a team"""
    return _approve(call, body)


@endpoint(ApprovedReply())
def approve_agent(call: Call, body: AgentApproval) -> dict[str, object]:
    """Let a restricted realm's runs use a version of an agent's manifest"""
    return _approve(call, body)


@endpoint(ApprovalWithdrawn())
def withdraw_team_approval(call: Call, body: TeamInRealm) -> dict[str, bool]:
    """Stop a restricted realm from running a version of a team"""
    return _withdraw(call, body)


@endpoint(ApprovalWithdrawn())
def withdraw_agent_approval(call: Call, body: AgentInRealm) -> dict[str, bool]:
    """Stop a restricted realm's runs from using a version of an agent's manifest"""
    return _withdraw(call, body)


@endpoint(page_of(ApprovalReply))
def get_approvals(call: Call, body: ApprovalFilter) -> Page[Approval]:
    """List the approvals that a realm has recorded, newest first"""
    _, realm = _place(call, body, Permission.READ)
    return body.page_of(approvals_in(realm))


def _proposal(call: Call, body: TeamInRealm | AgentInRealm) -> Proposal:
    access, realm = _place(call, body, Permission.READ)
    return Proposal(access, realm, get_labelled(access.org, body.label(access)))


def _approve(call: Call, body: TeamApproval | AgentApproval) -> dict[str, object]:
    access, realm = _place(call, body, Permission.RUN_TEAMS)
    return {
        "approved": True,
        **vars(actions.approve(access, realm, body.label(access), body.digest)),
    }


def _withdraw(call: Call, body: TeamInRealm | AgentInRealm) -> dict[str, bool]:
    access, realm = _place(call, body, Permission.RUN_TEAMS)
    actions.withdraw_approval(access, realm, body.label(access))
    return {"withdrawn": True}


def _place(call: Call, body: RealmRef, permission: Permission) -> tuple[Access, Realm]:
    access = call.authorize(permission)
    return access, get_realm(access, id=body.realm_id)
