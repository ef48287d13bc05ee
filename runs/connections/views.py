"""The Connection card of an agent's Settings tab, which has a row for each realm."""

from dataclasses import dataclass
from uuid import UUID

from django.http import HttpResponse
from django.shortcuts import render

from catalog.agents.models import AgentVersion
from catalog.agents.queries import get_version
from hub.access.actors import Access
from hub.access.permissions import Permission
from hub.orgs.models import Realm
from hub.orgs.queries import get_realm
from hub.web.forms import posted_name
from hub.web.pages import POST, OrgRequest, org_page
from runs.connections import actions, queries
from runs.connections.models import ConnectionTest
from runs.connections.status import Status, statuses_in


@dataclass(frozen=True)
class RealmRow:
    realm: Realm
    status: Status
    may_test: bool
    test: ConnectionTest | None  # that the reader has just started


@org_page(Permission.TEST_AGENTS, POST)
def start(request: OrgRequest, name: str) -> HttpResponse:
    org = request.access.org
    realm = get_realm(request.access, slug=posted_name(request, "realm"))
    return _show(request, actions.start_test(request.access, get_version(org, name), realm))


@org_page(Permission.TEST_AGENTS)
def progress(request: OrgRequest, test_id: UUID) -> HttpResponse:
    """While it is pending there is no content, so that the row stays as it is and asks again."""
    test = queries.get_test(request.access, test_id)
    return HttpResponse(status=204) if test.is_pending else _show(request, test)


def _show(request: OrgRequest, test: ConnectionTest) -> HttpResponse:
    row = row_of(request.access, get_version(request.access.org, test.agent), test.realm, test)
    return render(request, "connections/row.html", {"row": row})


def row_of(
    access: Access, version: AgentVersion, realm: Realm, test: ConnectionTest | None = None
) -> RealmRow:
    [status] = statuses_in(realm, [version.agent])
    may_test = access.has(Permission.TEST_AGENTS) and access.may_use(realm)
    return RealmRow(realm, status, may_test and version.spec.has_test, test)
