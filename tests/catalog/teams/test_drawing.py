"""The layout of a team's graph."""

from itertools import combinations

from django.template.loader import render_to_string
from hypothesis import given, settings
from hypothesis import strategies as st

from catalog.teams.drawing import HEIGHT, draw
from cliq.core.teams import AgentRef, Phase, Team


def phase(name, type="standard", **fields):
    return Phase(name, type, AgentRef("echo"), **fields)


@st.composite
def teams(draw):
    support = [phase(f"s{n}", is_support=True) for n in range(draw(st.integers(0, 3)))]
    phases = [phase("p0")]
    for n in range(1, draw(st.integers(1, 12))):
        after = draw(st.lists(st.sampled_from([p.name for p in phases]), unique=True, max_size=3))
        choices = st.sampled_from([*after, *(p.name for p in support), "p0"])
        routes = draw(st.lists(choices, unique=True, max_size=2))
        kind = "gate" if routes else "standard"
        phases.append(phase(f"p{n}", kind, depends_on=tuple(after), route_targets=tuple(routes)))
    return Team(phases=tuple(draw(st.permutations(phases))), support=tuple(support))


@given(teams())
@settings(max_examples=60)
def test_boxes_are_apart_in_view_and_below_their_dependencies(team):
    drawing = draw(team)
    boxes = {box.phase.name: box for box in drawing.boxes}
    assert boxes.keys() == team.by_name.keys()
    for a, b in combinations(drawing.boxes, 2):
        assert a.y != b.y or abs(a.x - b.x) > a.width
    for box in drawing.boxes:
        assert drawing.left <= box.x <= drawing.left + drawing.width - box.width
        assert box.y + HEIGHT <= drawing.top + drawing.height
        assert all(boxes[name].y < box.y for name in box.phase.depends_on)
    assert len(drawing.arrows) == sum(len(p.depends_on) for p in team.phases)
    assert len(drawing.loops) == sum(len(p.route_targets) for p in team.phases)


def test_states_colour_the_phases_and_are_named():
    team = Team(phases=(phase("a"), phase("b", depends_on=("a",))))
    svg = render_to_string("teams/graph.html", {"drawing": draw(team, states={"a": "failed"})})
    assert 'class="state-failed" data-phase="a"' in svg
    assert 'class="state-pending" data-phase="b"' in svg
    assert ">failed</text>" in svg


def test_an_agents_name_takes_the_room_that_the_note_leaves():
    team = Team(phases=(Phase("a", "standard", AgentRef("ticket-diagnosis")),))

    def drawn(state):
        return render_to_string("teams/graph.html", {"drawing": draw(team, states={"a": state})})

    assert ">ticket-diagnosis</text>" in drawn("done")
    assert ">ticket-diagnos…</text>" in drawn("running")


def test_a_huge_team_is_not_drawn():
    team = Team(phases=tuple(phase(f"p{n}") for n in range(301)))
    assert "too large to draw" in render_to_string("teams/graph.html", {"drawing": draw(team)})
