"""Random small teams meet random events. Agents and clocks are stand-ins, so a seed replays."""

import asyncio
import os
import random
from collections import Counter

import pytest

from cliq.engine import CANCELLED, Answer, Ending, job, nesting
from cliq.engine.invocation import Failure, Output, Usage, Verdict, outcomes
from cliq.protocol.states import RunState
from tests.support.engine import team

SEEDS = range(int(os.environ.get("EXPLORATION_SEEDS", "12")))
CRASH = Ending(RunState.CRASHED, "Stopped.")
COMMAND = "commands: [{run: x}]"
CONTROLS = ("if: 'test x'", "retries: 1, retry_delay: 0", "continue_on_error: true")
EVENTS = ("cancel", "stop", "kill", "kill and resume", "timeout")


def random_team(dice, depth, has_gates):
    """Its support phase is `aid`, and its final phase `tidy`."""

    def phase(name, after=()):
        kinds = [COMMAND] * 2
        if depth:
            nested = f"team: '@acme/t{depth - 1}'"
            kinds += [f"type: team, {nested}", f"type: map, {nested}, over: [1, 2, 3]"]
            kinds[-1] += ", max_parallel: 2"
        if has_gates and after:
            targets = f"route_targets: [{after[0]}, aid]"
            kinds += [f"type: gate, {COMMAND}, max_iterations: 1, {targets}"] * 2
        controls = [each for each in CONTROLS if dice.random() < 0.25]
        return ", ".join([f"name: {name}, depends_on: {[*after]}", dice.choice(kinds), *controls])

    names = "abcd"[: dice.randint(1, 4)]
    main = [
        phase(name, dice.sample(names[:at], dice.randint(0, min(at, 2))))
        for at, name in enumerate(names)
    ]
    head = f"support: [{{{phase('aid')}}}]\n" if has_gates else ""
    head += f"finally: [{{{phase('tidy')}}}]\n" if dice.random() < 0.5 else ""
    return team(*main, name=f"t{depth}", head=head)


class Clock:
    """It is among `running` while it runs."""

    def __init__(self, running, expire):
        self.running, self.expire = running, expire

    def set_running(self, is_running):
        self.running[:] = [each for each in self.running if each is not self] + [self] * is_running


class Exploration:
    def __init__(self, rig, seed):
        self.rig, self.dice = rig, random.Random(seed)
        self.has_gates = self.dice.random() < 0.5
        self.teams = [random_team(self.dice, depth, self.has_gates) for depth in (2, 1, 0)]
        self.finished, self.clocks, self.at_work = Counter(), [], 0

    async def invoke(self, invocation, host):
        verdicts = [Verdict("ROUTE", "Again.", target) for target in invocation.route_targets]
        verdicts += [Verdict("PASS"), Verdict("PASS"), Verdict("ESCALATE")]
        result = await self.work(verdicts if invocation.is_gate else [Output("x")])
        return outcomes.Outcome(result, Usage())

    async def evaluate(self, condition, invocation, host):
        return await self.work([outcomes.Tested(holds=True), outcomes.Tested(holds=False)])

    def clock(self, phase, expire):
        return Clock(self.clocks, expire)

    async def work(self, results):
        self.at_work += 1
        try:
            for _ in range(self.dice.randint(0, 4)):
                await asyncio.sleep(0)
        except asyncio.CancelledError:
            await asyncio.sleep(0)  # as processes take a while to end
            raise
        finally:
            self.at_work -= 1
        return Failure("no", "No.") if self.dice.random() < 0.1 else self.dice.choice(results)

    def hear(self, label, line, is_note):
        if line == "done" and "tidy" not in label:
            self.finished[label] += 1

    async def play(self):
        self.rig.start(*self.teams)
        for _ in range(4):
            ending = await self.drive()
            assert self.at_work == 0
            assert self.has_gates or set(self.finished.values()) <= {1}
            is_complete = ending and ending.state == RunState.COMPLETED
            if is_complete:
                phases = self.rig.run.root.phases
                assert all(phases[name].state.is_settled for name in phases if name != "aid")
            from_phase = "a" if is_complete or self.dice.random() < 0.3 else None
            if from_phase:
                self.finished.clear()
            self.rig.reload().begin(from_phase)

    async def drive(self):
        """Gives no ending if it was killed and nothing has closed it, as with a local run."""
        dice, earlier, is_cut_short = self.dice, len(self.rig.reports()), False
        self.rig.run.reporter.on_line = self.hear
        driving = asyncio.create_task(self.rig.run.drive())
        events = {dice.randrange(60): dice.choice(EVENTS) for _ in range(dice.randint(0, 2))}
        for turn in range(20_000):
            await asyncio.sleep(0)
            if driving.done():
                self.check_reports(earlier, is_cut_short=is_cut_short)
                return driving.result()
            match event := events.get(turn):
                case "timeout" if self.clocks:
                    dice.choice(self.clocks).expire("Too slow.")
                case "cancel" | "stop":
                    is_cut_short |= event == "stop"
                    self.rig.run.stop(CANCELLED if event == "cancel" else CRASH)
                case "kill":
                    await self.kill(driving)
                    self.rig.reload().conclude(CRASH)
                    self.check_reports(earlier, is_cut_short=True)
                    return CRASH
                case "kill and resume":
                    return await self.kill(driving)
                case None if self.rig.run.parked.is_set():
                    if dice.random() < 0.3:
                        await self.kill(driving)
                        driving = asyncio.create_task(self.rig.reload().drive())
                    self.answer()
        return pytest.fail("It hangs.")

    async def kill(self, driving):
        driving.cancel()
        await asyncio.wait([driving])
        self.clocks.clear()

    def answer(self):
        _, question = self.dice.choice(self.rig.run.questions)
        action = self.dice.choice(["PASS", "PASS", "REJECT", f"ROUTE:{question.route_targets[0]}"])
        assert self.rig.run.answer(question.id, Answer(action))

    def check_reports(self, earlier, *, is_cut_short):
        """Each run that started has ended once, and has begun its final phase once."""
        reports = self.rig.reports()[earlier:]
        started = [each["run_id"] for each in reports if "parent_phase" in each]
        ended = [each["run_id"] for each in reports if "state" in each]
        assert sorted(ended) == sorted([*started, self.rig.run.record.id])
        finals = Counter()
        for report in reports:
            for update in report.get("phases", ()):
                if update["phase"] == "tidy":
                    finals[report["run_id"]] += update["status"] == "running"
            for event in report.get("events", ()):
                if (event["phase"], event["event_type"]) == ("tidy", "phase.retrying"):
                    finals[report["run_id"]] -= 1
        assert set(finals.values()) <= ({0, 1} if is_cut_short else {1})


@pytest.mark.parametrize("seed", SEEDS)
def test_a_run_always_ends_repeats_nothing_and_cleans_up_once(rig, monkeypatch, seed):
    exploration = Exploration(rig, seed)
    monkeypatch.setattr(job, "invoke", exploration.invoke)
    monkeypatch.setattr(job, "evaluate", exploration.evaluate)
    monkeypatch.setattr(job, "Clock", exploration.clock)
    monkeypatch.setattr(nesting, "Clock", exploration.clock)
    monkeypatch.setattr(job, "MAX_PARALLEL", exploration.dice.choice([1, 2, 16]))
    asyncio.run(exploration.play())
