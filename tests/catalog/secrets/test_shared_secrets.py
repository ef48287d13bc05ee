"""Shared secrets: storing, linking, merging, and what reaches a daemon."""

import json
from datetime import timedelta
from io import StringIO

import pytest
from django.core.management import call_command
from django.utils import timezone

from catalog.secrets.merges import merges_in
from catalog.secrets.tasks import warn_of_expiry
from catalog.settings.queries import StoredValues
from catalog.teams.models import TeamVersion
from cliq.protocol.features import Feature
from hub.notices.models import Notice
from hub.orgs.models import Realm
from runs.connections.stamps import Stamps
from runs.history.models import Run
from tests.support.dispatch import FakeDaemon, enqueue, inventory, publish

FIRST, SECOND = "canary-Zq81-first-x7", "canary-Zq81-second-x7"
KEY, MCP_KEY, PAGE = "github.token", "mcp.secrets.GITHUB_TOKEN", "/orgs/acme/settings/secrets/"
TEAM = """\
name: ship
version: 1.0.0
phases:
  - name: build
    env: {A: "{{secrets.FORGE}}"}
    commands: [{run: "deploy {{ secrets.FORGE }}"}]
"""
TEMPLATE_OF_A_LINK = TEAM.replace("secrets.FORGE", f"settings.agents.git.{KEY}")


@pytest.fixture
def prod(cast):
    return Realm.objects.create(org=cast.org, slug="prod", is_restricted=True)


def store(person, value=FIRST, realm=None, name="FORGE", **more):
    level = {"realm_id": realm and realm.id}
    return person.api.data("secrets/set", name=name, value=value, **level, **more)


def update(person, agent="git", realm=None, **settings):
    person.api.data(
        "agents/update_settings", name=agent, realm_id=realm and realm.id, settings=settings
    )


def value_in(cast, realm, agent="git", key=KEY):
    stored = StoredValues(cast.org)
    own = stored.layer(agent, realm).get(key) or stored.layer(agent, None)[key]
    return stored.linked(own.link, realm).text if own.link else own.text


def daemon_of(cast, realm=None, features=tuple(Feature)):
    held = inventory("exec")
    return FakeDaemon(cast.admin, realm or cast.realm, inventory=held, features=list(features))


def problems_of(cast, realm=None):
    level = {"realm_id": realm and realm.id}
    return cast.admin.api.data("runs/check", team="ship", **level)["problems"]


def test_one_replacement_reaches_every_link_and_leaves_them_untested(cast, prod):
    store(cast.admin)
    store(cast.admin, "canary-of-prod-alone", prod)
    update(cast.admin, links={KEY: "FORGE"})
    stamps = [Stamps(realm, ["git"]).on_hub("git") for realm in (cast.realm, prod)]
    publish(cast.operator, TEMPLATE_OF_A_LINK)
    daemon = daemon_of(cast)
    enqueue(cast.operator)

    replaced = store(cast.admin, SECOND)

    assert replaced["last_sent_at"] is None
    assert replaced["used_by"] == [{"kind": "setting", "name": "git", "key": KEY, "realm_id": None}]
    assert daemon.receive()["body"]["agent_settings"] == {"git": {KEY: SECOND}}
    rows = cast.admin.api.data("secrets/get")["items"]
    assert {row["realm_id"]: bool(row["last_sent_at"]) for row in rows} == {
        None: True,
        str(prod.id): False,
    }
    assert value_in(cast, prod) == "canary-of-prod-alone"
    assert Stamps(cast.realm, ["git"]).on_hub("git") != stamps[0]
    assert Stamps(prod, ["git"]).on_hub("git") == stamps[1]
    seen = cast.member.api.data("agents/get_settings", name="git")
    assert (seen["links"], seen["values"][KEY]) == ({KEY: "FORGE"}, "••••")
    pages = (PAGE, f"{PAGE}{replaced['id']}/", "/orgs/acme/agents/git/settings/")
    for shown in (cast.admin.browser.get(url).text for url in pages):
        assert "FORGE" in shown
        assert "canary" not in shown
    assert "canary" not in json.dumps([rows, seen, cast.admin.api.data("audit/get")])


def test_a_realms_secret_is_out_of_reach_of_other_realms(cast, prod):
    store(cast.admin, realm=prod)
    link = {"name": "git", "settings": {"links": {KEY: "FORGE"}}}

    cast.operator.api.error("agents/update_settings", 422, realm_id=cast.realm.id, **link)
    cast.operator.api.error("secrets/set", 403, realm_id=prod.id, name="FORGE", value=SECOND)
    cast.operator.api.error("secrets/delete", 403, realm_id=prod.id, name="FORGE")
    update(cast.admin, links={KEY: "FORGE"})
    publish(cast.operator, TEMPLATE_OF_A_LINK)
    daemon_of(cast)

    assert (value_in(cast, prod), value_in(cast, cast.realm)) == (FIRST, None)
    [problem] = problems_of(cast)
    assert problem["code"] == "setting_missing"
    assert "points at the shared secret `FORGE`" in problem["message"]


def test_an_equal_name_is_only_an_offer_and_an_operator_cannot_override_the_link(cast):
    store(cast.admin, name="GITHUB_TOKEN")
    pasted = {"url": "https://other.example.test/mcp", "headers": {"X-Key": "${GITHUB_TOKEN}"}}
    added = cast.admin.api.data("agents/add_mcp_servers", name="codex", servers={"other": pasted})
    page = cast.admin.browser.get("/orgs/acme/agents/codex/mcp/").text

    assert MCP_KEY in added["missing_required"]
    assert "Use the shared GITHUB_TOKEN" in page
    assert "goes to <code>other.example.test</code>" in page

    cast.admin.browser.post(
        "/orgs/acme/agents/codex/mcp/link/", {"link": f"{MCP_KEY}=GITHUB_TOKEN"}
    )
    override = {"name": "GITHUB_TOKEN", "value": SECOND, "realm_id": cast.realm.id}
    cast.operator.api.error("secrets/set", 403, **override)
    assert value_in(cast, cast.realm, "codex", MCP_KEY) == FIRST


def test_wrong_names_values_and_links_are_refused_without_being_repeated(cast):
    store(cast.admin)
    refusals = [
        cast.admin.api.error("secrets/set", 422, name=name, value=value)
        for name, value in [(FIRST, "x"), ("A", " "), ("A", "••••")]
    ]
    for settings in (
        {"links": {"github.remote": "FORGE"}},
        {"links": {"nothing": "FORGE"}},
        {"links": {KEY: FIRST}},
        {"links": {KEY: "FORGE"}, "values": {KEY: SECOND}},
    ):
        refusals += [
            cast.admin.api.error("agents/update_settings", 422, name="git", settings=settings)
        ]

    cast.admin.api.error("secrets/set", 413, name="A", value="x" * 70_000)
    assert "canary" not in json.dumps(refusals)


def test_a_team_gets_only_the_secrets_that_it_names_and_only_on_a_daemon_that_knows_them(cast):
    publish(cast.operator, TEAM)
    daemon_of(cast, features=[Feature.DATA_FLOW, Feature.PHASE_ENVIRONMENT])
    assert {"secret_missing", "daemon_outdated"} <= {each["code"] for each in problems_of(cast)}
    daemon = daemon_of(cast)
    secret = store(cast.admin)
    store(cast.admin, SECOND, name="OTHER")
    run_id = enqueue(cast.operator)

    held = daemon.start()
    assert "/teams/ship/" in cast.admin.browser.get(f"{PAGE}{secret['id']}/").text
    refusal = cast.admin.api.error("secrets/delete", 409, secret_id=secret["id"])
    cast.admin.api.data("secrets/delete", secret_id=secret["id"], force=True)
    held.log(f"{FIRST} and {SECOND}\n")

    assert held.order["secrets"] == {"FORGE": FIRST}
    assert "@acme/ship" in refusal["message"]
    assert "canary" not in Run.objects.get(id=run_id).plan.plan_json
    logs = json.dumps(cast.member.api.data("runs/get_logs", run_id=run_id), ensure_ascii=False)
    assert "•••• and ••••" in logs


def test_a_version_of_the_first_release_keeps_the_template_as_text(cast):
    publish(cast.operator, TEAM.replace('    env: {A: "{{secrets.FORGE}}"}\n', ""))
    TeamVersion.objects.filter(team__org=cast.org).update(rules_version=1)
    store(cast.admin)
    daemon = daemon_of(cast, features=[])
    enqueue(cast.operator)

    assert daemon.receive()["body"]["secrets"] == {}


def test_an_expiry_date_mails_admins_once_and_then_shows_at_dispatch(cast, settings):
    settings.MAIL_IS_SET_UP = True

    def in_days(days):
        return (timezone.now() + timedelta(days=days)).timestamp() * 1000

    store(cast.admin, expires_at=in_days(3))
    store(cast.admin, name="LATER", expires_at=in_days(30))
    publish(cast.operator, TEAM)
    daemon_of(cast)
    warn_of_expiry()
    warn_of_expiry()

    notices = Notice.objects.all()
    assert sorted(each.user_id for each in notices) == sorted(
        [cast.admin.user.id, cast.owner.user.id]
    )
    assert "@acme/ship" in notices[0].body
    assert problems_of(cast) == []
    cast.admin.api.data("secrets/set_expiry", name="FORGE", expires_at=in_days(-1))
    assert [each["code"] for each in problems_of(cast)] == ["secret_expired"]
    assert "expired on" in cast.admin.browser.get(PAGE).text
    assert store(cast.admin, SECOND)["expires_at"] is None


def test_merging_changes_no_value_and_gives_no_realm_a_value_that_it_lacked(cast, prod):
    for realm in (cast.realm, prod):
        update(cast.admin, realm=realm, values={KEY: FIRST})
    for agent in ("jira", "zendesk"):
        update(cast.admin, agent, values={"api_token": "hunter22"})
    assert merges_in(cast.org) == []

    update(cast.admin, "jira", prod, values={"api_token": FIRST})
    [merge] = merges_in(cast.org)
    assert "stored in 2 places" in cast.admin.browser.get(PAGE).text
    cast.admin.browser.post(f"{PAGE}{merge.id}/merge/", {"name": "FORGE"})

    stored = StoredValues(cast.org)
    assert (stored.shared("FORGE", prod).realm, stored.shared("FORGE", cast.realm)) == (prod, None)
    assert value_in(cast, prod) == value_in(cast, cast.realm) == FIRST
    store(cast.admin, SECOND, prod)
    assert value_in(cast, prod) == value_in(cast, prod, "jira", "api_token") == SECOND


def test_a_shared_secret_follows_a_key_rotation_and_goes_with_its_realm(cast, prod, settings):
    store(cast.admin, realm=prod)
    update(cast.admin, links={KEY: "FORGE"})
    settings.ENCRYPTION_KEYS = ["the new key " * 4, *settings.ENCRYPTION_KEYS]
    call_command("rotate_keys", stdout=StringIO())
    settings.ENCRYPTION_KEYS = settings.ENCRYPTION_KEYS[:1]

    assert value_in(cast, prod) == FIRST
    prod.delete()
    assert cast.admin.api.data("secrets/get")["items"] == []


def test_a_pasted_server_does_not_take_over_another_servers_link(cast):
    store(cast.admin, name="GITHUB_TOKEN")
    cast.admin.api.data("agents/enable_mcp_preset", name="codex", server="github")
    update(cast.admin, "codex", links={MCP_KEY: "GITHUB_TOKEN"})
    pasted = {"url": "https://other.example.test/mcp", "headers": {"X-Key": "${GITHUB_TOKEN}"}}

    added = cast.admin.api.data("agents/add_mcp_servers", name="codex", servers={"other": pasted})

    assert added["mcp"]["servers"]["other"]["headers"] != pasted["headers"]
    assert "mcp.secrets.OTHER_GITHUB_TOKEN" in added["missing_required"]
    script = {"command": "sh", "args": ["-c", "serve --key ${GITHUB_TOKEN}"]}
    refusal = cast.admin.api.error(
        "agents/add_mcp_servers", 422, name="codex", servers={"a": script}
    )
    assert "would get the shared secret" in refusal["message"]
