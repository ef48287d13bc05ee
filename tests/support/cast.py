"""The people of every test, and the clients through which they reach the Hub."""

from dataclasses import dataclass
from functools import cached_property

from allauth.usersessions.models import UserSession
from django.test import Client

from hub.access.actors import Actor
from hub.accounts.actions import create_user
from hub.orgs.actions import create_org
from hub.orgs.models import Membership, Org, Realm
from hub.tokens.actions import issue_user_token

PASSWORD = "correct horse battery"


class Api:
    """The HTTP API, as the bearer of one token."""

    def __init__(self, token=None):
        self.token = token
        self.client = Client(headers={"Authorization": f"Bearer {token}"} if token else {})

    def post(self, route, /, **body):
        return self.client.post(f"/v1/{route}", body, content_type="application/json")

    def get(self, route, /, **query):
        return self.client.get(f"/v1/{route}", query)

    def data(self, route, /, **body):
        """The data of a call that must succeed."""
        reply = self.post(route, **body)
        assert reply.status_code < 300, reply.json()
        return reply.json().get("data", reply.json())

    def error(self, route, status, /, **body):
        """The error of a call that must be refused with this status."""
        reply = self.post(route, **body)
        assert reply.status_code == status, reply.json()
        assert reply.json()["ok"] is False
        return reply.json()["error"]


class Person:
    password = PASSWORD

    def __init__(self, username):
        email = f"{username}@example.test"
        self.user = create_user(username=username, email=email, password=PASSWORD, verified=True)

    def join(self, org, role):
        Membership.objects.create(org=org, user=self.user, role=role)
        return self

    @cached_property
    def token(self):
        return issue_user_token(Actor(self.user), name="tests").secret

    @cached_property
    def api(self):
        return Api(self.token)

    @cached_property
    def browser(self):
        """Django's test client, signed in."""
        client = Client()
        client.force_login(self.user)
        key = client.session.session_key
        UserSession.objects.create(user=self.user, session_key=key, ip="127.0.0.1")
        return client


@dataclass
class Cast:
    org: Org
    realm: Realm
    other_org: Org
    owner: Person
    admin: Person
    operator: Person
    member: Person
    outsider: Person

    @classmethod
    def assemble(cls):
        owner, outsider = Person("owner"), Person("outsider")
        org = create_org(Actor(owner.user), slug="acme", name="Acme").org
        other_org = create_org(Actor(outsider.user), slug="globex", name="Globex").org
        staff = {role: Person(role).join(org, role) for role in ("admin", "operator", "member")}
        return cls(org, org.realms.get(), other_org, owner=owner, outsider=outsider, **staff)
