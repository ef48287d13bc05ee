import json

import pytest

from hub.audit.models import AuditEvent
from tests.support.formats import case

EVENTS = case("events/events.jsonl")
STREAM = case("events/ndjson-stdout.jsonl")


def imported(person, text):
    return person.api.data("runs/import", format="clearideas", text=text)


def runs_of(person):
    return {run["run_name"]: run for run in person.api.data("runs/get")["items"]}


def attempts(person, run):
    rows = person.api.data("runs/get_status", run_id=run["run_id"], all_attempts=True)
    return [(row["phase"], row["attempt"], row["status"]) for row in rows]


def usage(person, run):
    totals = person.api.data("runs/get_usage", run_id=run["run_id"])["run"]
    return totals["total_llm_calls"], totals["total_tokens_in"], totals["total_tokens_out"]


def line(sequence=1, type="run.started", **fields):
    event = {"runId": "r", "type": type, "sequence": sequence, "timestamp": "2026-01-31T12:00:00Z"}
    return json.dumps(event | fields) + "\n"


def test_a_file_of_events_becomes_runs_with_their_steps_and_usage(cast):
    reply, runs = imported(cast.operator, EVENTS), runs_of(cast.member)

    assert (len(reply["run_ids"]), reply["events_added"]) == (4, 101)
    assert {
        name: (run["state"], run["team_label"], run["error"]) for name, run in runs.items()
    } == {
        "run_tour": ("completed", "tour", None),
        "run_fails": ("failed", "fails", "AGENT_EXECUTION_FAILED"),
        "run_budget": ("completed", "two", None),
        "run_cancelled": ("cancelled", "cancelled", "Received SIGINT."),
    }
    assert attempts(cast.member, runs["run_tour"])[1:5] == [
        ("extra", 1, "skipped"),
        ("each", 1, "done"),
        ("each/describe", 1, "done"),
        ("each/describe", 2, "done"),
    ]
    assert attempts(cast.member, runs["run_budget"])[1:] == [
        ("second", 1, "skipped"),
        ("second", 2, "done"),
    ]
    assert usage(cast.member, runs["run_tour"]) == (4, None, None)
    tour = cast.member.api.data("runs/get_usage", run_id=runs["run_tour"]["run_id"])
    assert tour["cost_usd"] == 0.0008
    assert runs_of(cast.outsider) == {}


def test_a_stream_has_token_counts_and_leaves_its_output_behind(cast):
    imported(cast.operator, STREAM + case("events/worker-stdout.jsonl"))

    runs = runs_of(cast.member)
    events = cast.member.api.data(
        "runs/get_events", run_id=runs["run_tour_raw"]["run_id"], limit=200
    )
    assert usage(cast.member, runs["run_tour_raw"]) == (4, 160, 40)
    assert runs["run_worker"]["state"] == "completed"
    assert "canned" in STREAM
    assert "canned" not in json.dumps(events)


def test_a_grown_file_adds_only_what_is_new(cast):
    before_resume = EVENTS[: EVENTS.index("run.resumed")]  # and so cut off within a line

    first = imported(cast.operator, before_resume)
    assert runs_of(cast.member)["run_budget"]["state"] == "awaiting_input"
    second = imported(cast.operator, "\ufeff" + EVENTS.replace("\n", "\r\n"))
    audited = AuditEvent.objects.filter(action="run.import").count()
    third = imported(cast.operator, EVENTS + EVENTS)

    assert [problem["severity"] for problem in first["problems"]] == ["warning"]
    assert (first["events_added"] + second["events_added"], third["events_added"]) == (101, 0)
    assert third["run_ids"] == second["run_ids"]
    assert (audited, AuditEvent.objects.filter(action="run.import").count()) == (5, 5)
    imported(cast.outsider, "\n".join(reversed(EVENTS.split("\n"))))
    for name, run in runs_of(cast.member).items():
        at_once = runs_of(cast.outsider)[name]
        assert attempts(cast.member, run) == attempts(cast.outsider, at_once)
        assert usage(cast.member, run) == usage(cast.outsider, at_once)


def test_a_failed_run_that_was_resumed_is_running_again(cast):
    imported(cast.operator, line() + line(2, "step.started", stepId="a") + line(3, "run.failed"))

    imported(
        cast.operator,
        line(1, "run.resumed", attempt=2) + line(2, "step.started", stepId="a", attempt=2),
    )

    run = runs_of(cast.member)["r"]
    assert (run["state"], run["completed_at"], run["current_phase"]) == ("running", None, "a")
    assert attempts(cast.member, run) == [("a", 1, "failed"), ("a", 2, "running")]


def test_another_run_with_the_same_id_is_not_merged_in(cast):
    imported(cast.operator, line())

    reply = imported(cast.operator, line(timestamp="2026-02-01T00:00:00Z") + line(2, "run.failed"))

    assert (reply["events_added"], reply["problems"][0]["code"]) == (0, "other_run")


def test_secrets_and_what_cannot_be_stored_stay_out(cast):
    secret = {"values": {"api_key": "stored-secret"}}
    cast.admin.api.data("agents/update_settings", name="openai-api", settings=secret)
    data = {
        "error": {"message": "Bad key stored-secret\0\ud800"},
        "apiKey": "sent",
        "n": float("nan"),
    }

    [run_id] = imported(cast.operator, line(1, "run.failed", data=data))["run_ids"]

    [event] = cast.member.api.data("runs/get_events", run_id=run_id)["items"]
    assert runs_of(cast.member)["r"]["error"] == "Bad key ••••\ufffd\ufffd"
    assert (event["payload"]["apiKey"], event["payload"]["n"]) == ("[REDACTED]", None)


@pytest.mark.parametrize(
    "bad",
    [
        "{\n",
        "[]\n",
        "{}\n",
        line(2**40),
        line(runId="\0"),
        line(timestamp=5),
        line(data=[]),
        line(stepId=[1]),
    ],
)
def test_a_faulty_line_is_named_and_nothing_is_imported(cast, bad):
    error = cast.operator.api.error("runs/import", 422, format="clearideas", text=line() + bad)

    assert [problem["line"] for problem in error["details"]["problems"]] == [2]
    assert runs_of(cast.member) == {}


def test_too_many_runs_at_once_are_refused(cast):
    text = "".join(line(runId=f"r{n}") for n in range(1001))

    error = cast.operator.api.error("runs/import", 413, format="clearideas", text=text)

    assert "1,000 runs" in error["message"]
