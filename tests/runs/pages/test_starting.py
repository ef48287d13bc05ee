import re

from runs.history.models import Run
from runs.pages import starting
from tests.support.dispatch import enqueue, inventory, publish
from tests.support.manifests import manifest, register
from tests.support.run_pages import RUNS, link, words
from tests.support.teams import team_text

INPUTS = """\
inputs:
  - {name: realm, label: Release, required: true}
  - {name: count, type: number, default: 3}
  - {name: loud, type: boolean}
  - {name: tone, type: select, choices: [dry, warm], default: dry}
"""
READINESS, NEW = f"{RUNS}-/readiness/?team=@acme/chain", f"{RUNS}-/new/?team=@acme/chain"
FORM = {"realm": "default", "tx_id": "once", "inputs.realm": "2.0", "inputs.loud": ""}


def test_each_problem_links_to_the_page_that_fixes_it(cast):
    register(cast.operator, manifest(name="my.tally", settings={"required": [{"key": "a.b"}]}))
    phases = "name: a, agent: my.tally", "name: b, agent: ghost"
    publish(cast.operator, team_text("chain", "1.0.0", *phases, head=INPUTS))

    reply = cast.operator.browser.get(READINESS)
    assert "default not ready" in words(reply)
    assert "realm is required" not in words(reply)
    fixes = re.findall(r'<a class="small" href="([^"]*)"', reply.text)
    assert fixes == [
        "/orgs/acme/agents/-/register/",
        "/orgs/acme/agents/my.tally/settings/?realm=default",
        "/orgs/acme/daemons/",
    ]
    assert {cast.operator.browser.get(url).status_code for url in fixes} == {200}


def test_readiness_is_by_realm_and_a_member_gets_no_form(cast, daemon, monkeypatch):
    publish(cast.operator, team_text(head=INPUTS))
    cast.admin.api.data("realms/create", slug="beta", name="Beta")
    reply = cast.member.browser.get(READINESS)
    assert re.search("default ready Can run on box .* beta not ready", words(reply))
    assert "<form" not in reply.text
    assert "takes the operator role, and you are a member" in words(reply)

    monkeypatch.setattr(starting, "CHECKED_AT_ONCE", 1)
    later = link(cast.member.browser.get(READINESS), "realm=beta")
    assert words(cast.member.browser.get(later)).startswith("beta not ready")


def test_a_form_that_is_sent_twice_makes_one_run(cast, daemon):
    publish(cast.operator, team_text(head=INPUTS))
    typed = {**FORM, "inputs.count": "5", "requirement": "One\r\nTwo", "run_name": "mine"}
    first, second = (cast.operator.browser.post(NEW, typed) for _ in range(2))

    run = Run.objects.get()
    assert first.url == second.url == run.path
    assert run.inputs == {"realm": "2.0", "count": 5, "tone": "dry"}
    assert (run.name, run.requirement) == ("mine", "One\nTwo")
    ids = {re.search('tx_id" value="(.+?)"', cast.operator.browser.get(NEW).text)[1] for _ in "ab"}
    assert len(ids) == 2


def test_a_refused_form_keeps_what_was_typed_and_has_each_error_at_its_field(cast, pair):
    pair(inventory=inventory("echo"))
    publish(cast.operator, team_text(head=INPUTS))
    typed = {"inputs.realm": "", "inputs.count": "many", "workspace": "repo", "requirement": "Keep"}
    reply = cast.operator.browser.post(NEW, FORM | typed)

    errors = re.findall(r'field-error" id="id_(.+?)_error', reply.text)
    assert errors == ["inputs.realm", "inputs.count", "workspace"]
    assert 'value="many"' in reply.text
    assert "Keep</textarea>" in reply.text
    assert not Run.objects.exists()


def test_a_restricted_realm_is_neither_offered_nor_taken(cast, daemon):
    publish(cast.operator, team_text())
    cast.org.realms.update(is_restricted=True)
    assert "Every realm is restricted" in words(cast.operator.browser.get(READINESS))
    cast.operator.browser.post(NEW, FORM)
    assert not Run.objects.exists()


def test_run_again_is_filled_in_from_the_run_and_outlives_its_version(cast, daemon):
    publish(cast.operator, team_text(head=INPUTS))
    given = {"realm": "2.0", "loud": False}
    again = f"{RUNS}{enqueue(cast.operator, 'chain', inputs=given, requirement='Why')}/again/"
    publish(cast.operator, team_text(version="2.0.0", head=INPUTS))

    reply = cast.operator.browser.get(again)
    assert "Run @acme/chain@1.0.0" in words(reply)
    assert all(t in reply.text for t in ('value="2.0"', '"false" selected', "Why</textarea>"))
    cast.operator.api.data("teams/delete_version", name="chain", version="1.0.0")
    assert "has been withdrawn" in words(cast.operator.browser.get(again))
