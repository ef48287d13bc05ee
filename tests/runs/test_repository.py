"""`orgs/apply`: what it changes, what it refuses, and what `prune` spares."""

from pathlib import Path
from textwrap import dedent

import pytest

from catalog.mcp.models import SavedServer
from cliq.core.formats.clio.folders import Folder, folders_at
from hub.audit.models import AuditEvent
from tests.support.cast import Api, Person
from tests.support.dispatch import FakeDaemon
from tests.support.manifests import EXAMPLES, manifest, register
from tests.support.settings import with_mcp
from tests.support.teams import publish, team_text
from tests.support.triggers import schedule


def folder(text="", agents=(), teams=(), **options):
    return {
        "org_file": "version: 1\n" + dedent(text).lstrip("\n"),
        "agents": [{"path": f"{n}/manifest.json", "manifest": m} for n, m in enumerate(agents)],
        "teams": [{"path": f"t{n}", "files": {"team.yml": t}} for n, t in enumerate(teams)],
        **options,
    }


def apply(cast, *parts, **more):
    return cast.admin.api.data("orgs/apply", **folder(*parts, **more))


def refused(cast, *parts, **more):
    error = cast.admin.api.error("orgs/apply", 422, **folder(*parts, **more))
    assert "canary" not in str(error).lower()
    errors = (each for each in error["details"]["problems"] if each["severity"] == "error")
    return [(each["code"], each.get("file"), each.get("line")) for each in errors]


def done(plan):
    return [f"{each['action']} {each['kind']} {each['name']}" for each in plan["changes"]]


def test_every_problem_is_found_and_nothing_changes_or_escapes(
    cast, django_capture_on_commit_callbacks
):
    text = """
        realms:
          fine: {access: restricted}
          Wrong: {}
        settings:
          jirra: {email: a@example.test}
          jira:
            emial: a@example.test
        triggers:
          - {name: t, team: good, kind: schedule, cron: often}
    """
    teams = [
        team_text("good"),
        team_text("bad", "1.0.0", "name: a, agent: echo, depends_on: [nothing]"),
    ]
    apply(cast)
    events = AuditEvent.objects.count()

    with django_capture_on_commit_callbacks() as callbacks:
        problems = refused(cast, text, [manifest()], teams)
        assert done(apply(cast, "", [manifest()], teams[:1], dry_run=True))

    places = [
        ("cliq.yml", 4),
        ("t1/team.yml", 4),
        ("cliq.yml", 6),
        ("cliq.yml", 8),
        ("cliq.yml", 10),
    ]
    assert [problem[1:] for problem in problems] == places
    assert (callbacks, AuditEvent.objects.count()) == ([], events)
    assert (cast.org.realms.count(), cast.org.agents.count(), cast.org.teams.count()) == (1, 0, 0)


def test_a_secret_in_the_file_is_refused_without_being_repeated(cast):
    token = "ghp_Canary0123456789abcdefghijklmnopqrstuv"
    for text in (
        "settings: {jira: {api_token: canary}}",
        "settings: {jira: {api_token: {secret: canary}}}",
        "settings: {slack: {webhook_url: 'https://hooks.example.test/canary'}}",
        "settings: {codex: {mcp.secrets.KEY: canary}}",
        "settings: {jira: {api_token: *canary}}",
        "settings: {jira: {api_token: !canary x}}",
        "library: {w: {url: 'https://w.example.test', headers: {Authorization: Bearer canary-1}}}",
        f"servers: {{codex: {{w: {{command: npx, args: [{token}]}}}}}}",
        f"library: {{w: {{command: npx, env: {{A: '${{T}}'}}, defaults: {{T: {token}}}}}}}",
        "triggers: [{name: t, team: a, kind: webhook, secret: canary}]",
    ):
        assert [problem[1:] for problem in refused(cast, text)] == [("cliq.yml", 2)], text


def test_people_and_secrets_that_come_later_are_linked(cast):
    text = """
        settings: {jira: {api_token: {secret: JIRA}}}
        realms: {prod: {access: restricted, members: [Newcomer], service_tokens: [ci]}}
    """
    call = cast.admin.api.data
    call("agents/update_settings", name="jira", settings={"values": {"api_token": "working-1"}})
    call("realms/create", slug="prod", name="Prod", user_ids=[cast.operator.user.id])

    plan = apply(cast, text)

    prod = cast.org.realms.get(slug="prod")
    assert [each["name"] for each in plan["missing"]] == ["Newcomer", "JIRA", "ci"]
    assert (prod.is_restricted, prod.user_ids) == (True, [])
    assert cast.org.setting_values.get().value.text == "working-1"

    newcomer = Person("newcomer").join(cast.org, "operator")
    call("secrets/set", name="JIRA", value="shared-value-1")
    call("auth/generate_token", type="service", name="ci", role="operator", org_id=cast.org.id)
    plan = apply(cast, text)

    assert done(plan) == ["change realm prod", "change setting jira: api_token"]
    assert (plan["missing"], prod.user_ids, len(prod.token_ids)) == ([], [newcomer.user.id], 1)
    assert cast.org.setting_values.get(agent="jira").link == "JIRA"


def test_prune_removes_what_the_folder_lacks_and_spares_secrets(cast):
    admin, call = cast.admin, cast.admin.api.data
    for each in (manifest(), manifest(version="2.0.0"), manifest("gone")):
        register(admin, each)
    publish(admin, team_text("ship", "1.0.0", "name: a, agent: gone"))
    schedule(admin)
    call("prices/set", model="house", input_per_mtok=1, output_per_mtok=2)
    call("realms/create", slug="empty", name="Empty")
    vault = call("realms/create", slug="vault", name="Vault")["realm"]["id"]
    call("secrets/set", name="KEPT", value="shared-value-1", realm_id=vault)
    values = {"api_token": "working-1", "email": "a@example.test"}
    call("agents/update_settings", name="jira", settings={"values": values})
    call("mcp/save", servers={"docs": {"url": "https://docs.example.test"}})
    ship = team_text("ship", "1.0.0", "name: a, agent: gone")

    assert done(apply(cast, "", [manifest()])) == []
    assert refused(cast, org_file=None, prune=True) == [("no_org_file", None, None)]
    assert refused(cast, "", teams=[ship], prune=True) == [("still_needed", "t0/team.yml", None)]
    newer = ship.replace("1.0.0", "1.1.0")
    assert refused(cast, "", teams=[newer], prune=True) == [("still_needed", "t0/team.yml", None)]
    plan = apply(cast, "", [manifest()], prune=True)

    assert done(plan) == [
        "remove trigger @acme/ship: hourly",
        "remove price house",
        "remove team @acme/ship",
        "remove agent gone",
        "remove agent tally@2.0.0",
        "remove library docs",
        "remove setting jira: email",
        "remove realm empty",
    ]
    assert [each["code"] for each in plan["problems"]] == ["secret_kept", "realm_kept"]
    assert {each.key for each in cast.org.setting_values.all()} == {"KEPT", "api_token"}
    assert done(apply(cast, "", [manifest()], prune=True)) == []


def test_the_plan_says_what_would_break(cast):
    register(cast.admin, manifest())
    publish(cast.admin, team_text("ship", "1.0.0", "name: a, agent: tally"))
    schedule(cast.admin)
    stricter = manifest(
        version="2.0.0", inputs={"path": {"type": "string", "source": "phase", "required": True}}
    )
    mended = team_text("ship", "1.1.0", "name: a, agent: tally, path: x")

    breaks = apply(cast, "", [stricter], dry_run=True)["breaks"]

    assert [each["name"] for each in breaks] == ["@acme/ship@1.0.0", "@acme/ship: hourly"]
    assert refused(cast, "", [stricter], fail_on_break=True)[0][0] == "would_break"
    assert apply(cast, "", [stricter], [mended], fail_on_break=True)["breaks"] == []
    assert refused(cast, "", [manifest(description="Other")], [team_text("ship")]) == [
        ("conflict", "0/manifest.json", None),
        ("conflict", "t0/team.yml", None),
    ]


@pytest.mark.parametrize(
    ("kind", "before", "after"),
    [
        (
            "schedule",
            "cron: 0 1 * * *, budget: {max_total_tokens: 9}, overlap: queue",
            "cron: 0  1 * * *",
        ),
        ("webhook", "match: {a: 1}, priority: 2, enabled: false", "realm: default"),
    ],
)
def test_a_field_that_a_trigger_loses_goes_back_to_its_default(cast, kind, before, after):
    text = "triggers: [{{name: t, team: '@acme/ship', kind: {}, {}}}]"
    created = apply(cast, text.format(kind, before), teams=[team_text("ship")])
    secret = cast.org.triggers.get().encrypted_secret

    assert "whsec" not in str(created)
    assert done(apply(cast, text.format(kind, after))) == ["change trigger @acme/ship: t"]
    trigger, events = cast.org.triggers.get(), AuditEvent.objects.count()
    assert (trigger.order, trigger.match, trigger.is_enabled) == ({}, {}, True)
    assert trigger.encrypted_secret == secret
    assert done(apply(cast, text.format(kind, after))) == []
    assert AuditEvent.objects.count() == events


def test_an_edit_of_an_exported_server_keeps_its_hidden_literals(cast):
    wiki = {"url": "https://wiki.example.test/canary", "headers": {"Site": "canary"}}
    register(cast.admin, manifest(**with_mcp()))
    cast.admin.api.data("mcp/save", servers={"wiki": wiki})
    cast.admin.api.data("agents/enable_mcp_preset", name="tally", server="wiki")
    text = cast.admin.api.data("orgs/export")["files"]["cliq.yml"]
    assert "url: https://wiki.example.test/${WIKI_URL}" in text

    plan = apply(cast, org_file=text.replace("headers:", "headers:\n      Team: blue"))

    assert (done(plan), plan["missing"]) == (["change library wiki"], [])
    edited = {**wiki, "headers": {"Team": "blue", "Site": "canary"}}
    assert SavedServer.objects.get().connection == edited
    assert "blue" in cast.org.setting_values.get(key="mcp.servers").value.text


def test_a_setting_that_only_a_pinned_version_declares_is_kept(cast):
    older = manifest(settings={"required": [{"key": "depth"}], "optional": []})
    pinning = team_text("ship", "1.0.0", "name: a, agent: tally@1.0.0")
    both = [older, manifest(version="2.0.0")]

    plan = apply(cast, "settings: {tally: {depth: 1.10}}", both, [pinning])

    assert "create setting tally: depth" in done(plan)
    assert 'depth: "1.10"' in cast.admin.api.data("orgs/export")["files"]["cliq.yml"]


def test_an_export_numbers_each_version_of_a_format_that_has_no_numbers(cast):
    for entry in ("old.py", "new.py"):
        definition = {"id": "audit", "description": "Audits", "runtime": "python", "entry": entry}
        apply(cast, agents=[definition])
    first, second = cast.org.agents.get().versions.order_by("rank")
    publish(cast.admin, team_text("ship", "1.0.0", f"name: a, agent: {first}"))

    text = cast.admin.api.data("orgs/export")["files"]["cliq.yml"]

    assert f"agents/{first}/agent.json:\n    version: {first.version}\n" in text
    assert f"agents/audit/agent.json:\n    version: {second.version}\n" in text


def test_a_clear_ideas_agent_is_exported_with_what_its_config_gave_it(cast):
    rich = Path(__file__).parents[1] / "data/formats/clearideas/rich"
    agent = (rich / "agent.yaml").read_text()
    config = (rich / "agent-runtime.config.yaml").read_text()
    cast.admin.api.data(
        "agents/register", manifest=agent, format="clearideas", name="rich", config_beside=config
    )
    stored = cast.org.agents.get().latest.manifest
    exported = cast.admin.api.data("orgs/export")["files"]["agents/rich/rich.agent.json"]
    apply(cast, prune=True)

    apply(cast, agents=[exported])

    assert stored["extensions"]["cliq.runtime"]["config"]["connections"]
    assert cast.org.agents.get().latest.manifest == stored
    edited = exported.replace('"providers": {', '"providers": {"x": 1, ')
    assert "ignored_field" in [each["code"] for each in apply(cast, agents=[edited])["problems"]]


def test_prune_spares_a_realm_with_what_no_folder_could_bring_back(cast):
    apply(cast, "realms: {paired: {}, learned: {}}")
    paired, learned = (cast.org.realms.get(slug=slug) for slug in ("paired", "learned"))
    FakeDaemon(cast.admin, paired)
    cast.admin.api.data("cortex/write", realm_id=learned.id, entity="note", data={})

    plan = apply(cast, "realms: {renamed: {}}", prune=True)

    assert done(plan) == ["create realm renamed"]
    assert [each["message"] for each in plan["problems"]] == [
        "The realm `learned` is not in the folder, but stays for its 1 entity in Cortex.",
        "The realm `paired` is not in the folder, but stays for its 1 daemon and 1 token.",
    ]


def test_the_next_token_of_a_ci_job_resumes_the_schedules_of_the_last(cast):
    text = """
        triggers:
          - {name: s, team: ship, kind: schedule, cron: 0 1 * * *}
          - {name: w, team: ship, kind: webhook}
    """
    call, body = cast.admin.api.data, folder(text, teams=[team_text("ship")])
    old, new = (call("auth/generate_token", type="service", name=n, role="admin") for n in "ab")
    Api(old["token"]).data("orgs/apply", **body)
    call("auth/revoke_token", token_id=cast.org.tokens.get(name="a").id)

    plan = Api(new["token"]).data("orgs/apply", **body)

    assert done(plan) == ["change trigger @acme/ship: s"]
    paused = {each["name"]: each["paused"] for each in call("triggers/get")["items"]}
    assert paused == {"s": False, "w": True}
    assert done(Api(new["token"]).data("orgs/apply", **body)) == []


def test_a_blueprint_from_a_windows_checkout_is_the_same_blueprint(cast):
    [blueprint] = folders_at(EXAMPLES / "formats/field-survey")

    def checkout(line_end, edited=None):
        texts = {**blueprint.files, **dict.fromkeys(blueprint.other_files, "pass\n")}
        texts |= {edited: texts[edited] + "More."} if edited else {}
        files = {name: text.replace("\n", line_end).encode() for name, text in texts.items()}
        return [Folder.of("", files).as_manifest()]

    apply(cast, agents=checkout("\n"))

    assert done(apply(cast, agents=checkout("\r\n"))) == []
    for name in ("AGENT.md", "records/server.py"):
        assert refused(cast, agents=checkout("\r\n", name))[0][0] == "conflict"
