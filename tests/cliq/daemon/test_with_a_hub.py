"""A real cliqd and a real Hub, which these tests share."""

import json
import signal
import stat
import subprocess
import sys

import pytest

from tests.cliq.conftest import Machine
from tests.support import mcp_wiki
from tests.support.engine import REVIEW, SLEEPER, assert_gone, files_holding, sh, team
from tests.support.formats import CENDRIIX
from tests.support.servers import eventually
from tests.support.settings import with_mcp
from tests.support.slack import DEAD, HOOK, Slack

pytestmark = pytest.mark.database

UNTIL_GO = "until test -e go; do sleep 0.02; done"


def refresh_inventory(site, agent):
    site.daemon.process.send_signal(signal.SIGHUP)
    eventually(lambda: agent in (each["name"] for each in site.inventory()["agents"]))


def test_a_diamond_with_a_custom_agent_a_route_a_nested_team_and_a_review(site):
    body = """
    ctx.submit_artifact({"name": "plan ü.md", "content": ctx.requirement})
    ctx.report_usage({"model": "small", "tokens_in": 7})
    return f"{ctx.phase} after {'+'.join(ctx.upstream)}"
    """
    site.add_agent("builder", body, binaries=["sh"], env=["REGION"])
    refresh_inventory(site, "builder")
    inner = site.publish(sh("dig", "printf %s {{inputs.topic}}"))
    hostile = """it's "$(touch x)"; *"""
    run_id = site.enqueue(
        "name: intake, agent: echo",
        "name: design, agent: builder, depends_on: intake",
        f"name: research, type: team, team: '{inner}', depends_on: intake, "
        "args: {topic: '{{inputs.topic}}'}",
        "name: implement, agent: builder, depends_on: [design, research]",
        sh("check", "test -e seen || ! touch seen", "implement", ", type: gate"),
        f"name: review, depends_on: check, {REVIEW}",
        inputs={"topic": hostile},
        requirement="Build it",
    )
    site.until(run_id, "awaiting_input")
    site.decide("PASS")
    site.until(run_id, "completed")

    assert site.outputs(run_id) == {
        "intake": "Build it",
        "design": "design after intake",
        "research": hostile,
        "implement": "implement after design+research",
        "check": "Every check passed.",
        "review": "ada passed it.",
    }
    again = {name for name, status in site.statuses(run_id).items() if status != ("done", 1)}
    assert again == {"implement", "check"}
    [nested] = site.owner.data("runs/get", parent_run_id=run_id)["items"]
    assert (nested["state"], nested["team_label"]) == ("completed", inner)
    assert site.outputs(nested["run_id"]) == {"dig": hostile}
    file = site.owner.data("artifacts/get", run_id=run_id, include_records=False)[0]
    assert (file["name"], site.owner.http.get(file["download_url"]).text) == (
        "plan ü.md",
        "Build it",
    )
    assert site.owner.data("runs/get_usage", run_id=run_id)["run"]["total_tokens_in"] == 21
    [share] = site.owner.data("runs/get_usage", run_id=run_id)["models"]
    assert (share["model"], share["tokens_in"]) == ("small", 21)
    inventory = site.inventory()
    assert ("sh" in inventory["binaries"], inventory["env"]) == (True, ["REGION"])
    assert "jira" in (each["name"] for each in inventory["agents"])
    assert (site.home / "logs" / "runs" / site.daemon_id / f"{run_id}.log").exists()


def test_the_built_in_hello_world_greets(site):
    queued = site.owner.data("runs/enqueue", team="@cliq/hello-world", inputs={"name": "Ada"})
    site.until(queued["run_id"], "completed")
    assert site.outputs(queued["run_id"])["greet"] == "Hello, Ada!\n"


def test_an_mcp_secret_reaches_its_agent_after_a_restart_and_goes_nowhere_else(site):
    body = """
    if "colour" not in ctx.inputs:
        ctx.input_required({"inputs": ["colour"]})
    header = ctx.mcp_servers["forge"]["headers"]["Authorization"]
    print(header)
    return f"{ctx.inputs['colour']} {header[::-1]}"
    """
    site.add_agent("writer", body, **with_mcp())
    secrets = {"FORGE_TOKEN": "hub-canary"}
    site.owner.data("agents/enable_mcp_preset", name="writer", server="forge", secrets=secrets)
    refresh_inventory(site, "writer")
    first = sh("first", "echo . >> ran")
    run_id = site.enqueue(first, "name: a, agent: writer, depends_on: first", workspace="repo")
    site.until(run_id, "awaiting_input")
    daemon_id = site.daemon_id
    site.relay.seen.clear()

    assert site.daemon.stop() == 0
    site.owner.data("runs/supply_inputs", run_id=run_id, inputs={"colour": "blue"})
    site.daemon.start()
    site.until(run_id, "completed")

    assert site.outputs(run_id)["a"] == "blue " + "Bearer hub-canary"[::-1]
    assert (site.lines(run_id), site.read("ran")) == (["Bearer ••••"], ".\n")
    assert files_holding("hub-canary", site.home) == []
    assert b"hub-canary" not in b"".join(site.relay.seen) + site.daemon.log.encode()
    assert [each["id"] for each in site.owner.data("daemons/get")["items"]] == [daemon_id]


def test_with_the_hub_killed_mid_run_each_log_line_arrives_once(site):
    phases = sh("a", f"seq 1 50; {UNTIL_GO}; seq 51 99"), sh("b", "echo 100 | tee ended", "a")
    run_id = site.enqueue(*phases, workspace="repo")
    eventually(lambda: site.lines(run_id))
    complaints = site.daemon.log.count("Trying again")
    site.hub.kill()
    eventually(lambda: site.daemon.log.count("Trying again") > complaints)
    site.touch("go")
    eventually(lambda: site.read("ended"))
    site.hub.start()
    site.daemon.process.send_signal(signal.SIGHUP)  # only to spare the test its pause
    site.until(run_id, "completed")
    assert site.lines(run_id) == [str(number) for number in range(1, 101)]


def test_a_command_that_comes_twice_runs_once_and_a_lost_reply_repeats_nothing(site):
    lost = set()

    def meddle(route, body, forward):
        is_answer = route == "sync/poll" and json.loads(body)["responses"]
        if route in lost or not (is_answer or route == "runs/append_logs"):
            return forward(body)
        lost.add(route)
        if is_answer:
            return forward(json.dumps(json.loads(body) | {"responses": []}))
        return forward(body) and None

    site.relay.meddle = meddle
    run_id = site.enqueue(sh("a", "echo once | tee -a ran"), workspace="repo")
    site.until(run_id, "completed")
    assert lost == {"sync/poll", "runs/append_logs"}
    assert (site.lines(run_id), site.read("ran")) == (["once"], "once\n")
    assert site.statuses(run_id) == {"a": ("done", 1)}


def test_a_run_whose_lease_ended_before_it_started_runs_once_under_the_next(site):
    leases = []

    def meddle(route, body, forward):
        if route == "sync/poll":  # one that is held for the daemon that left would have to run out
            return forward(json.dumps({**json.loads(body), "wait_ms": 200}).encode())
        if route == "runs/create" and not leases:
            leases.append(json.loads(body)["lease_id"])
            token = json.loads((site.home / "pairing.json").read_text())["token"]
            headers = {"Authorization": f"Bearer {token}"}
            leaving = {"daemon_id": site.daemon_id}
            site.relay.http.post("/v1/daemons/deregister", json=leaving, headers=headers)
            leases.append(forward(body))
            site.daemon.process.send_signal(signal.SIGHUP)
            return leases[-1]
        return forward(body)

    site.relay.meddle = meddle
    run_id = site.enqueue(sh("a", "echo . >> ran"), workspace="repo")
    site.until(run_id, "completed")
    assert leases[1].json()["error"]["code"] == "stale_lease"
    assert (site.read("ran"), site.statuses(run_id)) == (".\n", {"a": ("done", 1)})


def test_cancel_ends_the_processes_before_the_next_run_has_the_workspace(site):
    stubborn = "trap 'sleep 0.3; echo first >> order; exit' TERM; " + SLEEPER
    run_id = site.enqueue(sh("a", stubborn), workspace="repo")
    following = site.enqueue(sh("a", "echo second >> order"), workspace="repo")
    pid = eventually(lambda: site.read("pid"))
    site.owner.data("runs/cancel", run_id=run_id)
    site.until(following, "completed")
    assert_gone(pid)
    assert site.read("order").split() == ["first", "second"]
    assert site.run(run_id)["state"] == "cancelled"


@pytest.mark.parametrize(
    ("ending", "words"), [(signal.SIGKILL, "ended unexpectedly"), (signal.SIGTERM, "was stopped")]
)
def test_a_run_that_the_daemons_end_cut_short_resumes_without_repeats(site, ending, words):
    slow = sh("b", f"echo $$ > pid; {UNTIL_GO}; echo b >> ran", "a")
    run_id = site.enqueue(sh("a", "echo a | tee -a ran"), slow, workspace="repo")
    eventually(lambda: site.read("pid"))
    site.daemon.process.send_signal(ending)
    site.daemon.process.wait()
    site.daemon.start()
    assert words in site.until(run_id, "crashed")["error"]
    assert_gone(site.read("pid"))

    site.touch("go")
    site.owner.data("runs/resume", run_id=run_id)
    site.until(run_id, "completed")
    assert site.read("ran").split() == ["a", "b"]
    assert site.statuses(run_id) == {"a": ("done", 1), "b": ("done", 2)}
    assert site.outputs(run_id)["a"] == "a\n"


def test_a_review_that_the_hub_refuses_fails_the_run_instead_of_hanging(site):
    site.relay.meddle = lambda route, body, forward: forward(
        b"{}" if route == "reviews/create" else body
    )
    run_id = site.enqueue(f"name: ok, {REVIEW}")
    assert "The Hub refused its review" in site.until(run_id, "failed")["error"]


def test_a_local_run_is_reported_and_can_be_cancelled_from_the_hub(site):
    text = team(sh("a", "echo here"), sh("b", "sleep 600", "a"), name="mine")
    (site.folder / "team.yml").write_text(text)
    with Machine(site.folder, site.daemon.env).started("run", ".", "--name", "by hand") as process:
        [run] = eventually(lambda: site.owner.data("runs/get", query="by hand")["items"])
        eventually(lambda: site.statuses(run["run_id"])["b"][0] == "running")
        site.owner.data("runs/cancel", run_id=run["run_id"])
        assert process.wait(60) == 1
    assert (run["origin"], run["team_label"]) == ("cli", "mine")
    assert site.outputs(run["run_id"]) == {"a": "here\n"}


def test_a_shared_token_that_has_ended_is_named_at_the_start(site, tmp_path):
    env = site.daemon.env | {"CLIQ_HOME": str(tmp_path), "CLIQ_DAEMON_TOKEN": "cliq_dt_ended"}
    refused = subprocess.run(site.daemon.command, env=env, capture_output=True, timeout=60)
    assert (refused.returncode, b"unknown, expired or revoked" in refused.stderr) == (1, True)


def test_a_personal_token_that_was_revoked_is_made_anew_for_the_same_daemon(site):
    file = site.home / "pairing.json"
    before = json.loads(file.read_text())
    second = subprocess.run(site.daemon.command, env=site.daemon.env, capture_output=True)
    assert (second.returncode, b"Another cliqd is running" in second.stderr) == (1, True)

    site.daemon.stop()
    site.owner.data("auth/revoke_token", token_id=before["token_id"])
    site.daemon.start()
    after = json.loads(file.read_text())
    assert (after["daemon_id"], after["token"] != before["token"]) == (before["daemon_id"], True)
    assert stat.S_IMODE(file.stat().st_mode) == 0o600


def test_slack_hears_of_a_failure_and_the_timeline_of_a_dead_webhook(site):
    notices = "notify: {on_fail: [{agent: slack}, {agent: slack, channel: old}]}"
    team = site.publish(sh("build", "echo '<!here>'; exit 1"), head=notices)
    with Slack() as slack:
        hooks = {"default": slack.url + HOOK, "old": slack.url + DEAD}
        channels = json.dumps({name: {"webhook_url": url} for name, url in hooks.items()})
        values = {"values": {"channels": channels}}
        site.owner.data("agents/update_settings", name="slack", settings=values)
        run_id = site.owner.data("runs/enqueue", team=team)["run_id"]
        site.until(run_id, "failed")

    [text] = slack.posted
    assert text.startswith(team)
    assert "the run failed.\n\n`build` failed" in text
    assert text.endswith(f"/{run_id}/|Open the run>")
    assert "<!here>" not in text
    shown = Machine(site.folder, site.daemon.env | {"CLIQ_API_URL": site.hub.url}).run(
        "logs", run_id
    )
    assert "run: sent a notice with slack. Posted to `default`." in shown.stdout
    assert "run: could not send a notice with slack. Slack's webhook for `old`" in shown.stdout
    assert [files_holding(path, site.folder) for path in (HOOK, DEAD)] == [[], []]


def test_a_daemon_lists_a_servers_tools_without_the_agents_key(site):
    env = {"CALLS": "calls", "WIKI_KEY": "${WIKI_KEY}"}
    wiki = {"command": sys.executable, "args": [mcp_wiki.__file__], "env": env, "tools": []}
    about = {"name": "openai-api", "server": "wiki"}
    site.owner.data("agents/add_mcp_servers", name="openai-api", servers={"wiki": wiki})
    site.owner.data("agents/enable_mcp_preset", **about, secrets={"WIKI_KEY": "wiki-canary"})
    started = site.owner.data("agents/test", **about)
    eventually(lambda: site.owner.data("agents/get_test", **started)["state"] != "pending")
    found = site.owner.data("agents/get_test", **started)
    site.owner.data("agents/disable_mcp_server", **about)

    assert (found["state"], found["message"]) == ("passed", "It offers 3 tools.")
    assert found["tools"] == [
        {"name": name, "description": f"<b>{name}</b> as ••••"} for name in mcp_wiki.TOOLS
    ]


def test_a_run_that_loops_stops_at_its_budget_is_raised_and_finishes(site):
    body = """
    open("calls", "a").write("x")
    ctx.report_usage({"model": "small", "tokens_in": 100, "cost_usd": 0.25})
    return "tried"
    """
    site.add_agent("trier", body)
    refresh_inventory(site, "trier")
    name = site.publish(
        sh("prepare", "printf x >> prepared"),
        "name: try, agent: trier, depends_on: prepare",
        sh("check", "grep -q xxxx calls", "try", ", type: gate, max_iterations: 9"),
        head="budget: {max_total_tokens: 1000}\n",
    )
    cliq = Machine(site.folder, site.daemon.env | {"CLIQ_API_URL": site.hub.url})
    queued = cliq.run("run", name, "--workspace=repo", "--max-cost-usd=0.5", "--json")
    run_id = json.loads(queued.stdout)["run_id"]
    site.until(run_id, "awaiting_input")
    assert "has cost $0.50, and its budget is $0.50" in cliq.run("status", run_id).stdout
    assert site.read("calls") == "xx"

    assert "$0.50 already" in cliq.run("resume", run_id, "--max-cost-usd=0.5", exits=1).stderr
    followed = cliq.run("resume", run_id, "--max-cost-usd=2", "--follow")
    assert "ada set its budget to $2.00" in followed.stdout
    assert (site.read("prepared"), site.read("calls")) == ("x", "xxxx")
    assert site.owner.data("runs/get_usage", run_id=run_id)["run"]["cost_usd"] == 1


def test_a_cendriix_agent_runs_from_the_daemons_path_and_steps_reach_the_hub(site):
    folder = site.folder / "agents" / "sorter"
    folder.mkdir(parents=True)
    (folder / "agent.json").write_text(json.dumps(CENDRIIX))
    (folder / "sorter.py").write_text("execute = lambda ctx: ctx.output(sorted(ctx.get('of')))")
    site.owner.data("agents", **CENDRIIX)
    site.add_agent("stepper", "ctx.step('read', id='read').log.info(ctx.upstream_text)")
    refresh_inventory(site, "stepper")

    sort = "name: sort, agent: sorter@1.0.0, inputs: {of: [2, 1]}"
    run_id = site.enqueue(sort, "name: after, agent: stepper, depends_on: sort")
    site.until(run_id, "completed")

    assert site.outputs(run_id)["sort"] == "[1, 2]"
    assert site.owner.data("runs/get_status", run_id=run_id)[0]["agent_version"] == "1.0.0"
    [step] = site.owner.data("runs/get_steps", run_id=run_id)["items"]
    assert (step["phase"], step["name"], step["status"]) == ("after", "read", "done")
