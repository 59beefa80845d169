import { createRequire } from "node:module";
import { pathToFileURL } from "node:url";
import { Worker } from "node:worker_threads";
import { Refusal } from "../../safety/exact-path.ts";

const MOST_PARSING_BYTES = 1_000_000_000;
const MEMORY_CHECK_MS = 100;
/** Loading a library costs far more than a small document does, so its thread waits this long for another. */
const IDLE_MS = 1000;
/** A library may hold on to what it has read. Its thread is not kept once memory has grown by this much. */
const MOST_GROWTH_BYTES = 300_000_000;

interface Reader {
  worker: Worker;
  memoryAtStart: number;
  expiry?: NodeJS.Timeout;
}

/** At most one for each library. */
const idle = new Map<string, Reader>();

function startReader(name: string, call: string): Reader {
  const url = pathToFileURL(createRequire(import.meta.url).resolve(name)).href;
  const program = `
    const { parentPort, workerData: url } = require("node:worker_threads");
    let warnings;
    console.log = console.warn = (...words) => (warnings += words.join(" "));
    parentPort.on("message", async (bytes) => {
      warnings = "";
      const parsed = await (await import(url)).${call};
      parentPort.postMessage({ parsed, warnings });
    });`;
  const memoryAtStart = process.memoryUsage.rss();
  const worker = new Worker(program, { eval: true, execArgv: [], workerData: url });
  const forget = () => idle.get(name)?.worker === worker && idle.delete(name);
  return { worker: worker.on("error", forget).on("exit", forget), memoryAtStart };
}

function release(name: string, reader: Reader, isSound: boolean): void {
  const { worker, memoryAtStart } = reader;
  if (!isSound || idle.has(name) || process.memoryUsage.rss() - memoryAtStart > MOST_GROWTH_BYTES) {
    void worker.terminate();
    return;
  }
  worker.unref();
  idle.set(name, reader);
  reader.expiry = setTimeout(() => {
    if (idle.get(name) === reader) idle.delete(name);
    void worker.terminate();
  }, IDLE_MS).unref();
}

/**
 * Makes a library's one `call` in a thread of its own. A hostile file then cannot stall the chats or fill the memory,
 * and the library is unloaded soon afterwards.
 */
export async function parseApart<Parsed>(name: string, call: string, bytes: Uint8Array, signal?: AbortSignal) {
  const reader = idle.get(name) ?? startReader(name, call);
  const { worker } = reader;
  idle.delete(name);
  clearTimeout(reader.expiry);
  const memoryBefore = process.memoryUsage.rss();
  let [isSound, stopWatching] = [false, () => {}];
  try {
    const result = await new Promise<{ parsed: Parsed; warnings: string }>((resolve, reject) => {
      const gaveUp = () => reject(new Error("its reader gave up"));
      worker.on("message", resolve).on("error", reject).on("exit", gaveUp);
      // Real time, whatever the core's clock says: memory fills in real time.
      const watch = setInterval(() => {
        if (signal?.aborted) reject(new Refusal("Stopped before the document was read."));
        if (process.memoryUsage.rss() - memoryBefore < MOST_PARSING_BYTES) return;
        reject(new Refusal(`This document unpacks to over ${MOST_PARSING_BYTES / 1e9} GB, and was not read.`));
      }, MEMORY_CHECK_MS);
      stopWatching = () => {
        clearInterval(watch);
        worker.off("message", resolve).off("error", reject).off("exit", gaveUp);
      };
      worker.postMessage(new Uint8Array(bytes));
    });
    // A library may warn of a font only once, and the next document needs that warning too.
    isSound = !result.warnings.includes("loadFont");
    return result;
  } finally {
    stopWatching();
    release(name, reader, isSound);
  }
}
