"""Connection tests and agents' status, with a stand-in for the daemon."""

import json
from datetime import timedelta

import pytest
from django.core import serializers
from django.db.models import F

from cliq.core.secrecy import MASK
from cliq.protocol.features import Feature
from hub.audit.models import AuditEvent
from runs import tasks
from runs.connections.actions import MAX_PENDING
from runs.models import Command, ConnectionTest, Daemon, LastOutcome
from tests.support.dispatch import FakeDaemon, enqueue, inventory, publish
from tests.support.manifests import manifest, register
from tests.support.settings import with_mcp

TOKEN = "canary-5f1e9c0d7b"
SETTINGS = {"required": ["api_token"], "optional": ["region"]}
TEAM = "name: ship\nversion: 1.0.0\nphases: [{name: count, agent: tally}]"
REFUSAL = {"code": "credentials_refused", "message": "Check `api_token`."}


@pytest.fixture(autouse=True)
def tally(cast):
    register(cast.admin, manifest(test=True, settings=SETTINGS, binaries=["abacus"]))


def machine(*agents, **parts):
    return inventory(*(agents or ["tally", "echo"]), **{"binaries": ["abacus"], **parts})


def own_token(fingerprint):
    key = "agents.tally.api_token"
    return machine(settings={key: MASK}, fingerprints={key: fingerprint})


@pytest.fixture
def pair(cast):
    def pair(person=cast.admin, realm=cast.realm, **options):
        usual = {"name": "box", "features": list(Feature), "inventory": machine()}
        return FakeDaemon(person, realm, **usual | options)

    return pair


@pytest.fixture
def box(cast, pair):
    set_values(cast, api_token=TOKEN)
    return pair()


def set_values(cast, realm_id=None, clear=(), **values):
    settings = {"values": values, "clear": list(clear)}
    cast.admin.api.data(
        "agents/update_settings", name="tally", realm_id=realm_id, settings=settings
    )


def start(cast, name="tally", **body):
    return cast.operator.api.data("agents/test", name=name, **body)["test_id"]


def result(cast, test_id):
    return cast.operator.api.data("agents/get_test", test_id=test_id)


def refusal(cast, name="tally"):
    found = result(cast, start(cast, name))
    assert (found["state"], found["daemon"]) == ("failed", None)
    return found["message"]


def report(daemon, test_id, passed=True, message="Signed in as Ada.", **more):
    about = {"daemon_id": daemon.id, "test_id": test_id}
    daemon.api.data("daemons/report_test", passed=passed, message=message, **about, **more)


def try_it(cast, daemon, *outcome, **more):
    start(cast)
    report(daemon, daemon.receive()["body"]["test_id"], *outcome, **more)


def status(cast, name="tally", **body):
    [found] = cast.member.api.data("agents/get_status", names=[name], **body)
    return found


def state(cast, name="tally", **body):
    return status(cast, name, **body)["status"]


def warnings(cast):
    verdict = cast.operator.api.data("runs/check", team="ship")
    assert verdict["dispatchable"]
    return [each["message"] for each in verdict["problems"] if each["code"] == "last_test_failed"]


def test_a_daemon_gets_the_values_and_the_hub_keeps_only_the_redacted_outcome(cast, box, pair):
    stranger = pair(name="other", inventory=machine("echo"))
    test_id = start(cast, "TALLY", realm_id=cast.realm.id)
    assert result(cast, test_id) == {"state": "pending", "message": "", "daemon": "box"}

    command = box.receive()
    assert command["path"] == "/v1/agents/test"
    assert command["body"]["agent_settings"] == {"tally": {"api_token": TOKEN}}
    assert command["body"]["secret_keys"] == {"tally": ["api_token"]}
    rows = [*Command.objects.all(), *ConnectionTest.objects.all()]

    forged = {"test_id": test_id, "passed": True}
    stranger.api.error("daemons/report_test", 404, daemon_id=stranger.id, **forged)
    stranger.api.error("daemons/report_test", 404, daemon_id=box.id, **forged)
    cast.owner.api.error("daemons/report_test", 403, daemon_id=box.id, **forged)
    report(box, test_id, False, f"{TOKEN} is wrong.")
    report(box, test_id, True)

    message = f"{MASK} is wrong."
    assert result(cast, test_id) == {"state": "failed", "message": message, "daemon": "box"}
    assert (
        status(cast).items() >= {"status": "failing", "message": message, "daemon": "box"}.items()
    )
    rows += [*ConnectionTest.objects.all(), *LastOutcome.objects.all(), *AuditEvent.objects.all()]
    assert TOKEN not in serializers.serialize("json", rows)
    audited = AuditEvent.objects.get(action="agent.test")
    assert (audited.target, audited.details) == ("tally", {"realm": "default", "daemon": "box"})


def test_each_missing_setting_comes_with_the_command_that_sets_it(cast):
    message = refusal(cast, "jira")
    for key in ("base_url", "email", "api_token"):
        assert f"`cliq settings set agents.jira.{key} --on-hub`" in message


def test_what_no_daemon_can_test_fails_at_once_and_says_what_to_mend(cast, pair):
    assert refusal(cast, "echo") == "`echo` has no connection test."
    assert "No daemon is paired with the realm `default`" in refusal(cast)

    pair(cast.admin, personal=True, name="laptop")
    pair(name="old", features=[])
    pair(name="bare", inventory=machine(binaries=[]))
    pair(name="empty", inventory=machine("echo"))
    box = pair()
    assert refusal(cast).startswith("The setting `api_token` is required")

    set_values(cast, api_token=TOKEN)
    box.api.data("daemons/deregister", daemon_id=box.id)
    message = refusal(cast)
    for words in (
        "`laptop`: It takes only its owner's",
        "`old`: It is too old for connection tests. Upgrade it",
        "`bare`: `tally` needs the program `abacus`",
        "`empty`: It lacks the agent",
        "`box`: It is offline",
    ):
        assert words in message
    assert not Command.objects.exists()
    assert state(cast) == "not_tested"

    pair(cast.operator, personal=True, name="mine")
    assert result(cast, start(cast))["daemon"] == "mine"


def test_an_older_copy_is_tested_only_if_it_has_a_test(cast, pair):
    register(cast.admin, manifest(version="0.9.0"))
    register(cast.admin, manifest(version="2.0.0", test=True))
    daemon = pair(inventory=machine("tally@0.9.0"))
    assert "It has `tally` `0.9.0`" in refusal(cast)

    daemon.heartbeat(inventory=own_token("a"))
    start(cast)
    assert daemon.receive()["body"]["version"] == "1.0.0"


def test_a_restricted_realm_keeps_its_tests_from_other_operators(cast, box):
    test_id = start(cast)
    cast.admin.api.data("realms/update", realm_id=cast.realm.id, is_restricted=True)

    cast.operator.api.error("agents/test", 403, name="tally")
    cast.operator.api.error("agents/get_test", 403, test_id=test_id)
    card = "/orgs/acme/agents/tally/settings/"
    assert ">Test<" not in cast.operator.browser.get(card).text
    assert ">Test<" in cast.admin.browser.get(card).text


def test_only_so_many_tests_go_on_in_a_realm(cast, box):
    first, *_ = [start(cast) for _ in range(MAX_PENDING)]
    assert "Wait for one" in cast.operator.api.error("agents/test", 429, name="tally")["message"]
    report(box, first)
    assert result(cast, start(cast))["state"] == "pending"


@pytest.mark.parametrize(
    ("fate", "words"),
    [
        ("silent", "did not answer"),
        ("overdue", "did not answer"),
        ("stopped", "stopped during"),
        ("removed", "was removed"),
        ("refusing", "refused the test: No."),
    ],
)
def test_a_lost_daemon_fails_the_test_but_not_the_agent(cast, box, pair, fate, words):
    test_id = start(cast)
    if fate == "silent":
        Daemon.objects.update(last_heartbeat=F("last_heartbeat") - timedelta(seconds=30))
        assert "`box`: It is offline" in refusal(cast)
    elif fate == "overdue":
        box.receive()
        ConnectionTest.objects.update(created_at=F("created_at") - timedelta(seconds=90))
    elif fate == "stopped":
        box.api.data("daemons/deregister", daemon_id=box.id)
    elif fate == "removed":
        pair(name="other")
        cast.admin.api.data("daemons/remove", daemon_id=box.id)
    else:
        box.poll(*box.poll(), status_code=400, body={"error": "No."})
    tasks.sweep()

    assert not Command.objects.exists()
    assert f"The daemon `box` {words}" in result(cast, test_id)["message"]
    assert state(cast) == "not_tested"


def test_an_agents_status_follows_its_setup_in_each_realm(cast, pair):
    prod = cast.admin.api.data("realms/create", slug="prod", name="Prod")["realm"]["id"]
    assert (state(cast), state(cast, "echo")) == ("needs_setup", "no_daemon")
    set_values(cast, api_token=TOKEN, region="eu")
    box = pair(inventory=machine(binaries=[]))
    assert (state(cast), state(cast, "echo")) == ("no_daemon", "available")
    assert "`abacus`" in status(cast)["message"]
    box.heartbeat(inventory=machine("tally@7.0.0"))
    assert state(cast) == "no_daemon"
    box.heartbeat(inventory=machine())
    assert (state(cast), status(cast)["tested_at"]) == ("not_tested", None)

    try_it(cast, box)
    assert (state(cast), state(cast, realm_id=prod)) == ("works", "no_daemon")
    assert status(cast)["tested_at"]
    for page in ("", "tally/", "tally/settings/"):
        assert ">works<" in cast.member.browser.get(f"/orgs/acme/agents/{page}").text
    assert ">works<" not in cast.member.browser.get("/orgs/acme/agents/?realm=prod").text

    set_values(cast, prod, api_token="for another realm")
    set_values(cast, api_token=MASK, region="eu")
    assert state(cast) == "works"
    for change in (
        {"api_token": "new"},
        {"clear": ["region"]},
        {"realm_id": cast.realm.id, "region": "us"},
    ):
        set_values(cast, **change)
        assert state(cast) == "not_tested"
        try_it(cast, box)
        assert state(cast) == "works"
    set_values(cast, region="overridden by the realm")
    assert state(cast) == "works"


def test_a_change_of_mcp_servers_makes_it_untested(cast, box):
    register(cast.admin, manifest(test=True, **with_mcp()), force=True)
    try_it(cast, box)
    servers = json.dumps({"wiki": {"url": "https://wiki.example.test/mcp"}})
    assert state(cast) == "works"
    set_values(cast, **{"mcp.servers": servers})
    assert state(cast) == "not_tested"


def test_a_value_that_changes_during_a_test_leaves_it_untested(cast, box):
    test_id = start(cast)
    box.receive()
    set_values(cast, api_token="new")
    report(box, test_id)
    assert (result(cast, test_id)["state"], state(cast)) == ("passed", "not_tested")

    try_it(cast, box, is_outdated=True)
    assert state(cast) == "not_tested"


def test_a_machines_own_values_count_and_so_do_their_changes(cast, pair):
    publish(cast.operator, TEAM)
    laptop = pair(cast.admin, personal=True, inventory=own_token("a"))
    box = pair(inventory=own_token("b"))
    assert state(cast) == "not_tested"
    try_it(cast, box, False)
    assert (state(cast), len(warnings(cast))) == ("failing", 1)
    box.heartbeat(inventory=own_token("c"))
    assert (state(cast), warnings(cast)) == ("not_tested", [])

    box.api.data("daemons/deregister", daemon_id=box.id)
    report(laptop, cast.admin.api.data("agents/test", name="tally")["test_id"], False)
    assert (state(cast), warnings(cast)) == ("failing", [])  # it takes none of the operator's runs


def test_a_refused_run_makes_it_failing_until_it_is_seen_to_work(cast, box):
    def fail(*, payload=REFUSAL, meanwhile=lambda: None, event="phase.error"):
        enqueue(cast.operator)
        run = box.start()
        meanwhile()
        run.event(event, payload, phase="count", agent="tally")
        run.complete("failed")
        return run.id

    publish(cast.operator, TEAM)
    fail(payload={"code": "not_found"})
    fail(event="agent.error")
    fail(meanwhile=lambda: set_values(cast, api_token="new"))
    assert (state(cast), warnings(cast)) == ("not_tested", [])

    run_id = fail()
    assert (state(cast), status(cast)["run_id"]) == ("failing", run_id)
    assert warnings(cast) == ["`tally` was refused in an earlier run. Check `api_token`."]
    assert "Check <code>api_token</code>" in cast.member.browser.get("/orgs/acme/agents/").text
    assert "This agent is failing" in cast.member.browser.get("/orgs/acme/agents/?q=jira").text
    readiness = cast.member.browser.get("/orgs/acme/runs/-/readiness/?team=ship")
    assert "Open the settings of tally" in readiness.text
    try_it(cast, box)
    assert (state(cast), warnings(cast)) == ("works", [])

    fail()
    [warning] = cast.operator.api.data("runs/enqueue", team="ship")["warnings"]
    assert (warning["code"], warning["phase"]) == ("last_test_failed", "count")
    run = box.start()
    run.status("count", "done")
    run.complete()
    assert state(cast) == "not_tested"


def test_a_refused_notice_makes_its_own_agent_failing(cast, box):
    register(cast.admin, manifest(name="pager", agent_type="notify"))
    box.heartbeat(inventory=machine("tally", "pager"))
    publish(cast.operator, TEAM.replace("tally", "tally, notify: {on_complete: {agent: pager}}"))
    enqueue(cast.operator)
    facts = {"agent": "pager", "code": "credentials_refused", "error": "Check the key."}
    box.start().event("notice.failed", facts, phase="count", agent="tally")

    assert (state(cast), state(cast, "pager")) == ("not_tested", "failing")
    assert warnings(cast) == ["`pager` was refused in an earlier run. Check the key."]


@pytest.mark.parametrize("where", ["page", "api"])
def test_status_takes_as_many_queries_for_more_agents_and_daemons(
    cast, box, pair, same_queries, where
):
    def add():
        for name in ("one", "two", "three"):
            register(cast.admin, manifest(name=name, test=True))
            daemon = pair(name=name, inventory=machine(name))
            report(daemon, start(cast, name))

    try_it(cast, box)
    loads = {
        "page": lambda: cast.member.browser.get("/orgs/acme/agents/"),
        "api": lambda: cast.member.api.post("agents/get_status"),
    }
    same_queries(loads[where], add)
