import json
import re
from html import unescape

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from catalog.mcp.models import SavedServer
from cliq.protocol.features import Feature
from hub.orgs.models import Realm
from tests.support.dispatch import FakeDaemon
from tests.support.library import codes, hosted
from tests.support.manifests import manifest, register
from tests.support.settings import with_mcp


def test_an_edit_reaches_every_list_and_keeps_what_was_chosen_there(cast, library):
    library.share(ONE="first-value", TWO="second-value")
    library.save({"API_KEY": "ONE"}, wiki=hosted("wiki"))
    library.api.data("mcp/enable", name="wiki")
    library.enable("playwright", realm=cast.realm)
    library.enable("wiki", "gemini", secrets={"API_KEY": "its-own-value"})
    narrowed = json.dumps({"wiki": {"tools": ["read"], **hosted("wiki")}}, sort_keys=True)
    library.on("update_settings", "claude-api", settings={"values": {"mcp.servers": narrowed}})
    assert library.running()["wiki"] == hosted("wiki", "first-value")

    library.save({"API_KEY": "TWO"}, wiki=hosted("wiki", path="v2"))

    edited = hosted("wiki", "second-value", "v2")
    assert library.running()["wiki"] == library.running(realm=cast.realm)["wiki"] == edited
    assert library.running("claude-api")["wiki"] == {**edited, "tools": ["read"]}
    assert library.running("gemini")["wiki"] == hosted("wiki", "its-own-value", "v2")
    assert codes(library.save(wiki=hosted("moved"))) == ["receiver_changed"]
    library.save({"API_KEY": ""}, wiki=hosted("moved"))
    assert library.running()["wiki"] == hosted("moved", "")


def test_an_edit_that_one_agent_cannot_run_changes_nothing(library):
    library.save(wiki={"url": "https://wiki.test/mcp"})
    library.api.data("mcp/enable", name="wiki")

    in_url = {"wiki": {"url": "https://wiki.test/mcp?token=canary-1234"}}
    refusal = library.api.error("mcp/save", 422, servers=in_url)

    assert (codes(refusal), "`codex`" in refusal["message"]) == (["edit_not_allowed"], True)
    limiting = library.api.error("mcp/allow_tools", 422, name="wiki", tools=["read"])
    assert limiting["message"].endswith("list of tools. Disable it there first.")
    assert library.running("claude-api") == {"wiki": {"url": "https://wiki.test/mcp"}}
    assert library.api.data("secrets/get")["items"] == []


def test_the_list_says_what_works_and_what_each_other_server_lacks(cast, library):
    library.save(wiki={"url": "https://wiki.test/mcp"})
    for name in ("wiki", "github", "notion", "microsoft-learn"):
        library.enable(name, "claude-api")
    box = FakeDaemon(cast.admin, cast.realm, features=list(Feature))
    test = library.on("test", "claude-api", server="wiki")
    box.receive()
    box.api.data("daemons/report_test", daemon_id=box.id, **test, passed=True, tools=[])

    listed = cast.member.api.data("mcp/get")["items"]

    assert {each["name"]: each["used_by"][1]["status"] for each in listed} == {
        "github": "needs secret",
        "microsoft-learn": "not tested",
        "notion": "not connected",
        "wiki": "works",
    }
    assert ">works<" in cast.member.browser.get("/orgs/acme/mcp/").text


def test_a_secret_that_a_disabled_server_left_goes_back_only_to_that_server(library):
    library.on("add_mcp_servers", servers={"old": hosted("old")})
    library.enable("old", secrets={"API_KEY": "old-value"})
    library.on("disable_mcp_server", server="old")
    library.save(api=hosted("api"))
    assert library.enable("api")["missing_required"] == ["mcp.secrets.API_KEY_2"]

    library.enable("api", secrets={"API_KEY": "api-value"})
    library.on("disable_mcp_server", server="api")
    library.enable("api")

    assert library.running() == {"api": hosted("api", "api-value")}


def test_a_pasted_credential_becomes_a_shared_secret_and_overwrites_no_other(library):
    library.share(WIKI_X_KEY="another-value")
    for key in ("canary-1234", "canary-5678"):
        text = json.dumps({"mcpServers": {"wiki": hosted("wiki", key)}})
        reply = library.api.data("mcp/save", servers=text)
    library.enable("wiki")

    assert reply["items"][0]["links"] == {"WIKI_X_KEY": "WIKI_X_KEY_2"}
    assert library.running() == {"wiki": hosted("wiki", "canary-5678")}
    assert "canary" not in str([reply, SavedServer.objects.get().connection])
    assert len(library.api.data("secrets/get")["items"]) == 2


@pytest.mark.parametrize(
    ("servers", "links", "code"),
    [
        ({}, {}, "empty_value"),
        ({"wiki": {"url": "ftp://wiki.test"}}, {}, "invalid_url"),
        ({"wiki": hosted("wiki")}, {"API_KEY": "canary"}, "unknown_secret"),
        ({"wiki": hosted("wiki")}, {"OTHER": "canary"}, "unknown_placeholder"),
    ],
)
def test_a_faulty_server_or_link_is_refused(library, servers, links, code):
    refusal = library.api.error("mcp/save", 422, servers=servers, links=links)

    assert (codes(refusal), "canary" in str(refusal), library.kinds()) == ([code], False, [])


def test_enabling_for_all_says_who_was_left_out_and_replaces_nothing(cast, library):
    register(cast.admin, manifest("strict", **with_mcp(allow_custom=False)))
    register(cast.admin, manifest("piped", **with_mcp(transports=["stdio"], presets=[])))
    library.on("add_mcp_servers", servers={"wiki": hosted("mine")})
    library.enable("playwright", "gemini", cast.realm)
    library.save(wiki=hosted("wiki"))

    reach = library.api.data("mcp/enable", name="wiki")

    assert reach["skipped"] == {
        "codex": "`codex` has another server named `wiki`.",
        "piped": "`piped` does not support `http`.",
        "strict": "`strict` allows no custom servers.",
    }
    assert (len(reach["agents"]), codes(reach)) == (6, ["realm_not_reached"])
    library.api.error("agents/enable_mcp_preset", 422, name="strict", server="wiki")
    library.save(wiki=hosted("wiki", path="v2"))
    assert codes(library.enable("wiki")) == ["name_taken"]
    assert library.running() == {"wiki": hosted("mine", "")}
    assert library.kinds() == [("playwright", "preset"), ("wiki", "saved"), ("wiki", "custom")]
    library.enable("wiki", replace=True)
    assert library.running() == {"wiki": hosted("wiki", "", "v2")}
    assert len(library.api.data("mcp/disable", name="wiki")["agents"]) == 7


def test_deleting_names_who_has_it_and_with_force_leaves_nothing_behind(cast, library):
    library.share(WIKI="wiki-value")
    library.save({"API_KEY": "WIKI"}, wiki=hosted("wiki"))
    library.enable("wiki")
    library.enable("wiki", "gemini", cast.realm)

    refusal = library.api.error("mcp/delete", 409, name="wiki")
    library.api.data("mcp/delete", name="wiki", force=True)

    assert refusal["details"]["used_by"] == [
        {"agent": "codex", "realm": None},
        {"agent": "gemini", "realm": "default"},
    ]
    assert library.kinds() == library.api.data("secrets/get")["items"][0]["used_by"] == []
    gone = library.api.error("mcp/delete", 404, name="wiki")
    assert gone["message"] == "The library of acme has no server `wiki`."


def test_an_earlier_preset_stays_as_stored_until_the_newer_is_chosen(cast, library):
    released = {"command": "npx", "args": ["-y", "@notionhq/notion-mcp-server"]}
    library.on("add_mcp_servers", servers={"notion": released})
    library.enable("notion")
    page = cast.admin.browser.get("/orgs/acme/agents/codex/mcp/").text
    assert library.running() == {"notion": released}
    assert page.index("Use the preset") < page.index('id="server-github"')

    posted = {"enable": "notion", "replace": "1"}
    cast.admin.browser.post("/orgs/acme/agents/codex/mcp/change/", posted)

    assert library.kinds() == [("notion", "preset")]


def test_members_see_no_literal_and_other_orgs_nothing(cast, library):
    library.save(wiki=hosted("wiki", path="canary"), tool={"command": "run", "args": ["canary"]})
    library.enable("wiki")
    library.on("add_mcp_servers", servers={"own": hosted("own", path="canary")})
    paths = ("mcp/", "mcp/servers/wiki/", "agents/codex/mcp/")

    def seen_by(person):
        pages = [person.browser.get(f"/orgs/acme/{path}").text for path in paths]
        return [*pages, str(person.api.data("mcp/get"))]

    assert all("canary" in text for text in seen_by(cast.admin))
    assert all("wiki.test" in text and "canary" not in text for text in seen_by(cast.operator))
    assert cast.outsider.api.data("mcp/get")["items"] == []


def test_the_forms_link_a_secret_and_replace_no_server_by_accident(cast, library):
    library.share(WIKI="wiki-value")
    post, text = cast.admin.browser.post, json.dumps({"wiki": hosted("wiki")})
    assert post("/orgs/acme/mcp/new/", {"servers": text}).url == "/orgs/acme/mcp/servers/wiki/"

    again = post("/orgs/acme/mcp/new/", {"servers": json.dumps({"wiki": hosted("x", "canary")})})
    post("/orgs/acme/mcp/servers/wiki/edit/", {"servers": text, "link:API_KEY": "WIKI"})
    post("/orgs/acme/mcp/servers/wiki/agents/", {"realm": "default"})

    assert ("already" in again.text, "canary" in again.text) == (True, False)
    assert library.running(realm=cast.realm) == {"wiki": hosted("wiki", "wiki-value")}
    assert library.running() == {}


def test_the_edit_form_saves_a_server_as_it_was(cast, library):
    library.save(wiki={"type": "http", "url": "https://wiki.test/sse"})
    path = "/orgs/acme/mcp/servers/wiki/edit/"
    [text] = re.findall("(?s)<textarea.*?>(.*)</textarea>", cast.admin.browser.get(path).text)

    assert cast.admin.browser.post(path, {"servers": unescape(text)}).status_code == 302
    assert SavedServer.objects.get().connection == {"url": "https://wiki.test/sse"}


def test_the_tab_makes_as_many_queries_for_many_servers_as_for_one(cast, library):
    def queries():
        with CaptureQueriesContext(connection) as made:
            assert cast.admin.browser.get("/orgs/acme/mcp/").status_code == 200
        return len(made)

    library.save(wiki=hosted("wiki"))
    library.enable("wiki")
    queries()
    few = queries()
    prod = Realm.objects.create(org=cast.org, slug="prod")
    library.save(docs=hosted("docs"), more=hosted("more"))
    library.api.data("mcp/enable", name="docs", realm_id=prod.id)

    assert queries() == few
