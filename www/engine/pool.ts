// Drives a job: carries each stage from the engine to a pool of workers, and their outputs back.

import type { Progress, StageMessage } from "../generated/oncowire";
import { Connection } from "./connection";
import { compiled, engine, engineMoving } from "./engine";
import { workerCount } from "./memory";

export type Job = {
  /** Otherwise the cores and the memory decide. */
  workers?: number;
  signal: AbortSignal;
  onPool: (workers: number, bytesEach: number) => void;
  onProgress: (progress: Progress) => void;
  /** Called for early findings, and again for the finished result. */
  onResult: (index: number) => void;
};

async function runStage(
  stage: StageMessage,
  pool: Connection[],
  finish: (index: number, output: Uint8Array) => void,
): Promise<void> {
  const pending = stage.pending.values();
  const work = async (worker: Connection): Promise<void> => {
    // The others have their copies by now.
    const isLast = worker === pool.at(-1);
    const received = stage.parcels.map(([id, bytes]) => worker.callMoving(isLast ? [bytes] : [], "receive", id, bytes));
    await Promise.all([
      ...received,
      worker.call("beginStage", stage.task, stage.input, Uint32Array.from(stage.released)),
    ]);
    const feed = async (): Promise<void> => {
      for (const index of pending) finish(index, await worker.call("runTask", index));
    };
    // With a second task waiting, a worker never idles while its answer travels. Few tasks are better dealt singly.
    await Promise.all(stage.pending.length >= 4 * pool.length ? [feed(), feed()] : [feed()]);
  };
  await Promise.all(pool.map(work));
}

/**
 * Runs the next analysis of the plan, and tells how it differs from the recipe that it repeats, if it does.
 * Workers live for one job, so whatever they held is freed when it ends, fails or is cancelled.
 */
export async function runJob(job: Job): Promise<string | undefined> {
  const module = await compiled;
  const pool: Connection[] = [];
  const close = (worker: Connection): void => worker.close("The analysis was cancelled.");
  const closePool = (): void => pool.forEach(close);
  job.signal.addEventListener("abort", closePool);
  const started = performance.now();
  // The engine answers in order, so a failure here also fails the next `advance`.
  const finish = (index: number, output: Uint8Array): void =>
    void engineMoving([output], "finishTask", index, output, (performance.now() - started) / 1000).then(
      job.onProgress,
      () => {},
    );
  try {
    await engine("startPlanned");
    for (;;) {
      const { stage, result, difference } = await engine("advance");
      if (result !== undefined) job.onResult(result);
      if (!stage) return difference;
      job.signal.throwIfAborted();
      const count = workerCount(stage.memory, job.workers);
      // The pool can only shrink, since a later worker would lack the data that was shared so far.
      if (pool.length === 0) pool.push(...Array.from({ length: count }, () => new Connection(module)));
      pool.splice(count).forEach(close);
      job.onPool(pool.length, stage.memory);
      await runStage(stage, pool, finish);
    }
  } finally {
    closePool();
  }
}
