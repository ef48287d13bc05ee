"""Cendriix's SDK in TypeScript, JavaScript and Python, on the real engine."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest

from cliq.cli.agent import scaffolding
from cliq.cli.doctor.entries import check_entry
from cliq.core.budgets import Budget
from cliq.machine.agents_path import AgentsPath
from tests.support.engine import team
from tests.support.manifests import ROOT
from tests.support.programs import program, require

TOOLS = ROOT / ".venv/node_modules"
SPELLER = """
import { Agent, AgentContext, AgentOutput } from '@cendriix/sdk';

const unknownIn = async (text: string, known: { word: string }[]) =>
  text.split(' ').filter((word) => !known.some((each) => each.word === word));

export const speller: Agent = {
  id: 'speller',
  description: 'Finds the words that the glossary lacks.',

  async execute(ctx: AgentContext): Promise<AgentOutput> {
    ctx.cortex.write('term', { id: 1, word: 'realm', owner: ctx.workspace.teamId });
    const known = ctx.cortex.query({ entity: 'term', owner: ctx.workspace.teamId });
    const unknown = await unknownIn(ctx.get('draft'), known);
    const names = [Agent, AgentContext, AgentOutput].map((each) => typeof each);
    return ctx.output({ unknown, names, model: ctx.model });
  },
};
"""
SPELL = "name: spell, agent: speller, model: small, inputs: {draft: realm relm}"
SPELLED = {"unknown": ["relm"], "names": ["function"] * 3, "model": "small"}


def add(rig, name, files):
    folder = rig.agents.folder / "agents" / name
    for path, text in files.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_text(text if isinstance(text, str) else json.dumps(text))
    return folder


def described(name, entry):
    runtime = "python" if entry.endswith(".py") else "typescript"
    return {"agent.json": {"id": name, "description": "D", "runtime": runtime, "entry": entry}}


def tsc(folder, *options):
    done = subprocess.run([TOOLS / ".bin/tsc", *options], cwd=folder, capture_output=True)
    assert done.returncode == 0, done.stdout


@pytest.mark.slow
@pytest.mark.parametrize("is_newer", [False, True])
def test_it_runs_as_typescript_and_as_what_tsc_builds(rig, monkeypatch, is_newer):
    require("TypeScript", TOOLS.exists() and shutil.which("node"))
    if is_newer:
        monkeypatch.setenv("PATH", str(Path(program("node")).parent), prepend=os.pathsep)
    (rig.agents.folder / "node_modules").symlink_to(TOOLS)
    scaffolding.init(
        "speller", str(rig.agents.folder / "agents"), "index.ts", is_cendriix=True, as_json=True
    )
    assert rig.agents.run("speller", fields={"inputs": {"text": "a b"}}).data == {"words": 2}
    other_sdk = {"node_modules/@cendriix/sdk/index.js": "throw new Error('not ours')"}
    package = {"package.json": {"dependencies": {"@cendriix/sdk": "^9"}}}
    folder = add(rig, "speller", {"index.ts": SPELLER, **other_sdk, **package})
    assert check_entry(AgentsPath.configured(print).resolve("speller")) is None
    rig.play(team(SPELL))
    assert rig.output("spell")["data"]["unknown"] == ["relm"]

    add(rig, "speller", described("speller", "dist/index.js"))
    build = ["--noEmit", "false", "--allowImportingTsExtensions", "false", "--outDir", "dist"]
    for module in ("esnext", "commonjs"):
        tsc(folder, *build, "--module", module)
        rig.play(team(SPELL))
        assert rig.output("spell")["data"] == SPELLED


@pytest.mark.parametrize(
    ("entry", "text", "code", "said"),
    [
        ("a.py", "def execute(ctx): raise KeyError('shelf')", "unhandled_error", "shelf"),
        ("a.py", "def execute(ctx): ctx.output(1)", "no_output", "Return `ctx.output"),
        ("a.py", "x = 1", "no_agent", "has no `Agent`"),
        (
            "a.py",
            "from cendriix.sdk import Agent\na, b = (Agent(id=n, execute=id) for n in 'ab')",
            "several_agents",
            "`odd`: a, b.",
        ),
        (
            "a.mjs",
            "export default { execute() { throw Error('shelf') } }",
            "unhandled_error",
            "shelf",
        ),
        ("a.mjs", "export default { execute() {} }", "no_output", "Return `ctx.output"),
        ("a.mjs", "export const x = 1", "no_agent", "exports no object"),
        (
            "a.cjs",
            "module.exports = { a: { id: 'a', execute() {} }, b: { id: 'b', execute() {} } }",
            "several_agents",
            "`odd`: a, b.",
        ),
    ],
)
def test_a_faulty_agent_fails_by_name(rig, entry, text, code, said):
    require("Node", shutil.which("node"))
    add(rig, "odd", {entry: text, **described("odd", entry)})
    failure = rig.agents.run("odd")
    assert (failure.code, said in failure.message) == (code, True), failure


SPENDERS = {
    "a.py": """
from cendriix import Agent
def spend(ctx):
    ctx.report_usage({"model": ctx.model, "tokens_in": 30, "cost_usd": 0.25})
    here = ctx.workspace
    return ctx.output([here.teamId, here.tokens_remaining, here.costCapRemaining, ctx.model])
spender = Agent(id="spender", description="Spends.", execute=spend)
""",
    "a.mjs": """
export default { id: 'spender', description: 'Spends.', async execute({ workspace, ...ctx }) {
  await ctx.reportUsage({ model: ctx.model, tokens_in: 30, cost_usd: 0.25 });
  const { teamId, tokensRemaining, costCapRemaining } = workspace;
  return ctx.output([teamId, tokensRemaining, costCapRemaining, ctx.model]);
} };
""",
}


@pytest.mark.parametrize("entry", SPENDERS)
def test_the_workspace_has_what_is_left_of_the_budget(rig, entry):
    require("Node", shutil.which("node"))
    add(rig, "spender", {entry: SPENDERS[entry]})
    rig.agents.budget = Budget(max_total_tokens=100)
    output = rig.agents.run("spender", team="@acme/ship", hub_settings={"model": "small"})
    assert output.data == ["@acme/ship", 70, None, "small"]


def test_the_example_flags_a_package_in_one_run_only(rig):
    shutil.copytree(
        ROOT / "examples/formats/licence-audit", rig.agents.folder / "agents/licence-audit"
    )
    audit = "name: audit, agent: licence-audit, inputs: {dependencies: {a: MIT, b: SSPL-1.0}}"
    for flagged in ([{"name": "b", "licence": "SSPL-1.0"}], []):
        rig.play(team(audit))
        assert rig.output("audit")["data"] == {"flagged": flagged}
