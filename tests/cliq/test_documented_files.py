"""Each team, manifest and cliq.yml that the docs show is valid, and so is each piece of one."""

import ast
import json
import re

import pytest
import yaml

from cliq.core.org_file import read_org_file
from tests.support.docs import PAGES, blocks, name_of

TEAM_KEYS = {"name", "version", "inputs", "phases", "support", "finally", "notify", "budget"}
# What a page takes from another page, or from the reader.
ELSEWHERE = ("agent_not_registered", "team_not_found")


def shown(language):
    found = ((page, block) for page in PAGES for block in blocks(page))
    return [(name_of(page), block.text) for page, block in found if block.language == language]


def is_team(content):
    return isinstance(content, list) or (bool(content) and set(content) <= TEAM_KEYS)


def whole_team(text):
    """A piece gets a name, and the phases that it reads but does not show."""
    content = yaml.safe_load(text)
    if "name" in content:
        return text
    team = {"phases": content} if isinstance(content, list) else content
    phases = team.get("phases", [])
    read = re.findall(r"(?:phases\.|depends_on: \[?)([\w-]+)", text)
    missing = {"first", *read} - {phase["name"] for phase in phases}
    earlier = [{"name": name, "commands": [{"run": "true"}]} for name in sorted(missing)]
    return json.dumps({"name": "piece", "version": "1.0.0", **team, "phases": earlier + phases})


def each(pairs):
    assert pairs
    return pytest.mark.parametrize("text", [pytest.param(text, id=page) for page, text in pairs])


@each([(page, text) for page, text in shown("yaml") if is_team(yaml.safe_load(text))])
def test_a_team_is_valid(text, cliq):
    cliq.write("team.yml", whole_team(text))

    problems = json.loads(cliq.run("team", "validate", "--offline", "--json", exits=None).stdout)

    errors = [each for each in problems["problems"] if each["severity"] == "error"]
    assert [each["message"] for each in errors if each["code"] not in ELSEWHERE] == []


@each([(page, text) for page, text in shown("json") if '"entry"' in text])
def test_a_manifest_is_valid(text, cliq):
    cliq.write("shown.json", text)

    assert cliq.json("agent", "validate", "./shown.json")["problems"] == []


@each([(page, text) for page, text in shown("yaml") if text.startswith("version: 1\n")])
def test_an_org_file_is_valid(text):
    assert list(read_org_file(text).problems) == []


@pytest.mark.parametrize(("language", "parse"), [("json", json.loads), ("python", ast.parse)])
def test_other_examples_are_well_formed(language, parse):
    assert [parse(text) for _, text in shown(language)]
