from datetime import timedelta

import pytest
from django.db.models import F

from hub.notices.tasks import send_due
from runs.models import Review
from runs.tasks import sweep
from tests.support.cast import Api
from tests.support.servers import at_once

PEOPLE = ("member", "operator", "admin", "owner")


def decide(person, review, action="PASS", **fields):
    return person.api.data("reviews/verdict", review_id=review, action=action, fields=fields)[
        "status"
    ]


def awaited(cast):
    return [
        n for n in PEOPLE if getattr(cast, n).api.data("reviews/get", waiting_for_me=True)["total"]
    ]


def pass_minutes(minutes):
    span = timedelta(minutes=minutes)
    Review.objects.update(expires_at=F("expires_at") - span, remind_at=F("remind_at") - span)
    sweep()


@pytest.fixture
def mailed(settings, mailoutbox):
    """The subject and recipient of each mail since the last look."""
    settings.MAIL_IS_SET_UP = True

    def mailed():
        send_due()
        found = sorted((mail.subject.partition(":")[0], *mail.to) for mail in mailoutbox)
        mailoutbox.clear()
        return [(subject, address.partition("@")[0]) for subject, address in found]

    return mailed


@pytest.mark.parametrize(
    ("channels", "people"),
    [
        ([], ["operator", "admin", "owner"]),
        (["nobody@example.test"], ["admin", "owner"]),
        (["@member"], ["member"]),
        (["Member@Example.test", "outsider"], ["member"]),
        (["admins"], ["admin", "owner"]),
    ],
)
def test_who_is_asked(cast, run, channels, people):
    run.ask_for_review(reviewers=[{"policy": "any", "channels": channels}])
    assert awaited(cast) == people


def test_the_verdict_goes_to_the_daemon_once(cast, run):
    review = run.ask_for_review(route_targets=["build"])
    cast.member.api.error("reviews/verdict", 403, review_id=review, action="PASS")
    cast.admin.api.error("reviews/verdict", 422, review_id=review, action="ROUTE:deploy")
    assert decide(cast.admin, review, "ROUTE:build", comment="Again") == "decided"
    cast.owner.api.error("reviews/verdict", 409, review_id=review, action="PASS")

    command = run.daemon.receive()
    assert (command["path"], command["body"]["review_id"]) == ("/v1/hug/inbox", review)
    assert command["body"]["payload"] == {
        "action": "ROUTE:build",
        "comment": "Again",
        "responded_by": "admin",
    }


def test_all_means_each_and_every_group_must_pass(cast, run):
    both = {"policy": "all", "channels": ["@member", "@operator"]}
    review = run.ask_for_review(reviewers=[both, {"policy": "any", "channels": ["admin"]}])

    assert [decide(person, review) for person in (cast.member, cast.member, cast.owner)] == [
        "pending"
    ] * 3
    assert (awaited(cast), run.daemon.poll()) == (["operator"], [])
    assert decide(cast.operator, review) == "decided"


def test_one_reject_decides(cast, run):
    review = run.ask_for_review(reviewers=[{"policy": "all", "channels": ["@member", "@operator"]}])
    assert decide(cast.member, review, "REJECT") == "decided"


def test_the_admins_stand_in_for_a_reviewer_who_has_left(cast, run):
    review = run.ask_for_review(reviewers=[{"channels": ["@member"]}])
    cast.member.api.data("members/leave")
    assert decide(cast.admin, review) == "decided"


@pytest.mark.django_db(transaction=True)
def test_of_two_verdicts_at_once_one_counts(cast, run):
    review = run.ask_for_review()

    def verdict(token, action):
        return lambda: (
            Api(token).post("reviews/verdict", review_id=review, action=action).status_code
        )

    statuses = at_once(verdict(cast.admin.token, "PASS"), verdict(cast.owner.token, "REJECT"))
    assert (sorted(statuses), len(run.daemon.poll())) == ([200, 409], 1)


@pytest.mark.parametrize(
    ("on_timeout", "status", "people"),
    [
        (None, "expired", []),
        ("wait", "pending", ["member"]),
        ("escalate", "pending", ["member", "admin", "owner"]),
    ],
)
def test_when_the_time_is_up(cast, run, on_timeout, status, people):
    asked = {"payload": {"on_timeout": on_timeout}, "reviewers": [{"channels": ["@member"]}]}
    review = run.ask_for_review(**asked, timeout_minutes=10)
    pass_minutes(9)
    assert awaited(cast) == ["member"]

    pass_minutes(2)
    assert cast.member.api.data("reviews/get_by_id", review_id=review)["status"] == status
    assert awaited(cast) == people
    assert [c["body"]["payload"]["action"] for c in run.daemon.poll()] == ["REJECT"] * (not people)


def test_reviewers_are_told_and_reminded_and_the_starter_hears_the_end(cast, run, mailed):
    both = [{"policy": "all", "channels": ["@member", "@admin"]}]
    review = run.ask_for_review(reviewers=both, remind_every=30)
    assert mailed() == [("Review requested", "admin"), ("Review requested", "member")]

    decide(cast.admin, review)
    pass_minutes(31)
    pass_minutes(1)
    assert mailed() == [("Reminder to review", "member")]
    run.complete()
    assert [person for _, person in mailed()] == ["operator"]


def test_webhooks_hear_of_reviews_and_endings(cast, run):
    events = ["run.finished", "review.requested"]
    hook = cast.admin.api.data(
        "webhooks/create", name="CI", url="https://hooks.example.test/in", events=events
    )
    run.ask_for_review()
    run.complete()

    found = cast.admin.api.data("webhooks/get_deliveries", webhook_id=hook["webhook"]["id"])[
        "items"
    ]
    assert [delivery["event_type"] for delivery in found] == events
