import hashlib
import json
import uuid
from pathlib import Path

import pytest

from cliq.protocol.reports import USAGE_COUNTS
from hub.audit.models import AuditEvent
from runs.models import Artifact, Run
from tests.support.cast import Api
from tests.support.dispatch import (
    TWO_STEPS,
    FakeDaemon,
    HeldRun,
    enqueue,
    phases_of,
    publish,
    state_of,
    timeline_of,
)
from tests.support.servers import at_once

KEY_FILE = json.dumps(
    {"type": "service_account", "private_key": "MIIEvQIBADANBgkqhkiG9w0B"}, indent=2
)


def log_of(cast, run, **filters):
    found = cast.member.api.data("runs/get_logs", run_ids=[run.id], **filters)
    return [line["message"] for line in found["lines"]]


def download(cast, artifact_id):
    reply = cast.member.browser.get("/v1/artifacts/download", {"artifact_id": artifact_id})
    return reply, b"".join(reply.streaming_content)


@pytest.fixture
def secret(cast):
    cast.admin.api.data(
        "agents/update_settings", name="jira", settings={"values": {"api_token": KEY_FILE}}
    )


def test_running_after_another_status_opens_a_new_attempt(cast, run):
    for status in ("running", "running", "done", "running"):
        run.status("build", status)
    run.status("build", "failed", attempt=1, error="Late news")

    assert phases_of(cast.member, run.id) == [("build", 2, "running"), ("test", 1, "pending")]
    assert phases_of(cast.member, run.id, all_attempts=True)[0] == ("build", 1, "failed")
    assert cast.member.api.data("runs/get_by_id", run_id=run.id)["current_phase"] == "build"


@pytest.mark.django_db(transaction=True)
def test_what_is_sent_twice_at_once_is_stored_once(cast, run):
    def files():
        folder = Path(Artifact.file.field.storage.path(str(cast.org.id)))
        return {file.name for file in folder.glob("*")}

    def twice(route, **fields):
        body = run.body(**fields)
        replies = at_once(*[lambda: Api(run.daemon.token).data(route, **body)] * 2)
        assert replies[0] == replies[1] == run.daemon.api.data(route, **body)

    twice("runs/append_logs", chunk="one\ntwo\n")
    twice("runs/report_activity", events=[{"event_type": "tick", "created_at": 1}])
    twice("reviews/create", payload={})
    twice("runs/create", run_id=str(uuid.uuid4()), manifest_yaml=TWO_STEPS)
    before = files()
    first, second = at_once(*[lambda: run.upload(b"bytes").json()] * 2)
    twice("runs/complete", state="completed")

    timeline = timeline_of(cast.member, run.id)
    assert [timeline.count(kind) for kind in ("tick", "review.requested", "run.completed")] == [
        1
    ] * 3
    assert (log_of(cast, run), first, Artifact.objects.count()) == (["one", "two"], second, 1)
    assert files() - before == {first["data"]["artifact_id"]}


def test_a_nul_is_replaced_and_blocks_nothing(cast, run):
    run.log("a\0b\ud800", phase="\0")
    run.event("odd\0", {"k\0": ["\ud800", 10**30, 1e300]}, agent="\0")
    run.event("text", '{"inner": "\\u0000", "n": NaN}')
    run.status("bu\0ild", "failed", error="\0")
    run.report("runs/create_rdr", phase="\0", kind="\0", name="\0", content="\0")
    run.daemon.heartbeat(inventory={"binaries": ["\0"], "settings": {"\ud800": "\0"}})
    run.ask_for_review(payload={"message": "\0"}, reviewers=[{"channels": ["\0"]}])
    assert run.upload(b"\0", name="a\r\nb.txt").status_code == 201
    run.complete("failed", error="\0")

    assert log_of(cast, run) == ["a\ufffdb\ufffd"]
    assert "odd\ufffd" in timeline_of(cast.member, run.id)
    assert cast.member.api.data("daemons/get")["items"][0]["inventory"]["binaries"] == ["\ufffd"]


def test_a_json_secret_is_redacted_and_other_text_is_not(cast, run, secret):
    run.log(f"before\n{KEY_FILE}\n[{{ok}}]\n")
    assert log_of(cast, run) == ["before", "••••", "[{ok}]"]


def test_no_kind_of_report_keeps_a_secret(cast, run, secret):
    output = json.dumps({"text": KEY_FILE, "data": json.loads(KEY_FILE)})
    record = run.report(
        "runs/create_rdr", phase="build", kind="output", name="phase_output", content=output
    )
    file = run.upload(KEY_FILE.encode()).json()["data"]
    run.event("leak", {"key": KEY_FILE})
    run.status("build", "failed", error=KEY_FILE)
    review = run.ask_for_review(payload={"message": KEY_FILE})
    run.daemon.heartbeat(
        inventory={"settings": {"agents.x.api_key": "MIIE-local", "agents.x.y": KEY_FILE}}
    )
    run.complete("failed", error=KEY_FILE)

    api = cast.member.api
    content = api.data("artifacts/get_by_id", artifact_id=record["id"])["content"]
    seen = [api.data(f"runs/get_{what}", run_id=run.id) for what in ("by_id", "status", "events")]
    seen += [content, api.data("reviews/get_by_id", review_id=review), api.data("daemons/get")]
    assert "MIIE" not in str(seen)
    assert json.loads(content)["text"] == "••••"
    assert download(cast, file["artifact_id"])[1] == "••••".encode()


def test_a_log_is_cut_at_its_cap_and_says_so(cast, run, settings):
    settings.MAX_LOG_BYTES = 70
    run.log("x" * 19 + "\n" + "y" * 19 + "\n" + "z" * 19)
    run.log("acknowledged and dropped")

    *kept, notice = log_of(cast, run)
    assert (kept, "cut" in notice) == (["x" * 19, "y" * 19], True)


def test_logs_are_searched_as_text(cast, run):
    run.log("100% DONE\n100 done\n", phase="build", created_at=5000)
    run.log("later", created_at=9000)

    assert log_of(cast, run, q="% done") == ["100% DONE"]
    assert log_of(cast, run, since_ms=6000) == ["later"]
    cast.outsider.api.error("runs/get_logs", 404, run_ids=[run.id])
    assert cast.outsider.api.data("runs/get_logs")["lines"] == []


def test_a_file_downloads_whole_as_an_attachment(cast, run):
    data = bytes(range(256)) * 3000
    stored = run.upload(data, name="../out/päge.html").json()["data"]
    reply, body = download(cast, stored["artifact_id"])

    assert (body, stored["sha256"]) == (data, hashlib.sha256(data).hexdigest())
    assert reply["Content-Disposition"] == "attachment; filename*=utf-8''p%C3%A4ge.html"
    assert reply["Content-Type"] == "application/octet-stream"


def test_a_file_past_the_limit_is_refused(run, settings):
    settings.MAX_ARTIFACT_BYTES = 2**20
    reply = run.upload(b"x" * (2**20 + 1))
    assert (reply.status_code, "1 MB" in reply.json()["error"]["message"]) == (413, True)


def test_records_and_usage_replace_those_of_the_same_attempt(cast, run):
    for attempt, tokens in ((1, 5), (1, 7), (2, 10)):
        about = {"phase": "build", "attempt": attempt}
        run.report(
            "runs/create_rdr", **about, kind="output", name="phase_output", content=f"#{tokens}"
        )
        run.report(
            "runs/report_telemetry",
            **about,
            kind="usage",
            snapshot_type="phase",
            total_tokens_in=tokens,
        )

    records = cast.member.api.data("artifacts/get", run_id=run.id)
    totals = cast.member.api.data("runs/get_usage", run_id=run.id)["run"]
    assert [record["content_preview"] for record in records] == ["#7", "#10"]
    assert (totals["total_tokens_in"], totals["total_tokens_out"]) == (17, None)


def test_usage_is_kept_for_each_attempt_and_model(cast, run):
    big = {"model": "<big>", "tokens_in": 1000, "tokens_cache_read": 600, "llm_calls": 1}
    small = {"model": "small", "tokens_out": 3}
    for attempt, models in ((1, [small]), (1, [big]), (2, [small, big, small]), (3, None)):
        about = {"phase": "build", "attempt": attempt, "kind": "usage", "snapshot_type": "phase"}
        run.report("runs/report_telemetry", **about, models=models)

    usage = cast.member.api.data("runs/get_usage", run_id=run.id)
    none = dict.fromkeys(USAGE_COUNTS, 0) | {"cost_usd": None, "known_cost_usd": 0}
    assert [each["models"] for each in usage["phases"]] == [
        [none | big],
        [none | big, none | small | {"tokens_out": 6}],
        [],
    ]
    assert [(each["model"], each["tokens_in"]) for each in usage["models"]] == [
        ("<big>", 2000),
        ("small", 0),
    ]
    page = cast.member.browser.get(f"/orgs/acme/runs/{run.id}/").text
    assert "&lt;big&gt;" in page
    assert "Cache read 1,200 · written 0" in page


def test_a_nested_run_uses_no_capacity_and_shares_its_roots_fate(cast, run):
    nested = HeldRun(run.daemon, str(uuid.uuid4()), run.lease_id)
    nested.report(
        "runs/create", parent_run_id=run.id, parent_phase="build", manifest_yaml=TWO_STEPS
    )
    run.daemon.heartbeat(run_ids=[run.id])
    assert cast.member.api.data("daemons/get")["items"][0]["load"] == 1
    assert cast.member.api.data("runs/get_by_id", run_id=nested.id)["parent_run_id"] == run.id

    nested.event("phase.waiting")
    assert state_of(cast.member, run.id) == "awaiting_input"
    cast.operator.api.data("runs/cancel", run_id=run.id)
    assert state_of(cast.member, nested.id) == "cancelled"


@pytest.mark.parametrize("text", [TWO_STEPS, "phases: [", ""])
def test_a_run_from_the_machine_is_recorded_whatever_its_team(cast, daemon, text):
    local = HeldRun(daemon, str(uuid.uuid4()))
    local.report("runs/create", origin="cli", manifest_yaml=text, inputs={"a": 1})
    local.status("build", "done")
    local.complete()

    [listed] = cast.member.api.data("runs/get", daemon_id=daemon.id)["items"]
    assert (listed["origin"], listed["state"], listed["inputs"]) == ("cli", "completed", {"a": 1})
    assert phases_of(cast.member, local.id)[0] == ("build", 1, "done")


def test_a_handoff_is_audited(run):
    run.event("a2a.handoff", {"from": "triage", "to": "billing"})
    assert (
        AuditEvent.objects.get(action="a2a.handoff").details.items()
        >= {"from": "triage", "to": "billing"}.items()
    )


def test_the_stream_replays_events_and_lines_in_one_order_from_the_last_id(cast, run):
    first = run.log("one")["id"]
    run.event("tick")
    run.log("two")
    run.complete()
    reply = cast.member.browser.get(
        "/v1/runs/stream", {"run_id": run.id}, headers={"Last-Event-ID": str(first)}
    )

    frames = [
        dict(line.split(": ", 1) for line in frame.split("\n"))
        for frame in reply.text.strip().split("\n\n")
    ]
    assert [frame["event"] for frame in frames] == ["event", "log", "event", "end"]
    assert [int(frame["id"]) for frame in frames[:3]] == [first + 1, first + 2, first + 3]


def test_lists_make_a_fixed_number_of_queries(cast, run, pair, same_queries):
    def more():
        enqueue(cast.operator)
        pair().start().ask_for_review(reviewers=[{"channels": ["@member"]}])

    run.ask_for_review(reviewers=[{"channels": ["@admin"]}])
    for route in ("runs/get", "daemons/get", "reviews/get"):
        same_queries(lambda route=route: cast.member.api.post(route), more)


def test_a_run_that_is_resumed_on_its_machine_is_opened_again(cast, daemon):
    local = HeldRun(daemon, str(uuid.uuid4()))
    local.report("runs/create", tx_id="first")
    local.complete("cancelled")
    local.report("runs/create", tx_id="first")
    assert state_of(cast.member, local.id) == "cancelled"

    local.report("runs/create", tx_id="second")
    assert state_of(cast.member, local.id) == "running"


def test_a_log_line_can_be_the_report_that_starts_a_run(cast):
    publish(cast.operator)
    daemon = FakeDaemon(cast.admin, cast.realm)
    enqueue(cast.operator)
    [command] = daemon.poll()
    run_id = command["body"]["run_id"]

    daemon.api.data("runs/append_logs", run_id=run_id, tx_id="1", chunk="first")

    run = Run.objects.get(id=run_id)
    assert (run.state, run.bound_to_id, run.leased_at) == ("running", run.daemon_id, None)
    assert run.started_at is not None
