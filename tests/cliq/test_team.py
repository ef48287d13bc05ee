"""`cliq team`, and what `cliq agent` says of teams."""

import json

import pytest

from tests.support.manifests import EXAMPLES, manifest, register
from tests.support.teams import publish, team_text


@pytest.fixture
def operator(cliq, hub, cast):
    cliq.env["CLIQ_TOKEN"] = cast.operator.token
    return cliq


def test_a_new_team_is_valid_and_is_never_overwritten(cliq):
    assert cliq.json("team", "init", "My Notes")["name"] == "my-notes"
    assert cliq.json("team", "validate", "My Notes") == {"valid": True, "problems": []}
    assert "exists already" in cliq.run("team", "init", "My Notes", exits=1).stderr


def test_the_next_step_can_be_pasted(cliq):
    assert "cliq team validate 'My Notes'\n" in cliq.run("team", "init", "My Notes").stdout


def test_a_path_in_place_of_a_published_team_points_to_validate(cliq):
    assert "`cliq team validate`" in cliq.run("check", "./mine", exits=1).stderr


def test_a_pin_finds_an_agent_that_was_registered_under_another_version(operator):
    operator.add_agent("tally", version="1.0.0")
    operator.run("agent", "register", "./tally", "--agent-version", "3.0.0")
    operator.write("team.yml", team_text("mine", "1.0.0", "name: a, agent: tally@3.0.0"))
    assert operator.json("team", "validate")["problems"] == []


def test_problems_are_printed_as_a_compiler_does(cliq):
    cliq.add_agent("agents/tally")
    cliq.write(
        "t/mine.yml", team_text("t", "1.0.0", "name: a, agent: taly", "name: b, agent: codex")
    )
    cliq.write("t/roles/b.md", "Be brief.\nOn {{input.topic}}.")
    result = cliq.run("team", "validate", "t/mine.yml", exits=1, CLIQ_AGENTS_PATH="agents")
    assert result.stdout.splitlines() == [
        "t/mine.yml:4:22: error: The agent `taly` is neither on the agents path nor registered."
        " [agent_not_registered]",
        "    4 |   - {name: a, agent: taly}",
        "      |                      ^",
        "  fix: Did you mean `tally`?",
        "",
        "t/roles/b.md:2:4: error: `{{input.topic}}` is not a template that can be filled."
        " [invalid_template]",
        "    2 | On {{input.topic}}.",
        "      |    ^",
        "  fix: Did you mean `{{inputs.topic}}`?",
        "",
    ]


def test_validate_goes_on_without_a_hub_that_is_down(cliq):
    env = {"CLIQ_AGENTS_PATH": str(EXAMPLES / "agents"), "CLIQ_TOKEN": "cliq_tok_x"}
    result = cliq.run("team", "validate", str(EXAMPLES / "teams/docs-check"), **env)
    assert result.stdout == "docs-check is valid.\n"
    assert "Cannot reach the Hub" in result.stderr


def test_a_team_goes_to_the_hub_and_comes_back(operator, cast):
    register(cast.operator, manifest())
    publish(cast.operator, team_text("child", head="inputs: [{name: x, required: true}]"))
    phases = ["name: a, agent: tally", "name: b, type: team, team: '@acme/child'"]
    operator.write("team.yml", team_text("mine", "1.0.0", *phases))
    [problem] = operator.json("team", "validate", exits=1)["problems"]
    assert problem["path"] == "phases.1.args.x"
    assert operator.json("team", "publish", exits=1)["problems"] == [problem]

    text = team_text("mine", "1.0.0", phases[0], phases[1] + ", args: {x: '{{inputs.y}}'}")
    operator.write("team.yml", text.replace("\n", "\r\n"))
    assert "Published @acme/mine@1.0.0" in operator.run("team", "publish", "-m", "First").stdout
    assert "1.0.0 has these files" in operator.run("team", "publish", "--bump", "patch").stdout
    operator.write("README.md", "New")
    assert "--bump" in operator.run("team", "publish", exits=1).stderr
    assert operator.run("team", "list", "mine").stdout.split()[3:] == ["@acme/mine", "1.0.0"]
    info = operator.run("team", "info", "mine").stdout
    assert "@acme/child" in info
    assert "(required)" in info

    operator.write("mine/team.yml", "my edits")
    assert "would overwrite" in operator.run("team", "install", "mine", exits=1).stderr
    operator.run("team", "install", "@acme/mine@1.0.0", "--force")
    installed, sent = operator.folder / "mine/team.yml", operator.folder / "team.yml"
    assert installed.read_bytes() == sent.read_bytes()

    assert "$schema=./team.schema.json" in operator.run("team", "schema").stdout
    saved = json.loads((operator.folder / "team.schema.json").read_text())
    assert saved == cast.member.api.get("orgs/acme/team.schema.json").json()
    assert "tally" in saved["definitions"]["phase"]["properties"]["agent"]["anyOf"][0]["enum"]


def test_an_agent_that_breaks_a_team_is_reported_at_the_teams_line(operator, cast):
    register(cast.operator, manifest())
    publish(cast.operator, team_text("mine", "1.0.0", "name: a, agent: tally"))
    operator.add_agent("tally", version="2.0.0", inputs={"n": {"type": "number", "required": True}})
    report = "@acme/mine@1.0.0/team.yml:4:5: error: `n` is required. [missing_field]\n    4 |   - {"

    assert report in operator.run("agent", "validate", "./tally").stdout
    assert report in operator.run("agent", "register", "./tally", "--fail-on-break", exits=1).stdout
    assert cast.member.api.data("agents/get_details", name="tally")["version"] == "1.0.0"
    assert report in operator.run("agent", "register", "./tally").stdout
    assert "@acme/mine" in operator.run("agent", "unregister", "tally", exits=1).stderr


def test_a_pin_finds_a_copy_that_is_shadowed_on_the_path(cliq):
    cliq.add_agent("new/tally", version="2.0.0")
    cliq.add_agent("old/tally", version="1.0.0")
    cliq.write("team.yml", team_text("mine", "1.0.0", "name: a, agent: tally@1.0.0"))
    assert "error" not in cliq.run("team", "validate", CLIQ_AGENTS_PATH="new:old").stdout


def test_approving_shows_the_changes_and_can_be_withdrawn(operator, cast):
    cast.admin.api.data("realms/create", slug="prod", name="Prod", is_restricted=True)
    publish(cast.admin, team_text())
    publish(cast.operator, team_text("chain", "1.1.0", "name: b, agent: echo"))
    register(cast.operator, manifest())
    operator.env["CLIQ_TOKEN"] = cast.admin.token
    approve = ("team", "approve", "chain@1.1.0", "--realm", "prod")

    result = operator.run(*approve)

    assert "+  - {name: b, agent: echo}" in result.stderr
    assert result.stdout == "@acme/chain@1.1.0 is approved for prod.\n"
    assert operator.json(*approve, "--withdraw") == {"withdrawn": True}
    assert operator.json("agent", "approve", "tally@1.0.0", "--realm", "prod")["approved"]
    assert (
        "no version" in operator.run("team", "approve", "chain", "--realm", "prod", exits=1).stderr
    )
