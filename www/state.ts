// The page's own state. The study and the results themselves live in the engine.

import type { Example, Outline, Progress, Review, Values } from "./generated/oncowire";

export type Screen = "start" | "review" | "ask" | "explore" | "figures" | number;
export type Inputs = { files: File[]; example?: Example; decisions: Values };
/** What the user chose in the views of the study or of one result. */
export type ViewState = { tab?: string; values: Values };
/** Recipes and stored results that did not fit yet, with the files that came along. */
export type Waiting = { records: File[]; files: File[] };
/** What Undo goes back to. */
export type Step = Pick<Kept, "settings" | "views"> & { inputs: Inputs; isOtherStudy: boolean };
/** A message with a way to do the other thing. */
export type Prompt = { text: string; label: string; act: () => unknown; isError?: boolean };
export type ActiveJob = {
  analysis: string;
  progress?: Progress;
  pool?: { workers: number; bytesEach: number };
  /** Where its early findings are. */
  result?: number;
  cancel: () => void;
};

/** The part that a project file keeps, beside the inputs. Stored projects must go on opening: only add to it. */
export type Kept = {
  screen: Screen;
  analysis?: string;
  settings: Record<string, Values>;
  views: Partial<Record<Screen, ViewState>>;
};

export type State = Kept & {
  inputs: Inputs;
  /** The decisions that were made and are still being read. */
  pending: Values;
  history: Step[];
  review?: Review;
  results: Record<number, Outline>;
  /** Rises whenever the engine's session changes, so that forms and views ask again. */
  revision: number;
  isReading: boolean;
  isUnsaved: boolean;
  hidesIds: boolean;
  workers?: number;
  job?: ActiveJob;
  /** The analyses that are left of each run that stopped early and can go on. */
  paused: string[][];
  /** The view that a link led to, until it has been scrolled into sight. */
  sought?: { id: string };
  waiting?: Waiting;
  notice?: string;
  error?: string;
  prompt?: Prompt;
};

export type Update = (change: Partial<State> | ((state: State) => Partial<State>)) => void;

export const EMPTY: State = {
  screen: "start",
  settings: {},
  views: {},
  paused: [],
  inputs: { files: [], decisions: {} },
  pending: {},
  history: [],
  results: {},
  revision: 0,
  isReading: false,
  isUnsaved: false,
  hidesIds: false,
};
