import re

import pytest

from runs.daemons.models import Daemon
from runs.pages import listing
from tests.support.dispatch import TWO_STEPS, enqueue, publish
from tests.support.run_pages import RUNS, link, nest_in, words


def names(reply):
    return re.findall(r'class="row-link"[^>]*>([^<]*)<', reply.text)


def test_an_empty_tab_says_how_to_start_a_run_to_those_who_may(cast):
    assert "cliq login --hub http://testserver" in words(cast.operator.browser.get(RUNS))
    assert "cliq login" not in words(cast.member.browser.get(RUNS))


def test_filters_and_search_narrow_the_list_which_leaves_nested_runs_out(cast, daemon):
    publish(cast.operator, TWO_STEPS.replace("ship", "sail"))
    enqueue(cast.operator, run_name="first")
    nest_in(daemon.start())
    enqueue(cast.operator, "sail", run_name="second")

    def found(**filters):
        return names(cast.member.browser.get(RUNS, filters))

    assert found() == ["second", "first"]
    assert found(state="running") == found(daemon=Daemon.objects.get().id) == ["first"]
    assert found(team="@acme/sail") == found(q="SEC sail") == ["second"]
    assert found(team="@acme/sail", state="running") == found(q="%") == []
    assert names(cast.outsider.browser.get("/orgs/globex/runs/", {"q": "first"})) == []


@pytest.mark.parametrize(
    "filters",
    [{"state": "odd"}, {"daemon": "x"}, {"before": "0001-01-01T00:00+09:00"}, {"q": "x" * 501}],
)
def test_a_bad_filter_is_named(cast, filters):
    assert "field-error" in cast.member.browser.get(RUNS, filters).text


def test_a_search_goes_through_every_run_a_stretch_at_a_time(cast, daemon, monkeypatch):
    monkeypatch.setattr(listing, "STRETCH", 1)
    for name in ("hit 1", "hit 2", *["miss"] * 4, "hit 3"):
        enqueue(cast.operator, run_name=name)

    stretches, query = [], "?q=hit"
    while query:
        reply = cast.member.browser.get(RUNS + query.removeprefix(RUNS))
        stretches.append(names(reply))
        query = link(reply, 'hx-trigger="load"') or link(reply, 'rel="next"')

    assert stretches == [["hit 3"], [], ["hit 2"], ["hit 1"]]


def test_runs_that_wait_for_me_are_counted_once_each_on_every_page(cast, run):
    inner = nest_in(run)
    for asking in (run, inner):
        asking.ask_for_review(reviewers=[{"channels": ["@operator"]}])
    enqueue(cast.operator)

    assert "Runs 1 waiting for me" in words(cast.operator.browser.get("/orgs/acme/agents/"))
    assert "waiting for me" not in words(cast.admin.browser.get("/orgs/acme/agents/"))
    waiting = cast.operator.browser.get(RUNS, {"waiting": "me"})
    assert (len(names(waiting)), link(waiting, "row-link")) == (1, f"{RUNS}{run.id}/")
    assert "Nothing is waiting" in words(cast.admin.browser.get(RUNS, {"waiting": "me"}))


def test_the_tab_makes_a_fixed_number_of_queries(cast, run, pair, same_queries):
    def add_runs():
        for _ in range(3):
            enqueue(cast.operator)
            pair().start().ask_for_review()

    same_queries(lambda: cast.admin.browser.get(RUNS), add_runs)
