"""Invoking real agents, with a host that keeps all that it hears."""

import asyncio
import textwrap
from dataclasses import dataclass, field
from pathlib import Path

from cliq.core.budgets import Budget, Spend
from cliq.core.errors import CliqError
from cliq.engine.invocation import Invocation, invoke
from tests.support.manifests import manifest_text

ANSWER = {"action": "PASS", "comment": "Use blue.", "responded_by": "ada"}


@dataclass
class Bench:
    """An agents directory, a workspace, and the host of what is invoked there."""

    folder: Path
    logged: str = ""
    events: list = field(default_factory=list)
    steps: list = field(default_factory=list)
    transcripts: dict = field(default_factory=dict)
    artifacts: dict = field(default_factory=dict)
    questions: list = field(default_factory=list)
    remembered: dict = field(default_factory=dict)
    budget: Budget = field(default_factory=Budget)
    spent: Spend = field(default_factory=Spend)
    held_at: Spend | None = None

    @property
    def workspace(self):
        return self.folder / "work space"

    def add(self, source, entry="agent.py", directory="agents", **manifest):
        """Put the agent `tally` on the path."""
        home = self.folder / directory / manifest.get("name", "tally")
        home.mkdir(parents=True)
        (home / "manifest.json").write_text(manifest_text(entry=f"./{entry}", **manifest))
        (home / entry).write_text(textwrap.dedent(source).lstrip())
        return home / entry

    def add_python(self, body, base="StandardAgent", **manifest):
        body = textwrap.indent(textwrap.dedent(body), " " * 8)
        head = "import os, subprocess, time\nfrom cliq.sdk import *\n"
        source = f"{head}class A({base}):\n    def on_invoke(self, ctx):\n{body}\nA().start()\n"
        return self.add(source, **manifest)

    def invocation(self, agent="tally", **fields):
        given = {"run_id": "run-1", "phase": "work", "workspace": self.workspace, **fields}
        return Invocation(agent=agent, remembered=self.remembered, **given)

    def outcome(self, agent="tally", **fields):
        return asyncio.run(asyncio.wait_for(invoke(self.invocation(agent, **fields), self), 60))

    def run(self, agent="tally", **fields):
        return self.outcome(agent, **fields).result

    def found(self, agent):
        self.version = agent.version

    def log(self, text, step=""):
        assert text.endswith("\n")
        self.logged += text
        self.transcripts[step] = self.transcripts.get(step, "") + text

    def step(self, change):
        self.steps.append(change)

    def event(self, event_type, payload):
        self.events.append((event_type, payload))

    def remember(self, key, value):
        self.remembered[key] = value

    def budget_left(self):
        return self.budget.less(self.spent)

    async def wait_for_budget(self):
        """A person takes the limits away at once."""
        if self.budget.why_reached(self.spent):
            self.held_at, self.budget = self.spent, Budget()

    def add_usage(self, used):
        self.used = used
        self.spent += Spend(used.tokens_in + used.tokens_out, used.known_cost_usd, used.unpriced)

    async def submit_artifact(self, artifact):
        self.artifacts[artifact.name] = artifact.path.read_bytes()
        return f"artifact://{artifact.name}"

    async def get_artifact(self, uri, destination):
        name = uri.removeprefix("artifact://")
        if name not in self.artifacts:
            raise CliqError("No such artifact.")
        destination.write_bytes(self.artifacts[name])

    async def ask(self, request):
        self.questions.append(request)
        return ANSWER
