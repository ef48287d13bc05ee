import base64
import json
from itertools import pairwise

import pytest

from hub.audit.models import AuditEvent
from tests.support.formats import CLIO, blueprint, files_of, inside, page, verdicts
from tests.support.manifests import manifest, register

RECORDED = json.loads((CLIO / "responses.json").read_text())
BROKEN = {"tools": ["wiki_find"]}


def call(person, verb, status, **body):
    reply = person.api.post(f"agent-blueprints/{verb}", **body)
    assert reply.status_code == status, reply.json()
    return reply.json()


def installed(person):
    rows = person.api.data("agents/get", format="clio")
    return [f"{row['name']}@{row['version']}" for row in rows]


def test_validate_disables_the_experts_that_clio_disables(cast):
    for row in verdicts(CLIO):
        if row["blueprint"] not in ("broken-yaml", "requires-future"):
            reply = call(cast.member, "validate", 200, files=files_of(CLIO / row["blueprint"]))

            disabled = [expert["id"] for expert in reply["agents"] if not expert["enabled"]]
            assert reply["enabled"] == (row["validate_0.9.5b8"] == "valid"), row
            assert (len(reply["agents"]), ",".join(disabled)) == (
                int(row["experts"]),
                row["disabled_experts"],
            )
            assert len(reply["validation_errors"]) == len(json.loads(row["errors_0.9.5b8_json"]))
    assert installed(cast.member) == []


def test_replies_have_the_fields_of_clios(cast):
    files = files_of(CLIO / "namespace-tool")

    verdict = call(cast.operator, "validate", 200, files=files)
    [row] = call(cast.operator, "install", 201, files=files)["installed"]

    theirs, [their_row] = RECORDED["validate_ok"], RECORDED["install"]["installed"]
    assert verdict.keys() == theirs.keys() | {"problems"}
    assert verdict["agent_blueprint"].keys() == theirs["agent_blueprint"].keys()
    assert {**verdict["agents"][0], "metadata": 0} == {**theirs["agents"][0], "metadata": 0}
    assert (row.keys(), row["install"].keys()) == (their_row.keys(), their_row["install"].keys())
    assert row["install"]["checksum"] == their_row["install"]["checksum"]


def test_only_the_markdown_is_kept(cast):
    call(cast.operator, "install", 201, files=blueprint(more={"run.py": "print('code')"}))

    stored = cast.member.api.data("agents/get_details", name="crew")["manifest"]

    assert (list(stored["files"]), stored["other_files"]) == (list(blueprint()), ["run.py"])
    assert "print(" not in json.dumps(stored)


def test_a_failed_update_leaves_the_old_copy_and_a_good_one_adds_a_version(cast):
    [old] = call(cast.operator, "install", 201, files=blueprint())["installed"]

    error = call(cast.operator, "crew/update", 400, files=blueprint(boss=BROKEN))["error"]
    call(cast.operator, "crew/update", 200, files=blueprint())
    assert installed(cast.member) == ["crew@1.0.0"]
    [new] = call(cast.operator, "crew/update", 200, files=blueprint(title="Crew"))["installed"]

    assert (error["error"], error["details"]["codes"]) == ("validation_error", ["unknown_tool"])
    assert error["details"]["problems"][0]["file"] == "experts/boss.md"
    assert new["replaced"]["previous_checksum"] == old["install"]["checksum"]
    assert installed(cast.member) == ["crew@1.0.1", "crew@1.0.0"]
    assert AuditEvent.objects.filter(action__startswith="agent.").count() == 2


def test_a_declared_version_is_replaced_unless_force_is_off(cast):
    call(cast.operator, "install", 201, files=blueprint(version="2.0.0"))
    changed = blueprint(version="2.0.0", description="New")

    call(cast.operator, "install", 400, files=changed, force=False)
    call(cast.operator, "install", 201, files=changed)

    assert [row["description"] for row in cast.member.api.data("agents/get", format="clio")] == [
        "New"
    ]


def test_an_update_keeps_the_name_that_a_blueprint_was_given(cast):
    register(cast.operator, {"files": blueprint()}, format="clio", name="ours")

    call(cast.operator, "ours/update", 200, files=blueprint(title="Crew"))

    assert installed(cast.member) == ["ours@1.0.1", "ours@1.0.0"]


@pytest.mark.parametrize(
    "second", [blueprint("b", boss=BROKEN), blueprint("A"), blueprint("tally", version="9.0.0")]
)
def test_a_marketplace_is_installed_whole_or_not_at_all(cast, second):
    register(cast.operator, manifest("tally"))
    files = inside(
        "market", {"README.md": "", **inside("a", blueprint("a")), **inside("b", second)}
    )

    call(cast.operator, "install", 400, files=files)
    assert installed(cast.member) == []
    call(cast.operator, "install", 201, files=files, blueprint_id="a")
    assert installed(cast.member) == ["a@1.0.0"]


def test_a_blueprint_is_removed_only_in_its_org_and_no_other_agent_is(cast):
    register(cast.operator, manifest("tally"))
    call(cast.operator, "install", 201, files=blueprint(), scope="global")

    def delete(person, name):
        return person.api.client.delete(f"/v1/agent-blueprints/{name}?org_id={cast.org.id}")

    assert delete(cast.member, "crew").status_code == 403
    assert delete(cast.outsider, "crew").status_code == 404
    assert delete(cast.operator, "tally").json()["error"]["error"] == "not_found"
    assert delete(cast.operator, "crew").json()["uninstalled"]["scope"] == "global"
    assert delete(cast.operator, "crew").status_code == 404
    assert AuditEvent.objects.filter(action="agent.remove", target="crew@1.0.0").exists()


def test_a_bad_request_is_refused_in_clios_shape(cast):
    call(cast.operator, "install", 201, files=blueprint())
    for verb, body, status, code in [
        ("validate", {}, 400, "validation_error"),
        ("validate", {"path": str(CLIO / "minimal")}, 400, "validation_error"),
        ("install", {"source": str(CLIO / "minimal")}, 400, "validation_error"),
        ("install", {"files": []}, 400, "validation_error"),
        ("install", {"files": {}}, 400, "validation_error"),
        ("install", {"files": {"AGENT.md": None}}, 400, "validation_error"),
        ("install", {"files": {"AGENT.md": "\ud800", "a\0": ""}}, 400, "validation_error"),
        ("install", {"files": blueprint(id="\0")}, 400, "validation_error"),
        ("install", {"files": blueprint(), "scope": "session"}, 422, "bad_request"),
        ("install", {"source_id": "src_0"}, 404, "not_found"),
        ("install", {"files": blueprint(more={str(n): "" for n in range(999)})}, 413, "too_large"),
        ("ghost/update", {}, 400, "validation_error"),
        ("crew/update", {}, 400, "validation_error"),
        ("crew/update", {"files": blueprint("other")}, 400, "validation_error"),
    ]:
        assert call(cast.operator, verb, status, **body)["error"]["error"] == code


def test_what_cannot_be_stored_is_a_problem_even_where_it_is_echoed(cast):
    header = '---\nid: crew\ndefaults: {a: "\\0", b: 99999999999999999999}\n---\n'

    reply = call(cast.member, "validate", 200, files={**blueprint(), "AGENT.md": header})

    assert [problem["code"] for problem in reply["problems"]] == ["invalid_character"]


def test_a_skill_only_warns_of_what_cannot_be_stored_and_is_still_found(cast):
    skill = {"skills/a/SKILL.md": '---\nname: "ti\\0dy"\n---\n'}

    reply = call(cast.operator, "install", 201, files=blueprint(more=skill))

    assert [problem["severity"] for problem in reply["problems"]] == ["warning"]
    assert len(cast.member.api.data("agents/get", query="tidy")) == 1


def test_the_page_draws_a_broken_expert_as_disabled_with_its_diagnostic(cast):
    files = blueprint(more={"experts/aide.md": page("<b>Help</b>", id="aide", parent="bos")})
    packed = {path: base64.b64encode(text.encode()).decode() for path, text in files.items()}

    html = cast.operator.browser.post(
        "/orgs/acme/agents/-/install/", {"packed": json.dumps(packed)}
    ).text

    assert html.count(">disabled<") == 1
    assert "The parent <code>bos</code> is not an expert" in html
    assert "&lt;b&gt;Help" in html
    assert installed(cast.member) == []


def test_a_chain_of_many_experts_is_drawn_whole(cast):
    names = ["boss", *(f"e{n}" for n in range(150))]
    chain = {
        f"experts/{name}.md": page(id=name, parent=parent, module_kind="react")
        for parent, name in pairwise(names)
    }
    call(cast.operator, "install", 201, files=blueprint(more=chain))

    assert cast.member.browser.get("/orgs/acme/agents/crew/").text.count('class="node"') == 151


@pytest.mark.parametrize("name", ["install", "validate"])
def test_a_blueprint_cannot_be_named_as_a_route_is(cast, name):
    error = call(cast.operator, "install", 400, files=blueprint(name))["error"]
    renamed = {"manifest": {"files": blueprint()}, "format": "clio", "name": name}
    cast.operator.api.error("agents/register", 422, **renamed)

    assert error["details"]["codes"] == ["invalid_name"]
    assert installed(cast.member) == []
