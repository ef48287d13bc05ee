// Runs a Clear Ideas agent on its makers' runtime.
import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import * as runtime from '@clearideas/agent-runtime';
import { AgentError, LlmAgent } from '@getcliqio/cliq-sdk';
import { MeteredModel, textOf } from './models.mjs';
import { useMachinesNetwork } from './network.mjs';
import { sandboxFor } from './sandbox.mjs';
import { Tree, causeOf, digestOf } from './tree.mjs';

const DAEMON = Symbol.for('cliq.daemon');
const KEPT = 'cliq.runtime';
const ALREADY_COMPOSED = { model: false, tools: false, workspaces: false, messages: false };

class Host extends LlmAgent {
  async on_invoke(ctx) {
    useMachinesNetwork();
    // Without what we keep in it of the config, so that mending that leaves its checkpoint good.
    const { [KEPT]: _, ...extensions } = ctx.definition.manifest.extensions ?? {};
    const manifest = { ...ctx.definition.manifest, extensions };
    const phase = new Phase(ctx, configOf(ctx.definition));
    const conversation = manifest.messages && ctx.prompt ? { messages: [{ role: 'user', content: ctx.prompt }] } : {};
    try {
      const { output, state } = await phase.run(ctx.checkpoints, manifest, ctx.phase_inputs.variables ?? {}, conversation);
      return { text: textOf(output), data: state };
    } catch (error) {
      throw phase.failure(error);
    }
  }
}

class Phase {
  #ctx;
  #config;
  #tree;
  #stopping = new AbortController();
  #rejection = '';

  constructor(ctx, config) {
    this.#ctx = ctx;
    this.#tree = new Tree(ctx);
    this.#config = config;
    // Such a server counts a streamed answer's tokens only if it is asked to.
    for (const provider of Object.values(this.#config.providers)) provider.includeUsage ??= true;
    // The runtime then removes its sandboxes. Any other reason would cancel the run for good.
    process.once('SIGTERM', () => this.#stopping.abort(new runtime.RunInterruptedError('stopped')));
  }

  /** `place` tells this run from any other of the same manifest and values. */
  async run(place, definition, values, conversation) {
    const manifest = runtime.parseAgentManifest(declaring(definition, values));
    const given = new Map(Object.entries(values).map(([key, value]) => [key.toLowerCase(), value]));
    const variables = manifest.variables
      .map(({ key }) => ({ key, value: given.get(key.toLowerCase()) }))
      .filter(({ value }) => value != null);
    const runId = `run_${digestOf(place, manifest, variables)}`;
    const folder = join(this.#ctx.checkpoints, runId);
    const runStore = new runtime.FileRunStore(folder);
    const earlier = await runStore.loadRun(runId);
    if (earlier?.status === 'completed') return earlier;

    const resume = earlier?.status !== 'cancelled' && (await runStore.loadLatestCheckpoint(runId)) !== null;
    if (resume) this.#tree.current.log.info('Going on from its checkpoint.');
    else await rm(folder, { recursive: true, force: true });
    const start = resume ? { resume, allowRunningTakeover: true } : { variables, ...conversation };
    return this.#runtimeFor(manifest, runStore).run({ runId, manifest, signal: this.#stopping.signal, ...start });
  }

  failure(error) {
    const step = this.#tree.origins.get(error);
    if (error instanceof runtime.ApprovalRejectedError || runtime.isRunCancelledError(error)) {
      return new AgentError('approval_rejected', `The step \`${step}\` was not approved. ${this.#rejection}`);
    }
    const status = (error.lastError ?? error).statusCode;
    const code = error instanceof AgentError ? error.code : status === 401 ? 'credentials_refused' : 'runtime_failed';
    const cause = `${status ? `HTTP ${status}: ` : ''}${causeOf(error)}`;
    return new AgentError(code, step ? `The step \`${step}\` failed. ${cause}` : cause);
  }

  #runtimeFor(manifest, runStore) {
    const [config, tree] = [this.#config, this.#tree];
    // The settings stay out of this process's environment, which a sandbox's program inherits.
    const { model, ...adapters } = runtime.composeRuntime(manifest, config, { environment: this.#ctx.settings });
    const executors = [
      new runtime.PromptStepExecutor(),
      new runtime.LoopStepExecutor(),
      new runtime.ApprovalStepExecutor(),
      new runtime.CodeStepExecutor(),
      new runtime.SubRunStepExecutor(),
      // The definition is on the daemon's own path, so it is trusted as any agent's code is.
      new runtime.WebhookStepExecutor({ allowUnsafeDestinations: true, fetch: (...call) => this.#fetch(...call) }),
    ];
    return runtime.createAgentRuntime({
      manifest,
      config,
      composition: ALREADY_COMPOSED,
      ...adapters,
      model: model && new MeteredModel(model, config, tree),
      runStore,
      stepExecutors: executors.map((executor) => tree.showing(executor)),
      eventSinks: [tree.sinkFor(manifest)],
      eventSinkFailurePolicy: 'fail-run',
      approvals: { requestApproval: (request) => this.#approve(request) },
      subRuns: { execute: (request) => this.#subRun(request) },
      sandbox: sandboxFor(config, tree),
    });
  }

  async #approve({ prompt, stepId }) {
    const message = prompt.trim() || `Approve the step \`${stepId}\`?`;
    const { action, comment, responded_by } = await this.#tree.waitFor(() => this.#ctx.request_human_input(message));
    const approved = action === 'PASS';
    if (!approved) this.#rejection = `${responded_by || 'The reviewer'} rejected it. ${comment}`.trim();
    return { approved, respondedAt: new Date().toISOString(), ...(comment ? { response: comment } : {}) };
  }

  async #subRun({ parentRunId, manifest, manifestReference, variables, messages, messagesSignature }) {
    const values = Object.fromEntries(variables.map(({ key, value }) => [key, value]));
    if (!manifest) return { runId: manifestReference, output: await this.#handOff(manifestReference, values) };
    const place = [parentRunId, this.#tree.current.id];
    const { runId, output } = await this.run(place, manifest, values, { messages, messagesSignature });
    return { runId, output };
  }

  /** The daemon runs that agent, with its own config and settings. */
  async #handOff(agent, context) {
    const { error, output } = await this.#ctx[DAEMON].call('handoff', { agent, context, parent: this.#tree.current.id });
    if (error) throw new AgentError(error.code, error.message);
    return Object.keys(output ?? {}).join() === 'text,data' ? valueOf(output.text) : output;
  }

  /** The runtime drops the reason that a webhook could not be sent. */
  #fetch(url, options) {
    return fetch(url, options).catch((error) => {
      this.#tree.blame(error);
      throw error;
    });
  }
}

/** As the daemon checked it. The runtime's own loader would refuse a byte-order mark in JSON. */
function configOf({ beside: { config_beside: config }, folder }) {
  if (!config) return runtime.emptyAgentRuntimeConfig();
  return runtime.resolveConfigurationPaths(runtime.parseAgentRuntimeConfig(config), folder);
}

/** A sub-run may be handed variables that it does not declare, which the runtime would refuse. */
function declaring(manifest, values) {
  const declared = manifest.variables ?? [];
  const isNew = (key) => !declared.some((each) => each.key.toLowerCase() === key.toLowerCase());
  const others = Object.entries(values)
    .filter(([key, value]) => value !== null && isNew(key))
    .map(([key, value]) => ({ key, type: typeof value === 'object' ? 'json' : typeof value }));
  return { ...manifest, variables: [...declared, ...others] };
}

/** An agent's text is JSON if its output was an object or a list. */
function valueOf(text) {
  try {
    return /^[[{]/.test(text) ? JSON.parse(text) : text;
  } catch {
    return text;
  }
}

new Host().start();
