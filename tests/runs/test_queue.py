import uuid

import pytest

from runs.models import Command, Run
from tests.support.cast import Api
from tests.support.dispatch import (
    TWO_STEPS,
    FakeDaemon,
    HeldRun,
    enqueue,
    inventory,
    phases_of,
    publish,
    state_of,
)
from tests.support.manifests import manifest, register
from tests.support.servers import at_once


def run_ids(commands):
    return [command["body"]["run_id"] for command in commands]


def test_runs_go_out_by_priority_and_then_age_as_there_is_room(cast, daemon):
    old, new, urgent = (enqueue(cast.operator, priority=priority) for priority in (0, 0, 5))
    started = []
    for _ in range(3):
        run = daemon.start()
        assert daemon.poll() == []
        run.complete()
        started.append(run.id)

    assert started == [urgent, old, new]


@pytest.mark.django_db(transaction=True)
def test_ten_daemons_poll_at_once_for_ten_runs(cast, daemon, pair):
    daemons = [daemon, *(pair() for _ in range(9))]
    queued = [enqueue(cast.operator) for _ in range(10)]

    handed = [run_ids(commands) for commands in at_once(*(each.poll for each in daemons))]
    assert sorted(handed) == sorted([run_id] for run_id in queued)


@pytest.mark.django_db(transaction=True)
def test_an_enqueue_sent_twice_at_once_makes_one_run(cast, daemon):
    token = cast.operator.token
    first, second = at_once(*[lambda: Api(token).data("runs/enqueue", team="ship", tx_id="t1")] * 2)

    assert first == second == cast.operator.api.data("runs/enqueue", team="ship", tx_id="t1")
    assert Run.objects.count() == 1


def test_a_command_comes_again_until_it_is_answered(cast, daemon):
    enqueue(cast.operator)
    [first], [second] = daemon.poll(), daemon.poll()

    assert (first["body"], second["delivery_count"]) == (second["body"], 2)
    assert daemon.poll(second) == []


def test_the_plan_is_frozen_at_enqueue(cast, daemon):
    run_id = enqueue(cast.operator)
    cast.operator.api.data("teams/delete", name="ship", scope="acme")

    order = daemon.start().order
    assert (order["version"], order["manifest_yaml"]) == ("1.0.0", TWO_STEPS)
    assert order["plan"]["root"]["agents"]["build"]["version"] == "1.0.0"
    assert phases_of(cast.member, run_id) == [("build", 1, "pending"), ("test", 1, "pending")]


def test_only_the_settings_that_the_run_reads_are_sent_as_they_are_at_delivery(cast, pair):
    def save(name, **values):
        cast.admin.api.data("agents/update_settings", name=name, settings={"values": values})

    role = "'Use {{settings.agents.jira.base_url}}'"
    publish(
        cast.operator,
        f"name: ship\nversion: 1.0.0\nphases: [{{name: a, agent: codex, role: {role}}}]",
    )
    save("jira", base_url="https://jira.example.test", api_token="not for this run")
    save("gemini", api_key="nor this")
    save("codex", api_key="the old key", **{"mcp.secrets.NOTION_TOKEN": "of no enabled server"})
    daemon = pair()
    enqueue(cast.operator)
    daemon.poll()
    save("codex", api_key="the new key")

    body = daemon.receive()["body"]
    assert body["agent_settings"] == {
        "codex": {"api_key": "the new key"},
        "jira": {"base_url": "https://jira.example.test"},
    }
    assert body["secret_keys"] == {"codex": ["api_key"]}
    assert "key" not in str(list(Command.objects.values("body")))


def test_a_run_that_cannot_go_out_blocks_no_other_and_says_why(cast, pair):
    register(cast.operator, manifest())
    publish(cast.operator)
    publish(cast.operator, TWO_STEPS.replace("ship", "count").replace("echo", "tally"))
    daemon = pair(inventory=inventory("echo", "tally"))
    stuck, fine = enqueue(cast.operator, "count", priority=9), enqueue(cast.operator)
    daemon.heartbeat(inventory=inventory("echo"))

    assert daemon.start().id == fine
    [reason] = cast.member.api.data("runs/get_by_id", run_id=stuck)["waiting_for"]
    assert "lacks the agent `tally`" in reason["message"]


def test_a_personal_daemon_takes_and_is_steered_by_only_its_owner(cast, daemon):
    laptop = FakeDaemon(cast.operator, cast.realm, personal=True)
    enqueue(cast.admin)
    own = enqueue(cast.operator)

    run = laptop.start()
    run.complete("failed")
    assert (run.id, laptop.poll()) == (own, [])
    cast.admin.api.error("runs/resume", 403, run_id=own)


def test_a_run_can_name_its_daemon(cast, daemon, pair):
    chosen = pair(daemon_id="build-box-2")
    run_id = enqueue(cast.operator, daemon_id="build-box-2")
    assert (daemon.poll(), run_ids(chosen.poll())) == ([], [run_id])


def test_a_waiting_run_frees_its_daemon_but_keeps_its_workspace(cast, daemon):
    _, same_place = (enqueue(cast.operator, workspace="site") for _ in range(2))
    elsewhere = enqueue(cast.operator)
    daemon.start().ask_for_review()

    assert run_ids(daemon.poll()) == [elsewhere]
    waiting_for = cast.member.api.data("runs/get_by_id", run_id=same_place)["waiting_for"]
    assert "workspace_busy" in [reason["code"] for reason in waiting_for]


def test_a_run_that_its_daemon_refuses_fails_with_the_reason(cast, daemon):
    run_id = enqueue(cast.operator)
    daemon.poll(*daemon.poll(), status_code=500, body={"error": "The disk is full."})

    run = cast.member.api.data("runs/get_by_id", run_id=run_id)
    assert (run["state"], run["error"]) == (
        "failed",
        "The daemon `box` refused it: The disk is full.",
    )


def test_a_cancelled_run_stays_cancelled(cast, run):
    run.status("build", "running")
    cast.operator.api.data("runs/cancel", run_id=run.id)
    assert run.daemon.receive()["path"] == "/v1/cancel"

    run.status("test", "running")
    run.daemon.heartbeat(run_ids=[run.id])
    run.report("runs/create")
    run.complete()
    assert state_of(cast.member, run.id) == "cancelled"
    assert "running" not in [status for *_, status in phases_of(cast.member, run.id)]


def test_a_run_that_is_cancelled_in_the_queue_never_goes_out(cast, daemon):
    cast.operator.api.data("runs/cancel", run_id=enqueue(cast.operator))
    assert daemon.poll() == []


def test_a_late_completion_does_not_end_a_resumed_run(cast, run, pair):
    run.status("build", "done")
    run.status("test", "failed")
    run.complete("failed")
    assert cast.operator.api.data("runs/resume", run_id=run.id)["from_phase"] == "test"
    assert run.refused("runs/complete", 410, state="failed")["code"] == "stale_lease"

    assert pair().poll() == []
    again = run.daemon.start()
    run.refused("runs/complete", 410, state="failed")
    again.status("test", "running")
    assert state_of(cast.member, run.id) == "running"
    assert phases_of(cast.member, run.id) == [("build", 1, "done"), ("test", 2, "running")]
    HeldRun(run.daemon, run.id).complete()
    assert state_of(cast.member, run.id) == "completed"


def test_resuming_needs_an_ended_run_and_one_of_its_phases(cast, run):
    cast.operator.api.error("runs/resume", 409, run_id=run.id)
    run.complete()
    assert (
        "`test`"
        in cast.operator.api.error("runs/resume", 422, run_id=run.id, from_phase="tst")["message"]
    )

    cast.operator.api.data("runs/resume", run_id=run.id, from_phase="test")
    command = run.daemon.receive()
    assert (command["path"], command["body"]["from_phase"]) == ("/v1/resume", "test")


def test_supplied_inputs_reach_a_waiting_run(cast, run):
    cast.operator.api.error("runs/supply_inputs", 409, run_id=run.id, inputs={"colour": "red"})
    run.ask_for_review()
    cast.operator.api.error("runs/supply_inputs", 409, run_id=run.id, inputs={"colour": "red"})
    run.event("phase.waiting", {"reason": "inputs", "inputs": ["colour"]})
    cast.operator.api.error("runs/supply_inputs", 422, run_id=run.id, inputs={"colour": "\0"})
    cast.operator.api.data("runs/supply_inputs", run_id=run.id, inputs={"colour": "red"})

    assert run.daemon.receive()["body"]["inputs"] == {"colour": "red"}
    run.event("phase.resumed")
    assert state_of(cast.member, run.id) == "running"


def test_an_answer_for_a_nested_team_leaves_the_outer_input_of_its_name(cast, daemon):
    publish(cast.operator, TWO_STEPS.replace("1.0.0", "2.0.0\ninputs: [{name: n, type: number}]"))
    enqueue(cast.operator, inputs={"n": 1})
    run = daemon.start()
    nested = HeldRun(daemon, str(uuid.uuid4()), run.lease_id)
    nested.report("runs/create", parent_run_id=run.id, parent_phase="build")
    for each in (run, nested):
        each.event("phase.waiting", {"reason": "inputs", "inputs": ["n"]}, phase="build")

    cast.operator.api.data("runs/supply_inputs", run_id=run.id, inputs={"n": "many"})
    assert daemon.receive()["body"]["inputs"] == {"n": "many"}
    assert cast.member.api.data("runs/get_by_id", run_id=run.id)["inputs"] == {"n": 1}


def test_a_local_run_takes_inputs_only_at_its_terminal(cast, daemon):
    (local := HeldRun(daemon, str(uuid.uuid4()))).report("runs/create")
    local.event("phase.waiting", {"reason": "inputs", "inputs": ["n"]})

    cast.operator.api.error("runs/supply_inputs", 409, run_id=local.id, inputs={"n": "1"})
    page = cast.operator.browser.get(f"/orgs/acme/runs/{local.id}/").text
    assert "at the terminal" in page
    assert "Supply inputs" not in page


def test_a_default_that_only_a_template_names_is_sent(cast, pair):
    command = "{run: 'echo {{settings.agents.git.provider}}'}"
    publish(
        cast.operator, f"name: ship\nversion: 1.0.0\nphases: [{{name: a, commands: [{command}]}}]"
    )
    daemon = pair()
    enqueue(cast.operator)
    assert daemon.start().order["agent_settings"] == {"git": {"provider": "github"}}
