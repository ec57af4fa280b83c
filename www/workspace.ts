// The page's state, and what the user can do to it. The study and the results themselves live in the engine.

import { useState } from "preact/hooks";
import { engine } from "./engine/engine";
import { runJob } from "./engine/pool";
import type { Example, Outline, Progress, Review, Values } from "./generated/oncowire";
import { messageOf } from "./hooks";

export type Screen = "start" | "review" | "ask" | "explore" | number;
export type Inputs = { files: File[]; example?: Example; decisions: Values };
export type Result = Outline & { example?: Example };
/** What the user chose in the views of the study or of one result. */
export type ViewState = { tab?: string; values: Values };
export type ActiveJob = { analysis: string; progress?: Progress; cancel: () => void };

export type State = {
  screen: Screen;
  inputs: Inputs;
  review?: Review;
  /** Rises whenever the engine's study or library changes, so that forms and views ask again. */
  revision: number;
  isReading: boolean;
  analysis?: string;
  settings: Record<string, Values>;
  workers?: number;
  job?: ActiveJob;
  results: Result[];
  views: Partial<Record<Screen, ViewState>>;
  error?: string;
};

export type Workspace = ReturnType<typeof useWorkspace>;

const EMPTY: State = {
  screen: "start",
  inputs: { files: [], decisions: {} },
  revision: 0,
  isReading: false,
  settings: {},
  results: [],
  views: {},
};

export function useWorkspace() {
  const [state, setState] = useState(EMPTY);
  const update = (change: Partial<State> | ((state: State) => Partial<State>)): void =>
    setState((old) => ({ ...old, ...(typeof change === "function" ? change(old) : change) }));
  const report = (error: unknown): void => update({ error: messageOf(error) });

  /** Files that cannot be read leave the open study as it was. */
  async function open(inputs: Inputs, change: Partial<State> = { screen: "review" }): Promise<boolean> {
    update({ isReading: true, error: undefined });
    try {
      const review = await engine("openStudy", inputs.files, inputs.example?.id, inputs.decisions);
      update((old) => ({ inputs, review, revision: old.revision + 1, isReading: false, ...change }));
      return true;
    } catch (error) {
      update({ isReading: false, error: messageOf(error) });
      return false;
    }
  }

  /** On the start screen files begin a new study; elsewhere they join the open one. */
  function addFiles(files: File[]): void {
    if (state.screen === "start") return void open({ files, decisions: {} }, { screen: "review", settings: {} });
    const kept = state.inputs.files.filter((old) => !files.some((file) => file.name === old.name));
    void open({ ...state.inputs, files: [...kept, ...files] });
  }

  async function run(analysis: string, values: Values, example = state.inputs.example): Promise<void> {
    const controller = new AbortController();
    const job: ActiveJob = { analysis, cancel: () => controller.abort() };
    const showResult = ({ index, ...outline }: Outline): void =>
      update(({ results, screen, revision }) => ({
        results: Object.assign([...results], { [index]: { index, ...outline, example } }),
        screen: index in results ? screen : index,
        revision: revision + 1,
      }));
    let shown = Promise.resolve();
    update({ job, error: undefined });
    await runJob({
      analysis,
      values,
      workers: state.workers,
      signal: controller.signal,
      onProgress: (progress) => update((old) => ({ job: old.job && { ...job, progress } })),
      onResult: (index) => void (shown = engine("outline", index).then(showResult, report)),
    }).catch((error) => controller.signal.aborted || report(error));
    await shown;
    update({ job: undefined });
  }

  async function runExample(example: Example): Promise<void> {
    const values = Object.fromEntries(example.settings);
    const change: Partial<State> = {
      screen: "ask",
      analysis: example.analysis,
      settings: { [example.analysis]: values },
    };
    if (await open({ files: [], example, decisions: {} }, change)) await run(example.analysis, values, example);
  }

  return { state, update, report, open, addFiles, run, runExample };
}
