import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cliq.core import documents
from cliq.core.diff import compare
from cliq.core.formats import Submission, Text, check, check_manifest, load_spec
from cliq.core.formats.clearideas.conditions import ConditionError, variables_in
from cliq.core.problems import errors_in
from tests.support.formats import CLEAR_IDEAS, case, clear_ideas, found, verdicts

HOST = documents.read(case("host.config.yaml")).value
HEAD = 'schemaVersion: "1.0"\nmodel: {provider: groq, model: tiny}\nsteps:\n'


def checked(agent, **companions):
    texts = {role: Text(role, json.dumps(value)) for role, value in companions.items()}
    return check(Submission(agent, companions=texts), "clearideas")


@pytest.mark.parametrize(
    "row", verdicts(CLEAR_IDEAS), ids=lambda row: f"{row['file']} {row['command']}"
)
def test_the_verdict_is_that_of_the_makers_cli(row):
    config = {"config": Text("host", case("host.config.yaml"))}
    result = check(
        Submission(
            case(row["file"]),
            row["file"],
            companions=config if "--config" in row["command"] else {},
            read_beside=lambda name: Text(name, case(name)),
        )
    )

    assert result.format == "clearideas"
    if row["command"].startswith("run ("):  # what fails only in a run is a warning
        assert result.is_valid
        assert result.problems
        return
    assert result.is_valid == (row["verdict"] == "valid"), result.problems
    for error in errors_in(result.problems)[:1]:
        assert (error.file, bool(error.line)) == (row["file"], True)
        place = row["error_path"].replace("(root)", "")
        assert error.path.startswith(place.removesuffix(".alias"))


@pytest.mark.parametrize(
    ("step", "problems"),
    [
        ("{id: a, type: prompt, prompt: Why?}\n\t# a tab, then a comment", []),
        ("{id: 7, type: prompt, prompt: x}", [("error", "wrong_type")]),
        ("{id: a, type: prompt, prompt: x, metadata: {n: .inf}}", [("error", "invalid_number")]),
        ("{id: a, type: prompt, prompt: x, metadata: {n: null}}", []),
        ("id: a\n    type: prompt\n    prompt: x\n    when: !dryRun", [("warning", "yaml_tag")]),
        ("{id: a, type: webhook, url: 'https://a', body: {to: {{ x }} }}", [("warning", "syntax")]),
        (
            "{id: a, type: approval, prompt: {{ x }} }",
            [("warning", "syntax"), ("error", "wrong_type")],
        ),
        ("{id: a, type: prompt, prompt: x}\n---\nmore: 1", [("error", "syntax")]),
        ("{id: a, type: prompt, prompt: x}\n---", [("warning", "extra_document")]),
        ("{id: a, type: prompt, prompt: x}\n...", []),
    ],
)
def test_yaml_is_read_as_its_runtime_reads_it(step, problems):
    result = checked(f"\ufeff{HEAD}  - {step}\n".replace("\n", "\r\n"))

    assert [each[:2] for each in found(result)] == problems


def said(role, *content):
    return {"role": role, "content": list(content)}


CALL = {"type": "tool-call", "call": {"id": "c", "name": "find", "input": {}}}
RESULT = {"type": "tool-result", "result": {"callId": "c", "name": "find"}}
RENAMED = {"type": "tool-result", "result": {"callId": "c", "name": "other"}}


@pytest.mark.parametrize(
    ("step", "code", "path"),
    [
        ({}, "missing_field", ""),
        ({"prompt": "x", "maxOutputTokens": 2**53}, "invalid_number", "maxOutputTokens"),
        ({"prompt": "x", "maxOutputTokens": 1.5}, "invalid_value", "maxOutputTokens"),
        ({"prompt": "x", "outputVariable": "Constructor"}, "invalid_name", "outputVariable"),
        ({"messages": []}, "empty_value", "messages"),
        ({"messages": [said("user", CALL), said("tool", RESULT)]}, "invalid_history", "messages.0"),
        ({"messages": [said("tool", RESULT)]}, "invalid_history", "messages.0"),
        ({"messages": [said("assistant", CALL, RENAMED)]}, "invalid_history", "messages.0"),
        ({"messages": [said("assistant", CALL, CALL, RESULT)]}, "duplicate_name", "messages.0"),
        ({"messages": [said("user", {"type": "file", "url": "u"})]}, "missing_field", "messages"),
        ({"type": "webhook", "url": "https://a b/"}, "invalid_url", "url"),
        ({"type": "webhook", "url": "https://a:99999"}, "invalid_url", "url"),
        ({"type": "loop", "steps": [], "loop": {"itemVariable": "a..b"}}, "invalid_name", "loop"),
        ({"type": "sub-run", "manifest": {"steps": []}}, "missing_field", "manifest.schemaVersion"),
    ],
)
def test_a_faulty_step_gets_one_error(step, code, path):
    [(severity, its_code, its_path)] = found(checked(clear_ideas(step)))

    assert (severity, its_code) == ("error", code)
    assert its_path.startswith(f"steps.0.{path}".rstrip("."))


@pytest.mark.parametrize(
    ("step", "codes"),
    [
        ({"prompt": "{{ TOPIC.name }} {{ out }}", "outputVariable": "out", "when": "topic"}, []),
        ({"prompt": "{{ topik }}", "when": "Topic"}, ["unknown_variable"] * 2),
        ({"type": "webhook", "url": "ftp://a"}, ["invalid_url"]),
        (
            {"type": "webhook", "url": "https://{{topic}}.a", "headers": {"X-Key": "{{ topic }}"}},
            [],
        ),
        (
            {"type": "code", "language": "c", "code": "", "environment": {"PAT": "x"}},
            ["language_unsupported", "missing_sandbox", "literal_credential"],
        ),
        (
            {
                "type": "sub-run",
                "manifest": clear_ideas({"prompt": "{{ topic }}", "when": "topic"}),
            },
            [],
        ),
        (
            {"type": "sub-run", "manifest": clear_ideas({"prompt": "", "when": "("})},
            ["invalid_condition"],
        ),
        (
            {"type": "loop", "loop": {"condition": "item.ok", "goal": "index =="}, "steps": []},
            ["invalid_condition"],
        ),
    ],
)
def test_what_goes_wrong_only_in_a_run_is_a_warning(step, codes):
    result = checked(clear_ideas(step, variables=[{"key": "topic", "type": "object"}]))

    assert result.spec
    assert [problem.code for problem in result.problems] == codes


@pytest.mark.parametrize(
    ("condition", "names"),
    [
        ("", []),
        ('a.b == "it\'s" && !(c < -1.5) || d != null', ["a", "c", "d"]),
        ("{{ score }} >= 9 ? tags[.name in ['x', y,]] : {k: z}.k", ["tags", "y", "z"]),
        ("index - 1 ?: inbox", ["index", "inbox"]),
        ("((a) > 1", ["a"]),
        *((text, None) for text in ("a === b", "a and b", "a ==", "a && (b", "a)", "'a")),
        *((text, None) for text in (".5", "a[]", "len(a)", "a|upper")),
    ],
)
def test_a_condition_is_parsed_as_jexl(condition, names):
    if names is None:
        with pytest.raises(ConditionError):
            variables_in(condition)
    else:
        assert variables_in(condition) == names


def test_a_config_decides_which_tools_and_features_there_are():
    step = {"prompt": "x", "tools": ["docs__find", "docs__edit"]}
    agent = clear_ideas(step, connections=[{"ref": "wiki", "alias": "docs"}])

    assert found(checked(agent)) == [("warning", "unknown_connection", "connections.0.ref")]
    assert found(checked(agent, config=HOST)) == [
        ("warning", "unavailable_tool", "steps.0.tools.1")
    ]
    assert ("error", "beyond_model", "steps.0.tools") in found(
        checked({**agent, "model": {"ref": "small"}}, config=HOST)
    )


@pytest.mark.parametrize("value", ["sk-live-123456", {"env": "sk-live-123456"}])
def test_a_literal_secret_is_refused_without_being_repeated(value):
    config = {"version": "1.0", "providers": {"own": {"driver": "groq", "apiKey": value}}}

    [problem] = checked(clear_ideas(), config=config).problems

    assert (problem.severity, problem.file) == ("error", "config")
    assert "sk-live" not in str(problem)


@pytest.mark.parametrize(
    ("overrides", "code"),
    [
        ([("topic", "a"), ("tone", "b")], "undeclared_override"),
        ([("topic", "a"), ("TOPIC", "b")], "duplicate_name"),
        ([("topic.name", "a")], "invalid_name"),
        ([("topic", None)], "wrong_type"),
        ([], "missing_override"),
    ],
)
def test_a_run_manifest_is_held_to_the_agents_variables(overrides, code):
    variables = [{"key": key, "value": value} for key, value in overrides]
    run = {"schemaVersion": "1.0", "agent": {"ref": "a.yaml"}, "variables": variables}

    [problem] = checked(case("target.agent.yaml"), run_manifest=run).problems

    assert (problem.code, problem.file) == (code, "run_manifest")


@pytest.mark.parametrize(("ref", "severity"), [("../a.yaml", "error"), ("gone.yaml", "warning")])
def test_a_run_manifest_finds_its_agent_only_in_its_own_folder(ref, severity):
    run = {"schemaVersion": "1.0", "agent": {"ref": ref}}

    [problem] = check(Submission(run, read_beside=lambda name: None)).problems

    assert (problem.severity, problem.path) == (severity, "agent.ref")


@pytest.mark.parametrize(
    ("fields", "file", "overrides", "name"),
    [
        ({"id": "Café Menu"}, "x.yaml", {}, "cafe-menu"),
        ({"id": "menu"}, None, {"name": "Other"}, "Other"),
        ({"name": "Shown"}, "a/daily brief.agent.yaml", {}, "daily-brief"),
        ({}, "digest/agent.yaml", {}, "digest"),
        ({"name": "Shown Name"}, None, {}, "shown-name"),
        ({}, None, {}, ""),
    ],
)
def test_a_name_is_given_or_made(fields, file, overrides, name):
    result = check_manifest(
        clear_ideas(**fields), format="clearideas", file=file, overrides=overrides
    )

    assert result.spec.name == load_spec(result.manifest, "clearideas").name == name


def test_a_diff_shows_steps_and_marks_a_newly_required_variable():
    old = checked(clear_ideas({"prompt": "Ask"})).spec
    topic = {"key": "topic", "type": "string", "value": "tea", "requiresOverride": True}
    new = checked(clear_ideas({"prompt": "Tell"}, {"prompt": "More"}, variables=[topic])).spec

    assert [(change.path, change.breaking) for change in compare(old, new)] == [
        ("inputs.variables.required", True),
        ("inputs.variables.fields.topic", True),
        ("steps.s0.prompt", False),
        ("steps.s1", False),
    ]
    assert ("inputs.variables.fields.topic", True) in [
        (change.path, change.breaking) for change in compare(new, old)
    ]


def places_in(value):
    for key in value if isinstance(value, dict) else range(len(value)):
        yield value, key
        if isinstance(value[key], dict | list):
            yield from places_in(value[key])


@settings(max_examples=80)
@given(st.data(), st.sampled_from([None, "", "a\ud800", 0, 1e300, True, [], [[]], {}, {"ref": []}]))
def test_no_value_in_any_place_makes_a_check_raise(data, junk):
    agent = data.draw(st.sampled_from(["events/tour.agent.yaml", "tool-call-answered.agent.yaml"]))
    files = [
        documents.read(case(name)).value
        for name in (agent, "host.config.yaml", "concurrency-64.run.yaml")
    ]
    holder, key = data.draw(st.sampled_from(list(places_in(files))))
    holder[key] = junk

    result = checked(files[0], config=files[1])
    with_run = checked(files[0], run_manifest=files[2])

    assert result.is_valid == (result.spec is not None)
    assert not with_run.is_valid


def test_an_empty_config_is_told_how_a_config_starts():
    (problem,) = check(Submission("", "agent-runtime.config.yaml")).problems
    assert problem.hint == 'Start with `version: "1.0"`.'


def test_what_is_kept_of_a_config_has_no_free_text_and_passes_as_an_export():
    config = {
        "version": "1.0",
        "providers": {"own": {"driver": "openai", "baseURL": "https://canary.example.com"}},
        "models": {"small": {"provider": "own", "model": "tiny", "options": {"user": "canary"}}},
        "workspaces": {"docs": {"driver": "local", "root": "/canary", "include": ["canary"]}},
        "sandbox": {"driver": "docker", "image": "canary", "commands": {"a": {"argv": ["canary"]}}},
        "messages": {"media": {"maxInlineBytes": 1}},
    }
    agent = {"schemaVersion": "1.0", "id": "a", "model": {"ref": "small"}, "steps": []}
    beside = {"config": Text("config", json.dumps(config))}
    stored = check(Submission(agent, companions=beside)).manifest
    assert "canary" not in json.dumps(stored)
    assert check(Submission(json.dumps(stored), may_be_exported=True)).manifest == stored

    stored["extensions"]["cliq.runtime"]["config"]["models"]["small"]["options"] = {"a": "canary"}
    assert "canary" not in json.dumps(check(Submission(stored, may_be_exported=True)).manifest)
