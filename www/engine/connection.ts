// Calls the WebAssembly module's functions in a worker.

import type * as wasm from "../generated/oncowire";
import InlineWorker from "./worker?worker&inline";

type Exports = Omit<typeof wasm, "default" | "initSync">;
export type Call = { name: keyof Exports; args: unknown[] };
export type Reply = { value: unknown } | { error: string };

const LOST = "A worker stopped, most likely for lack of memory. Try fewer workers or a smaller job.";

export class Connection {
  private readonly worker = new InlineWorker();
  /** A worker answers in the order in which it was asked. */
  private readonly waiting: ((reply: Reply) => void)[] = [];
  private closedBecause?: string;

  constructor(module: WebAssembly.Module) {
    this.worker.onmessage = ({ data }: MessageEvent<Reply>) => this.waiting.shift()?.(data);
    this.worker.onerror = this.worker.onmessageerror = () => this.close(LOST);
    this.worker.postMessage(module);
  }

  call<Name extends keyof Exports>(name: Name, ...args: Parameters<Exports[Name]>): Promise<ReturnType<Exports[Name]>> {
    return this.callMoving([], name, ...args);
  }

  /** The same, but the `moved` arguments are not copied, and are empty here afterwards. */
  callMoving<Name extends keyof Exports>(
    moved: Uint8Array[],
    name: Name,
    ...args: Parameters<Exports[Name]>
  ): Promise<ReturnType<Exports[Name]>> {
    return new Promise((resolve, reject) => {
      if (this.closedBecause) throw new Error(this.closedBecause);
      this.worker.postMessage(
        { name, args } satisfies Call,
        moved.map((bytes) => bytes.buffer as ArrayBuffer),
      );
      this.waiting.push((reply) =>
        "error" in reply ? reject(new Error(reply.error)) : resolve(reply.value as ReturnType<Exports[Name]>),
      );
    });
  }

  /** Stops the worker at once, and fails every call that is still open. */
  close(reason: string): void {
    this.closedBecause = reason;
    this.worker.terminate();
    for (const answer of this.waiting.splice(0)) answer({ error: reason });
  }
}
