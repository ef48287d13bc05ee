"""Every route, tried as each role, an outsider, a daemon and an anonymous caller."""

import re
import uuid
from copy import deepcopy
from importlib import import_module
from pathlib import Path
from types import SimpleNamespace

import pytest
from django.core.cache import cache
from django.db import connection
from django.test import Client
from django.urls import URLResolver, get_resolver, resolve

from hub.audit.models import AuditEvent
from hub.orgs.models import Role
from tests.support.cast import Api
from tests.support.database import rolled_back
from tests.sweep import hub_routes
from tests.sweep.route import ANYONE, SIGNED_IN

GROUPS = [
    import_module(f"tests.sweep.{path.stem}")
    for path in sorted(Path(__file__).parent.glob("*_routes.py"))
]
ROUTES = [(group, route) for group in GROUPS for route in group.ROUTES]
FORMS = [(group, r) for group, r in ROUTES if r.body and not r.path.startswith("/v1/")]
OK = "ok"


def test_the_sweep_knows_every_route():
    placeholder = str(uuid.uuid4())
    paths = (re.sub(r"\{\w+\}", placeholder, r.path).partition("?")[0] for _, r in ROUTES)
    elsewhere = {route: file for group in GROUPS for route, file in group.TESTED_ELSEWHERE.items()}

    assert set(our_routes(get_resolver())) == {resolve(path).route for path in paths} | {*elsewhere}
    assert all(Path(file).exists() for file in elsewhere.values())


@pytest.fixture(scope="module")
def scene(request, add_cast, django_db_blocker):
    """The callers, and the things that one group's routes name. Each test's writes are undone."""
    group = request.param
    with django_db_blocker.unblock(), rolled_back():
        cast = add_cast()
        things = hub_routes.things(cast) | ({} if group is hub_routes else group.things(cast))
        daemon = cast.owner.api.data("auth/generate_token", type="realm", realm_ids=[cast.realm.id])
        people = {name: getattr(cast, name) for name in (*Role.values, "outsider")}
        cookies = {
            client: deepcopy(client.cookies)
            for person in people.values()
            for client in (person.api.client, person.browser)
        }
        yield SimpleNamespace(people=people, daemon=daemon["token"], things=things, cookies=cookies)


@pytest.mark.parametrize(
    ("scene", "route"),
    ROUTES,
    ids=[f"{route.path} {route.least}" for _, route in ROUTES],
    indirect=["scene"],
    scope="module",
)
def test_a_route_admits_exactly_those_it_should(db, scene, route):
    cache.clear()
    for client, cookies in scene.cookies.items():
        client.cookies = deepcopy(cookies)
    is_api, people = route.path.startswith("/v1/"), scene.people
    clients = {name: p.api.client if is_api else p.browser for name, p in people.items()}
    clients |= {"anonymous": Client(), "daemon": Api(scene.daemon).client}

    outcomes = {}
    for name, client in clients.items():
        with rolled_back():
            own = route.prepare(people.get(name, people["owner"]))
            outcomes[name] = attempt(client, route, scene.things | own)

    assert outcomes == {name: expected(route, name, is_api) for name in clients}


@pytest.mark.parametrize(
    ("scene", "route"), FORMS, ids=[r.path for _, r in FORMS], indirect=["scene"], scope="module"
)
def test_no_form_lets_a_nul_reach_the_database(db, scene, route):
    """PostgreSQL would refuse the query, and SQLite would take it."""
    owner, sent = scene.people["owner"], []

    def note(execute, sql, parameters, many, context):
        sent.append(str(parameters))
        return execute(sql, parameters, many, context)

    for field in {*route.body, "realm"}:
        owner.browser.cookies = deepcopy(scene.cookies[owner.browser])
        with rolled_back(), connection.execute_wrapper(note):
            things = scene.things | route.prepare(owner)
            body = filled(route.body, things) | {field: "nul\0"}
            owner.browser.post(route.path.format(**things), body)

    assert [each for each in sent if re.search(r"nul\\+(x00|u0000)", each)] == []


def attempt(client, route, things):
    path, events = route.path.format(**things), AuditEvent.objects.count()
    if route.body is None:
        reply = client.get(path)
    elif path.startswith("/v1/"):
        reply = client.post(path, filled(route.body, things), content_type="application/json")
    else:
        reply = client.post(path, filled(route.body, things))
    if reply.get("Location", "").startswith("/accounts/login/"):
        outcome = 401
    else:
        outcome = OK if reply.status_code < 400 else reply.status_code
    assert (AuditEvent.objects.count() > events) == (route.writes and outcome == OK), reply.content
    return outcome


def expected(route, caller, is_api):
    if route.least == ANYONE:
        return OK
    if caller in ("anonymous", "daemon"):
        return 403 if caller == "daemon" and is_api else 401
    if route.least == SIGNED_IN:
        return OK
    if caller == "outsider":
        return 404
    if Role(caller).is_at_least(Role(route.least)):
        return OK
    return route.denied[caller] if isinstance(route.denied, dict) else route.denied


def filled(value, things):
    if isinstance(value, dict):
        return {key: filled(item, things) for key, item in value.items()}
    if isinstance(value, list):
        return [filled(item, things) for item in value]
    return value.format(**things) if isinstance(value, str) else value


def our_routes(resolver, prefix=""):
    """Every pattern but allauth's, which act only on the caller's own account."""
    for entry in resolver.url_patterns:
        if not isinstance(entry, URLResolver):
            yield prefix + str(entry.pattern)
        elif getattr(entry.urlconf_name, "__name__", "") != "allauth.urls":
            yield from our_routes(entry, prefix + str(entry.pattern))
