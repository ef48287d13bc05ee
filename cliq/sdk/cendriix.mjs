// What a Cendriix agent imports as `@cendriix/sdk`.
import { AgentError } from './index.mjs';

export { AgentError };

/** An agent is a plain object. This is for an import that outlives its types. */
export function Agent(agent) {
  return agent;
}

/** If the receiver failed, `reason` is the code that it failed with. */
export class HandoffError extends AgentError {
  constructor({ code, message, reason }) {
    super(code, message);
    this.reason = reason;
  }
}

export class AgentOutput {
  constructor(data) {
    this.data = data;
  }
}

/** Its functions need no `this`, so that they can be taken out of it. */
export class AgentContext {
  constructor(phase) {
    const bindings = new Map(Object.entries(phase.phase_inputs.inputs ?? {}));
    this.get = (key) => bindings.get(key);
    this.output = (data) => new AgentOutput(data);
    this.model = phase.model;
    this.settings = phase.settings;
    this.cortex = phase.cortex;
    this.log = phase.log;
    this.ask = (question) => phase.request_human_input(question);
    this.reportUsage = (usage) => phase.report_usage(usage);
    this.waitForBudget = () => phase.wait_for_budget();
    this.workspace = {
      teamId: phase.team,
      runId: phase.run_id,
      path: phase.workspace,
      get costCapRemaining() {
        return phase.budget_left_now().cost_usd;
      },
      get tokensRemaining() {
        return phase.budget_left_now().tokens;
      },
    };
    this.handoff = async (agent, context) => {
      const { error, output } = await phase.hand_off(agent, context);
      if (error) throw new HandoffError(error);
      return output;
    };
  }
}
