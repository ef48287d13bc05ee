"""What counts as a change between two versions, and as a breaking one."""

import pytest

from cliq.core.diff import compare
from tests.support.manifests import SHIPPED, shipped_spec, spec_of


def field(**descriptor):
    return {"inputs": {"x": {"type": "string", "required": False, **descriptor}}}


def setting(group="required", **entry):
    return {"settings": {"required": [], group: [{"key": "url", **entry}]}}


def action(**fields):
    return {"agent_type": "connector", "actions": {"get": {"direction": "source", **fields}}}


def mcp(**block):
    return {"agent_type": "llm", "mcp": {"transports": ["stdio"], **block}}


def preset(**fields):
    return mcp(
        presets=[{"name": "p", "label": "P", "transport": "stdio", "command": "a", **fields}]
    )


def changes(old, new):
    return [(change.path, change.breaking) for change in compare(spec_of(**old), spec_of(**new))]


ONLY_ONE_WAY_BREAKS = [
    (field(), {}, "inputs.x"),
    (field(), field(required=True), "inputs.x.required"),
    (field(required=True, default="a"), field(required=True), "inputs.x.default"),
    (field(), field(enum=["a"]), "inputs.x.enum"),
    (field(enum=["a", "b"]), field(enum=["a"]), "inputs.x.enum"),
    (field(), field(required_unless=["y"]), "inputs.x.required_unless"),
    (field(required_unless=["y", "z"]), field(required_unless=["y"]), "inputs.x.required_unless"),
    (field(), field(fields={"y": {"required": True}}), "inputs.x.fields.y"),
    (action(), {"agent_type": "connector"}, "actions.get"),
    (action(), action(phase_requires=["sources"]), "actions.get.phase_requires.sources"),
    (action(phase_fields=[{"name": "y"}]), action(), "actions.get.phase_fields.y"),
    (
        action(),
        action(entry_fields=[{"name": "y", "required": True}]),
        "actions.get.entry_fields.y",
    ),
    ({}, setting(), "settings.url"),
    (setting("optional"), setting(), "settings.url"),
    (setting(default="a"), setting(), "settings.url.default"),
    (setting(when={"host": "own"}), setting(), "settings.url.when"),
    (mcp(transports=["http", "stdio"]), mcp(), "mcp.transports"),
    (mcp(allow_custom=True), mcp(), "mcp.allow_custom"),
    (preset(), mcp(), "mcp.presets.p"),
    (preset(), preset(secrets=[{"key": "KEY"}]), "mcp.presets.p.secrets.KEY"),
    ({"output": {"data": {"n": "number"}}}, {}, "output.data.n"),
    ({}, {"binaries": ["git"]}, "binaries.git"),
    ({}, {"env": ["HOME"]}, "env.HOME"),
    ({"min_cliq_version": "1.9.0"}, {"min_cliq_version": "1.10.0"}, "min_cliq_version"),
]


@pytest.mark.parametrize(("lax", "strict", "path"), ONLY_ONE_WAY_BREAKS)
def test_asking_more_or_offering_less_breaks_and_the_reverse_does_not(lax, strict, path):
    assert changes(lax, strict) == [(path, True)]
    assert changes(strict, lax) == [(path, False)]


@pytest.mark.parametrize(
    ("one", "other", "path", "breaking"),
    [
        ({}, {"agent_type": "gate"}, "agent_type", True),
        (field(), field(type="number"), "inputs.x.type", True),
        (field(), field(source="runtime"), "inputs.x.source", True),
        (action(), action(direction="target"), "actions.get.direction", True),
        ({}, {"description": "Other"}, "description", False),
        (field(default="a"), field(default="b"), "inputs.x.default", False),
        (action(), action(entry_fields=[{"name": "y"}]), "actions.get.entry_fields.y", False),
        ({}, setting(default=False), "settings.url", False),
        (preset(), preset(command="b"), "mcp.presets.p.command", False),
    ],
)
def test_some_changes_weigh_the_same_both_ways(one, other, path, breaking):
    assert changes(one, other) == changes(other, one) == [(path, breaking)]


def test_each_declaration_of_a_setting_is_compared():
    cloud, own = ({"key": "url", "when": {"host": host}} for host in ("cloud", "own"))
    old = {"settings": {"required": [{**cloud, "default": "https://example.com"}, own]}}
    new = {"settings": {"required": [own, cloud]}}
    assert changes(old, new) == [("settings.url[host=cloud].default", True)]


@pytest.mark.parametrize("name", SHIPPED)
def test_an_agent_does_not_differ_from_itself(name):
    assert compare(shipped_spec(name), shipped_spec(name)) == []


def test_the_example_history_has_both_kinds_of_change():
    found = compare(shipped_spec("tracker-1.0.0"), shipped_spec("tracker"))
    assert {change.path: change.message for change in found if change.breaking} == {
        "actions.close_issue": "Removed the action `close_issue`.",
        "actions.file_issue.entry_fields.priority.required": "Is now required.",
        "settings.project": "Added the required setting `project`.",
    }
    assert "actions.cut_release" in {change.path for change in found if not change.breaking}


def test_a_default_that_makes_other_settings_required_is_breaking():
    def hosted(default):
        required = [
            {"key": "token", "when": {"host": "cloud"}},
            {"key": "token", "when": {"host": "own"}},
            {"key": "url", "when": {"host": "own"}},
        ]
        host = {"key": "host", "default": default}
        return {"settings": {"required": required, "optional": [host]}}

    [change] = compare(spec_of(**hosted("cloud")), spec_of(**hosted("own")))

    assert (change.path, change.breaking) == ("settings.host.default", True)
    assert change.message.endswith("That makes `url` required.")
    assert changes(hosted("own"), hosted("cloud")) == [("settings.host.default", False)]


def test_losing_a_default_that_stood_in_for_another_input_is_breaking():
    def either(**default):
        text = {"type": "string", "required": False}
        return {"inputs": {"x": {**text, **default}, "y": {**text, "required_unless": ["x"]}}}

    assert changes(either(default="a"), either()) == [("inputs.x.default", True)]
    assert changes(either(), either(default="a")) == [("inputs.x.default", False)]


def test_each_of_thousands_of_defaults_is_held_only_to_the_settings_that_name_it():
    def settings(default):
        optional = [{"key": f"k{number}", "default": default} for number in range(2_000)]
        required = [{"key": "token", "when": {"k7": "b"}}]
        return spec_of(settings={"required": required, "optional": optional})

    breaking = [each.path for each in compare(settings("a"), settings("b")) if each.breaking]
    assert breaking == ["settings.k7.default"]
