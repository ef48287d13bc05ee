// Shows the runtime's steps under the phase. They run one at a time, so the open ones are a stack.
import { createHash } from 'node:crypto';
import { LoopPlace } from './loops.mjs';

// A model call follows each of these. To wait only in the call would use up `providerTimeoutMs`.
const BEFORE_A_CALL = ['model.tool.completed', 'model.retry'];

export const digestOf = (...parts) => createHash('sha256').update(JSON.stringify(parts)).digest('hex').slice(0, 32);

/** With its causes, since `fetch failed` alone tells nobody anything. */
export function causeOf(error) {
  const said = [];
  for (let each = error; each && said.length < 5; each = each.cause ?? each.lastError ?? each.errors?.[0]) {
    said.push(String(each.message ?? each));
  }
  return said.filter((text, n) => text && !said.slice(0, n).some((outer) => outer.includes(text))).join(': ');
}

export class Tree {
  #ctx;
  #open = [];
  /** The name of the innermost step that each error came out of. */
  origins = new Map();

  constructor(ctx) {
    this.#ctx = ctx;
  }

  get current() {
    return this.#open.at(-1)?.shown ?? this.#ctx;
  }

  waitForBudget() {
    return this.#ctx.wait_for_budget();
  }

  /** Shows the current step as waiting until `answer` has come. */
  async waitFor(answer) {
    const { shown, name, kind } = this.#open.at(-1);
    shown.end('waiting');
    const given = await answer();
    this.#ctx.step(name, { id: shown.id, kind });
    return given;
  }

  /** Notes the cause of the current step's failure, if it is about to fail. */
  blame(cause) {
    this.#open.at(-1).cause = cause;
  }

  /** The same executor, whose steps are shown. */
  showing(executor) {
    return {
      type: executor.type,
      preflight: executor.preflight?.bind(executor),
      execute: (context) => this.#execute(executor, context),
    };
  }

  /** The event sink of a run of this manifest. */
  sinkFor(manifest) {
    return { emit: (event) => this.#hear(event, manifest) };
  }

  async #execute(executor, given) {
    const { step } = given;
    const context = this.#open.at(-1)?.place?.around(given) ?? given;
    const place = step.type === 'loop' ? new LoopPlace(context) : undefined;
    const open = { ...this.#show(step), step, place };
    this.#open.push(open);
    try {
      if (step.type === 'prompt') await this.waitForBudget();
      const result = await executor.execute(place?.context ?? context);
      open.shown.end();
      return result;
    } catch (error) {
      if (open.cause && error.name === 'WebhookNetworkError') error.cause = open.cause;
      if (!this.origins.has(error)) this.origins.set(error, open.name);
      for (const each of [open.part, open.shown]) each?.end('failed', causeOf(error));
      throw error;
    } finally {
      this.#open.pop();
    }
  }

  /** Its id is the same after a restart, so that it goes on as the same step. */
  #show({ id, name = id, type: kind }) {
    const parent = this.#open.at(-1)?.place ? this.#iteration() : this.current;
    return { shown: parent.step(name, { id: digestOf(parent.id, id), kind }), name, kind };
  }

  #iteration() {
    const loop = this.#open.at(-1);
    return loop.part ?? this.#beginPart(`Iteration ${loop.place.iteration}`, 'iteration', loop.place.iteration);
  }

  /** A part is an iteration of a loop, or a prompt's call of a tool. */
  #beginPart(name, kind, key) {
    const open = this.#open.at(-1);
    return (open.part = open.shown.step(name, { id: digestOf(open.shown.id, key), kind }));
  }

  #endPart(status, error) {
    const open = this.#open.at(-1);
    open.part?.end(status, error);
    open.part = undefined;
  }

  async #hear({ type, stepId, stepPath, data = {} }, manifest) {
    switch (type) {
      case 'step.skipped': {
        const { steps } = stepPath === stepId ? manifest : this.#open.at(-1).step;
        this.#show(steps.find((step) => step.id === stepId)).shown.end('skipped');
        break;
      }
      case 'loop.iteration.started':
        this.#iteration();
        break;
      case 'loop.iteration.skipped':
        this.#endPart('skipped');
        break;
      case 'loop.iteration.completed':
        this.#endPart('done');
        break;
      case 'model.tool.requested':
        this.#beginPart(data.toolName, 'tool', data.toolCallId);
        break;
      case 'model.tool.completed':
        this.#endPart(data.failed ? 'failed' : 'done', data.errorCode);
        break;
      case 'diagnostic':
      case 'model.retry':
      case 'webhook.retry.scheduled':
        this.current.log.warn(type, data);
    }
    if (BEFORE_A_CALL.includes(type) || (type === 'model.usage' && data.purpose)) await this.waitForBudget();
  }
}
