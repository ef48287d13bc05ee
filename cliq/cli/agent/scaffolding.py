"""`cliq agent init`."""

import json
from pathlib import Path
from typing import Any

from cliq.cli.agent import declarations
from cliq.cli.agent.lookup import report_shadowing
from cliq.core import documents
from cliq.core.errors import CliqError
from cliq.core.problems import errors_in
from cliq.core.spec import NAME, NAME_RULE
from cliq.core.wording import quote
from cliq.machine import files
from cliq.machine.agents_path import INDEX_NAME, AgentsPath
from cliq.terminal import output

_PYTHON = '''\
"""A Cliq agent. The daemon starts this file once for each phase that names it."""

from cliq.sdk import AgentOutput, StandardAgent, StandardContext


class Agent(StandardAgent):
    def on_invoke(self, ctx: StandardContext) -> AgentOutput:
        text = ctx.upstream_text or ctx.requirement
        words = len(text.split())
        ctx.log.info("Read the earlier phases", {"phases": list(ctx.upstream)})
        return {"text": f"Words: {words}", "data": [{"words": words}]}

    def on_test(self, ctx: StandardContext) -> str:
        """For `cliq agent test`. Make one harmless call with `ctx.settings` here."""
        return "It starts, and calls no service."


if __name__ == "__main__":
    Agent("NAME").start()
'''
_NODE = """\
// A Cliq agent. The daemon starts this file once for each phase that names it, and supplies the
// SDK, so there is nothing to install.
import { StandardAgent } from '@getcliqio/cliq-sdk';

class Agent extends StandardAgent {
  async on_invoke(ctx) {
    const text = ctx.upstream_text || ctx.requirement;
    const words = text.split(/\\s+/).filter(Boolean).length;
    ctx.log.info('Read the earlier phases', { phases: Object.keys(ctx.upstream) });
    return { text: `Words: ${words}`, data: [{ words }] };
  }

  // For `cliq agent test`. Make one harmless call with `ctx.settings` here.
  async on_test() {
    return 'It starts, and calls no service.';
  }
}

await new Agent('NAME').start();
"""
_TYPESCRIPT = _NODE.replace(
    "{ StandardAgent }", "{ StandardAgent, type AgentOutput, type StandardContext }"
).replace("on_invoke(ctx)", "on_invoke(ctx: StandardContext): Promise<AgentOutput>")
_SOURCES = {"agent.py": _PYTHON, "index.mjs": _NODE, "index.ts": _TYPESCRIPT}

_CENDRIIX_PYTHON = """\
from cendriix import Agent, AgentContext, AgentOutput


class WordCounter(Agent):
    id = "NAME"
    description = "Counts the words of a text."

    def execute(self, ctx: AgentContext) -> AgentOutput:
        return ctx.output({"words": len(str(ctx.get("text", "")).split())})
"""
_CENDRIIX_NODE = """\
import { Agent } from '@cendriix/sdk';

export const wordCounter = Agent({
  id: 'NAME',
  description: 'Counts the words of a text.',

  async execute(ctx) {
    const words = String(ctx.get('text') ?? '').split(/\\s+/).filter(Boolean);
    return ctx.output({ words: words.length });
  },
});
"""
_CENDRIIX = {"agent.py": _CENDRIIX_PYTHON, "index.mjs": _CENDRIIX_NODE, "index.ts": _CENDRIIX_NODE}


def init(name: str, place: str | None, entry: str, *, is_cendriix: bool, as_json: bool) -> None:
    if not NAME.fullmatch(name):
        raise CliqError(f"{quote(name)} cannot be an agent's name.", NAME_RULE)
    directory = files.expand(place) if place else files.home() / "agents"
    folder, index_file = directory / name, directory / INDEX_NAME
    # Without an index every folder counts, and a new one would hide those that it omits.
    index = _read_index(index_file) if index_file.exists() else None
    if folder.exists() or (index and name.lower() in map(str.lower, index["agents"])):
        raise CliqError(f"{directory} already has {quote(name)}.", "Choose another name.")

    if not place:
        files.home().mkdir(mode=0o700, parents=True, exist_ok=True)
    folder.mkdir(parents=True)
    if not is_cendriix:
        _write_json(folder / "manifest.json", _manifest(name, entry, node=entry != "agent.py"))
    source = (_CENDRIIX if is_cendriix else _SOURCES)[entry]
    (folder / entry).write_text(source.replace("NAME", name), "utf-8")
    if entry == "index.ts":
        declarations.write(folder, declarations.CENDRIIX if is_cendriix else declarations.CLIQ)
    if index:
        index["agents"][name] = {}
        _write_json(index_file, index)

    agent = AgentsPath.configured(output.warn).resolve(name)
    in_use = agent is not None and agent.manifest.path.parent.resolve() == folder.resolve()
    if as_json:
        output.show_json({"name": name, "path": str(folder), "entry": entry, "on_path": in_use})
        return
    output.say("Created ", (name, "bold"), f". Its code is {folder / entry}.")
    if agent and in_use:
        output.say(f"Use it in a phase with `agent: {name}`.")
        report_shadowing(agent)
    else:
        output.say(f"To use it, put {directory.absolute()} first in CLIQ_AGENTS_PATH.")


def _manifest(name: str, entry: str, *, node: bool) -> dict[str, Any]:
    return {
        "name": name,
        "version": "0.1.0",
        "description": "Counts the words that earlier phases wrote.",
        "entry": f"./{entry}",
        "agent_type": "exec",
        "test": True,
        "inputs": {},
        "settings": {"required": [], "optional": []},
        "output": {"data": {"words": "number"}, "text": "The number of words"},
        "binaries": ["node"] if node else [],
    }


def _read_index(file: Path) -> dict[str, Any]:
    document = documents.read(files.read_text(file), str(file))
    for problem in errors_in(document.problems):
        raise CliqError(f"{problem.place}: {problem.message}", problem.hint)
    index = document.root.value
    if not isinstance(index, dict) or not isinstance(index.get("agents"), dict):
        raise CliqError(f"{file} has no `agents` object.", 'Write `{"version": 1, "agents": {}}`.')
    return index


def _write_json(file: Path, content: dict[str, Any]) -> None:
    file.write_text(json.dumps(content, indent=2, ensure_ascii=False) + "\n", "utf-8")
