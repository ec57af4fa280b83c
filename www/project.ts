// Saving the whole session as one file, and opening it again.

import { engine } from "./engine/engine";
import { save } from "./save";
import { EMPTY, type Inputs, type Kept, type State } from "./state";

export const PROJECT_ENDING = ".oncowire";

export async function saveProject({ screen, analysis, settings, views, inputs }: State): Promise<void> {
  const kept: Kept = { screen, analysis, settings, views };
  const state = JSON.stringify({ ...kept, inputs: { ...inputs, files: [] } });
  save(`project${PROJECT_ENDING}`, await engine("saveProject", state));
}

export async function openProject(file: File): Promise<Omit<State, "revision">> {
  const { state, review, files, results, hidesIds } = await engine(
    "openProject",
    new Uint8Array(await file.arrayBuffer()),
  );
  // A project that the command line wrote has no state of the page.
  const kept = (state.startsWith("{") ? JSON.parse(state) : { screen: "ask" }) as Kept & { inputs?: Inputs };
  const inputs = {
    ...EMPTY.inputs,
    ...kept.inputs,
    files: files.map(([name, bytes]) => new File([bytes as BlobPart], name)),
  };
  const paused = await engine("pausedPlans");
  return {
    ...EMPTY,
    waiting: undefined,
    prompt: undefined,
    ...kept,
    inputs,
    review,
    results: await outlines(results),
    hidesIds,
    paused,
  };
}

export async function outlines(indices: number[]): Promise<State["results"]> {
  const outlines = await Promise.all(indices.map((index) => engine("outline", index)));
  return Object.fromEntries(outlines.map((outline) => [outline.index, outline]));
}
