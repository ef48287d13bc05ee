"""Every route that the sweep lists, tried by an operator and a member outside a private realm."""

import json
import re
import uuid
from dataclasses import replace

from hub.common.credentials import digest_of
from hub.orgs.models import Realm
from runs.artifacts.models import Artifact
from runs.daemons.models import Daemon
from tests.support.database import rolled_back
from tests.support.dispatch import FakeDaemon, enqueue, inventory, publish
from tests.support.manifests import manifest, register
from tests.support.teams import team_text
from tests.support.triggers import webhook
from tests.sweep.route import ANYONE, api, page
from tests.sweep.test_every_route import ROUTES, filled

CANARY = re.compile("canary[-_a-z]*", re.IGNORECASE)
SLUG = "canary-realm"
URL = "https://canary-host.example.test/mcp"

# A route that names a new kind of thing fails until `plant` makes one, or it is listed here.
OF_NO_REALM = ("digest", "events", "fleet", "manifest", "next", "packed", "user_code")
# What the sweep's own lists leave to other files, and other ways to ask for the same.
MORE = [
    api("artifacts/get", "member", run_id="{failed}"),
    api("artifacts/get_by_id", "member", artifact_id="{file}"),
    page("/v1/artifacts/download?artifact_id={file}"),
    api("reviews/get_by_id", "member", review_id="{review}"),
    api("reviews/get", "member", waiting_for_me=True),
    *(api("cortex/query", "member", realm_id=realm) for realm in ("{realm}", None)),
    api("cortex/query", "member", selector={"id": "same"}),
    api("cortex/write", "operator", realm_id="{realm}", entity="note", data={}),
    api("runs/get_logs", "member", q="line"),
    api("runs/enqueue", "operator", team="ship", tx_id="first"),
    api("runs/check", "member", team="ship", daemon_id="{daemon}"),
    api("daemons/drain", "operator", daemon_id="{daemon}"),
    api("daemons/resume", "operator", daemon_id="{daemon}"),
    api("daemons/remove", "operator", daemon_id="{daemon}"),
    api("secrets/delete", "operator", secret_id="{shared}"),
    api("secrets/set_expiry", "operator", secret_id="{shared}", expires_at=4e12),
    *(api("agents/get_settings", "member", name=name) for name in ("codex", None)),
    api("agents/compare_settings", "member", name="codex"),
    *(
        page(f"runs/?{query}")
        for query in ("waiting=me", "waiting=anyone", "q=ship", "state=failed")
    ),
    *(page(f"agents/codex/{tab}") for tab in ("", "settings/", "settings/realms/")),
    page("runs/{run}/reviews/{review}/"),
    *(api("insights/get", "member", group_by=by) for by in ("realm", "trigger", "agent")),
    *(page(f"{path}?by=realm") for path in ("insights/", "insights/csv/")),
    *(page(f"{tab}/?realm={{slug}}") for tab in ("insights", "runs", "cortex")),
]
TOOLS = {
    "list_orgs": {},
    "query_cortex": {"realm": "{slug}"},
    "get_insights": {"group_by": "realm"},
    "get_run_steps": {"run_id": "{run}"},
    "list_runs": {},
    "get_run": {"run_id": "{run}"},
    "check_run": {"team": "ship", "realm": "{slug}"},
}


def plant(cast):
    """A private realm with one of everything. Gives their ids, by the sweep's names for them."""
    owner, call = cast.owner, cast.owner.api.data
    realm = call("realms/create", slug=SLUG, name="canary-name", is_private=True)["realm"]["id"]
    here = {"realm_id": realm}
    publish(owner)
    publish(owner, team_text())
    register(owner, manifest())
    held = inventory("echo", "codex")
    daemon = FakeDaemon(owner, Realm(id=realm), name="canary-daemon", inventory=held)
    enqueue(owner, run_name="canary-run", tx_id="first", **here)
    failed = daemon.start()
    failed.log("canary-log line\n")
    file = failed.upload(b"canary-bytes", "canary-file").json()["data"]["artifact_id"]
    output = {"kind": "output", "name": "phase_output", "content": "canary-output"}
    failed.report("runs/create_rdr", phase="build", **output)
    failed.complete("failed", error="canary-error")
    enqueue(owner, run_name="canary-run", **here)
    waiting = daemon.start()
    asked = {"payload": {"message": "canary-review"}, "reviewers": [{"channels": ["member"]}]}
    jira = {"name": "jira", **here}
    call("agents/update_settings", **jira, settings={"values": {"email": "canary-value@a.test"}})
    keyed = {"url": URL + "2", "headers": {"Authorization": "Bearer ${CANARY_PLACEHOLDER}"}}
    servers = {"canary-server": {"url": URL}, "canary-keyed": keyed}
    call("agents/add_mcp_servers", name="codex", servers=servers, **here)
    now = cast.org.created_at
    times = {"connected_at": now, "issued_at": now, "connected_by": "canary-grant"}
    grant = cast.org.grants.create(realm_id=realm, url_digest=digest_of(URL), **times)
    return {
        "realm": realm,
        "prod": realm,
        "slug": SLUG,
        "daemon": daemon.id,
        "daemon_row": Daemon.objects.get().id,
        "run": waiting.id,
        "failed": failed.id,
        "file": file,
        "output": Artifact.objects.get(kind="output").id,
        "review": waiting.ask_for_review(**asked),
        "realm_change": call("agents/get_settings_history", **jira)["items"][0]["id"],
        "shared": call("secrets/set", name="CANARY_SECRET", value="a secret value", **here)["id"],
        "entity": call("cortex/write", entity="canary-entity", data={"id": "same"}, **here)["id"],
        "grant": grant.id,
        "trigger": webhook(owner, name="canary-trigger", **here)["id"],
        "test": call("agents/test", name="echo", **here)["test_id"],
        "server_test": call("agents/test", name="codex", server="canary-server", **here)["test_id"],
    }


def requests():
    """Each route that a role below admin may use: as it is listed, and asked about the realm."""
    listed = [route for _, route in ROUTES if route.least not in (ANYONE, "admin", "owner")]
    for route in [*listed, *MORE]:
        if not route.path.startswith("/v1/"):
            path = route.path.replace("{daemon}", "{daemon_row}").replace("/guarded/", "/{slug}/")
            route = replace(route, path=path)
            if re.search("/agents/(jira|codex|$)|readiness", route.path):
                joined = route.path + ("&" if "?" in route.path else "?")
                yield replace(route, path=joined + "realm={slug}")
        elif re.search(
            "settings|get_status|test$|export|check$|enqueue|s/(get|create)$", route.path
        ):
            yield replace(route, body={**route.body, "realm_id": "{realm}"})
        yield route
    for name, arguments in TOOLS.items():
        rpc = {"jsonrpc": "2.0", "id": 1, "method": "tools/call"}
        yield replace(page("/mcp"), body={**rpc, "params": {"name": name, "arguments": arguments}})


def ask(person, route, things):
    """The status and the whole reply, without whatever the request itself said."""
    is_api = route.path.startswith(("/v1/", "/mcp"))
    client = person.api.client if is_api else person.browser
    with rolled_back():
        things = dict.fromkeys(OF_NO_REALM, uuid.uuid4()) | things | route.prepare(person)
        path, body = route.path.format(**things), filled(route.body, things)
        if body is None:
            reply = client.get(path)
        else:
            reply = client.post(
                path, body, **({"content_type": "application/json"} if is_api else {})
            )
        text = reply.getvalue().decode(errors="replace") + str(reply.headers)
    sent = path + json.dumps(body, default=str)
    for thing in map(str, things.values()):
        text = text.replace(thing, "") if thing in sent else text
    return reply.status_code, text


def test_nothing_of_a_private_realm_reaches_those_outside_it(cast):
    planted = plant(cast)
    things = {**planted, "org": cast.org.id}
    missing = {**{name: uuid.uuid4() for name in planted}, "slug": "nowhere", "org": cast.org.id}
    leaks = []

    for route in requests():
        names_a_thing = any(f"{{{name}}}" in f"{route.path}{route.body}" for name in planted)
        for person in (cast.operator, cast.member)[: 1 if route.least == "operator" else 2]:
            status, text = ask(person, route, things)
            found = {*CANARY.findall(text), *(n for n, id in planted.items() if str(id) in text)}
            is_compared = names_a_thing and status != 404
            if is_compared and status != ask(person, route, missing)[0]:
                found.add(f"{status}, unlike what is missing")
            if found:
                leaks.append((route.path, person.user.username, found))

    assert leaks == []

    # The same requests do find the canaries for someone whom the realm names.
    cast.owner.api.data("realms/update", realm_id=planted["realm"], user_ids=[cast.member.user.id])
    reads = (r for r in requests() if re.match("/v1/.*(get|download)|/mcp", r.path))
    seen = "".join(ask(cast.member, route, things)[1] for route in reads)
    kinds = "realm name daemon run log file bytes output error review value server trigger entity"
    assert [kind for kind in kinds.split() if f"canary-{kind}" not in seen] == []
    assert "canary-run" in ask(cast.member, list(requests())[-3], things)[1]
