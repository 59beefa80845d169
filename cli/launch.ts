#!/usr/bin/env node
// The built entry. Compiling the bundle would take longer than all the rest of a start, so V8's compiled code is kept
// from one run to the next. Node does that by itself only from 22 on, and only for what runs as a file loads.
import { accessSync, constants, mkdirSync, readFileSync, renameSync, statSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import { pathToFileURL } from "node:url";
import { Script } from "node:vm";
import { crc32 } from "node:zlib";
import { pathsFor } from "../core/paths.ts";
import { HOUR_MS } from "../core/time.ts";

/** A checksum of the bundle, from the build. V8 itself tells two scripts apart only by their length. */
declare const BUNDLE_CHECKSUM: number;

const COMMANDS_KEPT = ["start", "ask", "chat"];
/** By then a long-lived command has started, and V8 has not yet thrown away the code that started it. */
const STARTED_AFTER_MS = 3000;
const SEAL_BYTES = 4;

/**
 * By default V8 lets 60 MB of garbage pile up, and holds several more for inlining, all for a speed that a process which
 * mostly waits has no use for.
 */
const HEAP_FLAGS = "--semi-space-growth-factor=1 --heap-growing-percent=20 --optimize-for-size --no-turbo-inlining";
/** Node's own compiled code is good only under its own flags, so what every start needs is loaded before they change. */
const NODE_MODULES = [
  "child_process",
  "crypto",
  "dns/promises",
  "https",
  "readline",
  "stream/promises",
  "worker_threads",
];

const bundle = join(import.meta.dirname, "main.js");

/** Beside the bundle, or else in the data folder. No tool can write to either. */
function cacheFolder(): string {
  try {
    accessSync(dirname(bundle), constants.W_OK);
    return join(dirname(bundle), "cache");
  } catch {
    return join(pathsFor(process.env).home, "cache");
  }
}

/** V8 trusts what it is given, so code from another build, or a damaged file, must never reach it. */
function sealOf(code: Buffer): Buffer {
  const seal = Buffer.alloc(SEAL_BYTES);
  seal.writeUInt32BE(crc32(code, BUNDLE_CHECKSUM));
  return seal;
}

function read(file: string): { code: Buffer; ageMs: number } | undefined {
  try {
    const sealed = readFileSync(file);
    const code = sealed.subarray(0, -SEAL_BYTES);
    if (!sealOf(code).equals(sealed.subarray(-SEAL_BYTES))) return undefined;
    return { code, ageMs: Math.abs(Date.now() - statSync(file).mtimeMs) };
  } catch {
    return undefined;
  }
}

/** Writes what has been compiled so far, or `best` again when that holds more. */
function keeper(file: string, script: Script, best: Buffer | undefined): () => void {
  return () => {
    try {
      const code = script.createCachedData();
      if (!best || code.length > best.length) best = code;
      mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
      writeFileSync(`${file}.new`, Buffer.concat([best, sealOf(best)]));
      renameSync(`${file}.new`, file);
    } catch {
      // The next start is slower, and no more.
    }
  };
}

function compile(command = ""): Script {
  const file = COMMANDS_KEPT.includes(command) ? join(cacheFolder(), command) : undefined;
  const kept = file ? read(file) : undefined;
  const script = new Script(readFileSync(bundle, "latin1"), { filename: bundle, cachedData: kept?.code });
  const usable = script.cachedDataRejected ? undefined : kept;
  // Kept anew each hour, it comes to hold the code that this owner's requests need.
  if (file && (!usable || usable.ageMs > HOUR_MS)) {
    const keep = keeper(file, script, usable?.code);
    setTimeout(keep, STARTED_AFTER_MS).unref();
    process.once("exit", keep);
  }
  return script;
}

function keepHeapSmall(): void {
  for (const name of NODE_MODULES) process.getBuiltinModule(name);
  process.getBuiltinModule("v8").setFlagsFromString(HEAP_FLAGS);
}

const command = process.argv[2];
if (command === "start" || command === "chat") keepHeapSmall();
if (command === "engine") void import(pathToFileURL(join(import.meta.dirname, "engine.mjs")).href);
else compile(command).runInThisContext()(createRequire(bundle), bundle, dirname(bundle));
