"""Publishing servers of the library, and the feed that editors read."""

import re

from django.test import Client

from tests.support.sharing import publish_server

FEED = "/registry/acme/v0.1/servers"
CANARY = "canary-4f9c2b7e1d8a"
DOCS = {"url": "https://docs.example/mcp", "headers": {"Authorization": f"Bearer {CANARY}"}}
OFFICIAL = "io.modelcontextprotocol.registry/official"


def save(cast, description=None, **servers):
    cast.admin.api.data("mcp/save", servers=servers, description=description)


def listed(query=""):
    reply = Client().get(f"{FEED}?{query}").json()
    assert reply["metadata"]["count"] == len(reply["servers"])
    return [each["server"]["name"] for each in reply["servers"]], reply["metadata"].get(
        "nextCursor"
    )


def test_only_what_was_previewed_is_public_and_only_while_it_is_published(cast):
    admin, anyone = cast.admin.api, Client()
    save(cast, docs=DOCS, other={"url": "https://other.example"})
    nowhere = anyone.get("/registry/nobody/v0.1/servers")
    preview = admin.data("mcp/preview_publish", name="docs")
    assert (anyone.get(FEED).status_code, anyone.get(FEED).content) == (404, nowhere.content)

    admin.data("mcp/publish", name="docs", digest=preview["digest"])
    [entry] = anyone.get(FEED).json()["servers"]
    assert entry["server"] == preview["server"]
    assert entry["_meta"][OFFICIAL]["isLatest"]
    assert entry["server"]["remotes"][0]["headers"] == [
        {
            "name": "Authorization",
            "value": "Bearer {DOCS_TOKEN}",
            "variables": {
                "DOCS_TOKEN": {"description": "DOCS_TOKEN", "isRequired": True, "isSecret": True}
            },
        }
    ]
    assert anyone.get("/registry/globex/v0.1/servers").status_code == 404

    save(cast, docs={"url": "https://docs.example/internal"})
    assert anyone.get(FEED).json()["servers"] == [entry]
    assert admin.data("mcp/preview_publish", name="docs")["status"] == "outdated"
    admin.error("mcp/publish", 409, name="docs", digest=preview["digest"])
    assert publish_server(cast.admin, "docs")["version"] == "2.0.0"
    assert publish_server(cast.admin, "docs")["version"] == "2.0.0"

    assert [admin.data("mcp/unpublish", name="docs")["unpublished"] for _ in "12"] == [True, False]
    assert anyone.get(FEED).status_code == 404
    assert publish_server(cast.admin, "docs")["version"] == "3.0.0"
    admin.data("mcp/delete", name="docs")
    assert anyone.get(FEED).status_code == 404


def test_the_feed_answers_as_vs_code_and_copilot_ask(cast):
    names = ["a-one", "b-two", "c-one", "d-two", "e-one"]
    save(cast, "Long. " * 30, **{name: {"url": f"https://{name}.example"} for name in names})
    for name in names:
        publish_server(cast.admin, name)
    editor = Client(headers={"Authorization": "Bearer not-one-of-ours"}, enforce_csrf_checks=True)

    first, cursor = listed("limit=1&version=latest&search=ONE")
    assert re.fullmatch(r"[\w.-]+", cursor)
    assert (first, listed(f"limit=5000&cursor={cursor}")) == (
        ["acme/a-one"],
        (["acme/c-one", "acme/e-one"], None),
    )
    assert listed("version=9.0.0") == listed("search=three") == ([], None)
    found = editor.get(f"{FEED}/acme%2Fd-two/versions/latest")
    moment = found.json()["_meta"][OFFICIAL]["updatedAt"]
    assert len(found.json()["server"]["description"]) == 100
    assert listed(f"updated_since={moment}")[0] == ["acme/e-one"]
    assert editor.get(f"{FEED}/acme%2Fd-two/versions").json()["servers"] == [found.json()]
    assert editor.get(f"{FEED}/acme%2Fd-two/versions/1.0.0").json() == found.json()

    replies = [
        (200, found),
        (304, editor.get(found.wsgi_request.path, headers={"If-None-Match": found["ETag"]})),
        (204, editor.options(FEED)),
        (404, editor.get(f"{FEED}/acme%2Fd-two/versions/2.0.0")),
        (404, editor.get(f"{FEED}/globex%2Fd-two/versions")),
        (405, editor.post(FEED)),
        *((400, editor.get(f"{FEED}?{q}")) for q in ("limit=0", "cursor=x", "updated_since=soon")),
    ]
    for status, reply in replies:
        assert (reply.status_code, reply["Access-Control-Allow-Origin"]) == (status, "*")
        assert status < 400 or isinstance(reply.json()["error"], str)
        assert not reply.cookies


def command_of(package):
    """As VS Code puts it together."""
    program, joint = {
        "npm": ("npx", "@"),
        "pypi": ("uvx", "=="),
        "oci": ("docker run -i --rm", ":"),
    }[package["registryType"]]
    before, after = (
        [each["value"] for each in package.get(part, [])]
        for part in ("runtimeArguments", "packageArguments")
    )
    if package["registryType"] == "oci":
        before += [f"-e {each['name']}" for each in package["environmentVariables"]]
    named = joint.join(package[key] for key in ("identifier", "version") if key in package)
    return " ".join([program, *before, named, *after])


def test_a_package_starts_in_an_editor_as_it_does_on_a_daemon(cast):
    for line in [
        "npx -y @acme/notes@1.2.3 --key ${NOTES_KEY} --verbose",
        "npx --registry https://npm.example notes",
        "uvx --python 3.12 mcp-notes==2026.1.2 serve",
        "docker run -i --rm --init -v /data:/data -e LEVEL=2 -e NOTES ghcr.io/acme/notes:v1 stdio",
    ]:
        command, *args = line.split()
        save(cast, notes={"command": command, "args": args, "env": {"NOTES": "${NOTES_TOKEN}"}})

        [package] = publish_server(cast.admin, "notes")["packages"]

        assert command_of(package) == line.replace("$", "")
        assert package["environmentVariables"][0]["value"] == "{NOTES_TOKEN}"


def test_a_server_that_the_format_cannot_hold_or_that_holds_a_secret_is_refused(cast):
    cast.admin.api.data("secrets/set", name="DEPLOY", value=CANARY)
    for line, reason in [
        ("node server.js", "not started with"),
        ("npx -y notes@^1.2.0", "exact version"),
        ("npx -y", "no package"),
        ("uvx --from notes serve", "separately"),
        ("docker run -i notes", "`LEVEL` is not passed"),
        (f"npx notes {CANARY}", "value of the secret `DEPLOY`"),
    ]:
        command, *args = line.split()
        save(cast, notes={"command": command, "args": args, "env": {"LEVEL": "2"}})

        for route in ("mcp/preview_publish", "mcp/publish"):
            error = cast.admin.api.error(route, 422, name="notes", digest="any")
            assert reason in error["message"]


def test_the_page_publishes_what_it_showed(cast):
    save(cast, docs=DOCS)
    browser, page = cast.admin.browser, "/orgs/acme/mcp/servers/docs/"

    def digest_in(reply):
        assert CANARY not in reply.text
        return {"digest": re.search(r'name="digest" value="(\w+)"', reply.text)[1]}

    shown = digest_in(browser.get(f"{page}publish/"))
    save(cast, docs={"url": "https://docs.example/second"})
    stale = browser.post(f"{page}publish/", shown)
    assert "not as it was" in stale.text
    assert "docs.example/second" in stale.text
    assert "Unpublish" in browser.post(f"{page}publish/", digest_in(stale), follow=True).text
    assert "/registry/acme" in cast.member.browser.get("/orgs/acme/mcp/").text
    assert "Unpublish" not in cast.member.browser.get("/orgs/acme/mcp/").text

    save(cast, docs={"command": "node"})
    assert "before an edit" in browser.get("/orgs/acme/mcp/").text
    assert "cannot describe" in browser.get(f"{page}publish/").text
    assert "Preview and publish" in browser.post(f"{page}unpublish/", follow=True).text
    assert Client().get(FEED).status_code == 404


def test_the_library_makes_no_query_for_each_published_server(cast, same_queries):
    def publish(*names):
        for name in names:
            save(cast, **{name: {"url": f"https://{name}.example"}})
            publish_server(cast.admin, name)

    publish("docs")
    same_queries(lambda: cast.admin.browser.get("/orgs/acme/mcp/"), lambda: publish("one", "two"))
