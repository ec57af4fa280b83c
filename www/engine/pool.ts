// Drives a job: carries each stage from the engine to a pool of workers, and their outputs back.

import type { Progress, StageMessage } from "../generated/oncowire";
import { Connection } from "./connection";
import { compiled, engine } from "./engine";

const GIGABYTE = 2 ** 30;
/** A 32-bit WebAssembly memory ends at 4 GB, and needs slack. */
const MOST_PER_WORKER = 3.2 * GIGABYTE;

export type Job = {
  analysis: string;
  /** Has the engine start the analysis, from settings, a recipe or where it was paused. */
  start: () => Promise<void>;
  /** Otherwise the cores and the memory decide. */
  workers?: number;
  signal: AbortSignal;
  onProgress: (progress: Progress) => void;
  /** Called for early findings, and again for the finished result. */
  onResult: (index: number) => void;
};

function poolSize({ analysis, workers }: Job, memory: number): number {
  if (memory > MOST_PER_WORKER) {
    const size = (memory / GIGABYTE).toFixed(1);
    throw new Error(
      `This needs about ${size} GB, more than a browser gives. Run it with "oncowire ${analysis}" on the command line.`,
    );
  }
  const { deviceMemory = 8 } = navigator as { deviceMemory?: number };
  const fitting = Math.floor((deviceMemory * GIGABYTE) / 2 / memory);
  return workers ?? Math.max(1, Math.min(navigator.hardwareConcurrency, 16, fitting));
}

async function runStage(
  stage: StageMessage,
  pool: Connection[],
  finish: (index: number, output: Uint8Array) => void,
): Promise<void> {
  const pending = stage.pending.values();
  const work = async (worker: Connection): Promise<void> => {
    const received = stage.parcels.map(([id, bytes]) => worker.call("receive", id, bytes));
    await Promise.all([
      ...received,
      worker.call("beginStage", stage.task, stage.input, Uint32Array.from(stage.released)),
    ]);
    for (const index of pending) finish(index, await worker.call("runTask", index));
  };
  await Promise.all(pool.map(work));
}

/** Workers live for one job, so whatever they held is freed when it ends, fails or is cancelled. */
export async function runJob(job: Job): Promise<void> {
  const module = await compiled;
  const pool: Connection[] = [];
  const closePool = (): void => pool.forEach((worker) => worker.close("The analysis was cancelled."));
  job.signal.addEventListener("abort", closePool);
  const started = performance.now();
  // The engine answers in order, so a failure here also fails the next `advance`.
  const finish = (index: number, output: Uint8Array): void =>
    void engine("finishTask", index, output, (performance.now() - started) / 1000).then(job.onProgress, () => {});
  try {
    await job.start();
    for (;;) {
      const { stage, result } = await engine("advance");
      if (result !== undefined) job.onResult(result);
      if (!stage) return;
      job.signal.throwIfAborted();
      if (pool.length === 0)
        pool.push(...Array.from({ length: poolSize(job, stage.memory) }, () => new Connection(module)));
      await runStage(stage, pool, finish);
    }
  } finally {
    closePool();
  }
}
