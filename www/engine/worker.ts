// Every worker runs this: it answers calls to the WebAssembly module's functions.

import * as wasm from "../generated/oncowire";
import type { Call, Reply } from "./connection";

const TRAPPED =
  "The computation stopped, most likely for lack of memory. Your study and earlier results are intact. " +
  "Try fewer workers or a smaller job, or use the command line.";

const BULKY = ["advance", "runTask", "resultFile", "saveProject"];

/** The byte arrays in a value, which can then be moved and not copied. */
function buffers(value: unknown, depth = 4): ArrayBuffer[] {
  if (value instanceof Uint8Array) return [value.buffer as ArrayBuffer];
  if (depth === 0 || typeof value !== "object" || value === null) return [];
  return Object.values(value).flatMap((part) => buffers(part, depth - 1));
}

onmessage = ({ data }: MessageEvent<WebAssembly.Module>) => {
  // Benchmarks read the memory's size from here.
  Object.assign(self, { memory: wasm.initSync({ module: data }).memory });
  onmessage = ({ data: { name, args } }: MessageEvent<Call>) => {
    try {
      const value = (wasm[name] as (...args: unknown[]) => unknown)(...args);
      postMessage({ value } satisfies Reply, {
        transfer: BULKY.includes(name) ? buffers(value) : [],
      });
    } catch (error) {
      const isRefusal = error instanceof Error && error.constructor === Error;
      if (!isRefusal) wasm.releaseReserve();
      postMessage({ error: isRefusal ? error.message : TRAPPED } satisfies Reply);
    }
  };
};
