def test_a_handoff_shows_in_the_timeline_and_the_audit_log(cast, run):
    run.event("a2a.handoff", {"from": "triage", "to": "billing"})

    last = cast.member.api.data("runs/get_events", run_id=run.id)["items"][-1]
    log = cast.admin.browser.get("/orgs/acme/settings/audit/").text

    assert (last["event_type"], last["payload"]) == (
        "a2a.handoff",
        {"from": "triage", "to": "billing"},
    )
    assert all(words in log for words in ("reported a handoff", "triage", "billing"))
