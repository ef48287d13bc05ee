"""The file in which agents and the trial note what they do. No part of the product writes it."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from tools.faults.site import Tally
from tools.faults.witness import note

Step = tuple[str, str]  # a run's mark, and a phase or an item of its map
ITEMS = ("a", "b", "c")
STAGES = {"first": 0, **dict.fromkeys(ITEMS, 1), "last": 2}  # each step waits for all lower ones


@dataclass(frozen=True)
class Diary:
    path: Path

    def note(self, *words: str) -> None:
        note(self.path, *words)

    def lines(self) -> Iterator[list[str]]:
        return map(str.split, self.path.read_text().splitlines() if self.path.exists() else ())

    def count(self, verb: str) -> Counter[str]:
        """By the word that follows it."""
        return Counter(words[1] for words in self.lines() if words[0] == verb)

    def judge(self, tally: Tally) -> None:
        story = _Story(tally)
        for words in self.lines():
            story.read(words)


@dataclass
class _Story:
    """A phase may start again only if its daemon was killed before it had finished.

    It has finished once a later phase has started, or the Hub has been seen to call it done.
    An agent outlives its daemon for a moment, so a last line after `killing` finished nothing.
    """

    tally: Tally
    live: dict[Step, str] = field(default_factory=dict)  # the daemon that began it, until killed
    ended: set[Step] = field(default_factory=set)
    cut: set[Step] = field(default_factory=set)  # at work at the kill, though it may still end
    finished: set[Step] = field(default_factory=set)
    raised: set[str] = field(default_factory=set)

    def read(self, words: list[str]) -> None:
        match words:
            case ["started", mark, step, daemon]:
                self._start(mark, step, daemon)
            case ["paying", mark, "last", _] if mark not in self.raised:
                self.tally.fault(f"{mark} went past its budget")
            case ["ended", mark, step, _]:
                self.ended.add((mark, step))
            case ["done", mark, step]:
                self.finished.add((mark, step))
            case ["raising", mark]:
                self.raised.add(mark)
            case ["killing", daemon]:
                self.cut |= self._begun_by(daemon) - self.ended
            case ["killed", daemon]:
                gone = self._begun_by(daemon)
                self.cut |= gone - self.ended
                self.tally.count("kills of a daemon that cut a phase", bool(gone & self.cut))
                self.live = {step: place for step, place in self.live.items() if step not in gone}

    def _begun_by(self, daemon: str) -> set[Step]:
        return {step for step, place in self.live.items() if place == daemon}

    def _start(self, mark: str, step: str, daemon: str) -> None:
        earlier = {(mark, each) for each in STAGES if STAGES[each] < STAGES[step]}
        if (mark, step) in self.finished:
            self.tally.fault(f"{step} of {mark} ran again after it had finished")
        elif (mark, step) in self.live:
            self.tally.fault(f"{step} of {mark} ran again, though its daemon lived")
        elif (mark, step) in self.ended - self.cut:
            self.tally.count("phases run again, killed between their last line and their result")
        if earlier - self.ended:
            self.tally.fault(f"{step} of {mark} started too early")
        self.finished |= earlier
        self.live[mark, step] = daemon
        self.ended.discard((mark, step))
        self.cut.discard((mark, step))
        self.tally.count("checked: starts of phases")
