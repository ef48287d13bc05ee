// Reads a list of cases, and prints why Clear Ideas' runtime refuses each, or null.
import { json } from "node:stream/consumers";
import * as runtime from "@clearideas/agent-runtime";
import { parse } from "yaml";

globalThis.fetch = async () => {
  throw new Error("offline");
};
const read = (file) => (typeof file === "string" ? parse(file, { logLevel: "error" }) : file);
const agentOf = (each) => runtime.parseAgentManifest(read(each.agent));
const configOf = (each) => runtime.parseAgentRuntimeConfig(read(each.config));
const judges = {
  agent: agentOf,
  config: configOf,
  run: (each) => runtime.parseAgentRunManifest(read(each.run)),
  pair: (each) => runtime.validateRuntimeConfiguration(agentOf(each), configOf(each)),
  condition: async ({ text }) => {
    const evaluator = new runtime.JexlConditionEvaluator();
    evaluator.validate(text);
    await evaluator.evaluate(text, { a: { b: 1 }, b: [1] });
  },
  // All that a run does before its first step, with these environment variables.
  start: async (each) => {
    process.env = each.environment;
    const [manifest, config] = [agentOf(each), configOf(each)];
    await runtime.resolveAgentWorkspaces(manifest, runtime.createConfiguredWorkspaceProvider(config));
    await runtime.createAgentRuntime({ manifest, config, approvals: {}, subRuns: {} }).preflight(manifest);
  },
};

const verdicts = [];
for (const each of await json(process.stdin)) {
  try {
    await judges[each.kind](each);
    verdicts.push(null);
  } catch (error) {
    verdicts.push(error.message.slice(0, 400));
  }
}
console.log(JSON.stringify(verdicts));
