// Runs one analysis, and keeps the page's state in step with it.

import { engine } from "./engine/engine";
import { runJob } from "./engine/pool";
import type { Outline } from "./generated/oncowire";
import { messageOf } from "./hooks";
import type { ActiveJob, Update } from "./state";

export type Order = { analysis: string; start: () => Promise<void>; workers?: number; caveat?: string };
export type Ending = { index?: number; error?: string; isCancelled: boolean };

/** Ends with the index of the result, if it was finished. */
export async function perform({ analysis, start, workers, caveat }: Order, update: Update): Promise<Ending> {
  const controller = new AbortController();
  const job: ActiveJob = { analysis, cancel: () => controller.abort() };
  const show = (outline: Outline): void =>
    update(({ results, screen, revision, caveats }) => ({
      results: Object.assign([...results], { [outline.index]: outline }),
      caveats: { [outline.index]: caveat, ...caveats },
      screen: outline.index in results ? screen : outline.index,
      revision: revision + 1,
      isUnsaved: true,
    }));
  const ending: Ending = { isCancelled: false };
  let shown = Promise.resolve();
  update({ job, error: undefined, notice: undefined });
  try {
    await runJob({
      analysis,
      start,
      workers,
      signal: controller.signal,
      onProgress: (progress) => update((old) => ({ job: old.job && { ...job, progress } })),
      onResult: (index) => {
        ending.index = index;
        shown = engine("outline", index).then(show);
      },
    });
    await shown;
  } catch (error) {
    const isCancelled = controller.signal.aborted;
    Object.assign(ending, { index: undefined, isCancelled, error: isCancelled ? undefined : messageOf(error) });
  }
  const isPaused = await engine("pauseAnalysis").catch(() => false);
  update({ job: undefined, error: ending.error, ...(isPaused && { paused: analysis, isUnsaved: true }) });
  return ending;
}
