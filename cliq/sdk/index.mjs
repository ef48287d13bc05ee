// The agent SDK for Node: the classes and contexts of `cliq.sdk`, with no dependencies.
import { spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { text as readText } from 'node:stream/consumers';
import { post, postAndWait } from './http.mjs';

const NOT_INVOKED = "This is a Cliq agent. Name it in a team's phase, and start that with `cliq run`.";
const WAITS = ['ask', 'handoff', 'wait_for_budget'];
const LEVELS = ['debug', 'info', 'warn', 'error'];

/** Throw it to fail the phase with this code. A call that the daemon refuses rejects with it too. */
export class AgentError extends Error {
  constructor(code, message) {
    super(message);
    this.code = code;
  }
}

/** Calls go out in the order they were made, so none has to be awaited. */
class Daemon {
  #callback;
  #queue = Promise.resolve();
  #ending;

  constructor(callback) {
    this.#callback = callback;
  }

  call(verb, message) {
    const body = JSON.stringify(message, plain);
    const reply = this.#queue.then(() => this.#post(verb, body));
    // A person may take days to answer, and other calls must not wait for that.
    if (!WAITS.includes(verb)) this.#queue = reply.catch((error) => console.error(error.message));
    return reply;
  }

  /** The first terminator counts. If the daemon refuses it, the phase fails with the reason. */
  end(verb, message) {
    this.#ending ??= this.call(verb, message)
      .catch((error) => this.call('error', { code: 'call_refused', message: error.message }))
      .then(() => process.exit(0), () => process.exit(1));
    return this.#ending;
  }

  /** Holds up the whole process, and goes ahead of any calls that are queued. */
  callAndWait(verb, message) {
    return replyTo(verb, postAndWait(...this.#request(verb), JSON.stringify(message, plain)));
  }

  async #post(verb, body) {
    return replyTo(verb, await post(...this.#request(verb), body));
  }

  #request(verb) {
    const { url, token } = this.#callback;
    const headers = { Authorization: `Bearer ${token}`, 'Content-Type': 'application/json' };
    return [`${url}/${verb}`, headers];
  }
}

function replyTo(verb, { status, body }) {
  const reply = JSON.parse(body);
  if (status === 200) return reply;
  throw new AgentError('call_refused', `The daemon refused \`${verb}\`. ${reply.error}`);
}

/** Neither call gives a promise, so each works with and without `await`. */
function cortexOf(daemon) {
  return {
    query: (selector) => daemon.callAndWait('cortex_query', { selector }).items,
    write: (entity, data) => daemon.callAndWait('cortex_write', { entity, data }).id,
  };
}

function plain(_key, value) {
  if (value instanceof Set) return [...value];
  return typeof value === 'bigint' || value instanceof Error ? String(value) : value;
}

function logOf(daemon, step) {
  const write = (level) => (message, data) =>
    daemon.call('log', { level, message: String(message), data, step });
  return Object.fromEntries(LEVELS.map((level) => [level, write(level)]));
}

/** An open part of a phase's work. */
export class Step {
  #daemon;
  #hasEnded = false;

  constructor(daemon, name, { id, kind, parent } = {}) {
    this.id = id ?? randomUUID();
    this.log = logOf(daemon, this.id);
    this.#daemon = daemon;
    daemon.call('step', { id: this.id, parent, kind, name });
  }

  step(name, options) {
    return new Step(this.#daemon, name, { ...options, parent: this.id });
  }

  report_usage(usage) {
    return this.#daemon.call('usage', { ...usage, step: this.id });
  }

  end(status, error) {
    this.#hasEnded = true;
    return this.#daemon.call('end_step', { id: this.id, status, error });
  }

  /** Ends it when `work` has returned or thrown, unless `work` has ended it. */
  async run(work) {
    try {
      const result = await work(this);
      if (!this.#hasEnded) this.end();
      return result;
    } catch (error) {
      if (!this.#hasEnded) this.end('failed', String(error?.message ?? error));
      throw error;
    }
  }
}

const end = Symbol('end');

export class BaseContext {
  #daemon;

  constructor({ callback, ...fields }) {
    Object.assign(this, fields);
    this.#daemon = new Daemon(callback);
    this.log = logOf(this.#daemon);
    this.cortex = cortexOf(this.#daemon);
  }

  complete(output) {
    if (typeof output !== 'object' || output === null) return this[end]('complete', { text: output });
    const unknown = Object.keys(output).find((key) => key !== 'text' && key !== 'data');
    return unknown === undefined
      ? this[end]('complete', output)
      : this.error('bad_output', `An output has \`text\` and \`data\`, not \`${unknown}\`.`);
  }

  error(code, message) {
    return this[end]('error', { code, message });
  }

  input_required(bundle) {
    return this[end]('input_required', bundle);
  }

  progress(message, percent) {
    return this.#daemon.call('progress', { message, percent });
  }

  emit(type, payload) {
    return this.#daemon.call('event', { type, payload });
  }

  step(name, options) {
    return new Step(this.#daemon, name, options);
  }

  /** Keeps a JSON value on disk, for `remembered` after a retry or a resume. */
  remember(key, value) {
    this.remembered[key] = value;
    return this.#daemon.call('remember', { key, value });
  }

  report_usage(usage) {
    return this.#daemon.call('usage', usage);
  }

  budget_left() {
    return this.#daemon.call('budget', {});
  }

  /** Await it before each model call. At the budget, it waits until a person raises that. */
  wait_for_budget() {
    return this.#daemon.call('wait_for_budget', {});
  }

  submit_artifact(spec) {
    return this.#daemon.call('submit_artifact', spec);
  }

  async get_artifact(uri, path) {
    return (await this.#daemon.call('get_artifact', { uri, path })).path;
  }

  request_human_input(asked) {
    return this.#daemon.call('ask', typeof asked === 'string' ? { message: asked } : asked);
  }

  /** For the runners of other formats. */
  get [Symbol.for('cliq.daemon')]() {
    return this.#daemon;
  }

  [end](verb, message) {
    return this.#daemon.end(verb, message);
  }
}

export class StandardContext extends BaseContext {}
export class LlmContext extends StandardContext {}
export class CliContext extends LlmContext {}
export class ConnectorContext extends StandardContext {}

export class GateContext extends LlmContext {
  pass(reason) {
    return this[end]('verdict', { action: 'PASS', reason });
  }

  route(target, feedback) {
    return this[end]('verdict', { action: 'ROUTE', target, reason: feedback });
  }

  escalate(reason) {
    return this[end]('verdict', { action: 'ESCALATE', reason });
  }

  request_review(review) {
    return this[end]('review', review);
  }
}

const context = Symbol('context');

export class BaseAgent {
  static context_class = BaseContext;

  constructor(name) {
    this.name = name ?? this.constructor.name;
  }

  async on_invoke() {
    throw new AgentError('not_implemented', `${this.name} has no \`on_invoke\`.`);
  }

  /** Makes one harmless call with the settings, and says who it signed in as. */
  async on_test() {
    throw new AgentError('not_implemented', `${this.name} has no \`on_test\`.`);
  }

  /** Serves the one invocation that this process was started for, and exits. */
  async start() {
    const ctx = this[context](await readPayload());
    try {
      await ctx.complete(await (ctx.is_test ? this.on_test(ctx) : this.on_invoke(ctx)));
    } catch (error) {
      if (error instanceof AgentError) await ctx.error(error.code, error.message);
      console.error(error);
      await ctx.error('unhandled_error', String(error));
    }
  }

  [context](payload) {
    return new this.constructor.context_class(payload);
  }
}

export class StandardAgent extends BaseAgent {
  static context_class = StandardContext;
}

export class LlmAgent extends StandardAgent {
  static context_class = LlmContext;
}

/** Unless `on_invoke` is replaced, pipes the prompt to `binary` and outputs what it prints. */
export class CliAgent extends LlmAgent {
  static context_class = CliContext;

  async on_invoke(ctx) {
    const stdio = ['pipe', 'pipe', 'inherit'];
    const child = spawn(ctx.binary, ctx.args, { cwd: ctx.project_dir, stdio });
    child.stdin.on('error', () => {}).end(ctx.prompt); // it may exit without reading
    const closed = new Promise((resolve, reject) => child.on('close', resolve).on('error', reject));
    const [code, text] = await Promise.all([closed, readText(child.stdout)]);
    if (code !== 0) throw new AgentError('cli_failed', `\`${ctx.binary}\` exited with code ${code}.`);
    return text;
  }

  [context](payload) {
    const { binary = '', args = [] } = this;
    return super[context]({ ...payload, project_dir: payload.workspace, binary, args: [...args] });
  }
}

export class GateAgent extends LlmAgent {
  static context_class = GateContext;
}

export class ConnectorAgent extends StandardAgent {
  static context_class = ConnectorContext;
}

async function readPayload() {
  const payload = process.stdin.isTTY
    ? null
    : await readText(process.stdin).then(JSON.parse).catch(() => null);
  if (payload?.callback) return payload;
  console.error(NOT_INVOKED);
  process.exit(1);
}
