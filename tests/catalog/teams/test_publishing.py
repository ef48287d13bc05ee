"""Publishing, reading and removing teams through the API."""

import base64
import io
import stat
import zipfile

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from catalog.teams.actions import publish_team
from catalog.teams.lookups import lookup_for
from catalog.teams.models import TeamVersion
from catalog.teams.releases import Release
from hub.access.actors import Actor
from hub.orgs.models import Membership
from tests.support.manifests import cases, manifest, register, sample
from tests.support.teams import SAMPLES, publish, source, team_text

TEAM = team_text()


def zipped(files, method=zipfile.ZIP_DEFLATED):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", method) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return base64.b64encode(buffer.getvalue()).decode()


def link(name):
    entry = zipfile.ZipInfo(name)
    entry.external_attr = (stat.S_IFLNK | 0o777) << 16
    return entry


def names(person, **filters):
    return [team["name"] for team in person.api.data("teams/get", **filters)["teams"]]


def test_every_case_gets_its_verdict_from_the_hub_too(cast):
    for name in SAMPLES:
        register(cast.owner, sample(name))
    for case in cases("teams.jsonl"):
        verdict = cast.member.api.data("teams/validate", files=case["files"])
        errors = [problem for problem in verdict["problems"] if problem["severity"] == "error"]
        assert (verdict["valid"], len(errors)) == (case["valid"], len(case["errors"])), case["name"]
        assert bool(verdict["problems"]) == (case.get("warns") or not case["valid"]), case["name"]
    assert names(cast.member) == ["hello-world", "issue-to-pr"]


def test_a_published_team_reads_back_and_downloads_as_it_was_sent(cast):
    phase = "name: a, agent: jira, action: search, sources: [{name: s, ref: 1.10}]"
    files = {
        "team.yml": "\ufeff" + team_text("chain", "1.0.0", phase, "name: b, agent: codex"),
        "roles/b.md": "Be brief.\r\n",
        "README.md": "# Chain",
    }
    done = cast.operator.api.data("teams/publish", files=files, changelog="First")
    assert (done["scope"], done["status"], done["problems"]) == ("acme", "published", [])

    team = cast.member.api.data("teams/get_by_id", team_id=done["id"])
    assert team["workflow"]["phases"][0]["sources"] == [{"name": "s", "ref": "1.10"}]
    assert team["roles"] == [{"name": "b", "content_md": "Be brief.\n"}]
    assert (team["raw_manifest"], team["readme"]) == (files["team.yml"], "# Chain")
    assert [each["name"] for each in team["run_inputs"]] == ["task"]
    assert [(v["id"], v["changelog"]) for v in team["versions"]] == [(done["version_id"], "First")]

    download = cast.member.api.data("teams/download", name="chain", scope="acme")
    archive = zipfile.ZipFile(io.BytesIO(base64.b64decode(download["data_base64"])))
    assert {name: archive.read(name).decode() for name in archive.namelist()} == files


def test_a_desktops_zip_is_taken_without_its_litter(cast):
    data = zipped(
        {
            "chain/": "",
            "chain/team.yml": team_text("chain", "1.0.0", "name: a, agent: codex"),
            "chain\\roles\\a.md": "Be brief.",
            "chain/notes.txt": "x",
            "chain/.DS_Store": b"\0\xff",
            "__MACOSX/chain/._team.yml": b"\0\xff",
        }
    )
    done = cast.operator.api.data("teams/publish", data_base64=data)
    assert [problem["message"] for problem in done["problems"]] == ["`notes.txt` is left out."]


@pytest.mark.parametrize(
    ("body", "status", "words"),
    [
        ({"data_base64": zipped({"team.yml": TEAM, "../x.md": ""})}, 422, "leads out"),
        ({"data_base64": zipped({"team.yml": TEAM, "/etc/x": ""})}, 422, "leads out"),
        ({"data_base64": zipped({"team.yml": TEAM, link("README.md"): "/x"})}, 422, "is a link"),
        ({"data_base64": zipped({"team.yml": TEAM.encode("utf-16")})}, 422, "not UTF-8"),
        ({"data_base64": zipped({"team.yml": TEAM}, zipfile.ZIP_BZIP2)}, 422, "unusual method"),
        ({"data_base64": zipped({"team.yml": TEAM, "big": b"0" * 11_000_000})}, 413, "10 MB"),
        ({"data_base64": zipped({f"f{n}": "" for n in range(1001)})}, 413, "1,000 files"),
        ({"data_base64": zipped({"team.yml": TEAM})[:80]}, 422, "not a zip"),
        ({"data_base64": "¿?"}, 422, "not base64"),
        ({"files": {"team.yml": TEAM, "C:x": ""}}, 422, "leads out"),
        ({"files": {"team.yml": TEAM, "x" * 2000: ""}}, 422, "too long"),
        ({"files": {"team.yaml": TEAM}}, 422, "no team.yml"),
        ({"files": {"team.yml": TEAM, "./team.yml": TEAM}}, 422, "twice"),
        ({"files": {"team.yml": TEAM, "README.md": "\0"}}, 422, "cannot be stored"),
        ({"files": {"team.yml": TEAM + "#" * 2**20}}, 413, "1 MB"),
        ({"files": {"team.yml": 3}}, 422, "text of each file"),
        (
            {"files": {"team.yml": '{"version": "\\ud800", "phases": [{"agent": "a@\\u0000"}]}'}},
            422,
            "stored",
        ),
        ({"files": {"team.yml": "phases: [{name: a, agent: echo}]"}}, 422, "no name"),
        ({"files": {"team.yml": TEAM}, "version": "1.0"}, 422, "not SemVer"),
        ({"files": {"team.yml": TEAM}, "name": "My Team"}, 422, "not a team's name"),
        ({"files": {"team.yml": TEAM}, "scope": "globex"}, 404, "no such org"),
        ({"files": {"team.yml": TEAM}, "name": "@cliq/chain"}, 403, "built-in"),
        ({}, 422, "either"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_is_no_team_is_refused_with_the_cause(cast, body, status, words):
    assert words in cast.operator.api.error("teams/publish", status, **body)["message"]
    assert names(cast.member) == ["hello-world", "issue-to-pr"]


def test_versions_are_immutable_and_a_withdrawn_number_stays_used(cast):
    api, files = cast.operator.api, {"team.yml": TEAM}
    for version in ("1.10.0", "1.9.0", "2.0.0-rc.1"):
        publish(cast.operator, TEAM, version=version)
    api.error("teams/publish", 409, files=files, version="1.9.0")
    assert api.data("teams/delete_version", name="@acme/chain", version="1.10.0")["withdrawn"]
    assert "withdrawn" in api.error("teams/publish", 409, files=files, version="1.10.0")["message"]
    api.error("teams/download", 404, name="chain", version="1.10.0")
    history = api.data("teams/get_versions", name="chain")
    assert [each["version"] for each in history["versions"]] == ["1.9.0", "2.0.0-rc.1"]
    assert publish(cast.operator, TEAM + "# new", bump="patch")["version"] == "1.10.1"


def test_the_files_of_the_latest_version_make_nothing(cast):
    edited, readme = TEAM + "# edited\n", {"README.md": "One\nTwo\n"}
    publish(cast.operator, TEAM)
    made = publish(cast.operator, edited, readme, bump="patch")
    assert (made["version"], made["unchanged"]) == ("1.0.1", False)
    windows = {
        path: "\ufeff" + text.replace("\n", "\r\n")
        for path, text in {"team.yml": edited, **readme}.items()
    }

    with CaptureQueriesContext(connection) as queries:
        for options in ({}, {"bump": "patch"}, {"bump": "major"}, {"version": "1.0.1"}):
            again = cast.owner.api.data("teams/publish", files=windows, changelog="x", **options)
            assert again == {**made, "unchanged": True}

    writes = [each["sql"] for each in queries if each["sql"].startswith(("INSERT", "UPDATE"))]
    assert [sql for sql in writes if "token" not in sql] == []
    cast.member.api.error("teams/publish", 403, files=windows)
    for other in ({"team.yml": edited}, {**windows, "README.md": "One"}, {"team.yml": TEAM}):
        cast.operator.api.error("teams/publish", 409, files=other)
    assert publish(cast.operator, edited, readme, version="2.0.0")["unchanged"] is False


def test_a_version_of_the_first_release_keeps_its_rules_when_its_files_come_again(cast):
    publish(cast.operator, TEAM)
    TeamVersion.objects.filter(team__org=cast.org).update(rules_version=1)

    assert publish(cast.operator, TEAM, bump="patch")["unchanged"]
    assert cast.member.api.data("teams/download", name="chain")["rules_version"] == 1


def test_two_bumps_of_the_same_files_at_once_make_one_version(cast):
    publish(cast.operator, TEAM)
    late = Release.of(cast.org, source(TEAM + "# new"), "patch")
    publish(cast.operator, TEAM + "# new", bump="patch")

    version, is_new = publish_team(Actor(cast.operator.user).accesses[0], late)

    assert (version.version, is_new) == ("1.0.1", False)


def test_a_team_without_versions_is_not_listed_and_deleting_it_frees_its_numbers(cast):
    api = cast.operator.api
    publish(cast.operator, TEAM)
    api.data("teams/delete_version", name="chain", version="1.0.0")
    assert names(cast.member) == ["hello-world", "issue-to-pr"]
    api.error("teams/get_by_id", 404, name="chain")
    assert api.data("teams/delete", name="chain") == {"deleted": True}
    assert publish(cast.operator, TEAM)["version"] == "1.0.0"


def test_two_versions_are_compared_file_by_file(cast):
    publish(cast.operator, TEAM)
    publish(cast.operator, TEAM.replace("\n", "\r\n"), {"README.md": "New"}, bump="major")
    diff = cast.member.api.data(
        "teams/diff", name="chain", from_version="1.0.0", to_version="2.0.0"
    )
    assert diff == {"files": [{"path": "README.md", "lines": ["@@ -0,0 +1 @@", "+New"]}]}


def test_the_built_in_team_is_sound_and_stays(cast):
    team = cast.outsider.api.data("teams/get_by_id", name="hello-world", scope="cliq")
    assert team["problems"] == []
    cast.owner.api.error("teams/delete", 403, team_id=team["id"])
    cast.owner.api.error("teams/delete_version", 403, team_id=team["id"], version="1.0.0")


def test_another_orgs_team_can_be_neither_read_nor_nested(cast):
    theirs = publish(cast.outsider, TEAM)
    cast.owner.api.error("teams/get_by_id", 404, team_id=theirs["id"])
    cast.owner.api.error("teams/download", 404, name="chain", scope="globex")
    parent = publish(
        cast.owner, team_text("p", "1.0.0", "name: a, type: team, team: '@globex/chain'")
    )
    assert [problem["code"] for problem in parent["problems"]] == ["team_not_found"]


def test_the_scope_picks_the_org_for_someone_in_several(cast):
    Membership.objects.create(org=cast.other_org, user=cast.operator.user, role="operator")
    assert publish(cast.operator, team_text("'@globex/chain'"))["scope"] == "globex"
    assert names(cast.operator, scope="globex") == ["chain"]
    files = {"team.yml": team_text("'@globex/other'")}
    error = cast.operator.api.error("teams/publish", 422, files=files, org_id=cast.org.id)
    assert [problem["code"] for problem in error["details"]["problems"]] == ["wrong_scope"]


def test_the_list_is_searched_and_filtered_in_a_fixed_number_of_queries(cast, same_queries):
    publish(cast.operator, team_text("notes", head="description: Größe 100%\ntags: [Docs, ci]"))
    publish(cast.operator, team_text("docs", head="tags: docs-site"))
    assert names(cast.member, query="GRÖSSE %") == names(cast.member, tag="docs") == ["notes"]
    assert names(cast.member, scope="cliq") == ["hello-world", "issue-to-pr"]
    assert names(cast.member, limit=1, offset=3) == ["notes"]
    same_queries(
        lambda: cast.member.api.post("teams/get"),
        lambda: [publish(cast.operator, team_text(f"t{n}")) for n in range(3)],
    )


def test_a_lookup_costs_a_query_for_each_level_of_nesting_and_one_more(cast):
    phases = []
    for n in range(4):
        register(cast.operator, manifest(f"agent{n}"))
        register(cast.operator, manifest(f"agent{n}", "2.0.0"))
        publish(cast.operator, team_text(f"t{n}", "1.0.0", f"name: a, agent: agent{n}@1.0.0"))
        phases += [f"name: t{n}, type: team, team: '@acme/t{n}'", f"name: a{n}, agent: Agent{n}"]
    with CaptureQueriesContext(connection) as queries:
        lookup = lookup_for(cast.org, source(team_text("wide", "1.0.0", *phases)))
    assert len(queries) == 2
    found = {str(ref): spec.version for ref, spec in lookup.agents.items() if ref.key == "agent3"}
    assert found == {"agent3": "2.0.0", "agent3@1.0.0": "1.0.0"}


def test_a_misspelt_agent_or_team_gets_the_nearest_in_the_org(cast):
    phases = "name: a, agent: claude-cod", "name: b, type: team, team: '@cliq/helloworld'"
    assert [
        p["hint"] for p in publish(cast.operator, team_text("t", "1.0.0", *phases))["problems"]
    ] == [
        "Did you mean `claude-code`?",
        "Did you mean `@cliq/hello-world`?",
    ]


@pytest.mark.parametrize(
    ("verb", "body"),
    [
        ("delete", {"name": "@acme/chain@1.0.0"}),
        ("delete", {"name": "chain", "version": "1.0.0"}),
        ("delete_version", {"name": "chain@1.0.0", "version": "2.0.0"}),
    ],
)
def test_a_removal_takes_no_other_version_than_the_one_it_names(cast, verb, body):
    publish(cast.operator, TEAM)
    publish(cast.operator, TEAM, version="2.0.0")

    cast.operator.api.error(f"teams/{verb}", 422, **body)

    assert len(cast.member.api.data("teams/get_versions", name="chain")["versions"]) == 2


def test_a_pin_in_the_name_does_not_change_which_version_is_the_latest(cast):
    publish(cast.operator, TEAM)
    publish(cast.operator, TEAM, version="2.0.0")

    assert cast.member.api.data("teams/get_versions", name="chain@1.0.0")["version"] == "2.0.0"
