from datetime import timedelta

import pytest
from django.test import Client
from django.utils import timezone

from hub.accounts.actions import issue_link
from hub.accounts.models import OneTimeLink, User
from hub.accounts.tasks import forget_expired
from tests.support.cast import PASSWORD, Person
from tests.support.servers import at_once

FORM = {"org": "acme", "username": "Root", "email": "root@example.test", "password": PASSWORD}


def test_the_link_creates_the_owner_and_signs_them_in(db, client):
    reply = client.post(issue_link(None), FORM, follow=True)

    assert reply.redirect_chain[-1][0] == "/orgs/acme/agents/"
    assert User.objects.get(username="root").memberships.get().role == "owner"


def test_the_link_works_once(db, client):
    link, spare = issue_link(None), issue_link(None)
    client.post(link, FORM)

    assert [Client().get(address).status_code for address in (link, spare)] == [404, 404]


def test_setup_needs_the_link(db, client):
    issue_link(None)

    assert client.post("/setup/?token=guess", FORM).status_code == 404
    assert not User.objects.exists()


def test_the_link_is_void_once_anyone_has_an_account(db, client):
    link = issue_link(None)
    Person("early")

    assert client.post(link, FORM).status_code == 404


@pytest.mark.parametrize(
    ("field", "value"),
    [("org", "Acme Inc"), ("org", "cliq"), ("username", "a@b"), ("password", "12345678")],
)
def test_a_mistake_shows_at_its_field_and_keeps_the_link(db, client, field, value):
    link = issue_link(None)

    reply = client.post(link, {**FORM, field: value})

    assert list(reply.context["form"].errors) == [field]
    assert b"root@example.test" in reply.content
    assert client.post(link, FORM).status_code == 302


def test_of_two_who_race_only_one_becomes_the_owner(transactional_db):
    links = {name: issue_link(None) for name in ("one", "two")}

    def claim(name):
        form = {**FORM, "org": name, "username": name, "email": f"{name}@example.test"}
        return lambda: Client().post(links[name], form).status_code

    assert sorted(at_once(*map(claim, links))) == [302, 404]
    assert User.objects.count() == 1


def test_a_sign_in_link_works_once(cast, client):
    link = issue_link(cast.member.user)

    assert client.get(link, follow=True).context["user"] == cast.member.user
    assert Client().get(link).status_code == 404


def test_an_expired_link_admits_nobody_and_is_forgotten(cast, client):
    link = issue_link(cast.member.user)
    OneTimeLink.objects.update(expires_at=timezone.now() - timedelta(seconds=1))

    assert client.get(link).status_code == 404
    forget_expired()
    assert not OneTimeLink.objects.exists()
