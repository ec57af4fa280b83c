// Runs what the engine has planned, and keeps the page's state in step with it.

import { engine } from "./engine/engine";
import { TooLarge } from "./engine/memory";
import { runJob } from "./engine/pool";
import type { AnalysisInfo, Outline } from "./generated/oncowire";
import { messageOf } from "./hooks";
import type { ActiveJob, Update } from "./state";

export type LeftOut = [analysis: string, reason: string];
type Ending = { error?: string; isCancelled: boolean; result?: Outline };

const IDENTICAL = "Identical: the rerun gave the recipe's tables, byte for byte.";

/**
 * Runs a plan to its end, once `planning` has made it and said what it left out. An analysis that may fail is left out
 * and named; any other failure stops the plan.
 */
export async function performPlan(
  planning: Promise<LeftOut[] | void>,
  workers: number | undefined,
  analyses: AnalysisInfo[],
  update: Update,
): Promise<void> {
  const controller = new AbortController();
  let ending: Ending = { isCancelled: false };
  let isVerified = false;
  let leftOut: LeftOut[];
  update({ job: { analysis: "", cancel: () => controller.abort() }, error: undefined, notice: undefined });
  try {
    leftOut = (await planning) ?? [];
  } catch (error) {
    return update({ job: undefined, error: messageOf(error) });
  }
  const results: Outline[] = [];
  for (let next = await engine("nextPlanned"); next; next = await engine("nextPlanned")) {
    ending = await perform(next.analysis, workers, controller, update, results.length === 0);
    if (ending.result) results.push(ending.result);
    isVerified = next.isVerified;
    if (ending.error && next.mayFail) leftOut.push([next.analysis, ending.error]);
  }
  const paused = await engine("pausedPlans");
  const nameOf = (analysis: string): string => analyses.find(({ id }) => id === analysis)?.name ?? analysis;
  const omissions = leftOut.map(([analysis, reason]) => `Left out ${nameOf(analysis)}: ${reason}`).join(" ");
  const isIdentical = isVerified && !ending.error && !ending.isCancelled;
  update((old) => ({
    job: undefined,
    error: ending.error,
    notice: isIdentical ? IDENTICAL : omissions || undefined,
    paused,
    isUnsaved: old.isUnsaved || paused.length > 0,
  }));
  const [first, last] = [results[0], ending.result];
  if (first && last && first !== last && !ending.isCancelled) leadOn(first, last, update);
}

/** Goes from a plan's first result to its last, or only offers to if the user has begun to look around. */
function leadOn(first: Outline, { index, info }: Outline, update: Update): void {
  const show = (): void => update({ screen: index, prompt: undefined });
  update(({ screen, views }) =>
    screen === first.index && !views[screen]
      ? { screen: index }
      : { prompt: { text: `The last result is ready: ${info.name}.`, label: "Show it", act: show } },
  );
}

/** Only the first result of a plan `takesScreen`, so that it can be read while the others are computed. */
async function perform(
  analysis: string,
  workers: number | undefined,
  controller: AbortController,
  update: Update,
  takesScreen: boolean,
): Promise<Ending> {
  const job: ActiveJob = { analysis, cancel: () => controller.abort() };
  // Redrawing after each of thousands of short tasks would take a core from the workers.
  const note = (news: Partial<ActiveJob>): void => void Object.assign(job, news);
  const redrawing = setInterval(() => update({ job: { ...job } }), 400);
  const ending: Ending = { isCancelled: false };
  const show = (outline: Outline): void => {
    ending.result = outline;
    update(({ results, screen, revision }) => ({
      job: { ...job },
      results: { ...results, [outline.index]: outline },
      screen: takesScreen && !(outline.index in results) ? outline.index : screen,
      revision: revision + 1,
      isUnsaved: true,
    }));
  };
  let shown = Promise.resolve();
  update({ job });
  try {
    ending.error = await runJob({
      workers,
      signal: controller.signal,
      onPool: (workers, bytesEach) => note({ pool: { workers, bytesEach } }),
      onProgress: (progress) => note({ progress }),
      onResult: (index) => {
        note({ result: index });
        shown = engine("outline", index).then(show);
      },
    });
  } catch (error) {
    ending.isCancelled = controller.signal.aborted;
    if (!ending.isCancelled) ending.error = messageOf(error);
    if (error instanceof TooLarge)
      ending.error += ` Run it on the command line, in the folder of your files:\n${await engine("commandLine")}`;
    await engine("stopPlanned", ending.isCancelled).catch(() => {});
  }
  await shown.catch((error) => (ending.error ??= messageOf(error)));
  clearInterval(redrawing);
  return ending;
}
