// What the user can do.

import { useState } from "preact/hooks";
import { engine, handOver } from "./engine/engine";
import type { Contents, Example, Values } from "./generated/oncowire";
import { messageOf } from "./hooks";
import { type Ending, perform } from "./jobs";
import * as project from "./project";
import { EMPTY, type Inputs, type State, type Update } from "./state";

export type Workspace = ReturnType<typeof useWorkspace>;

export function useWorkspace() {
  const [state, setState] = useState(EMPTY);
  const update: Update = (change) =>
    setState((old) => ({ ...old, ...(typeof change === "function" ? change(old) : change) }));
  const report = (error: unknown): void => update({ error: messageOf(error) });

  /** Whatever cannot be read leaves what is open as it was. */
  async function read(load: () => Promise<Partial<State>>): Promise<boolean> {
    update({ isReading: true, error: undefined, notice: undefined });
    try {
      const loaded = await load();
      update((old) => ({ ...loaded, revision: old.revision + 1, isReading: false }));
      return true;
    } catch (error) {
      update({ isReading: false, error: messageOf(error) });
      return false;
    }
  }

  function open(inputs: Inputs, change: Partial<State> = { screen: "review" }): Promise<boolean> {
    return read(async () => ({
      inputs,
      review: await engine(
        "openStudy",
        await Promise.all(inputs.files.map(handOver)),
        inputs.example?.id,
        inputs.decisions,
      ),
      ...change,
    }));
  }

  /** On the start screen files begin a new study; elsewhere they join the open one. */
  async function addFiles(dropped: File[]): Promise<void> {
    const saved = dropped.find((file) => file.name.endsWith(project.PROJECT_ENDING));
    const recipe = dropped.find((file) => file.name.toLowerCase().endsWith(".json"));
    if ((saved ?? recipe) && state.job) return report("Wait for the analysis that is running, or cancel it.");
    if (saved) {
      if (!state.isUnsaved || confirm("Opening a project closes your unsaved results. Open it?"))
        await read(() => project.openProject(saved));
      return;
    }
    const files = dropped.filter((file) => file !== recipe);
    const isNew = state.screen === "start" && files.length > 0;
    const kept = state.inputs.files.filter((old) => !files.some((file) => file.name === old.name));
    const inputs = isNew ? { files, decisions: {} } : { ...state.inputs, files: [...kept, ...files] };
    if (recipe) await verify(await recipe.text(), inputs).catch(report);
    else await open(inputs, isNew ? { screen: "review", settings: {} } : { screen: "review" });
  }

  function launch(analysis: string, start: () => Promise<void>, example = state.inputs.example): Promise<Ending> {
    return perform({ analysis, start, workers: state.workers, example }, update);
  }

  function run(analysis: string, values: Values, example?: Example): Promise<Ending> {
    return launch(analysis, () => engine("startAnalysis", analysis, values), example);
  }

  async function resume(): Promise<void> {
    if (state.paused)
      await launch(state.paused, () => engine("resumeAnalysis").then(() => update({ paused: undefined })));
  }

  async function verify(recipe: string, inputs: Inputs): Promise<void> {
    const { analysis, decisions } = await engine("readRecipe", recipe);
    const hasStudy = inputs.files.length > 0 || inputs.example !== undefined;
    if (hasStudy && !(await open({ ...inputs, decisions }))) return;
    const { index } = await launch(analysis, () => engine("startRecipe", recipe), inputs.example);
    if (index === undefined) return;
    await engine("verify", recipe, index);
    update({ notice: "Identical: the rerun gave the recipe's tables, byte for byte." });
  }

  /** A method that fails is left out and named; cancelling stops them all. */
  async function runAll(example?: Example): Promise<void> {
    const leftOut: string[] = [];
    for (const analysis of await engine("planAll")) {
      const { index, error, isCancelled } = await run(analysis, (!example && state.settings[analysis]) || {}, example);
      if (isCancelled) return;
      if (index === undefined) leftOut.push(`Left out ${analysis}: ${error}`);
    }
    await run("consensus", {}, example);
    update({ notice: leftOut.join(" ") || undefined });
  }

  async function runExample(example: Example, analysis = example.analysis): Promise<void> {
    const values = analysis === example.analysis ? Object.fromEntries(example.settings) : {};
    const change: Partial<State> = { screen: "ask", analysis, settings: { [analysis]: values } };
    if (!(await open({ files: [], example, decisions: {} }, change))) return;
    await (analysis === "all" ? runAll(example).catch(report) : run(analysis, values, example));
  }

  /** `#example/ID`, `#example/ID/ANALYSIS`, `#example/ID/all` or `#simulate-METHOD`. A link names only what is bundled. */
  async function followLink(hash: string, { examples, analyses }: Contents): Promise<void> {
    const [first, id, analysis] = hash.slice(1).split("/");
    const example = examples.find((example) => first === "example" && example.id === id);
    const simulation = analyses.find((info) => info.purpose === "simulate" && info.id === first);
    if (!example && !simulation) return;
    // So that the link works a second time, and reloading starts afresh.
    history.replaceState(null, "", location.href.split("#")[0]);
    if (state.job) report("Wait for the analysis that is running, or cancel it.");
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
    const canGoOn = await engine("closeResult", index);
    const without = <T>(byIndex: Record<number, T>): Record<number, T> =>
      Object.fromEntries(Object.entries(byIndex).filter(([key]) => key !== String(index)));
    update(({ results, views, caveats, paused, revision }) => ({
      results: without(results),
      views: without(views),
      caveats: without(caveats),
      paused: canGoOn ? paused : undefined,
      revision: revision + 1,
    }));
  }

  const saveProject = (): Promise<void> => project.saveProject(state).then(() => update({ isUnsaved: false }), report);

  return {
    state,
    update,
    report,
    open,
    addFiles,
    run,
    resume,
    runAll: () => runAll().catch(report),
    runExample,
    followLink,
    hideIds,
    closeResult,
    saveProject,
  };
}
