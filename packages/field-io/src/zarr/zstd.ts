// Zstandard in WebAssembly has half the speed of the native library, so large chunks are shared among threads.
import { createRequire } from "node:module";
import { MessageChannel, type MessagePort, Worker } from "node:worker_threads";
import { product } from "../field.js";
import { decodingThreads } from "../threads.js";

export async function zstd(): Promise<(bytes: Uint8Array, most: number) => Uint8Array> {
  const { default: library } = await import("@foxglove/wasm-zstd");
  await library.isLoaded;
  return library.decompress;
}

/** A chunk of fewer values is decoded sooner than it is sent to a thread. */
const FEWEST_VALUES = 2 ** 17;
/** The values of all the chunks that are being decoded, or wait to be read. */
const MOST_VALUES = 2 ** 24;

/** How many chunks of this shape to keep the threads busy with. It is 0 where threads gain nothing. */
export function chunksAhead(shape: readonly number[]): number {
  const values = product(shape);
  return values > FEWEST_VALUES ? Math.min(3 * decodingThreads(), Math.floor(MOST_VALUES / values)) : 0;
}

let nowhere: MessagePort | undefined;

/** Frees a chunk's memory at once, by sending it to a closed port. Left to the collector, 120 MB of them pile up. */
export function discard({ buffer }: Uint8Array): void {
  nowhere ??= new MessageChannel().port1;
  nowhere.close();
  nowhere.postMessage(null, [buffer as ArrayBuffer]);
}

/** As text, since a bundler would lose a file. */
const SCRIPT = `
const { parentPort, workerData } = require("node:worker_threads");
const zstd = require(workerData);
const { port1: nowhere } = new MessageChannel();
nowhere.close();
zstd.isLoaded.then(() =>
  parentPort.on("message", ([bytes, most]) => {
    try {
      const decoded = zstd.decompress(bytes, most);
      if (bytes.length >= Buffer.poolSize) nowhere.postMessage(null, [bytes.buffer]);
      parentPort.postMessage(decoded, decoded.length < Buffer.poolSize ? [] : [decoded.buffer]);
    } catch (error) {
      parentPort.postMessage(error);
    }
  }),
);`;

interface Thread {
  worker: Worker;
  /** In the order in which it answers. */
  waiting: ((answer: Uint8Array | Error) => void)[];
}

const threads = new Set<Thread>();

function startThread(): Thread {
  const workerData = createRequire(import.meta.url).resolve("@foxglove/wasm-zstd");
  const thread: Thread = { worker: new Worker(SCRIPT, { eval: true, execArgv: [], workerData }), waiting: [] };
  const { worker, waiting } = thread;
  worker.on("message", (answer) => {
    waiting.shift()?.(answer);
    // An idle thread must not keep the program from ending.
    if (waiting.length === 0) worker.unref();
  });
  worker.on("error", (error) => {
    threads.delete(thread);
    for (const settle of waiting) settle(error);
  });
  threads.add(thread);
  return thread;
}

/** It takes the buffer of `bytes` away from the caller. */
export function decompressOnThread(bytes: Uint8Array, most: number): Promise<Uint8Array> {
  const room = Math.max(decodingThreads(), 1);
  const [least] = [...threads].slice(0, room).sort((a, b) => a.waiting.length - b.waiting.length);
  const { worker, waiting } = threads.size < room && least?.waiting.length !== 0 ? startThread() : least;
  worker.postMessage([bytes, most], bytes.length < Buffer.poolSize ? [] : [bytes.buffer as ArrayBuffer]);
  worker.ref();
  return new Promise((resolve, reject) => {
    waiting.push((answer) => (answer instanceof Uint8Array ? resolve(answer) : reject(answer)));
  });
}
