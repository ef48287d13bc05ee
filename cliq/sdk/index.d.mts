// The types of the Cliq SDK for Node. `cliq agent types` brings a copy of this file up to date.

/** Values whose shape only the team and the agent know. */
export type Values = Record<string, any>;

export interface AgentOutput {
  text?: string;
  data?: any;
}

export interface Command {
  run: string;
  name: string;
  scope: string;
  escalate_on_fail: boolean;
}

export interface CheckResult {
  name: string;
  passed: boolean;
  exit_code: number;
  output: string;
  escalate_on_fail: boolean;
}

export type McpServer =
  | { url: string; headers?: Record<string, string>; transport?: "sse"; tools?: string[] }
  | { command: string; args?: string[]; env?: Record<string, string>; tools?: string[] };

export interface Usage {
  model?: string | null;
  /** With those read from or written to a cache. */
  tokens_in?: number;
  tokens_out?: number;
  tokens_cache_read?: number;
  tokens_cache_write?: number;
  llm_calls?: number;
  /** What they cost, in US dollars. Without it, the model's price decides. */
  cost_usd?: number | null;
  /** False if no model call follows, so that the report is not held at the run's budget. */
  wait?: boolean;
}

/** Each is null if the run has no such limit. */
export interface BudgetLeft {
  tokens: number | null;
  cost_usd: number | null;
}

/** A file of the workspace, or text with a name. */
export type ArtifactSpec = { description?: string } & (
  | { path: string; name?: string }
  | { content: string; name: string }
);

export interface Artifact {
  uri: string;
  name: string;
  size: number;
}

export interface InputRequest {
  message?: string;
  inputs?: (string | { name: string; type?: string; [key: string]: unknown })[];
  /** Comes back as `ctx.checkpoint` when the agent is started again. */
  checkpoint?: unknown;
}

export interface Question {
  message: string;
  /** Usernames, emails or roles, or groups of them. */
  reviewers?: (string | { policy?: 'any' | 'all'; channels: string[] })[];
  /** In minutes. */
  timeout?: number;
}

export interface ReviewRequest extends Question {
  on_timeout?: 'escalate' | 'wait';
  /** In minutes. */
  remind_every?: number;
}

/** The filled fields of a notice. */
export interface Notice extends Values {
  message: string;
  event: string;
  /** The run's link, which may be empty. */
  url: string;
}

export interface Answer {
  action: string;
  comment: string;
  responded_by: string;
}

/** Calls go out in the order they were made, so none has to be awaited. */
type Sent = Promise<unknown>;
/** The process exits once the daemon has the call. Write `return` before it. */
type Ended = Promise<never>;

/** Throw it to fail the phase with this code. A call that the daemon refuses rejects with it too. */
export class AgentError extends Error {
  constructor(code: string, message: string);
  code: string;
}

type Log = Record<'debug' | 'info' | 'warn' | 'error', (message: unknown, data?: unknown) => Sent>;

export interface StepOptions {
  /** Unique in the attempt. The id of a step that has ended opens it again. */
  id?: string;
  /** A word for what it is, such as `prompt`. */
  kind?: string;
}

/** An open part of a phase's work. */
export class Step {
  private constructor();
  id: string;
  /** Its transcript, which is also in the run's log. */
  log: Log;
  /** Opens a step under this one. */
  step(name: string, options?: StepOptions): Step;
  /** In place of `ctx.report_usage`: it counts for the phase, and shows on this step. */
  report_usage(usage: Usage): Sent;
  end(status?: 'done' | 'failed' | 'skipped' | 'waiting', error?: string): Sent;
  /** Ends it when `work` has returned or thrown, unless `work` has ended it. */
  run<T>(work: (step: Step) => T | Promise<T>): Promise<T>;
}

/** Memory that outlasts a run. Neither call gives a promise, so `await` may be left out. */
export interface Cortex {
  /** The data of each `entity` that has the selector's other fields, the oldest first. */
  query<T = Values>(selector?: { entity?: string } & Values): T[];
  /** Stores it in place of any with the same `data.id`. Gives the id that Cortex uses. */
  write(entity: string, data: Values): string;
}

export class BaseContext {
  agent: string;
  run_id: string;
  phase: string;
  phase_type: 'standard' | 'gate';
  attempt: number;
  workspace: string;
  /** The folder `{{run.scratch}}`, if the run has one. */
  scratch: string | null;
  /** The folder of the daemon's own files, to keep a model out of. */
  cliq_home: string;
  requirement: string;
  role: string;
  /** The run's inputs. */
  inputs: Values;
  /** The inputs that the manifest declares. */
  phase_inputs: Values;
  /** The phase's `payload`. */
  config: Values;
  settings: Record<string, string>;
  /** The settings that are secret. */
  credentials: Record<string, string>;
  mcp_servers: Record<string, McpServer>;
  /** Why a gate sent the work back. */
  feedback: string;
  messages: { role: string; content: string }[];
  checkpoint: any;
  /** What this phase's earlier attempts gave to `remember`. */
  remembered: Values;
  /** A notice to send, in place of a phase's work. */
  notice: Notice | null;
  /** Whether this is a connection test, which goes to `on_test`. */
  is_test: boolean;
  cortex: Cortex;
  log: Log;

  complete(output?: AgentOutput | string): Ended;
  error(code: string, message: string): Ended;
  /** Pauses the phase until someone supplies the inputs, and then starts the agent again. */
  input_required(bundle: InputRequest): Ended;
  progress(message: string, percent?: number): Sent;
  emit(type: string, payload?: unknown): Sent;
  /** Opens a step, which the run's page shows under the phase or under the step `parent`. */
  step(name: string, options?: StepOptions & { parent?: string }): Step;
  /** Keeps a JSON value on disk, for `remembered` after a retry or a resume. */
  remember(key: string, value: unknown): Sent;
  report_usage(usage: Usage): Sent;
  budget_left(): Promise<BudgetLeft>;
  /** Await it before each model call. At the budget, it waits until a person raises that. */
  wait_for_budget(): Promise<BudgetLeft>;
  submit_artifact(spec: ArtifactSpec): Promise<Artifact>;
  /** Fetches an artifact of the run into the workspace, and gives its path. */
  get_artifact(uri: string, path?: string): Promise<string>;
  /** Waits for a person, while the agent stays alive. */
  request_human_input(asked: Question | string): Promise<Answer>;
}

export class StandardContext extends BaseContext {
  /** The outputs of the phases that this one depends on. */
  upstream: Record<string, { text: string; data?: any }>;
  upstream_text: string;
  commands: Command[];
}

export class LlmContext extends StandardContext {
  model: string | null;
  api_key: string | null;
  prompt: string;
  /** The JSON Schema in the phase's `output`, which the prompt asks the answer to fit. */
  output_schema: Record<string, unknown> | null;
}

export class CliContext extends LlmContext {
  project_dir: string;
  binary: string;
  args: string[];
}

export class ConnectorContext extends StandardContext {
  action: string | null;
  sources: Values[];
  /** The phase's `target_entries`. */
  targets: Values[];
}

export class GateContext extends LlmContext {
  check_results: CheckResult[];
  route_targets: string[];

  pass(reason?: string): Ended;
  route(target: string, feedback?: string): Ended;
  escalate(reason?: string): Ended;
  /** Leaves the verdict to people. */
  request_review(review: ReviewRequest): Ended;
}

type Outcome = AgentOutput | string | void;

export class BaseAgent<Context extends BaseContext = BaseContext> {
  constructor(name?: string);
  name: string;
  /** What it returns becomes the phase's output, and what it throws fails the phase. */
  protected on_invoke(ctx: Context): Outcome | Promise<Outcome>;
  /** Makes one harmless call with the settings. It returns who it signed in as, or throws. */
  protected on_test(ctx: Context): Outcome | Promise<Outcome>;
  /** Serves the one invocation that this process was started for, and exits. */
  start(): Promise<void>;
}

export class StandardAgent<C extends StandardContext = StandardContext> extends BaseAgent<C> {}
export class LlmAgent<C extends LlmContext = LlmContext> extends StandardAgent<C> {}
export class GateAgent extends LlmAgent<GateContext> {}
export class ConnectorAgent extends StandardAgent<ConnectorContext> {}

/** Unless `on_invoke` is replaced, pipes the prompt to `binary` and outputs what it prints. */
export class CliAgent extends LlmAgent<CliContext> {
  binary?: string;
  args?: readonly string[];
}

export {};
