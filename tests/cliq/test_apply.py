"""`cliq apply` and `cliq export`, with the real CLI."""

import json
import shutil

import jsonschema
import pytest
import yaml

from cliq.cli.repository.gathering import gather
from hub.audit.models import AuditEvent
from tests.support.manifests import EXAMPLES, manifest, register
from tests.support.settings import with_mcp
from tests.support.teams import publish, team_text
from tests.support.triggers import schedule, webhook

WIKI = {
    "url": "https://wiki.example.test/canary/mcp?key=${KEY}",
    "headers": {"Authorization": "Bearer ${TOKEN}", "Site": "canary"},
}
OWN = {"command": "npx", "args": ["-y", "canary"], "env": {"MODE": "${MODE:-canary}"}}


@pytest.fixture
def admin(hub, cast, cliq):
    cliq.env["CLIQ_TOKEN"] = cast.admin.token
    return cast.admin


def files_in(folder):
    paths = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_text() for path in paths}


def fill(cliq, cast):
    """An org with some of everything. Whatever must stay on the Hub holds `canary`."""
    admin, call = cast.admin, cast.admin.api.data
    call("realms/update", realm_id=cast.realm.id, slug="main")
    inside = {"is_private": True, "user_ids": [cast.operator.user.id], "monthly_budget_usd": 99.5}
    prod = call("realms/create", slug="prod", name="Production", **inside)["realm"]["id"]
    for version in ("1.0.0", "1.5.0", "2.0.0"):
        register(admin, manifest(version=version))
    register(admin, manifest("scribe", **with_mcp()))
    for name in ("field-survey", "licence-audit", "ticket-digest"):
        shutil.copytree(EXAMPLES / "formats" / name, cliq.folder / name)
        cliq.write(f"{name}/tool.py", "canary\r\n")
        cliq.run("agent", "register", f"./{name}", "--agent-version", "3.1.0")
    publish(admin, team_text("worker", "1.0.0", "name: a, agent: tally@1.0.0"))
    publish(admin, team_text("worker", "1.0.0", "name: b, agent: tally"), bump="minor")
    nesting = "name: a, type: team, team: '@acme/worker@1.0.0'"
    publish(admin, team_text("ship", "1.0.0", nesting), {"README.md": "Ships."})
    for name in ("JIRA", "WIKI"):
        call("secrets/set", name=name, value=f"canary-of-{name}")
    values = {"base_url": "https://acme.example.test", "email": "bot@example.test"}
    call(
        "agents/update_settings",
        name="jira",
        settings={"values": values, "links": {"api_token": "JIRA"}},
    )
    own = {"values": {"api_token": "canary-of-prod"}}
    call("agents/update_settings", name="jira", realm_id=prod, settings=own)
    call("mcp/save", servers={"wiki": WIKI}, links={"TOKEN": "WIKI"}, description="Our wiki")
    for server in ("wiki", "forge"):
        call("agents/enable_mcp_preset", name="scribe", server=server)
    call("agents/add_mcp_servers", name="scribe", realm_id=prod, servers={"own": OWN})
    call("prices/set", model="house-*", input_per_mtok="0.00005", output_per_mtok=2)
    schedule(admin, realm_id=prod, timezone="Europe/Paris", budget={"max_cost_usd": 2.5})
    webhook(admin, team="worker@1.0.0", match={"action": "opened"}, is_enabled=False)


def test_an_org_moves_to_another_hub(cliq, cast, admin, local_hub):
    fill(cliq, cast)
    cliq.run("export", "first")
    exported = files_in(cliq.folder / "first")

    assert "canary" not in str(exported)
    assert {"agents/tally@1.0.0/manifest.json", "teams/worker@1.0.0/team.yml"} < exported.keys()
    assert all(
        each in exported["cliq.yml"]
        for each in ("99.5", "max_cost_usd: 2.5", "house-*", "from: preset")
    )
    assert "agents/tally@1.5.0/manifest.json" not in exported
    assert cliq.json("apply", "first", "--prune")["changes"] == []
    assert cliq.json("apply", "ticket-digest")["changes"] == []  # with the config beside it

    local_hub.start()
    there = local_hub.bootstrap("acme", "founder")
    cliq.env |= {"CLIQ_API_URL": local_hub.url, "CLIQ_TOKEN": there.token}
    planned, done = cliq.json("apply", "first", "--dry-run"), cliq.json("apply", "first")
    events = there.data("audit/get")["total"]

    assert planned == {**done, "applied": False}
    lacked = {(each["kind"], each["name"]) for each in done["missing"]}
    assert lacked >= {
        ("person", "operator"),
        ("secret", "JIRA"),
        ("value", "jira in prod: api_token"),
    }
    assert "No changes" in cliq.run("apply", "first", "--prune").stdout
    assert there.data("audit/get")["total"] == events
    [prod] = there.data("realms/get", slug="prod")["items"]
    assert (prod["is_private"], prod["user_ids"]) == (True, [])

    cliq.run("settings", "set", "agents.jira.api_token", "another-value", "--realm", "prod")
    cliq.run("export", "second")
    without_her = exported["cliq.yml"].replace("members:\n      - operator", "members: []")
    assert files_in(cliq.folder / "second") == {**exported, "cliq.yml": without_her}


def test_a_repository_is_planned_applied_and_left_alone(cliq, cast, admin):
    shutil.copytree(EXAMPLES / "repository", cliq.folder / "repo")
    for unwanted in ("node_modules/x", ".git/x", "env/x", "fixtures"):
        cliq.write(f"repo/{unwanted}/manifest.json", "{ broken")
    cliq.write("repo/env/pyvenv.cfg", "")
    cliq.write("repo/site/manifest.json", {"name": "A web app", "icons": []})
    cliq.write("repo/AGENT.md", "Notes for coding agents.")
    events = AuditEvent.objects.count()

    plan = cliq.run("apply", "repo", "--dry-run").stdout

    assert "+ team @acme/nightly@1.0.0\n    This approves it for `prod`." in plan
    assert "person alice, for the realm prod." in plan
    assert "site/manifest.json: warning" in plan
    assert (AuditEvent.objects.count(), cast.org.realms.count()) == (events, 1)
    assert "Applied to acme" in cliq.run("apply", "repo").stdout
    events = AuditEvent.objects.count()
    assert cliq.json("apply", "repo", "--prune")["changes"] == []
    assert AuditEvent.objects.count() == events


def test_problems_have_places_and_never_show_a_secret(cliq, admin):
    cliq.write("repo/cliq.yml", "version: 1\nsettings:\n  jira:\n    api_token: canary-1234\n")
    cliq.write("repo/a/team.yml", team_text("a", "1.0.0", "name: a, agent: ecko"))

    shown = cliq.run("apply", "repo", exits=1)

    assert "cliq.yml:4:16: error: `api_token` is a secret" in shown.stdout
    assert "a/team.yml:4:" in shown.stdout
    assert "canary" not in shown.stdout + shown.stderr
    assert cliq.json("apply", "repo", exits=1)["valid"] is False


def test_nothing_outside_the_folder_is_read_or_overwritten(cliq, admin):
    register(admin, manifest())
    cliq.write("outside/manifest.json", "canary")
    cliq.write("repo/cliq.yml", "version: 1\n")

    assert "would overwrite `cliq.yml`" in cliq.run("export", "repo", exits=1).stderr
    assert files_in(cliq.folder / "repo") == {"cliq.yml": "version: 1\n"}

    (cliq.folder / "repo/manifest.json").symlink_to("../outside/manifest.json")
    (cliq.folder / "repo/agents").symlink_to("../outside")
    assert "outside" in cliq.run("apply", "repo", exits=1).stdout
    assert "outside" in cliq.run("export", "repo", "--force", exits=1).stderr
    assert files_in(cliq.folder / "outside") == {"manifest.json": "canary"}


def test_the_schema_admits_the_example_and_no_typo(cliq):

    validator = jsonschema.Draft202012Validator(json.loads(cliq.run("apply", "--schema").stdout))
    example = yaml.safe_load((EXAMPLES / "repository/cliq.yml").read_text())

    validator.validate(example)
    assert not validator.is_valid({**example, "realm": {}})


def test_what_is_passed_over_is_named_since_prune_would_remove_it(tmp_path):
    repo = tmp_path / "repo"
    shutil.copytree(EXAMPLES / "repository", repo / "org")
    (repo / "pyvenv.cfg").touch()  # as `python -m venv .` leaves it
    (repo / "org/teams").rename(tmp_path / "teams")
    (repo / "org/teams").symlink_to("../../teams")
    (repo / "shortcut").symlink_to("org/agents")

    found = gather(repo, ())

    assert [each["path"] for each in found.agents] == ["org/agents/link-counter/manifest.json"]
    assert [each.file for each in found.problems] == ["org/teams", "org/cliq.yml"]
    assert gather(repo, ["org/teams", "*/cliq.yml"]).problems == []


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
def test_an_agents_source_in_another_encoding_is_named_and_no_other_source_is(tmp_path, encoding):
    (tmp_path / "agent.py").write_text("from cendriix import Agent  # Größe\n", encoding)
    (tmp_path / "legacy.py").write_text("print('Größe')\n", encoding)

    [problem] = gather(tmp_path, ()).problems

    assert problem.file == "agent.py"
    assert "is not UTF-8" in problem.message
