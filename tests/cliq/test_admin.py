"""`cliq token`, `cliq realm` and `cliq member`, against a real Hub."""

from datetime import UTC, datetime

import pytest
from allauth.mfa.totp.internal.auth import TOTP, generate_totp_secret

from hub.orgs.api import RealmReply
from tests.support.cast import Api
from tests.support.teams import publish, team_text


@pytest.fixture
def admin(cliq, hub, cast):
    cliq.env["CLIQ_TOKEN"] = cast.admin.token
    return cliq


def refusal(cliq, *args, exits=1, **options):
    done = cliq.run(*args, exits=exits, **options)
    assert done.stdout == ""
    return done.stderr


def service_token(person, name, role="operator"):
    return person.api.data("auth/generate_token", type="service", role=role, name=name)["token"]


def test_a_token_is_printed_alone_then_listed_checked_and_revoked(admin):
    made = admin.run("token", "create", "ci", "--service", "--expires-in", "7")
    secret = made.stdout.removesuffix("\n")
    assert Api(secret).data("orgs/get")["orgs"][0]["role"] == "operator"
    assert secret not in made.stderr
    box = admin.json("token", "create", "box", "--realm", "default", "--no-expiry")
    admin.run("token", "create", "box", "--realm", "default", "--personal")
    mine = admin.json("token", "create", "laptop")
    days = (datetime.fromisoformat(mine["expires_at"]) - datetime.now(UTC)).days
    assert (box["expires_at"], days) == (None, 89)

    table = admin.run("token", "list").stdout
    for words in ("service (operator)", "realm (shared)", "realm (personal)", "acme/default"):
        assert words in table
    in_realm = admin.json("token", "list", "--realm", "default")
    assert [each["name"] for each in in_realm] == ["box", "box"]
    assert "service token" in admin.run("token", "check", stdin=made.stdout).stdout

    assert "Did you mean `laptop`?" in refusal(admin, "token", "revoke", "laptpo")
    assert box["id"][:8] in refusal(admin, "token", "revoke", "box", "--yes")
    assert secret not in refusal(admin, "token", "revoke", secret)
    assert "Add --yes" in refusal(admin, "token", "revoke", "ci")
    assert "Revoked ci" in admin.run("token", "revoke", "-", "--yes", stdin=secret).stdout
    assert admin.json("token", "revoke", box["id"][:8], "--yes") == {"revoked": True}
    assert admin.json("token", "check", stdin=box["token"], exits=1) == {"valid": False}


@pytest.mark.parametrize(
    "command",
    [
        "token create x --role admin",
        "token create x --personal",
        "token create x --service --realm prod",
        "token create x --no-expiry --expires-in 3",
        "token create x --expires-in 0",
        "realm update prod",
        "realm add prod",
        "member role ada boss",
    ],
)
def test_options_that_make_no_sense_are_refused_before_the_hub_is_asked(cliq, command):
    assert "Invalid value" in refusal(cliq, *command.split(), exits=2)


def test_a_realm_is_made_closed_opened_to_some_and_deleted(admin, cast):
    service_token(cast.admin, "ci")
    as_operator, name = {"CLIQ_TOKEN": cast.operator.token}, cast.operator.user.username
    made = admin.run("realm", "create", "prod", "--private", "--token", "ci").stdout
    assert made.split()[-3:] == ["Service", "tokens", "ci"]
    assert "has no realm" in refusal(admin, "realm", "show", "prod", **as_operator)

    admin.run("realm", "add", "prod", cast.operator.user.email.upper(), cast.member.user.username)
    assert f"{name} (operator)" in admin.run("realm", "show", "prod", **as_operator).stdout
    left = admin.json("realm", "remove", "prod", name)
    assert (left["user_ids"], len(left["token_ids"])) == ([str(cast.member.user.id)], 1)
    assert "does not name" in admin.run("realm", "remove", "prod", name, "--token", "ci").stderr
    assert f"Did you mean `{name}`?" in refusal(admin, "realm", "add", "prod", f"{name}x")
    assert "Every operator may use" in admin.run("realm", "add", "default", name).stderr

    admin.run("realm", "update", "prod", "--slug", "live", "--name", "Live", "--no-private")
    assert "live restricted Live" in " ".join(admin.run("realm", "list").stdout.split())
    publish(cast.admin, team_text())
    assert "@acme/chain" in admin.run("realm", "approvals", "live").stdout

    admin.run("token", "create", "box", "--realm", "live")
    assert "tokens (1)" in admin.run("realm", "delete", "live", "--dry-run").stdout
    assert "Deleted with it" in refusal(admin, "realm", "delete", "live")
    assert "always keeps" in refusal(admin, "realm", "delete", "default", "--yes")
    assert admin.json("realm", "delete", "live", "--yes")["deleted"]
    assert [realm["slug"] for realm in admin.json("realm", "list")] == ["default"]


def test_two_admins_who_change_a_realm_at_once_do_not_undo_each_other(admin, cast, monkeypatch):
    leaver, stayer, joiner = (each.user for each in (cast.operator, cast.owner, cast.member))
    cast.owner.api.data("realms/update", realm_id=cast.realm.id, user_ids=[leaver.id, stayer.id])
    reply = RealmReply.to_representation

    def read_and_then_change(self, realm):
        read = reply(self, realm)
        cast.realm.members.remove(cast.org.memberships.get(user=leaver))
        return read

    monkeypatch.setattr(RealmReply, "to_representation", read_and_then_change)

    added = admin.json("realm", "add", "default", joiner.username)

    assert set(added["user_ids"]) == {str(stayer.id), str(joiner.id)}


def test_a_hub_that_would_ignore_private_makes_no_open_realm(admin, cast, monkeypatch):
    def as_first_released(self, realm):
        return {"id": str(realm.id), "slug": realm.slug, "is_restricted": realm.is_restricted}

    monkeypatch.setattr(RealmReply, "to_representation", as_first_released)

    assert "too old" in refusal(admin, "realm", "create", "prod", "--private")
    assert cast.org.realms.count() == 1


def test_someone_is_invited_joins_and_leaves(admin, cast):
    admin.run("member", "invite", "wrong@example.com")
    link = admin.run("member", "invite", "grace@example.com", "--role", "admin").stdout
    assert "grace@example.com" in admin.run("member", "invitations").stdout
    assert "Did you mean" in refusal(admin, "member", "uninvite", "wron@example.com", "--yes")
    admin.run("member", "uninvite", "Wrong@example.com", "--yes")

    guest = {"CLIQ_TOKEN": cast.outsider.token}
    assert "acme as admin" in admin.run("member", "join", stdin=link, **guest).stdout
    assert admin.json("member", "invitations") == []
    assert len(admin.json("member", "list", "--role", "admin")) == 2
    made = admin.json("token", "create", "ci", "--service", "--org", "acme", **guest)

    admin.run("member", "leave", "--org", "acme", "--revoke-tokens", "--yes", **guest)

    assert cast.outsider.user.username not in admin.run("member", "list").stdout
    Api(made["token"]).error("orgs/get", 401)


def test_the_tokens_that_a_member_made_are_named_until_they_are_revoked(admin, cast):
    admin.env["CLIQ_TOKEN"], name = cast.owner.token, cast.admin.user.username
    first = service_token(cast.admin, "first")
    assert "first" in admin.run("member", "tokens", name).stdout
    assert "would revoke `first`" in refusal(admin, "member", "tokens", name, "--revoke")
    assert admin.json("member", "tokens", name, "--revoke", "--yes")["revoked"] == 1
    Api(first).error("orgs/get", 401)

    second = service_token(cast.admin, "second")
    assert "still work: `second`" in admin.run("member", "role", name, "member").stderr
    assert "Add --yes" in refusal(admin, "member", "remove", name)
    assert admin.json("member", "remove", name, "--revoke-tokens", "--yes")["tokens"] == []
    Api(second).error("orgs/get", 401)
    assert "last owner" in refusal(admin, "member", "leave", "--yes")


def test_a_token_that_only_an_owner_may_revoke_fails_the_command(admin, cast):
    service_token(cast.owner, "root", "owner")
    service_token(cast.owner, "ci")

    done = admin.run("member", "tokens", cast.owner.user.username, "--revoke", "--yes", exits=1)

    assert "Revoked 1 of" in done.stdout
    assert "still work: `root`" in done.stderr


def test_requiring_a_second_factor_names_who_is_shut_out(admin, cast):
    TOTP.activate(cast.admin.user, generate_totp_secret())
    assert len(admin.json("member", "list", "--without-second-factor")) == 3
    assert cast.member.user.username in refusal(admin, "member", "require-second-factor")

    admin.run("member", "require-second-factor", "--yes")

    cast.member.api.error("members/get", 403)
    assert admin.json("member", "require-second-factor", "--off") == {"required": False}
