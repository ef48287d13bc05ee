import uuid

import pytest

from catalog.agents.builtins import update_builtin_agents
from catalog.agents.models import Agent, AgentVersion
from catalog.agents.serializers import AgentReply
from catalog.settings.models import SettingValue
from tests.support.manifests import manifest, register, sample


def names(person, **filters):
    return [agent["name"] for agent in person.api.data("agents/get", **filters)]


def test_every_org_starts_with_the_built_ins(cast):
    agents = cast.member.api.data("agents/get", latest_only=True)

    assert len(agents) == 24
    assert all(agent["is_system"] and agent["manifest"]["name"] for agent in agents)
    assert names(cast.member) == sorted(names(cast.member))


def test_a_start_repairs_the_built_ins_and_keeps_their_ids(cast):
    before = cast.member.api.data("agents/get_details", name="git")
    AgentVersion.objects.filter(id=before["id"]).update(manifest_json="{}")
    Agent.objects.get(key="echo").delete()

    update_builtin_agents()

    after = cast.member.api.data("agents/get_details", name="git")
    assert (after["id"], after["manifest"]) == (before["id"], before["manifest"])
    assert "echo" in names(cast.member)


def test_a_value_becomes_secret_when_a_release_makes_a_built_ins_setting_so(cast):
    values = {"values": {"api_token": "kept-in-the-open"}}
    register(cast.outsider, manifest("jira", settings={"required": ["api_token"]}))
    for person in (cast.admin, cast.outsider):
        person.api.data("agents/update_settings", name="jira", settings=values)
    SettingValue.objects.update(is_secret=False)
    AgentVersion.objects.filter(agent__key="jira", agent__org=None).update(manifest_json="{}")

    update_builtin_agents()

    assert SettingValue.objects.get(is_secret=True).org == cast.org


def test_an_orgs_agent_shadows_a_built_in_until_it_is_removed(cast):
    register(cast.operator, manifest("git", "0.1.0"))

    def git(person):
        return [
            (a["version"], a["is_system"]) for a in person.api.data("agents/get", names=["git"])
        ]

    built_in = [("1.2.0", True), ("1.1.0", True)]
    assert (git(cast.member), git(cast.outsider)) == ([("0.1.0", False)], built_in)
    assert "shadows the built-in" in cast.member.browser.get("/orgs/acme/agents/git/").text
    cast.operator.api.data("agents/deregister", name="git")
    assert git(cast.member) == built_in


def test_a_built_in_cannot_be_removed(cast):
    git = cast.member.api.data("agents/get_details", name="git")

    cast.owner.api.error("agents/deregister", 403, name="git")
    cast.owner.api.error("agents/deregister", 403, id=git["id"])
    assert cast.owner.browser.post("/orgs/acme/agents/git/remove/").status_code == 403


def test_deregistering_takes_one_version_by_id_and_all_by_name(cast):
    first, *_ = [register(cast.operator, manifest(version=f"{n}.0.0")) for n in (1, 2, 3)]

    assert cast.operator.api.data("agents/deregister", id=first["id"]) is True
    details = cast.member.api.data("agents/get_details", name="tally")
    assert [v["version"] for v in details["versions"]] == ["3.0.0", "2.0.0"]
    assert cast.operator.api.data("agents/deregister", name="tally", version="9") is False
    assert cast.operator.api.data("agents/deregister", name="TALLY") is True
    assert cast.operator.api.data("agents/deregister", name="tally") is False
    assert cast.operator.api.post("agents/register", manifest=manifest()).status_code == 201


@pytest.mark.parametrize(
    ("filters", "found"),
    [
        ({"query": "CLOSE_milestone"}, ["tracker"]),
        ({"query": "quillboard reads"}, ["tracker"]),
        ({"query": "GRÖSSE"}, ["tally"]),
        ({"query": "%"}, []),
        ({"query": "t_lly"}, []),
        ({"query": "tal!ly"}, []),
        ({"query": "tal\\ly"}, []),
        ({"query": "quillboard conn", "format": "cliq"}, ["tracker"]),
        ({"query": "quillboard", "format": "clio"}, []),
        ({"names": ["tally", "echo"]}, ["echo", "tally", "tally"]),
        ({"names": ["tally"], "latest_only": True}, ["tally"]),
        ({"agent_type": "meta"}, ["team"]),
    ],
)
def test_filters_narrow_the_list(cast, filters, found):
    for each in (sample("tracker"), manifest(), manifest(version="2.0.0", description="Größe")):
        register(cast.operator, each)

    assert names(cast.member, **filters) == found


def test_manifests_can_be_left_out(cast):
    assert "manifest" not in cast.member.api.data("agents/get", include_manifest=False)[0]


def test_a_walk_shows_each_untouched_row_once_while_others_come_and_go(cast):
    for number in range(12):
        register(cast.operator, manifest(f"m-{number % 4}", f"1.{number}.0"))
    untouched = {agent["id"] for agent in cast.member.api.data("agents/get")}
    seen, cursor = [], None

    for step in range(100):
        page = cast.member.api.post("agents/get", limit=3, cursor=cursor).json()
        seen += [agent["id"] for agent in page["data"]]
        if not (cursor := page["next_cursor"]):
            break
        register(cast.operator, manifest(f"a-{step}"))
        if not (last := page["data"][-1])["is_system"]:
            cast.operator.api.data("agents/deregister", id=last["id"])

    assert untouched <= set(seen)
    assert len(seen) == len(set(seen))


def test_a_junk_cursor_is_a_bad_request(cast):
    assert cast.member.api.error("agents/get", 400, cursor="junk")["code"] == "bad_request"


def test_diff_marks_what_breaks(cast):
    register(cast.operator, manifest())
    inputs = {"unit": {"type": "string", "required": True}}
    register(cast.operator, manifest(version="2.0.0", description="New", inputs=inputs))

    diff = cast.member.api.data(
        "agents/diff", name="tally", from_version="1.0.0", to_version="2.0.0"
    )

    changes = {change["path"]: change["breaking"] for change in diff["changes"]}
    assert changes == {"description": False, "inputs.unit": True}
    cast.member.api.error("agents/diff", 404, name="tally", from_version="1.0.0", to_version="3")


@pytest.mark.parametrize("open_list", ["api", "page"])
def test_a_list_takes_as_many_queries_for_sixty_rows_as_for_one(cast, same_queries, open_list):
    def load():
        if open_list == "api":
            return cast.member.api.post("agents/get", query="counts")
        return cast.member.browser.get("/orgs/acme/agents/?q=counts")

    register(cast.operator, manifest())

    same_queries(load, lambda: [register(cast.operator, manifest(f"n{n}")) for n in range(60)])


class TestAPersonInTwoOrgs:
    @pytest.fixture(autouse=True)
    def trackers(self, cast):
        self.ours = register(cast.operator, sample("tracker"))
        self.theirs = register(cast.outsider, manifest("tracker", "9.0.0", description="Globex's"))
        register(cast.outsider, manifest("only-theirs"))
        cast.member.join(cast.other_org, "member")

    def test_must_say_which_org_unless_an_id_does(self, cast):
        assert (
            cast.member.api.error("agents/get", 422)["details"]["problems"][0]["path"] == "org_id"
        )
        assert (
            cast.member.api.data("agents/get_details", id=self.theirs["id"])["version"] == "9.0.0"
        )
        cast.member.api.error("agents/get_details", 404, id=uuid.uuid4())
        cast.member.api.error("agents/get_details", 404, id=self.theirs["id"], org_id=cast.org.id)

    def test_sees_no_mixed_list_count_or_document(self, cast):
        listed = cast.member.api.data("agents/get", org_id=cast.org.id, query="tracker")
        page = cast.member.browser.get("/orgs/acme/agents/?origin=custom")
        document = cast.member.api.get("orgs/globex/agents/tracker/openapi.json").json()

        assert [agent["id"] for agent in listed] == [self.ours["id"]]
        counts = {c.option.value: c.count for _, cs in page.context["directory"].facets for c in cs}
        assert (counts["custom"], counts["connector"], counts["exec"]) == (1, 1, 0)
        assert "Globex&#x27;s" not in page.text
        assert list(document["paths"]) == ["/v1/orgs/globex/agents/tracker/actions/phase"]

    def test_has_each_orgs_own_role(self, cast):
        cast.operator.join(cast.other_org, "member")

        cast.operator.api.error("agents/deregister", 403, id=self.theirs["id"])
        assert cast.operator.api.data("agents/deregister", id=self.ours["id"]) is True

    def test_gains_an_outsider_nothing_by_an_id(self, cast):
        cast.outsider.api.error("agents/get_details", 404, id=self.ours["id"])
        assert cast.outsider.api.data("agents/deregister", id=self.ours["id"]) is False


def test_a_listed_agent_has_the_documented_fields_as_its_details_give_them(cast):
    [listed] = cast.member.api.data("agents/get", names=["git"], latest_only=True)
    details = cast.member.api.data("agents/get_details", name="git")

    assert listed == {name: details[name] for name in AgentReply().fields}
