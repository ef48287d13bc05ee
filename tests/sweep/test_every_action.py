"""Each action checks its own permission, whichever route, page or job calls it."""

import inspect
from importlib import import_module
from pathlib import Path
from typing import get_type_hints

import pytest

from catalog.agents.queries import get_version
from catalog.settings import actions as settings
from catalog.settings.actions import Level
from hub.access.actors import Access, Actor
from hub.access.permissions import Permission
from hub.audit.models import AuditEvent
from hub.common.errors import ForbiddenError, NotFoundError
from hub.invitations import actions as invitations
from hub.members import actions as members
from hub.orgs import actions as orgs
from hub.orgs.models import Role
from hub.tokens import actions as tokens
from runs.daemons.actions import remove_daemon
from runs.daemons.models import Daemon
from runs.dispatch import actions as dispatch
from runs.dispatch.checking import Order
from runs.history.models import Run
from runs.reviews.actions import vote
from runs.reviews.models import Review
from tests.support.dispatch import FakeDaemon, enqueue, publish

ROOT = Path(__file__).parents[2]

NEEDS_NO_CHECK = {
    # These only read.
    "daemons.may_drain",
    "daemons.may_remove",
    "daemons.require_removable",
    "dispatch.enqueued_with",
    "dispatch.may_steer",
    # These are a part of another action, and follow its check.
    "audit.record",
    "audit.record_in",
    "audit.record_personal",
    "tokens.revoke_lapsed_tokens",
}
# Any person may call these, but no token that belongs to an org.
FOR_PEOPLE = {
    "logins.decide_login",
    "members.leave_org",
    "orgs.create_org",
    "tokens.issue_user_token",
    "tokens.issue_login_token",
}
# Whose row it is decides, so each has a test of its own below.
DECIDED_BY_THE_ROW = {"daemons.remove_daemon", "reviews.vote", "tokens.revoke_token"}
# The rest are refused to a member, and these to an operator too.
FOR_ADMINS = (
    "oauth.",
    "history.undo_change",
    "history.forget_changes",
    "costs.",
    "invitations.",
    "mcp.",
    "members.",
    "orgs.",
    "secrets.merge",
    "secrets.set_secret",
    "settings.",
    "sharing.",
    "spending.",
    "tokens.issue_service",
    "webhooks.",
)


def public_actions():
    """The functions of each actions.py that are told who is acting."""
    for app in ("hub", "catalog", "runs"):
        for path in sorted((ROOT / app).rglob("actions.py")):
            module = import_module(".".join(path.relative_to(ROOT).with_suffix("").parts))
            for name, function in inspect.getmembers(module, inspect.isfunction):
                is_public = function.__module__ == module.__name__ and not name.startswith("_")
                if is_public and {Access, Actor, Level} & set(parameters(function).values()):
                    yield f"{path.parent.name}.{name}", function


def parameters(function):
    return {name: kind for name, kind in get_type_hints(function).items() if name != "return"}


ACTIONS = dict(public_actions())
BY_ROLE = sorted(ACTIONS.keys() - NEEDS_NO_CHECK - FOR_PEOPLE - DECIDED_BY_THE_ROW)


def access_of(person):
    return Actor(person.user).authorize(Permission.READ)


def attempt(name, access):
    """Call an action with nothing but who is acting, since its check has to come first."""
    who = {Access: access, Actor: access.actor, Level: Level(access, None, None)}
    action = ACTIONS[name]
    action(**{parameter: who.get(kind) for parameter, kind in parameters(action).items()})


def lets_through(name, access):
    try:
        attempt(name, access)
    except ForbiddenError:
        return False
    except Exception:  # it got as far as using its arguments
        return True
    return True


def test_every_exception_names_an_action():
    assert ACTIONS.keys() >= NEEDS_NO_CHECK | FOR_PEOPLE | DECIDED_BY_THE_ROW


@pytest.mark.parametrize(
    ("role", "refused"),
    [
        ("member", BY_ROLE),
        ("operator", [name for name in BY_ROLE if name.startswith(FOR_ADMINS)]),
        ("admin", ["orgs.delete_org"]),
        ("owner", []),
    ],
)
def test_every_action_refuses_the_roles_that_are_too_low_and_no_others(cast, role, refused):
    access = access_of(getattr(cast, role))

    assert [name for name in BY_ROLE if not lets_through(name, access)] == refused


def test_a_service_token_cannot_act_as_a_person(cast):
    issued = tokens.issue_service_token(access_of(cast.owner), name="ci", role=Role.OWNER)
    access = Actor(None, issued.token).authorize(Permission.READ)

    assert [name for name in FOR_PEOPLE if lets_through(name, access)] == []


def test_an_admin_cannot_make_an_owner(cast):
    admin = access_of(cast.admin)

    with pytest.raises(ForbiddenError, match="owner role"):
        members.change_role(admin, cast.member.user.id, Role.OWNER)
    with pytest.raises(ForbiddenError, match="owner role"):
        invitations.invite(admin, email="new@example.test", role=Role.OWNER, hub_url="")
    with pytest.raises(ForbiddenError, match="owner role"):
        tokens.issue_service_token(admin, name="ci", role=Role.OWNER)


def test_a_restricted_realm_is_closed_to_an_operator_who_is_not_named(cast):
    publish(cast.operator)
    FakeDaemon(cast.admin, cast.realm)
    run_id = enqueue(cast.operator)
    realm = orgs.update_realm(access_of(cast.admin), cast.realm.id, is_restricted=True)
    operator, run = access_of(cast.operator), Run.objects.get(id=run_id)
    level = Level(operator, get_version(cast.org, "git"), realm)
    recorded = AuditEvent.objects.count()

    for act in (
        lambda: dispatch.enqueue(operator, Order(None, realm, None, {}, None, "")),
        lambda: dispatch.cancel(operator, run),
        lambda: dispatch.resume(operator, run),
        lambda: dispatch.supply_inputs(operator, run, {}),
        lambda: settings.update_settings(level, {}),
        lambda: tokens.issue_realm_token(operator, realm, name="box"),
    ):
        with pytest.raises(ForbiddenError, match="is restricted"):
            act()

    assert AuditEvent.objects.count() == recorded


def test_a_token_is_revoked_only_by_those_who_manage_it(cast):
    shared = tokens.issue_realm_token(access_of(cast.admin), cast.realm, name="box").token
    personal = tokens.issue_user_token(Actor(cast.member.user), name="laptop").token

    for token, stranger, manager in [
        (shared, cast.operator, cast.owner),
        (personal, cast.owner, cast.member),
    ]:
        with pytest.raises(NotFoundError):
            tokens.revoke_token(Actor(stranger.user), token)
        tokens.revoke_token(Actor(manager.user), token)
        token.refresh_from_db()
        assert token.revoked_at


def test_an_operator_removes_only_their_own_daemon(cast):
    shared = FakeDaemon(cast.admin, cast.realm)
    own = FakeDaemon(cast.operator, cast.realm, personal=True)

    with pytest.raises(ForbiddenError):
        remove_daemon(access_of(cast.operator), Daemon.objects.get(key=shared.id))
    remove_daemon(access_of(cast.operator), Daemon.objects.get(key=own.id))

    assert Daemon.objects.get().key == shared.id


def test_only_those_whom_a_review_addresses_can_vote(cast):
    publish(cast.operator)
    daemon = FakeDaemon(cast.admin, cast.realm)
    enqueue(cast.operator)
    review = Review.objects.get(id=daemon.start().ask_for_review())

    for person in (cast.member, cast.outsider):
        with pytest.raises(ForbiddenError):
            vote(access_of(person), review, "PASS")

    assert vote(access_of(cast.operator), review, "PASS").status == "decided"
