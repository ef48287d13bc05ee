"""Laying a team's phases out, from top to bottom, for `teams/graph.html`."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from statistics import fmean

from cliq.core.teams import Phase, Team

WIDTH, HEIGHT = 184, 48
_GAP_ACROSS, _GAP_DOWN, _LANE, _MARGIN, _CORNER = 28, 40, 12, 8, 8
_SECOND_LINE = 24  # characters
_MOST_DRAWN, _MOST_ARROWS = 300, 3_000

Point = tuple[int, int]


@dataclass
class Box:
    """A phase. Without one, it is where an arrow passes through a row."""

    phase: Phase | None
    row: int
    above: list["Box"] = field(default_factory=list, repr=False)
    centre: int = 0
    agent_type: str = ""
    state: str = ""
    link: str = ""

    @property
    def width(self) -> int:
        return WIDTH if self.phase else 0

    @property
    def x(self) -> int:
        return self.centre - self.width // 2

    @property
    def y(self) -> int:
        return self.row * (HEIGHT + _GAP_DOWN)

    @property
    def note(self) -> str:
        """The word in its corner, so that colour alone says nothing."""
        if self.state or self.phase is None:
            return self.state
        phase = self.phase
        notes = {
            "support": phase.is_support,
            "finally": phase.is_final,
            phase.type: phase.type in ("gate", "map"),
            "if": "if" in phase.values,
            "notify": bool(phase.notices),
        }
        return next((note for note, applies in notes.items() if applies), "")

    @property
    def room(self) -> int:
        """How many characters of its agent's or team's name fit beside the note."""
        return _SECOND_LINE - len(self.note) - 2 if self.note else _SECOND_LINE

    def side(self, direction: int) -> int:
        return self.centre + direction * self.width // 2


@dataclass(frozen=True)
class Drawing:
    boxes: list[Box]
    arrows: list[str]  # SVG paths, for the dependencies
    lines: list[str]  # the parts of those that pass through rows
    loops: list[str]  # from each gate to where it sends work
    left: int
    width: int
    height: int
    top: int = -_MARGIN


def draw(
    team: Team,
    agent_types: Mapping[str, str] | None = None,
    *,
    states: Mapping[str, str] | None = None,
    links: Mapping[str, str] | None = None,
) -> Drawing | None:
    """None if there is nothing to draw, or too much to take in. Each mapping is by phase name.

    With `states` (pending, running, done, failed, skipped), those colour the phases in place of
    their agents' types.
    """
    phases = team.by_name.values()
    arrows = sum(len(phase.depends_on) + len(phase.route_targets) for phase in phases)
    if not team.phases or len(phases) > _MOST_DRAWN or arrows > _MOST_ARROWS:
        return None
    layout = _Layout(team)
    for name, box in layout.boxes.items():
        box.agent_type, box.link = (agent_types or {}).get(name, ""), (links or {}).get(name, "")
        box.state = "" if states is None else states.get(name, "pending")
    return layout.drawing()


class _Layout:
    def __init__(self, team: Team) -> None:
        depths = team.graph.depths
        self.boxes = {phase.name: Box(phase, depths[phase.name]) for phase in team.phases}
        self.rows = defaultdict[int, list[Box]](list)
        self.beside: dict[str, Box] = {}  # the gate that each support phase stands next to
        self.reach = {-1: [0], 1: [0]}  # how far out on each side something is drawn
        self.lanes = {-1: 0, 1: 0}
        for box in self.boxes.values():
            self.rows[box.row].append(box)
        self._join(team)
        self._add_support(team)
        self._add_finals(team)
        for row in sorted(self.rows):
            self._arrange(self.rows[row])

    def _join(self, team: Team) -> None:
        """All that depend on a phase share one line down from it, which keeps clear of boxes."""
        for name, dependents in team.graph.dependents.items():
            trunk = self.boxes[name]
            for dependent in sorted((self.boxes[each] for each in dependents), key=lambda b: b.row):
                while trunk.row + 1 < dependent.row:
                    trunk = Box(None, trunk.row + 1, [trunk])
                    self.rows[trunk.row].append(trunk)
                dependent.above.append(trunk)

    def _add_support(self, team: Team) -> None:
        gates = {t: self.boxes[p.name] for p in reversed(team.phases) for t in p.route_targets}
        spare_row = len(self.rows)
        for phase in team.support:
            if phase.name in gates:
                self.beside[phase.name] = gates[phase.name]
            box = Box(phase, gates[phase.name].row if phase.name in gates else spare_row)
            self.boxes[phase.name] = box
            self.rows[box.row].append(box)

    def _add_finals(self, team: Team) -> None:
        """In a column at the bottom, since they run one after another."""
        above: list[Box] = []
        for row, name in enumerate(team.final_order, max(self.rows) + 1):
            box = self.boxes[name] = Box(team.by_name[name], row, above)
            self.rows[row].append(box)
            above = [box]

    def _arrange(self, row: list[Box]) -> None:
        """Put each box under what it depends on, as nearly as its neighbours allow."""

        def preferred_x(box: Box) -> float:
            return fmean(each.centre for each in box.above) if box.above else 0

        def leader(box: Box) -> Box:
            return self.beside.get(box.phase.name, box) if box.phase else box

        places = {id(box): place for place, box in enumerate(row)}
        row.sort(key=lambda box: (preferred_x(leader(box)), places[id(leader(box))]))
        offsets = [0]
        for left, right in pairwise(row):
            offsets.append(offsets[-1] + (left.width + right.width) // 2 + _GAP_ACROSS)
        # Boxes that would overlap move as one run, to the mean of their wishes.
        runs: list[list[float]] = []
        for box, offset in zip(row, offsets, strict=True):
            runs.append([preferred_x(box) - offset] if leader(box) is box else [runs[-1][-1]])
            while len(runs) > 1 and fmean(runs[-2]) >= fmean(runs[-1]):
                last = runs.pop()
                runs[-1] += last
        shifts = [shift for run in runs for shift in [round(fmean(run))] * len(run)]
        for box, offset, shift in zip(row, offsets, shifts, strict=True):
            box.centre = offset + shift

    def drawing(self) -> Drawing:
        cells = [box for row in self.rows.values() for box in row]
        loops = [
            self._loop(box, self.boxes[target])
            for box in self.boxes.values()
            if box.phase and box.phase.type == "gate"
            for target in box.phase.route_targets or box.phase.depends_on[:1]
            if target in self.boxes
        ]
        left = min(*self.reach[-1], *(box.side(-1) for box in cells)) - _MARGIN
        right = max(*self.reach[1], *(box.side(1) for box in cells)) + _MARGIN
        return Drawing(
            boxes=list(self.boxes.values()),
            arrows=[_curve(above, box) for box in cells if box.phase for above in box.above],
            lines=[f"{_curve(box.above[0], box)}v{HEIGHT}" for box in cells if not box.phase],
            loops=loops,
            left=left,
            width=right - left,
            height=max(box.y for box in cells) + HEIGHT + _GAP_DOWN // 2 + _MARGIN,
        )

    def _loop(self, gate: Box, target: Box) -> str:
        row, middle = self.rows[gate.row], gate.y + HEIGHT // 2
        if any(left is gate and right is target for left, right in pairwise(row)):
            return _rounded([(gate.side(1), middle), (target.side(-1), middle)])
        ends = (gate, target)
        side = max((1, -1), key=lambda side: sum(self._is_outermost(end, side) for end in ends))
        passed = range(min(gate.row, target.row), max(gate.row, target.row) + 1)
        furthest = max(side * box.side(side) for each in passed for box in self.rows[each])
        self.lanes[side] += 1
        lane = side * (furthest + _LANE * (self.lanes[side] + 1))
        self.reach[side].append(lane)
        # Two ends in one row must not leave it by the same gap, or the loop would lie on itself.
        out = self._way_out(gate, side, lane, upward=gate.row > target.row)
        back = self._way_out(target, side, lane, upward=target.row >= gate.row and target.row > 0)
        return _rounded([*out, *reversed(back)])

    def _is_outermost(self, box: Box, side: int) -> bool:
        boxes = [each for each in self.rows[box.row] if each.phase]
        return boxes[-1 if side == 1 else 0] is box

    def _way_out(self, box: Box, side: int, lane: int, *, upward: bool) -> list[Point]:
        """From a box to a lane: straight, or through the gap between rows if others are there."""
        if self._is_outermost(box, side):
            return [(box.side(side), box.y + HEIGHT // 2), (lane, box.y + HEIGHT // 2)]
        x, edge = box.side(side) - side * 24, box.y if upward else box.y + HEIGHT
        gap = edge - 14 if upward else edge + 14
        return [(x, edge), (x, gap), (lane, gap)]


def _curve(above: Box, below: Box) -> str:
    start, end = above.y + HEIGHT, below.y
    # It ends straight down, so that its head does.
    bend = end - 8
    middle = (start + bend) // 2
    return (
        f"M{above.centre} {start}"
        f"C{above.centre} {middle + 6} {below.centre} {middle - 6} {below.centre} {bend}V{end}"
    )


def _rounded(points: Sequence[Point]) -> str:
    """A path of horizontal and vertical strokes."""

    def near(corner: Point, other: Point) -> str:
        x, y = (
            a + max(-_CORNER, min(_CORNER, (b - a) // 2))
            for a, b in zip(corner, other, strict=True)
        )
        return f"{x} {y}"

    corners = (
        f"L{near(corner, before)}Q{corner[0]} {corner[1]} {near(corner, after)}"
        for before, corner, after in zip(points, points[1:], points[2:], strict=False)
    )
    return f"M{points[0][0]} {points[0][1]}{''.join(corners)}L{points[-1][0]} {points[-1][1]}"
