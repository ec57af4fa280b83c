// What the user can do.

import { useRef, useState } from "preact/hooks";
import { engine } from "./engine/engine";
import type { Contents, Example, Values } from "./generated/oncowire";
import { messageOf } from "./hooks";
import { type LeftOut, performPlan } from "./jobs";
import * as project from "./project";
import { BUSY, createReader } from "./reading";
import { EMPTY, type State, type Update } from "./state";

export type Workspace = ReturnType<typeof useWorkspace>;

export function useWorkspace({ examples, analyses }: Contents) {
  const [state, setState] = useState(EMPTY);
  const latest = useRef(EMPTY);
  const update: Update = (change) => {
    latest.current = { ...latest.current, ...(typeof change === "function" ? change(latest.current) : change) };
    setState(latest.current);
  };
  const report = (error: unknown): void => update({ error: messageOf(error) });

  const perform = (planning: Promise<LeftOut[] | void>): Promise<void> =>
    performPlan(planning, latest.current.workers, analyses, update);

  const [reader] = useState(() =>
    createReader({ latest: () => latest.current, update, examples, performPlanned: () => perform(Promise.resolve()) }),
  );

  const run = (analysis: string, values: Values): Promise<void> => perform(engine("planAnalysis", analysis, values));

  const runAgain = (index: number, changes: Values): Promise<void> => perform(engine("planAgain", index, changes));

  const resume = (position: number): Promise<void> => perform(engine("planPaused", position));

  async function discard(position: number): Promise<void> {
    await engine("discardPaused", position);
    update({ paused: await engine("pausedPlans") });
  }

  const runAll = (settings: Record<string, Values>): Promise<void> => perform(engine("planAll", settings));

  async function runExample(example: Example, analysis = example.analysis): Promise<void> {
    const values = analysis === example.analysis ? Object.fromEntries(example.settings) : {};
    const change: Partial<State> = { screen: "ask", analysis, settings: { [analysis]: values } };
    if (!(await reader.open({ files: [], example, decisions: {} }, true, change))) return;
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
    ...reader,
    run,
    runAgain,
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
