// Posting to the daemon. For a call that returns no promise, a worker thread posts while we wait.
import { request } from 'node:http';
import { text } from 'node:stream/consumers';
import { MessageChannel, Worker, receiveMessageOnPort, workerData } from 'node:worker_threads';

let line;

/** Gives `{ status, body }`. */
export function postAndWait(url, headers, body) {
  const { port, answered } = (line ??= startWorker());
  Atomics.store(answered, 0, 0);
  port.postMessage({ url, headers, body });
  // The notice of the last reply can come late, and then wakes us too early.
  while (Atomics.load(answered, 0) === 0) Atomics.wait(answered, 0, 0);
  const { error, ...reply } = receiveMessageOnPort(port).message;
  if (error) throw new Error(error);
  return reply;
}

function startWorker() {
  const { port1, port2 } = new MessageChannel();
  const answered = new Int32Array(new SharedArrayBuffer(4));
  new Worker(new URL(import.meta.url), {
    workerData: { cliqLine: { port: port2, answered } },
    transferList: [port2],
    // Without the agent's loaders, which could need the thread that is waiting.
    execArgv: [],
    env: {},
  }).unref();
  return { port: port1, answered };
}

export async function post(url, headers, body) {
  const response = await new Promise((resolve, reject) => {
    request(url, { method: 'POST', headers, agent: false }, resolve).on('error', reject).end(body);
  });
  return { status: response.statusCode, body: await text(response) };
}

if (workerData?.cliqLine) {
  const { port, answered } = workerData.cliqLine;
  port.on('message', async ({ url, headers, body }) => {
    port.postMessage(await post(url, headers, body).catch((error) => ({ error: String(error) })));
    Atomics.store(answered, 0, 1);
    Atomics.notify(answered, 0);
  });
}
