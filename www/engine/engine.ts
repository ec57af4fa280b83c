// Starts the engine from the data blocks inside the page.

import type { Chosen, Contents } from "../generated/oncowire";
import { Connection } from "./connection";

const blocks = Array.from(document.querySelectorAll<HTMLScriptElement>("script[data-path]"));
const { engine: packedModule = "", ...bundled } = Object.fromEntries(
  blocks.map((block) => [block.dataset.path ?? "", block.text]),
);

async function compile(): Promise<WebAssembly.Module> {
  const text = atob(packedModule);
  const packed = new Uint8Array(text.length);
  for (let index = 0; index < text.length; index++) packed[index] = text.charCodeAt(index);
  const unpacked = new Blob([packed]).stream().pipeThrough(new DecompressionStream("gzip"));
  return WebAssembly.compile(await new Response(unpacked).arrayBuffer());
}

/** Compiled once, and shared by every worker. */
export const compiled = compile();
const connection = compiled.then((module) => new Connection(module));

/** Calls the engine: the one worker that holds the study and the results. */
export const engine: Connection["call"] = async (name, ...args) => (await connection).call(name, ...args);

export const engineMoving: Connection["callMoving"] = async (moved, name, ...args) =>
  (await connection).callMoving(moved, name, ...args);

export async function startSession(): Promise<Contents> {
  const contents = await engine("startSession", bundled);
  // The engine is idle while the user looks for files.
  void engine("prepareReading");
  return contents;
}

/** The file in a form that the engine can read. If nobody can, the engine is left to say so. */
export async function handOver(file: File): Promise<Chosen> {
  if (await engine("canRead", file)) return file;
  return file.arrayBuffer().then(
    (bytes): Chosen => [file.name, new Uint8Array(bytes)],
    () => file,
  );
}
