from tests.support.triggers import publish_triage, runs, send


def test_a_schedule_is_made_changed_fired_and_deleted(cliq, cast, daemon):
    options = ("--cron", "0 3 * * *", "--timezone", "Asia/Tokyo", "--daemon", "box")
    made = cliq.json("trigger", "create", "ship", "nightly", *options, "--run-name", "night")
    assert (made["kind"], made["daemon_id"]) == ("schedule", daemon.id)
    assert "0 3 * * * (Asia/Tokyo)" in cliq.run("trigger", "list", "ship").stdout

    changed = cliq.json("trigger", "update", made["id"][:8], "--off", "--daemon", "")
    assert (changed["next_run_at"], changed["daemon_id"]) == (None, None)
    assert "schedule, off" in cliq.run("trigger", "show", "nightly").stdout

    assert "Queued night" in cliq.run("trigger", "fire", "nightly").stdout
    assert "`night` had not ended" in cliq.run("trigger", "fire", "nightly", exits=1).stderr
    assert "night: queued" in cliq.run("trigger", "firings", "nightly").stdout

    cliq.run("trigger", "delete", "nightly")
    assert cliq.json("trigger", "list") == []


def test_a_webhook_shows_its_secret_once_and_is_tried_with_an_event(cliq, cast, daemon):
    publish_triage(cast.operator)
    options = ("--webhook", "--match", "action=opened", "-i", "title={{event.title}}")
    secret = cliq.run("trigger", "create", "triage", "issues", *options).stdout.split()[-1]

    cliq.run("trigger", "update", "issues", "-i", "number={{event.n}}", "--unset", "action")
    about = cliq.json("trigger", "show", "issues")
    send({**about, "secret": secret}, {"title": "sent", "n": 1})
    cliq.write("event.json", '\ufeff{"title": "tried", "n": 2}\r\n')
    cliq.run("trigger", "fire", "issues", "--event", "event.json")
    refused = cliq.json("trigger", "fire", "issues", "--event", "-", stdin='{"n": 3}', exits=1)

    assert secret not in str(about)
    assert [run["inputs"]["title"] for run in runs(cast.member)] == ["sent", "tried"]
    assert [problem["code"] for problem in refused["problems"]] == ["value_missing"]
    assert cliq.json("trigger", "replace-secret", "issues")["secret"] not in (None, secret)


def test_a_worktree_is_asked_for_and_given_up(cliq, daemon):
    place = ("--workspace", "shop", "--worktree", "--ref", "main")

    made = cliq.json("trigger", "create", "ship", "nightly", "--cron", "@daily", *place)
    kept = cliq.json("trigger", "update", "nightly", "--priority", "1")
    undone = cliq.json("trigger", "update", "nightly", "--no-worktree", "--ref", "")

    branches = [(each["worktree"], each["ref"]) for each in (made, kept, undone)]
    assert branches == [(True, "main"), (True, "main"), (False, "")]


def test_mistakes_are_named(cliq, daemon):
    for team in ("ship", "@cliq/hello-world"):
        cliq.run("trigger", "create", team, "nightly", "--cron", "@daily")

    assert "--cron or --webhook" in cliq.run("trigger", "create", "ship", "x", exits=2).stderr
    assert "Did you mean `nightly`?" in cliq.run("trigger", "show", "nighty", exits=1).stderr
    assert "for @acme/ship" in cliq.run("trigger", "delete", "nightly", exits=1).stderr


def test_each_limit_of_a_budget_is_set_and_unset_by_itself(cliq, daemon):
    cliq.run("trigger", "create", "ship", "nightly", "--cron", "@daily", "--max-cost-usd", "2")
    both = cliq.json("trigger", "update", "nightly", "--max-total-tokens", "9")
    one = cliq.json("trigger", "update", "nightly", "--unset", "max_cost_usd")
    assert both["budget"] == {"max_total_tokens": 9, "max_cost_usd": 2}
    assert one["budget"] == {"max_total_tokens": 9}
