// What the user can do.

import { useState } from "preact/hooks";
import { sortFiles } from "./drop";
import { engine, handOver } from "./engine/engine";
import type { Contents, Example, StudyFrom, Values } from "./generated/oncowire";
import { messageOf } from "./hooks";
import { type LeftOut, performPlan } from "./jobs";
import * as project from "./project";
import { EMPTY, type Inputs, type State, type Update, type Waiting } from "./state";

const BUSY = "Wait for the analysis that is running, or cancel it.";

export type Workspace = ReturnType<typeof useWorkspace>;

export function useWorkspace({ examples, analyses }: Contents) {
  const [state, setState] = useState(EMPTY);
  const update: Update = (change) =>
    setState((old) => ({ ...old, ...(typeof change === "function" ? change(old) : change) }));
  const report = (error: unknown): void => update({ error: messageOf(error) });

  /** Whatever cannot be read leaves what is open as it was. */
  async function read(load: () => Promise<Partial<State>>): Promise<boolean> {
    update({ isReading: true, error: undefined, notice: undefined });
    try {
      const loaded = await load();
      const standings = new Map(await engine("resultStandings"));
      update((old) => {
        const outlines = Object.values({ ...old.results, ...loaded.results }).filter(({ index }) =>
          standings.has(index),
        );
        const results = outlines.map(
          (outline) => [outline.index, { ...outline, ...standings.get(outline.index) }] as const,
        );
        return { ...loaded, results: Object.fromEntries(results), revision: old.revision + 1, isReading: false };
      });
      return true;
    } catch (error) {
      update({ isReading: false, error: messageOf(error) });
      return false;
    }
  }

  /** Reads a new study or, with other files or decisions, the open one again. */
  function open(inputs: Inputs, isNew = false, change: Partial<State> = {}): Promise<boolean> {
    return read(async () => {
      const files = await Promise.all(inputs.files.map(handOver));
      const review = await engine("openStudy", files, inputs.example?.id, inputs.decisions, isNew);
      return { inputs, review, screen: "review", ...(isNew && afresh()), ...change };
    });
  }

  /** Choices that were made for one study mean nothing in the next. */
  const afresh = (): Partial<State> => ({ settings: {}, views: { ...state.views, explore: undefined } });

  const withOpenFiles = (files: File[]): File[] => [
    ...state.inputs.files.filter((old) => !files.some((file) => file.name === old.name)),
    ...files,
  ];

  /** On the start screen files begin a new study; elsewhere they join the open one. */
  async function addFiles(dropped: File[]): Promise<void> {
    const saved = dropped.find((file) => file.name.endsWith(project.PROJECT_ENDING));
    update({ isReading: true });
    const { records, files } = await sortFiles(saved ? [] : dropped).finally(() => update({ isReading: false }));
    if ((saved || records.length > 0) && state.job) return report(BUSY);
    if (saved) {
      if (!state.isUnsaved || confirm("Opening a project closes your unsaved results. Open it?"))
        await read(() => project.openProject(saved));
      return;
    }
    if (records.length > 0) return void (await takeUp({ records, files }));
    const { waiting } = state;
    const others = waiting?.files.filter((old) => !files.some((file) => file.name === old.name)) ?? [];
    if (waiting && !state.job && (await takeUp({ ...waiting, files: [...others, ...files] }))) return;
    if (state.screen === "start") await open({ files, decisions: {} }, true);
    else await open({ ...state.inputs, files: withOpenFiles(files) });
  }

  /** Opens stored results and verifies recipes, on the first study that fits them. If none does, they wait. */
  async function takeUp(waiting: Waiting): Promise<boolean> {
    const hasFiles = waiting.files.length > 0;
    const tries: StudyFrom[] = hasFiles ? ["files", "moreFiles"] : ["open", "files"];
    let hasPlan = false;
    const isTaken = await read(async () => {
      const refusals: string[] = [];
      for (const from of tries) {
        const files = from === "files" ? waiting.files : withOpenFiles(waiting.files);
        const [records = [], chosen = []] = await Promise.all(
          [waiting.records, files].map((some) => Promise.all(some.map(handOver))),
        );
        const taken = await engine("takeUp", records, from, chosen, state.inputs.example?.id).catch(
          (error) => void refusals.push(messageOf(error)),
        );
        if (!taken) continue;
        hasPlan = taken.hasPlan;
        const inputs = { files, decisions: taken.decisions, example: examples.find(({ id }) => id === taken.example) };
        const results = await project.outlines(taken.results);
        const screen = taken.results.at(-1) ?? (from === "files" ? "review" : state.screen);
        return { inputs, review: taken.review, results, screen, ...(from === "files" && afresh()) };
      }
      throw new Error(refusals[0] ?? "This needs the study that it was computed on. Add the study's files.");
    });
    update({ waiting: isTaken ? undefined : waiting });
    if (hasPlan) await perform(Promise.resolve());
    return isTaken;
  }

  const perform = (planning: Promise<LeftOut[] | void>): Promise<void> => performPlan(planning, state.workers, update);

  const run = (analysis: string, values: Values): Promise<void> => perform(engine("planAnalysis", analysis, values));

  const resume = (position: number): Promise<void> => perform(engine("planPaused", position));

  async function discard(position: number): Promise<void> {
    await engine("discardPaused", position);
    update({ paused: await engine("pausedPlans") });
  }

  const runAll = (settings: Record<string, Values>): Promise<void> => perform(engine("planAll", settings));

  async function runExample(example: Example, analysis = example.analysis): Promise<void> {
    const values = analysis === example.analysis ? Object.fromEntries(example.settings) : {};
    const change: Partial<State> = { screen: "ask", analysis, settings: { [analysis]: values } };
    if (!(await open({ files: [], example, decisions: {} }, true, change))) return;
    await (analysis === "all" ? runAll({}) : run(analysis, values));
  }

  /** `#example/ID`, `#example/ID/ANALYSIS`, `#example/ID/all` or `#simulate-METHOD`. A link names only what is bundled. */
  async function followLink(hash: string): Promise<void> {
    const [first, id, analysis] = hash.slice(1).split("/");
    const example = examples.find((example) => first === "example" && example.id === id);
    const simulation = analyses.find((info) => info.purpose === "simulate" && info.id === first);
    if (!example && !simulation) return;
    // So that the link works a second time, and reloading starts afresh.
    history.replaceState(null, "", location.href.split("#")[0]);
    if (state.job) report(BUSY);
    else if (example) await runExample(example, analysis);
    else if (simulation) await run(simulation.id, {});
  }

  async function hideIds(hidesIds: boolean): Promise<void> {
    await engine("hideIds", hidesIds);
    const results = await project.outlines(Object.keys(state.results).map(Number));
    update((old) => ({ hidesIds, results: { ...old.results, ...results }, revision: old.revision + 1 }));
  }

  async function closeResult(index: number): Promise<void> {
    if (state.isUnsaved && !confirm("This result may not be saved yet. Close it?")) return;
    update({ screen: "ask" });
    await engine("closeResult", index);
    const paused = await engine("pausedPlans");
    const without = <T>(byIndex: Record<number, T>): Record<number, T> =>
      Object.fromEntries(Object.entries(byIndex).filter(([key]) => key !== String(index)));
    update(({ results, views, revision }) => ({
      results: without(results),
      views: without(views),
      paused,
      revision: revision + 1,
    }));
  }

  const saveProject = (): Promise<void> => project.saveProject(state).then(() => update({ isUnsaved: false }), report);

  return {
    state,
    update,
    report,
    open,
    addFiles: (files: File[]) => addFiles(files).catch(report),
    run,
    takeUp,
    resume,
    discard,
    runAll: () => runAll(state.settings),
    runExample,
    followLink,
    hideIds,
    closeResult,
    saveProject,
  };
}
