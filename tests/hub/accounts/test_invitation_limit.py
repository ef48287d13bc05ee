from dataclasses import replace
from datetime import timedelta

import pytest
from django.utils import timezone

from hub.audit.models import AuditEvent
from hub.invitations import actions
from tests.support.servers import at_once


@pytest.fixture(autouse=True)
def two_an_hour(monkeypatch):
    monkeypatch.setattr(actions, "MAILING", replace(actions.MAILING, most=2))


def invite(person, email="nia@example.test", **body):
    return person.api.post("invitations/create", email=email, **body)


def test_an_org_mails_only_so_many_invitations_an_hour(cast, mail):
    assert [invite(cast.admin).status_code for _ in range(2)] == [201, 201]

    refused = invite(cast.owner)

    assert (refused.status_code, len(mail)) == (429, 2)
    assert 0 < int(refused["Retry-After"]) <= 3600
    assert cast.admin.api.data("invitations/get")["total"] == 1
    assert invite(cast.outsider).status_code == 201
    AuditEvent.objects.update(created_at=timezone.now() - timedelta(hours=1))
    assert invite(cast.owner).status_code == 201


def test_a_second_org_gives_a_person_no_more(cast, mail):
    cast.admin.join(cast.other_org, "admin")

    orgs = (cast.org, cast.org, cast.other_org)

    assert [invite(cast.admin, org_id=org.id).status_code for org in orgs] == [201, 201, 429]


def test_a_race_does_not_exceed_the_limit(transactional_db, cast, mail):
    people = [cast.admin, cast.owner]
    invite(cast.admin)
    cast.owner.api.data("invitations/get")

    replies = at_once(*(lambda p=p: invite(p, f"{p.user}.friend@example.test") for p in people))

    assert sorted(reply.status_code for reply in replies) == [201, 429]


def test_without_mail_there_is_no_limit(cast):
    assert [invite(cast.admin).status_code for _ in range(3)] == [201] * 3
