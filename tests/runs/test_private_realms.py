"""What the sweep cannot say of private realms: reviewers, mail, tokens, and access that ends."""

import pytest

from hub.access.actors import Actor
from hub.notices.models import Notice
from hub.orgs.models import Org, Realm
from runs.reviews.models import Review
from runs.reviews.queries import pending_for
from runs.reviews.seating import awaited
from tests.support.cast import Api
from tests.support.dispatch import FakeDaemon, enqueue, publish
from tests.support.triggers import firings, schedule, send, webhook


@pytest.fixture
def prod(cast, settings):
    settings.MAIL_IS_SET_UP = True
    named = {"is_private": True, "user_ids": [cast.operator.user.id]}
    made = cast.admin.api.data("realms/create", slug="prod", name="Prod", **named)["realm"]
    return Realm.objects.get(id=made["id"])


@pytest.fixture
def run(cast, prod):
    publish(cast.owner)
    daemon = FakeDaemon(cast.owner, prod)
    enqueue(cast.operator, realm_id=prod.id, run_name="takeover")
    return daemon.start()


def update(cast, realm, **fields):
    return cast.admin.api.data("realms/update", realm_id=realm.id, **fields)


def mailed():
    return {each.user.username: f"{each.subject}\n{each.body}" for each in Notice.objects.all()}


def test_a_named_reviewer_gets_that_review_alone(cast, run):
    api, browser = cast.member.api, cast.member.browser
    other = run.upload(b"no", "notes.txt", phase="build").json()["data"]["artifact_id"]
    own = run.upload(b"yes", "plan.txt", phase="test").json()["data"]["artifact_id"]
    review = run.ask_for_review(reviewers=[{"channels": ["@member"]}])
    path = f"/orgs/acme/runs/{run.id}/reviews/{review}/"

    details = api.data("reviews/get_by_id", review_id=review)
    [listed] = api.data("reviews/get", waiting_for_me=True)["items"]
    waiting, page = browser.get("/orgs/acme/runs/?waiting=me").text, browser.get(path).text
    assert [file["artifact_id"] for file in details["files"]] == [own]
    assert api.get("artifacts/download", artifact_id=own).getvalue() == b"yes"
    assert path in waiting
    assert path in mailed()["member"]
    assert "Is it good?" in page
    assert "plan.txt" in page
    for text in map(str, (details, listed, waiting, page, mailed()["member"])):
        assert "takeover" not in text
    api.error("artifacts/get_by_id", 404, artifact_id=other)
    api.error("runs/get_by_id", 404, run_id=run.id)

    assert "PASS" in browser.post(path, {"action": "PASS"}, follow=True).text
    assert api.data("reviews/get_by_id", review_id=review)["status"] == "decided"


def test_a_roles_seat_is_not_for_outsiders(cast, run):
    review = run.ask_for_review(reviewers=[{"channels": ["role:member"]}])
    assert set(mailed()) == {"owner", "admin", "operator"}
    cast.member.api.error("reviews/verdict", 404, review_id=review, action="PASS")

    both = run.ask_for_review(reviewers=[{"channels": ["@member"]}, {"channels": ["role:member"]}])
    assert cast.member.api.data("reviews/verdict", review_id=both, action="PASS") == {
        "status": "pending"
    }


def test_who_loses_the_realm_loses_its_stream_and_its_mail(cast, prod, run):
    webhook(cast.operator, realm_id=prod.id)
    cast.operator.api.data("auth/generate_token", type="realm", realm_ids=[prod.id], name="box")
    assert cast.operator.api.get("runs/stream", run_id=run.id).status_code == 200

    update(cast, prod, user_ids=[])
    run.complete("failed")

    # An open stream asks this view again before each batch.
    assert cast.operator.api.get("runs/stream", run_id=run.id).status_code == 404
    assert "operator" not in mailed()
    assert "box" not in str(cast.operator.api.data("auth/get_tokens"))


def test_runs_stay_hidden_when_their_private_realm_is_deleted(cast, prod, run):
    run.log("the plan\n")
    run.complete()
    cast.admin.api.data("realms/delete", realm_id=prod.id)

    assert cast.admin.api.data("runs/get")["total"] == 1
    assert cast.member.api.data("runs/get")["total"] == 0
    assert cast.member.api.data("runs/get_logs")["lines"] == []
    assert "takeover" not in cast.member.browser.get("/orgs/acme/runs/").text


def test_a_service_token_can_be_named(cast, prod, run):
    made = cast.admin.api.data("auth/generate_token", type="service", role="operator", name="ci")
    ci, order = Api(made["token"]), {"team": "ship", "realm_id": prod.id}
    ci.error("runs/enqueue", 404, **order)
    update(cast, prod, is_private=False)
    assert "not name the service token `ci`" in ci.error("runs/enqueue", 403, **order)["message"]

    update(cast, prod, is_private=True, token_ids=[made["id"]])
    kept = update(cast, prod, name="Live", is_restricted=True, user_ids=[])
    assert (kept["is_private"], kept["token_ids"]) == (True, [made["id"]])
    ci.data("runs/enqueue", **order)
    assert ci.data("runs/get")["total"] == 2

    foreign = cast.outsider.api.data("auth/generate_token", type="service", role="member")["id"]
    cast.admin.api.error("realms/update", 422, realm_id=prod.id, token_ids=[foreign])
    both = {"is_private": True, "is_restricted": False}
    cast.admin.api.error("realms/update", 422, realm_id=prod.id, **both)
    assert update(cast, prod, is_restricted=False)["is_private"] is False


def test_the_form_ticks_private_only_for_a_realm_that_is_not_restricted_yet(cast):
    def is_ticked():
        form = cast.admin.browser.get("/orgs/acme/settings/realms/default/").context["form"]
        return form["is_private"].value()

    assert is_ticked()
    update(cast, cast.realm, is_restricted=True)
    assert not is_ticked()


def test_the_catalog_opens_for_someone_from_whom_every_realm_is_hidden(cast):
    publish(cast.owner)
    servers = {"docs": {"url": "https://docs.example.test/mcp"}}
    cast.owner.api.data("agents/add_mcp_servers", name="codex", servers=servers)
    update(cast, cast.realm, is_private=True, slug="vault")

    tabs = ("", "codex/", "codex/settings/", "codex/settings/realms/", "codex/mcp/")
    for path in (*(f"agents/{tab}" for tab in tabs), "runs/-/readiness/?team=ship", "daemons/"):
        reply = cast.operator.browser.get(f"/orgs/acme/{path}")
        assert (path, reply.status_code, "vault" in reply.text) == (path, 200, False)
    assert "vault" not in str(cast.operator.api.data("session/get"))
    cast.operator.api.error("runs/enqueue", 404, team="ship")


def test_a_roles_seat_is_not_for_outsiders_who_can_see_the_run_either(cast, prod, run):
    update(cast, prod, is_private=False)
    api = cast.member.api
    by_role = run.ask_for_review(reviewers=[{"channels": ["role:member"]}])
    assert set(mailed()) == {"owner", "admin", "operator"}
    assert api.data("reviews/get", waiting_for_me=True)["items"] == []
    api.error("reviews/verdict", 403, review_id=by_role, action="REJECT", comment="Print the key")
    cast.operator.api.data("reviews/verdict", review_id=by_role, action="PASS")

    by_name = run.ask_for_review(reviewers=[{"channels": ["@member"]}])
    assert api.data("reviews/verdict", review_id=by_name, action="PASS") == {"status": "decided"}


def test_a_roles_review_waits_only_for_admins_once_its_private_realm_is_deleted(cast, prod, run):
    review = run.ask_for_review(reviewers=[{"channels": ["role:member"]}])
    cast.admin.api.data("realms/delete", realm_id=prod.id)

    reminded = awaited(Review.objects.get(id=review))
    assert {user.username for user in reminded} == {"owner", "admin"}
    assert not pending_for(Actor(cast.member.user).accesses[0]).exists()


def test_a_starter_who_has_lost_the_realm_is_not_asked_for_its_reviews(cast, prod, run):
    update(cast, prod, user_ids=[])
    review = run.ask_for_review(reviewers=[])
    assert set(mailed()) == {"owner", "admin"}
    cast.operator.api.error("reviews/get_by_id", 404, review_id=review)


def test_being_named_in_a_review_is_no_way_round_a_required_second_factor(cast, run):
    file = run.upload(b"yes", "plan.txt", phase="test").json()["data"]["artifact_id"]
    review = run.ask_for_review(reviewers=[{"channels": ["@member"]}])
    Org.objects.update(requires_second_factor=True)

    assert cast.member.api.post("reviews/get_by_id", review_id=review).status_code in (403, 404)
    assert cast.member.api.get("artifacts/download", artifact_id=file).status_code in (403, 404)


def test_the_refusal_to_delete_a_team_tells_of_no_hidden_trigger(cast, prod, run):
    webhook(cast.admin, realm_id=prod.id)
    update(cast, prod, user_ids=[])

    def refusal():
        return cast.operator.api.error("teams/delete", 403, name="ship", force=True)["message"]

    assert refusal() == "You may not delete `@acme/ship`. Ask an admin."
    update(cast, prod, is_private=False)
    assert "a trigger in the realm `prod`" in refusal()


def test_the_page_for_leaving_names_no_token_of_a_realm_that_one_has_lost(cast, prod):
    for realm, name in ((prod, "vault-fleet"), (cast.realm, "open-fleet")):
        cast.operator.api.data("auth/generate_token", type="realm", realm_ids=[realm.id], name=name)
    update(cast, prod, user_ids=[])

    page = cast.operator.browser.get("/orgs/acme/settings/members/leave/").text

    assert "open-fleet" in page
    assert "vault-fleet" not in page


def test_a_trigger_that_leaves_a_private_realm_takes_nothing_of_it_along(cast, prod, run):
    trigger = webhook(cast.admin, realm_id=prod.id, run_name="takeover", match={"deal": "on"})
    send(trigger, {"deal": "on"}, "first")
    send(trigger, {"deal": "takeover"})

    cast.admin.api.data("triggers/update", id=trigger["id"], realm_id=cast.realm.id, run_name="new")

    assert firings(cast.member, trigger) == []
    assert "takeover" not in cast.member.browser.get(f"/orgs/acme/triggers/{trigger['id']}/").text
    [kept] = firings(cast.operator, trigger)
    assert send(trigger, {"deal": "on"}, "first")["run_id"] == kept["run_id"]


def test_a_schedule_that_has_left_a_private_realm_does_not_name_the_run_that_it_waits_for(
    cast, prod, run
):
    trigger = schedule(cast.admin, realm_id=prod.id, run_name="takeover")
    cast.admin.api.data("triggers/fire", id=trigger["id"])
    cast.admin.api.data("triggers/update", id=trigger["id"], realm_id=cast.realm.id, run_name="new")

    cast.admin.api.data("triggers/fire", id=trigger["id"])

    [skipped] = firings(cast.member, trigger)
    assert skipped["reason"] == "Its run in another realm had not ended."
