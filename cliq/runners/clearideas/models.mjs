// A model adapter that keeps to the budget, and tells a step what was said and used.
import { aggregateModelUsage } from '@clearideas/agent-runtime';

export const textOf = (value) => (typeof value === 'string' ? value : (JSON.stringify(value) ?? ''));

export class MeteredModel {
  #model;
  #config;
  #tree;

  constructor(model, config, tree) {
    this.#model = model;
    this.#config = config;
    this.#tree = tree;
  }

  describeModel(name) {
    return this.#model.describeModel(name);
  }

  async generate(request) {
    await this.#begin(request);
    const result = await this.#model.generate(request).catch((error) => this.#fail(request, error));
    await this.#end(request, result);
    return result;
  }

  async *stream(request) {
    await this.#begin(request);
    try {
      for await (const event of this.#model.stream(request)) {
        if (event.type === 'completed') await this.#end(request, event.result);
        yield event;
      }
    } catch (error) {
      await this.#fail(request, error);
    }
  }

  async #begin({ messages }) {
    await this.#tree.waitForBudget();
    const { role, content } = messages.at(-1);
    if (role === 'user') this.#tree.current.log.debug(content.map((part) => part.text ?? `[${part.type}]`).join('\n'));
  }

  async #end(request, { output, transcript }) {
    if (textOf(output)) this.#tree.current.log.info(textOf(output));
    await this.#report(request, aggregateModelUsage(transcript) ?? {});
  }

  /** An answer that does not fit its schema is an error, but has been paid for. */
  async #fail(request, error) {
    if (error?.usage) {
      const { cacheReadTokens, cacheWriteTokens } = error.usage.inputTokenDetails ?? {};
      await this.#report(request, { ...error.usage, cachedInputTokens: cacheReadTokens, cacheWriteTokens });
    }
    throw error;
  }

  #report(request, usage) {
    const [, provider, name] = /^([^/]*)\/(.*)$/s.exec(request.model);
    return this.#tree.current.report_usage({
      model: provider === 'ref' ? this.#config.models[name].model : name,
      tokens_in: usage.inputTokens,
      tokens_out: usage.outputTokens,
      tokens_cache_read: usage.cachedInputTokens,
      tokens_cache_write: usage.cacheWriteTokens,
      llm_calls: 1,
      wait: false,
    });
  }
}
