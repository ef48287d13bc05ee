"""Whom a change to an agent or a nested team breaks, and what cannot be removed."""

import pytest
from django.db import connection

from catalog.teams import impact
from tests.support.manifests import manifest, register
from tests.support.teams import publish, team_text

STRICT = {"unit": {"type": "string", "required": True}}


def uses(cast, team, agent, version="1.0.0"):
    return publish(cast.operator, team_text(team, version, f"name: count, agent: {agent}"))


def nests(cast, team, nested):
    publish(cast.operator, team_text(team, "1.0.0", f"name: n, type: team, team: '@acme/{nested}'"))


def broken(reply):
    return {
        each["team"]: [(p["file"], p["line"], p["code"]) for p in each["problems"]]
        for each in reply["impact"]["breaks"]
    }


def needing(cast, route, **body):
    error = cast.operator.api.error(route, 409, **body)
    return [each["team"] for each in error["details"]["teams"]]


@pytest.fixture
def tally(cast):
    register(cast.operator, manifest())
    uses(cast, "follows", "Tally")
    uses(cast, "pins", "tally@1.0.0")


def test_a_stricter_version_breaks_those_that_follow_it_and_their_parents(cast, tally):
    nests(cast, "parent", "follows")
    publish(cast.outsider, team_text("theirs", "1.0.0", "name: a, agent: tally"))
    stricter = manifest(version="2.0.0", inputs=STRICT)
    expected = {
        "@acme/follows": [("team.yml", 4, "missing_field")],
        "@acme/parent": [("@acme/follows@1.0.0/team.yml", 4, "missing_field")],
    }
    assert broken(cast.member.api.data("agents/validate", manifest=stricter)) == expected

    error = cast.operator.api.error("agents/register", 409, manifest=stricter, fail_on_break=True)
    assert broken(error["details"]) == expected
    assert broken(register(cast.operator, stricter)) == expected
    # They no longer pass, so the next version cannot be what breaks them.
    assert broken(register(cast.operator, {**stricter, "version": "3.0.0"})) == {}


def test_an_older_version_breaks_nobody_and_an_overwrite_breaks_its_pins(cast, tally):
    assert broken(register(cast.operator, manifest(version="0.1.0", inputs=STRICT))) == {}
    register(cast.operator, manifest(version="2.0.0"))
    assert [*broken(register(cast.operator, manifest(inputs=STRICT), force=True))] == ["@acme/pins"]


def test_shadowing_a_built_in_breaks_those_that_pin_it(cast):
    uses(cast, "pins", "echo@1.0.0")
    assert broken(register(cast.operator, manifest("echo", "0.1.0"))) == {
        "@acme/pins": [("team.yml", 4, "agent_version_mismatch")]
    }


def test_a_nested_teams_new_required_input_breaks_its_parent(cast, tally):
    nests(cast, "parent", "follows")
    stricter = team_text("follows", "2.0.0", head="inputs: [{name: x, required: true}]")
    assert broken(publish(cast.operator, stricter)) == {
        "@acme/parent": [("team.yml", 4, "missing_field")]
    }


def test_an_agents_details_name_each_version_and_each_team_once(cast, tally):
    register(cast.operator, manifest("tally", "10.0.0"))
    publish(cast.operator, team_text("follows", "2.0.0", "name: a, agent: tally"))

    for shown in ("1.0.0", "10.0.0"):
        details = cast.member.api.data("agents/get_details", name="tally", version=shown)
        assert [each["version"] for each in details["versions"]] == ["10.0.0", "1.0.0"]
        assert details["used_by"] == [
            {"team": "@acme/follows", "version": "2.0.0"},
            {"team": "@acme/pins", "version": "1.0.0"},
        ]


def test_a_needed_agent_goes_only_with_force(cast, tally):
    api = cast.operator.api
    used_by = api.data("agents/get_details", name="tally")["used_by"]
    assert used_by == [
        {"team": f"@acme/{name}", "version": "1.0.0"} for name in ("follows", "pins")
    ]
    assert api.error("agents/deregister", 409, name="tally")["code"] == "agent/in_use"
    assert needing(cast, "agents/deregister", name="tally", version="1.0.0") == [
        "@acme/follows",
        "@acme/pins",
    ]
    assert api.data("agents/deregister", name="tally", force=True) is True


def test_one_version_goes_if_no_team_fares_worse_without_it(cast, tally):
    register(
        cast.operator,
        manifest(version="2.0.0", inputs={"unit": {"type": "string", "required": False}}),
    )
    register(
        cast.operator,
        manifest(version="3.0.0", inputs={"unit": {"type": "string", "required": False}}),
    )
    uses(cast, "follows", "tally, unit: words", "2.0.0")
    assert needing(cast, "agents/deregister", name="tally", version="1.0.0") == ["@acme/pins"]
    assert cast.operator.api.data("agents/deregister", name="tally", version="3.0.0")
    assert needing(cast, "agents/deregister", name="tally", version="2.0.0") == ["@acme/follows"]
    assert cast.operator.api.data("agents/get_details", name="tally")["version"] == "2.0.0"


def test_an_earlier_version_needs_nothing_unless_a_latest_one_pins_it(cast):
    register(cast.operator, manifest())
    uses(cast, "child", "tally")
    uses(cast, "child", "echo", "2.0.0")
    nests(cast, "parent", "child@1.0.0")
    assert needing(cast, "agents/deregister", name="tally") == ["@acme/parent"]
    cast.operator.api.data("teams/delete", name="parent")
    assert cast.operator.api.data("agents/deregister", name="tally")


def test_an_agent_whose_setting_a_template_names_is_needed(cast):
    register(cast.operator, manifest())
    uses(cast, "reads", "exec, commands: [{run: 'echo {{settings.agents.tally.x}}'}]")
    assert needing(cast, "agents/deregister", name="tally") == ["@acme/reads"]


def test_a_needed_team_goes_only_with_force(cast):
    for version in ("1.0.0", "2.0.0", "3.0.0"):
        uses(cast, "child", "echo", version)
    nests(cast, "follows", "child")
    nests(cast, "pins", "child@1.0.0")
    api = cast.operator.api
    assert needing(cast, "teams/delete", name="child") == ["@acme/follows", "@acme/pins"]
    assert needing(cast, "teams/delete_version", name="child", version="1.0.0") == ["@acme/pins"]
    api.data("teams/delete_version", name="child", version="1.0.0", force=True)
    api.data("teams/delete_version", name="child", version="3.0.0")
    assert needing(cast, "teams/delete_version", name="child", version="2.0.0") == ["@acme/follows"]
    api.data("teams/delete", name="child", force=True)
    problems = api.data("teams/get_by_id", name="follows")["problems"]
    assert [problem["code"] for problem in problems] == ["team_not_found"]


@pytest.fixture
def during_analysis(monkeypatch):
    """Have something happen once, after the first team is checked. No check is in a transaction."""
    outside, check, pending = len(connection.atomic_blocks), impact.check_team, []

    def watched(*arguments):
        assert len(connection.atomic_blocks) == outside
        if pending:
            pending.pop()()
        return check(*arguments)

    monkeypatch.setattr(impact, "check_team", watched)
    return pending.append


def test_a_team_that_is_published_during_the_analysis_is_not_broken(cast, during_analysis):
    register(cast.operator, manifest())
    register(cast.operator, manifest(version="2.0.0"))
    uses(cast, "follows", "tally")
    during_analysis(lambda: uses(cast, "late", "tally@1.0.0"))
    assert needing(cast, "agents/deregister", name="tally", version="1.0.0") == ["@acme/late"]

    uses(cast, "follows", "tally", "2.0.0")
    nests(cast, "parent", "follows")
    during_analysis(lambda: nests(cast, "later", "follows@1.0.0"))
    assert needing(cast, "teams/delete_version", name="follows", version="1.0.0") == ["@acme/later"]


def test_fail_on_break_sees_a_team_that_is_published_during_the_analysis(cast, during_analysis):
    register(cast.operator, manifest(inputs={"unit": {"type": "string", "required": False}}))
    uses(cast, "follows", "tally, unit: cm")
    during_analysis(lambda: uses(cast, "late", "tally"))
    stricter = manifest(version="2.0.0", inputs=STRICT)
    error = cast.operator.api.error("agents/register", 409, manifest=stricter, fail_on_break=True)
    assert [*broken(error["details"])] == ["@acme/late"]


def test_two_removals_cannot_each_count_on_the_others_version(cast, during_analysis):
    register(cast.operator, manifest())
    register(cast.operator, manifest(version="2.0.0"))
    uses(cast, "follows", "tally")
    api = cast.operator.api
    during_analysis(lambda: api.data("agents/deregister", name="tally", version="1.0.0"))
    assert needing(cast, "agents/deregister", name="tally", version="2.0.0") == ["@acme/follows"]


def test_a_team_that_a_final_map_runs_is_needed_and_cannot_start_to_run_its_items(cast):
    def one(version, command):
        phase = f"name: a, commands: [{{run: '{command} {{{{inputs.x}}}}'}}]"
        return publish(cast.operator, team_text("one", version, phase, head="inputs: [{name: x}]"))

    one("1.0.0", "echo")
    each = "finally: [{name: z, type: map, team: '@acme/one', over: [a], args: {x: '{{item}}'}}]"
    publish(cast.operator, team_text("parent", head=each))

    assert needing(cast, "teams/delete", name="@acme/one") == ["@acme/parent"]
    assert broken(one("2.0.0", "")) == {"@acme/parent": [("team.yml", 5, "output_as_command")]}
