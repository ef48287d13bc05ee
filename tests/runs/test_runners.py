"""An agent in another product's format, from the agents path through dispatch to its output."""

import json
import shutil
from dataclasses import replace
from types import SimpleNamespace

import pytest

from catalog.agents.models import _load_spec_once
from cliq.cli.agent.drafts import Options, find
from cliq.cli.doctor.entries import check_entry
from cliq.core.formats import FORMATS, cendriix
from cliq.core.formats.base import mapping_input
from cliq.core.spec import Field, Runner
from cliq.daemon.inventory import take_inventory
from cliq.machine.agents_path import AgentsPath
from cliq.machine.definitions import _checked_once
from cliq.protocol.features import Feature
from runs.dispatch.fitness import needs_from
from tests.runs.test_check import check, codes, one_phase
from tests.support.dispatch import inventory, publish
from tests.support.engine import sh, team
from tests.support.formats import CENDRIIX
from tests.support.run_pages import words

SORTER = """
from order import arranged

async def execute(ctx):
    return ctx.output({"sorted": arranged(ctx.get("items")), "for": ctx.get("who")})
"""


@pytest.fixture
def rig(rig, tmp_path):
    rig.sorter = tmp_path / "agents" / "sorter"
    rig.sorter.mkdir()
    (rig.sorter / "sorter.py").write_text(SORTER)
    (rig.sorter / "order.py").write_text("arranged = sorted")
    define(rig)
    return rig


def define(rig, **changes):
    (rig.sorter / "agent.json").write_text(json.dumps({**CENDRIIX, **changes}))


def use_runner(monkeypatch, **changes):
    runner = replace(cendriix._RUNNERS["python"], **changes)
    monkeypatch.setitem(cendriix._RUNNERS, "python", runner)


@pytest.fixture(autouse=True)
def forget_specs():
    """Some of these tests change what a format makes of the same text."""
    forget()
    yield
    forget()


def forget():
    for cached in (_load_spec_once, _checked_once, needs_from):
        cached.cache_clear()


def taken():
    built = SimpleNamespace(unfinished=lambda agent: None)
    return take_inventory({}, built, print).model_dump(mode="json")


def lacks(cast, daemon):
    daemon.heartbeat(inventory=taken())
    return codes(check(cast.operator)["daemons"][0])


def test_a_phase_binds_values_and_gets_the_output_as_data(rig):
    find = sh("find", """echo '{"items": [3, 1, 2]}' > "$CLIQ_OUTPUT" """)
    bound = "inputs: {items: '{{phases.find.data.items}}', who: 'Dear {{inputs.who}}'}"
    sort = f"name: sort, agent: sorter, depends_on: find, {bound}"

    rig.play(team(find, sort), inputs={"who": "Ada"})

    assert rig.output("sort")["data"] == {"sorted": [1, 2, 3], "for": "Dear Ada"}


def test_a_copy_is_taken_for_the_latest_and_a_pin_goes_by_its_checksum(cast, pair, rig):
    cast.operator.api.data("agents", **CENDRIIX)
    cast.operator.api.data("agents", **{**CENDRIIX, "description": "Sorts better"})
    publish(cast.operator, one_phase("sorter", "inputs: {items: [2, 1]}"))
    daemon = pair(features=list(Feature))
    assert lacks(cast, daemon) == []
    assert check(cast.operator)["problems"] == []
    assert "In other formats sorter" in words(
        cast.member.browser.get(f"/orgs/acme/daemons/{cast.org.daemons.get().id}/")
    )

    publish(cast.operator, one_phase("sorter@1.0.1").replace("1.0.0", "1.1.0"))
    assert lacks(cast, daemon) == ["agent_copy_differs"]
    define(rig, description="Sorts better")
    assert lacks(cast, daemon) == []
    define(rig, version="0.9.0")
    assert lacks(cast, daemon) == ["agent_version_mismatch"]
    define(rig, entry="gone.py")
    assert lacks(cast, daemon) == ["entry_missing"]
    daemon.heartbeat(inventory=inventory("sorter@1.0.1"))
    assert codes(check(cast.operator)["daemons"][0]) == ["agent_copy_differs"]


def test_a_daemon_without_the_runner_never_gets_the_phase(cast, pair):
    cast.operator.api.data("agents", **CENDRIIX)
    publish(cast.operator, one_phase("sorter"))
    pair()
    assert "daemon_outdated" in codes(check(cast.operator))
    assert {each.feature for format in FORMATS.values() for each in format.runners} <= set(Feature)


def test_a_copy_that_must_match_is_held_to_it_at_dispatch_and_at_its_start(
    cast, pair, rig, monkeypatch
):
    use_runner(monkeypatch, must_match=True)
    cast.operator.api.data("agents", **CENDRIIX)
    publish(cast.operator, one_phase("sorter"))
    daemon = pair(features=list(Feature))
    assert lacks(cast, daemon) == []

    edit = sh("edit", f"sed -i.old s/Sorts/Shuffles/ {rig.sorter}/agent.json")
    rig.play(team(edit, "name: sort, agent: sorter, depends_on: edit"))

    assert rig.events("phase.error")[0][2]["code"] == "agent_copy_differs"
    assert lacks(cast, daemon) == ["agent_copy_differs"]


def test_an_obstacle_warns_at_publish_and_is_refused_by_name(cast, pair, rig):
    cast.operator.api.data("agents", **{**CENDRIIX, "entry": "sorter.js"})
    published = publish(cast.operator, one_phase("sorter"))
    assert codes(published, "warning") == ["entry_unsupported"]
    assert "entry_unsupported" in codes(check(cast.operator))
    assert "It cannot run" in words(cast.member.browser.get("/orgs/acme/agents/sorter/"))
    define(rig, entry="sorter.js")
    assert rig.agents.run("sorter").code == "entry_unsupported"


def test_a_mapping_with_declared_keys_is_checked_and_filled_by_type(cast, rig, monkeypatch):
    keys = [Field("items", "array", required=True), Field("who", "number")]
    monkeypatch.setattr(cendriix, "_INPUTS", mapping_input("inputs", "", keys))
    cast.operator.api.data("agents", **CENDRIIX)

    def faults(fields):
        files = {"team.yml": one_phase("sorter", fields)}
        return codes(cast.member.api.data("teams/validate", files=files))

    assert faults("") == ["missing_field"]
    assert faults("inputs: {items: [], colour: red}") == ["unknown_field"]
    sort = "name: sort, agent: sorter, inputs: {items: [], who: '{{inputs.n}}'}"
    rig.play(team(sort), inputs={"n": "7"})
    assert rig.output("sort")["data"]["for"] == 7


def test_a_runnable_agent_has_the_pages_of_any_other(cast):
    cast.operator.api.data("agents", **CENDRIIX)
    get, home = cast.member.browser.get, "/orgs/acme/agents/sorter/"
    assert "agent : sorter inputs :" in words(get(home))
    assert "Used by" in words(get(home))
    assert "ctx.get" in words(get(f"{home}actions/"))
    assert get(f"{home}settings/").status_code == 200
    assert get("/v1/orgs/acme/agents/sorter/openapi.json").status_code == 200


def test_an_index_can_rename_a_definition_and_a_broken_one_is_told_of(rig):
    directory = rig.sorter.parent
    (directory / "broken").mkdir()
    (directory / "broken" / "agent.json").write_text('{"id": "broken", "runtime": "cobol"}')
    assert rig.agents.run("broken").code == "agent_not_found"
    assert "Skipped `broken`" in rig.agents.logged

    (directory / "agents.json").write_text(json.dumps({"agents": {"tidy": {"path": "sorter"}}}))
    assert [each["name"] for each in taken()["definitions"]] == ["tidy"]


@pytest.mark.skipif(not shutil.which("node"), reason="Node is not installed")
def test_a_runner_for_node_is_given_the_definition_and_a_new_enough_node(rig, monkeypatch):
    host = rig.workspace / "host.mjs"
    host.write_text("""
        import { LlmAgent } from '@getcliqio/cliq-sdk';
        class Host extends LlmAgent { on_invoke(ctx) { return { data: ctx.definition }; } }
        new Host().start();
    """)
    monkeypatch.setitem(cendriix._RUNNERS, "python", Runner("x", str(host), least_node="20.19"))
    assert rig.agents.run("sorter").data == {
        "beside": {},
        "path": str(rig.sorter / "agent.json"),
        "folder": str(rig.sorter),
        "entry": None,
        "manifest": CENDRIIX,
    }
    use_runner(monkeypatch, least_node="999")
    define(rig, description="For a later Node")
    assert rig.agents.run("sorter").code == "node_outdated"


def test_the_cli_finds_it_by_its_name(rig):
    [draft] = find("sorter", Options(None, None, None, {}), skip_invalid=True)
    assert draft.body["format"] == "cendriix"
    agent = AgentsPath.configured(print).resolve("sorter")
    assert check_entry(agent) is None
    agent.entry.write_text("def execute(:")
    assert "SyntaxError" in check_entry(agent).message
