import re
from uuid import uuid4

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from cliq.core.printed import plain
from runs.history.models import Run
from runs.pages import logs, timeline
from tests.support.dispatch import HeldRun, enqueue, state_of
from tests.support.run_pages import RUNS, give_output, link, nest_in, start_on_machine, words

ASKING = {"reason": "inputs", "inputs": ["region", "note"], "message": "Where to?"}


def see(person, run, part="", **query):
    return person.browser.get(f"{RUNS}{run.id}/{part}", query)


def send(person, run, part, **fields):
    return person.browser.post(f"{RUNS}{run.id}/{part}/", fields)


def test_a_failed_run_shows_its_reason_attempts_outputs_files_and_usage(cast, run):
    for status in ("running", "failed", "running", "done"):
        run.status("build", status)
    give_output(run, "build", {"text": "<b>Built</b>", "data": {"size": 7}})
    run.upload(b"bytes")
    run.report("runs/report_telemetry", kind="usage", snapshot_type="run", total_tokens_in=1200)
    run.status("test", "failed", error="\x1b[31m3 tests failed\x1b[0m", exit_code=2)
    run.complete("failed", error="The tests failed.")

    reply = see(cast.member, run)
    page = words(reply)
    assert page.index("The tests failed.") < page.index("Phases")
    assert re.findall(r'state-(\w+)" data-phase', reply.text) == ["done", "failed"]
    assert "build done echo · attempt 2" in page
    assert '<b>Built</b> Data { "size": 7 }' in page
    assert "exit code 2 3 tests failed" in page
    assert "Tokens in 1,200 Tokens out unknown" in page
    assert cast.member.browser.get(link(reply, "artifact_id")).getvalue() == b"bytes"


@pytest.mark.parametrize(
    ("content", "shown"),
    [("not JSON", "not JSON"), ('{"text": 4}', '{"text": 4}'), ('{"text": "a\\ud800b"}', "ab")],
)
def test_an_odd_output_is_shown_as_text(cast, run, content, shown):
    give_output(run, "unheard-of", content)
    assert f"unheard-of {shown}" in words(see(cast.member, run))


def test_a_large_output_has_a_page_of_its_own(cast, run):
    give_output(run, "build", {"text": "word " * 10_000 + "finis"})
    reply = see(cast.member, run)
    assert "finis" not in reply.text
    assert "finis" in words(cast.member.browser.get(link(reply, "/outputs/")))


def test_a_queued_run_says_why_it_waits(cast, daemon):
    daemon.api.data("daemons/deregister", daemon_id=daemon.id)
    page = words(cast.member.browser.get(f"{RUNS}{enqueue(cast.operator)}/"))
    assert "Why it waits warning The daemon box can take it. It is offline." in page


def test_the_timeline_keeps_a_crash_beside_the_real_outcome(cast, daemon, run, monkeypatch):
    monkeypatch.setattr(timeline, "LATEST", 6)
    daemon.heartbeat(run_ids=[])
    for _ in range(8):
        run.event("agent.progress", {"message": "chatter"})
    run.event("a2a.handoff", {"from": "planner", "to": "coder"})
    run.event("odd.thing", ["<i>"])
    run.event("gate.verdict", {"other": 1})
    run.complete()

    for page in map(words, (see(cast.member, run), see(cast.member, run, "timeline/"))):
        assert re.search("Crashed The daemon box no longer holds this run.* Completed", page)
        assert "Handoff from planner to coder" in page
        assert "odd.thing <i>" in page
        assert "gate.verdict other: 1" in page


@pytest.mark.parametrize(
    ("printed", "shown"),
    [
        ("\x1b[1;38;5;9mred\x1b[0m [{ok}]\x1b(B", "red [{ok}]"),
        ("\x1b]8;;http://a.test\x1b\\link\x1b]8;;\x07", "link"),
        ("10%\r\x1b[2K100%\r\n\tdone\x1b[3", "100%\n\tdone"),
    ],
)
def test_a_terminals_escapes_are_left_out(printed, shown):
    assert plain(printed) == shown


def test_the_log_is_read_from_its_end_and_searched_in_full(cast, run, monkeypatch):
    monkeypatch.setattr(logs, "LINES", 2)
    run.log("\x1b[31mNeedle <1>\x1b[0m\ntwo\n", phase="build")
    run.log("three\nfour\n", phase="test")

    def lines(**query):
        return re.findall("<samp>(.*?)</samp>", see(cast.member, run, "log/", **query).text)

    [before] = re.findall(r'data-before="(\d+)"', see(cast.member, run).text)
    assert lines() == ["three", "four"]
    assert lines(before=before) == lines(phase="build") == ["Needle &lt;1&gt;", "two"]
    assert lines(after=before) == ["four"]
    assert lines(q="needle") == ["<mark>Needle</mark> &lt;1&gt;"]
    assert see(cast.member, run, "log/download/").text == "Needle <1>\ntwo\nthree\nfour\n"
    assert see(cast.member, run, "log/", after=10**30).status_code == 422


def test_a_longer_log_costs_the_page_no_more_rows_under_any_plan(cast, run, monkeypatch):
    def rows_to_sort():
        with CaptureQueriesContext(connection) as queries:
            see(cast.member, run)
        of_log = [each["sql"] for each in queries if "runs_logline" in each["sql"]]
        with connection.cursor() as cursor:
            for sql in of_log:
                cursor.execute(sql.partition(" LIMIT ")[0])
                yield len(cursor.fetchall())

    monkeypatch.setattr(logs, "LINES", 2)
    for count in (5, 100):
        run.log("line\n" * count)
        assert list(rows_to_sort()) == [4]


def test_each_line_is_found_once_however_far_back_it_is(cast, run, monkeypatch):
    monkeypatch.setattr(logs, "LINES", 2)
    run.log("".join(f"<{number}>\n" for number in range(50)))
    stored = Run.objects.get(id=run.id)
    for number in range(50):
        assert [line.text for line in logs.tail_of(stored, f"<{number}>").lines] == [f"<{number}>"]


def test_a_cut_log_says_so(cast, run, settings):
    settings.MAX_LOG_BYTES = 20
    run.log("line\n" * 5)
    assert "later lines were dropped" in words(see(cast.member, run))


def test_nested_runs_link_both_ways_and_are_steered_from_the_outermost(cast, run):
    inner = nest_in(run)
    review = inner.ask_for_review()

    outer_page, inner_page = see(cast.operator, run), see(cast.operator, inner)
    assert f'href="{RUNS}{inner.id}/"' in outer_page.text
    assert f'href="{RUNS}{run.id}/"' in inner_page.text
    assert ("Cancel run" in outer_page.text, "Cancel run" in inner_page.text) == (True, False)
    assert f'id="review-{review}"' in outer_page.text
    assert send(cast.operator, run, f"reviews/{review}", action="PASS").status_code == 302


@pytest.mark.parametrize(
    "manifest", ["", "phases: [{name: a, depends_on: [b, c]}, {name: b, depends_on: a}]"]
)
def test_a_run_from_a_machine_shows_whatever_its_team(cast, daemon, manifest):
    local = start_on_machine(daemon, manifest)
    local.complete("failed")
    page = words(see(cast.operator, local))
    assert "No reason was reported." in page
    assert "Run again" not in page
    assert "Resume" not in page


def test_an_imported_run_has_no_plan_realm_or_daemon(cast):
    run = Run.objects.create(org=cast.org, origin="import", name="far", started_by="owner")
    assert "Imported by owner" in words(see(cast.operator, run))
    assert "far queued imported" in words(cast.member.browser.get(RUNS))


def test_a_run_is_cancelled_and_then_resumed_from_a_phase(cast, daemon, run):
    assert "Cancel run" not in words(see(cast.member, run))
    send(cast.operator, run, "cancel")
    assert daemon.receive()["path"] == "/v1/cancel"
    assert "Resume" not in words(see(cast.member, run))
    assert "Whoever may run teams on its daemon can resume it." in words(see(cast.member, run))

    assert "Did you mean test?" in words(send(cast.operator, run, "resume", from_phase="tset"))
    send(cast.operator, run, "resume", from_phase="test")
    assert daemon.receive()["body"]["from_phase"] == "test"


def test_inputs_are_supplied_and_a_late_answer_keeps_its_text(cast, daemon, run):
    run.event("phase.waiting", ASKING)
    assert "Where to? It asks for region, note." in words(see(cast.member, run))
    assert 'name="inputs.region"' in see(cast.operator, run).text
    assert "at least one" in words(send(cast.operator, run, "inputs", **{"inputs.region": ""}))

    send(cast.operator, run, "inputs", **{"inputs.region": "a\r\nb", "inputs.note": ""})
    assert daemon.receive()["body"]["inputs"] == {"region": "a\nb"}
    assert "They have been supplied" in words(see(cast.operator, run))

    run.event("phase.resumed")
    late = words(send(cast.admin, run, "inputs", **{"inputs.region": "my long answer"}))
    assert re.search("does not wait for inputs.* my long answer", late)


def test_a_review_shows_who_is_awaited_and_takes_their_verdicts(cast, daemon, run):
    run.upload(b"draft", "draft.md", phase="test")
    reviewers = [{"policy": "all", "channels": ["@member", "@operator"]}]
    review = run.ask_for_review(reviewers=reviewers, route_targets=["build"])
    decide = f"reviews/{review}"
    assert re.search("Is it good.* member operator draft.md .* Pass", words(see(cast.member, run)))
    assert "Reject" not in words(see(cast.admin, run))
    assert send(cast.admin, run, decide, action="PASS").status_code == 403

    send(cast.member, run, decide, action="PASS", comment="Fine by me")
    page = words(see(cast.member, run))
    assert "Waits for operator Votes member PASS Fine by me" in page
    assert "Reject" not in page

    done = send(cast.operator, run, decide, action="ROUTE:build", comment="Again")
    assert done.url.endswith(f"#review-{review}")
    assert daemon.receive()["body"]["payload"]["action"] == "ROUTE:build"
    late = words(send(cast.member, run, decide, action="REJECT", comment="Second thoughts"))
    assert "decided already. Comment Second thoughts" in late
    assert state_of(cast.member, run.id) == "awaiting_input"


def test_a_page_that_has_seen_the_end_is_sent_nothing_until_the_run_goes_on(cast, run):
    run.complete("failed")
    [ended] = re.findall(r'data-ended="(\d+)"', see(cast.member, run).text)

    def ask():
        url = f"{RUNS}{run.id}/?ended={ended}"
        return cast.member.browser.get(url, headers={"HX-Request": "true"})

    assert ask().status_code == 204
    send(cast.operator, run, "resume")
    assert "data-stream" in ask().text


def test_the_page_makes_a_fixed_number_of_queries(cast, run, same_queries):
    def add(*phases):
        for phase in phases:
            run.status(phase, "done")
            give_output(run, phase, {"text": phase})
            run.upload(b"x", phase=phase)
            asking = nest_in(run, phase=phase)
            review = asking.ask_for_review(reviewers=[{"channels": ["@admin"]}] * 2)
            cast.admin.api.data("reviews/verdict", review_id=review, action="PASS")
            asking.ask_for_review(reviewers=[{"channels": ["@admin"]}])

    add("build")
    same_queries(lambda: see(cast.admin, run), lambda: add("test", "more"))


def test_a_large_map_is_summed_up_with_the_items_that_need_a_look(cast, run):
    run.event("map.started", {"items": 1000, "done": 1}, phase="build")
    for index, state in ((0, "completed"), (1, "failed"), (2, "failed"), (2, "completed")):
        item = HeldRun(run.daemon, str(uuid4()), run.lease_id)
        about = {"parent_phase": "build", "item_index": index, "inputs": {"ticket": f"T-{index}"}}
        item.report("runs/create", parent_run_id=run.id, **about)
        item.complete(state, error="It broke." if state == "failed" else None)

    page = words(see(cast.member, run))
    assert "build · 1,000 items 2 completed 1 failed 997 pending See all" in page
    assert "Item 1 ticket=T-1 It broke. failed" in page
    assert ("T-2" in page, "Nested runs" in page) == (False, False)


def test_more_items_cost_the_page_no_more_queries_or_instances(cast, run, cost_of):
    def add(indexes):
        for index in indexes:
            item = HeldRun(run.daemon, str(uuid4()), run.lease_id)
            item.report("runs/create", parent_run_id=run.id, parent_phase="build", item_index=index)
            used = {"total_tokens_in": 100, "models": [{"model": "gpt-5", "tokens_in": 100}]}
            item.report("runs/report_telemetry", kind="usage", snapshot_type="run", **used)
            item.complete("completed")

    run.event("map.started", {"items": 1000}, phase="build")
    add([0])
    see(cast.member, run)
    with_one = cost_of(lambda: see(cast.member, run))
    add([1, 2, 3])

    assert cost_of(lambda: see(cast.member, run)) == with_one
    page = see(cast.member, run)
    assert "Tokens in 400" in words(page)
    assert '<rect class="state-completed" x="0" width="4"' in page.text
    assert 'class="tiles' not in page.text
    assert see(cast.member, run, "items/", phase="test").status_code == 404
    page = see(cast.member, run, "items/", phase="build")
    assert page.text.count('<a class="state-completed"') == 4
    assert 'aria-label="Item 3: completed"' in page.text


def test_a_tile_leads_to_its_items_latest_run(cast, run):
    run.event("map.started", {"items": 11, "done": 1}, phase="build")
    for item in (HeldRun(run.daemon, str(uuid4()), run.lease_id) for _ in range(2)):
        item.report("runs/create", parent_run_id=run.id, parent_phase="build", item_index=7)

    tiles = re.findall(r'href="([^"]+)" title="Item (\d+)', see(cast.member, run).text)
    assert tiles == [(f"{RUNS}{item.id}/", "7")]


def test_a_map_that_starts_over_does_not_count_its_earlier_items(cast, run):
    for indexes in ((0, 1, 2), (0,)):
        run.event("map.started", {"items": 3}, phase="build")
        for index in indexes:
            item = HeldRun(run.daemon, str(uuid4()), run.lease_id)
            item.report("runs/create", parent_run_id=run.id, parent_phase="build", item_index=index)
            item.complete("completed")

    assert "3 items 1 completed 2 pending" in words(see(cast.member, run))
