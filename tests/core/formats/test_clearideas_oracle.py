"""Our verdicts against those of Clear Ideas' own runtime, which judges all in one process."""

import json
import os
from random import Random

import pytest

from cliq.core import documents
from cliq.core.formats import Submission, Text, check
from cliq.core.formats.clearideas import config, manifest, overrides
from cliq.core.formats.clearideas.conditions import ConditionError, variables_in
from tests.support.formats import CLEAR_IDEAS, case

SCALE = int(os.environ.get("MUTATIONS", "1"))  # raise it for a longer search
FILES = {"agent": "agent.yaml", "config": "agent-runtime.config.yaml", "run": "talk.run.yaml"}
RICH = {kind: documents.read(case(f"rich/{name}")).value for kind, name in FILES.items()}
SHAPES = {"agent": manifest.agent, "config": config.runtime_config, "run": overrides.run_manifest}
LATE_REFUSALS = {"runtime_refuses", "extra_document"}
MISFITS = {"missing_model", "mode_raised", "beyond_model", "missing_sandbox", "unavailable_tool"}
MISFITS |= {f"unknown_{noun}" for noun in ("model", "provider", "connection", "workspace")}
VALUES = [
    *(None, True, False, 0, 1, -1, 0.04, 0.96, 1.5, 6, 11, 127, 257, 1025, 1e22, [], {}, [""]),
    *("", " ", "x", "a. .b", "Messages", "all", "read", "step", "shell", "cards", "{x}", "(?P<a>)"),
    *("\N{TEACUP WITHOUT HANDLE}" * 51, ["books", "books"], {"env": "X"}, {"insert": False}),
]
WORDS = (
    *("a", "b", "a.b", "1", ".5", "'x'", "true", "null", "{{ a.b }}", "==", "&&", "in", "-", "!"),
    *("(", ")", "[", "]", "{", "}", "?", ":", ",", ".", "|", "=", "a", "1", "+"),
)


def places_in(holder):
    for key in holder if isinstance(holder, dict) else range(len(holder)):
        yield holder, key
        if isinstance(holder[key], dict | list):
            yield from places_in(holder[key])


def mutated(original, random):
    """With one value replaced or removed, or one key copied from elsewhere or renamed."""
    document = json.loads(json.dumps(original))
    places = list(places_in(document))
    (holder, key), (other, other_key) = random.sample(places, 2)
    match random.randrange(8):
        case 0 | 1:
            del holder[key]
        case 2 if isinstance(holder, dict):
            holder[str(other_key)] = json.loads(json.dumps(other[other_key]))
        case 3 if isinstance(holder, dict):
            holder[random.choice(["", "X y", "shell", "a..b"])] = holder.pop(key)
        case _:
            alike = [each for each in VALUES if type(each) is type(holder[key])]
            holder[key] = random.choice(random.choice([alike, VALUES]))
    return document


def is_accepted(kind, source):
    is_text = isinstance(source, str)
    file = documents.read(source, as_javascript=True) if is_text else documents.from_value(source)
    SHAPES[kind].check(file.root)
    return not file.has_errors and LATE_REFUSALS.isdisjoint(each.code for each in file.problems)


def spec_of(agent, config):
    beside = {"config_beside": Text("config", json.dumps(config))}
    return check(Submission(agent, companions=beside), "clearideas").spec


def file_cases(random):
    for kind, rich in RICH.items():
        texts = [path.read_text() for path in sorted(CLEAR_IDEAS.rglob(f"*.{kind}.yaml"))]
        texts += [case(f"rich/{FILES[kind]}") + end for end in ("", "---\n", "...\n")]
        for source in (*texts, *(mutated(rich, random) for _ in range(120 * SCALE))):
            yield {"kind": kind, kind: source}, is_accepted(kind, source)


def pair_cases(random):
    """The runtime looks at a sub-run and at a step's tools only later, so they are left out."""
    agent = json.loads(json.dumps(RICH["agent"]))
    agent["steps"].pop()
    for _ in range(120 * SCALE):
        pair = {"agent": agent, "config": RICH["config"]}
        kind = random.choice(list(pair))
        pair[kind] = mutated(pair[kind], random)
        if is_accepted(kind, pair[kind]):
            misfits = [each for each in spec_of(**pair).obstacles if each.code in MISFITS]
            early = [each for each in misfits if "offers the tool" not in each.message]
            early = [each for each in early if "the run's sandbox" not in each.message]
            yield {"kind": "pair", **pair}, not early


def condition_cases(random):
    for _ in range(400 * SCALE):
        text = " ".join(random.choices(WORDS, k=random.randint(1, 4)))
        try:
            variables_in(text)
        except ConditionError:
            yield {"kind": "condition", "text": text}, False
        else:
            yield {"kind": "condition", "text": text}, True


def start_cases():
    settings = spec_of(RICH["agent"], RICH["config"]).settings
    values = {each.key: "hex:" + "ab" * 32 if each.secret else "http://a.test" for each in settings}
    for setting in settings:
        environment = {key: value for key, value in values.items() if key != setting.key}
        yield {"kind": "start", **RICH, "environment": environment}, setting


@pytest.fixture(scope="module")
def judged(clear_ideas_runtime):
    """By kind: each case, our answer, and the runtime's reason to refuse it."""
    random = Random(9)
    pairs = [*file_cases(random), *pair_cases(random), *condition_cases(random), *start_cases()]
    verdicts = clear_ideas_runtime.judge([each for each, _ in pairs])
    by_kind = {}
    for (each, ours), theirs in zip(pairs, verdicts, strict=True):
        by_kind.setdefault(each["kind"], []).append((each, ours, theirs))
    return by_kind


@pytest.mark.parametrize("kind", [*FILES, "pair", "condition"])
def test_we_refuse_what_the_runtime_refuses_and_nothing_else(judged, kind):
    assert {ours for _, ours, _ in judged[kind]} == {True, False}
    assert [(theirs, each) for each, ours, theirs in judged[kind] if ours == bool(theirs)] == []


def test_a_setting_is_required_if_the_runtime_cannot_start_without_it(judged):
    for _, setting, refusal in judged["start"]:
        # With all that it needs, it gets as far as calling its required connection.
        expected = (
            f"requires environment variable {setting.key}." if setting.required else "offline"
        )
        assert expected in refusal
