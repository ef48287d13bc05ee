// The types of `@cendriix/sdk`, as Cliq supplies it.

export interface Agent {
  id: string;
  description: string;
  /** The agents that it may hand off to, each as `name` or `name@version`. */
  handoffs?: readonly string[];
  execute(ctx: AgentContext): AgentOutput | Promise<AgentOutput>;
}
export function Agent(agent: Agent): Agent;

export class AgentOutput<T = unknown> {
  constructor(data: T);
  readonly data: T;
}

/** Throw it to fail the phase with this code. */
export class AgentError extends Error {
  constructor(code: string, message: string);
  code: string;
}

export class HandoffError extends AgentError {
  /** If the receiver failed, the code that it failed with. */
  reason?: string;
}

/** Neither call gives a promise, so `await` may be left out. */
export interface Cortex {
  query<T = any>(selector?: { entity?: string; [field: string]: unknown }): T[];
  write(entity: string, data: object): string;
}

export interface Workspace {
  /** As `@scope/name`. */
  readonly teamId: string;
  readonly runId: string;
  readonly path: string;
  /** In US dollars, or null if the run has no such limit. */
  readonly costCapRemaining: number | null;
  readonly tokensRemaining: number | null;
}

export interface Usage {
  model?: string | null;
  tokens_in?: number;
  tokens_out?: number;
  tokens_cache_read?: number;
  tokens_cache_write?: number;
  llm_calls?: number;
  cost_usd?: number;
}

export interface Question {
  message: string;
  reviewers?: unknown[];
  /** In minutes. */
  timeout?: number;
}

export class AgentContext {
  private constructor();
  readonly workspace: Workspace;
  readonly cortex: Cortex;
  /** The phase's `model`, or else the agent's setting. */
  readonly model: string | null;
  readonly settings: Record<string, string | undefined>;
  readonly log: Record<'debug' | 'info' | 'warn' | 'error', (message: unknown, data?: unknown) => void>;
  /** What the phase binds under `inputs`, or what a handoff gave. */
  get<T = any>(key: string): T;
  output<T>(data: T): AgentOutput<T>;
  /** Gives a Cendriix agent's data, and `{ text, data }` of any other. */
  handoff<T = any>(agent: string, context?: object): Promise<T>;
  ask(question: string | Question): Promise<{ action: string; comment: string; responded_by: string }>;
  reportUsage(usage: Usage): Promise<unknown>;
  /** Await it before each model call. At the budget, it waits until a person raises that. */
  waitForBudget(): Promise<{ tokens: number | null; cost_usd: number | null }>;
}
