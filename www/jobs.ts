// Runs one analysis, and keeps the page's state in step with it.

import { engine } from "./engine/engine";
import { TooLarge } from "./engine/memory";
import { runJob } from "./engine/pool";
import type { Example, Outline } from "./generated/oncowire";
import { messageOf } from "./hooks";
import type { ActiveJob, Update } from "./state";

export type Order = { analysis: string; start: () => Promise<void>; workers?: number; example?: Example };
export type Ending = { index?: number; error?: string; isCancelled: boolean };

/** Ends with the index of the result, if it was finished. */
export async function perform({ analysis, start, workers, example }: Order, update: Update): Promise<Ending> {
  const controller = new AbortController();
  const job: ActiveJob = { analysis, cancel: () => controller.abort() };
  const caveat = analysis.startsWith("simulate-") ? undefined : example?.caveat;
  // Redrawing after each of thousands of short tasks would take a core from the workers.
  const note = (news: Partial<ActiveJob>): void => void Object.assign(job, news);
  const redrawing = setInterval(() => update({ job: { ...job } }), 150);
  const show = (outline: Outline): void =>
    update(({ results, screen, revision, caveats }) => ({
      job: { ...job },
      results: { ...results, [outline.index]: outline },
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
      start,
      workers,
      signal: controller.signal,
      onPool: (workers, bytesEach) => note({ pool: { workers, bytesEach } }),
      onProgress: (progress) => note({ progress }),
      onResult: (index) => {
        ending.index = index;
        note({ result: index });
        shown = engine("outline", index).then(show);
      },
    });
    await shown;
  } catch (error) {
    const isCancelled = controller.signal.aborted;
    Object.assign(ending, { index: undefined, isCancelled, error: isCancelled ? undefined : messageOf(error) });
    if (error instanceof TooLarge)
      ending.error += ` Run it on the command line, in the folder of your files:\n${await engine("commandLine", example?.id)}`;
  }
  await shown.catch(() => {});
  clearInterval(redrawing);
  const isPaused = await engine("pauseAnalysis").catch(() => false);
  update({ job: undefined, error: ending.error, ...(isPaused && { paused: analysis, isUnsaved: true }) });
  return ending;
}
