// Runs a Cendriix agent in TypeScript or JavaScript.
import { pathToFileURL } from 'node:url';
import { AgentContext, AgentOutput } from '../../sdk/cendriix.mjs';
import { AgentError, LlmAgent, LlmContext } from '../../sdk/index.mjs';

const DAEMON = Symbol.for('cliq.daemon');

class RunnerContext extends LlmContext {
  hand_off(agent, context) {
    return this[DAEMON].call('handoff', { agent, context });
  }

  budget_left_now() {
    return this[DAEMON].callAndWait('budget', {});
  }
}

class Host extends LlmAgent {
  static context_class = RunnerContext;

  async on_invoke(ctx) {
    const exported = await import(pathToFileURL(ctx.definition.entry));
    const result = await agentIn(exported, ctx.agent).execute(new AgentContext(ctx));
    if (result === undefined || result === null) {
      throw new AgentError('no_output', '`execute` returned nothing. Return `ctx.output(data)`.');
    }
    const data = result instanceof AgentOutput ? result.data : result;
    return { text: typeof data === 'string' ? data : JSON.stringify(data, withBigInts), data };
  }
}

const withBigInts = (_key, value) => (typeof value === 'bigint' ? String(value) : value);

/** The one with this id, or else the only one. CommonJS has its exports under `default`. */
function agentIn(exported, name) {
  const values = [...Object.values(exported), ...Object.values(exported.default ?? {})];
  const agents = [...new Set(values)].filter((each) => typeof each?.execute === 'function');
  const agent = agents.length === 1 ? agents[0] : agents.find((each) => each.id === name);
  if (agent) return agent;
  if (agents.length === 0) {
    throw new AgentError('no_agent', 'Its entry exports no object with an `execute` function.');
  }
  const ids = agents.map((each) => each.id).join(', ');
  const message = `Its entry exports several agents, and none has the id \`${name}\`: ${ids}.`;
  throw new AgentError('several_agents', message);
}

await new Host().start();
