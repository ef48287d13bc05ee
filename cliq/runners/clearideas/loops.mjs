// Keeps a loop's place when a step inside it saves a checkpoint.

/**
 * The runtime keeps one continuation, so that of an inner loop, a sub-run or a round of tool calls
 * would replace the loop's own, and a resume would begin at the first item. This nests them.
 */
export class LoopPlace {
  #context;
  #saved;
  #inner;

  constructor(context) {
    const { inner, ...continuation } = context.resume?.continuation ?? {};
    this.#context = context;
    this.#saved = { ...context.resume, state: context.variables, continuation };
    this.#inner = inner;
  }

  /** The number of the iteration that runs, from 1. */
  get iteration() {
    return (this.#saved.continuation.iterationIndex ?? 0) + 1;
  }

  /** The context for the loop itself. */
  get context() {
    const checkpoint = (saved) => this.#context.checkpoint((this.#saved = saved));
    return { ...this.#context, checkpoint };
  }

  /** The context for a step in it. The first to run after a resume is the one that was cut short. */
  around(child) {
    const resume = this.#inner;
    this.#inner = undefined;
    const checkpoint = (inner) =>
      this.#context.checkpoint({ ...this.#saved, continuation: { ...this.#saved.continuation, inner } });
    return { ...child, variables: resume?.state ?? child.variables, resume, checkpoint };
  }
}
