// Opening a study and changing it. Each change waits its turn, and starts from what the one before it left.

import { joinFiles, named, sortFiles } from "./drop";
import { engine, handOver } from "./engine/engine";
import type { Example, StudyFrom, Values } from "./generated/oncowire";
import { messageOf } from "./hooks";
import * as project from "./project";
import type { Inputs, State, Update, Waiting } from "./state";

export const BUSY = "Wait for the analysis that is running, or cancel it.";
const MOST_STEPS = 100;

export type Reader = ReturnType<typeof createReader>;
type Host = { latest: () => State; update: Update; examples: Example[]; performPlanned: () => Promise<void> };
type Manner = { isNew?: boolean; keepsFault?: boolean; isUndo?: boolean; change?: Partial<State> };

export function createReader({ latest, update, examples, performPlanned }: Host) {
  let queue: Promise<unknown> = Promise.resolve();
  let queued = 0;

  /** Whatever cannot be read leaves what is open as it was. */
  function inTurn(task: () => Promise<boolean>): Promise<boolean> {
    if (queued++ === 0) update({ isReading: true, error: undefined, notice: undefined, prompt: undefined });
    const done = queue
      .then(task)
      .catch((error) => {
        update({ error: messageOf(error) });
        return false;
      })
      .finally(() => --queued === 0 && update({ isReading: false, pending: {} }));
    queue = done;
    return done;
  }

  /** Shows what the engine now holds. */
  async function take(loaded: Partial<State>): Promise<void> {
    const standings = new Map(await engine("resultStandings"));
    update((old) => {
      const outlines = Object.values({ ...old.results, ...loaded.results }).filter(({ index }) => standings.has(index));
      const results = outlines.map(
        (outline) => [outline.index, { ...outline, ...standings.get(outline.index) }] as const,
      );
      const isReading = queued > 1;
      const pending = isReading ? old.pending : {};
      return { ...loaded, results: Object.fromEntries(results), revision: old.revision + 1, isReading, pending };
    });
  }

  /** Choices that were made for one study mean nothing in the next. */
  const afresh = (): Partial<State> => ({ settings: {}, views: { ...latest().views, explore: undefined } });

  function withStep(isOtherStudy: boolean): State["history"] {
    const { history, review, inputs, settings, views } = latest();
    return review ? [...history.slice(1 - MOST_STEPS), { inputs, settings, views, isOtherStudy }] : history;
  }

  async function read(inputs: Inputs, manner: Manner = {}): Promise<boolean> {
    const { isNew = false, isUndo, change } = manner;
    const keepsFault = manner.keepsFault || !latest().review?.samples;
    const files = await Promise.all(inputs.files.map(handOver));
    const opened = await engine("openStudy", files, inputs.example?.id, inputs.decisions, isNew, keepsFault);
    const { review, decisions, dropped } = opened;
    if (review.shown.problem && !keepsFault) {
      const act = (): unknown => inTurn(() => read(inputs, { ...manner, keepsFault: true }));
      update({ prompt: { text: review.shown.problem, label: "Show the files", act, isError: true } });
      return false;
    }
    const { history, isUnsaved } = latest();
    await take({
      inputs: { ...inputs, decisions },
      review,
      history: isUndo ? history.slice(0, -1) : withStep(isNew),
      isUnsaved: isUnsaved || Object.keys(decisions).length > 0,
      ...(dropped.length > 0 && { notice: `An earlier choice no longer fits, and is undone. ${dropped.join(" ")}` }),
      ...(isNew && afresh()),
      ...change,
    });
    return true;
  }

  /** Reads a new study or, with other files or decisions, the open one again. */
  const open = (inputs: Inputs, isNew = false, change: Partial<State> = {}): Promise<boolean> =>
    inTurn(() => read(inputs, { isNew, change: { screen: "review", ...change } }));

  /** Changes some decisions, and leaves the others as they are by then. */
  function decide(changes: Values): Promise<boolean> {
    update(({ pending }) => ({ pending: { ...pending, ...changes } }));
    return inTurn(() => {
      const { inputs } = latest();
      // Putting a table right can take several steps, between which it cannot be read.
      const keepsFault = Object.keys(changes).some((key) => key.includes("/"));
      return read({ ...inputs, decisions: { ...inputs.decisions, ...changes } }, { keepsFault });
    });
  }

  /** The decisions without those about a file, which another file of its name must not inherit. */
  const apartFrom = (name: string, decisions: Values): Values =>
    Object.fromEntries(
      Object.entries(decisions).filter(([key]) => {
        const subject = key.slice(key.indexOf("/") + 1);
        return !key.includes("/") || ![`${name}/`, `${name}:`].some((start) => `${subject}/`.startsWith(start));
      }),
    );

  const removeFiles = (names: string[]): Promise<boolean> =>
    inTurn(() => {
      const { inputs, review } = latest();
      const files = inputs.files.filter((file) => !names.includes(file.name));
      const decisions = files.length > 0 ? names.reduce((rest, name) => apartFrom(name, rest), inputs.decisions) : {};
      const keepsMatrix = review?.files.some(({ file, kind }) => kind === "expression" && !names.includes(file));
      return read({ ...inputs, files, decisions }, { keepsFault: true, change: keepsMatrix ? {} : afresh() });
    });

  const undo = (): Promise<boolean> =>
    inTurn(async () => {
      const step = latest().history.at(-1);
      if (!step) return false;
      const restored = { settings: step.settings, views: { ...latest().views, explore: step.views.explore } };
      const change = { screen: "review" as const, ...(step.isOtherStudy && restored) };
      return read(step.inputs, { isNew: step.isOtherStudy, keepsFault: true, isUndo: true, change });
    });

  /** Lets files that were given another name take the place of their namesakes after all. */
  const replace = (namesakes: Map<string, string>): Promise<boolean> =>
    inTurn(() => {
      const { inputs } = latest();
      const kept = inputs.files.filter((file) => ![...namesakes.values()].includes(file.name));
      const files = kept.map((file) => named(file, namesakes.get(file.name) ?? file.name));
      return read({ ...inputs, files }, { keepsFault: true });
    });

  async function join(added: File[]): Promise<boolean> {
    const { inputs } = latest();
    const { files, namesakes, repeated, renewed } = await joinFiles(inputs.files, added);
    const notices = [
      repeated.length > 0 && `${repeated.join(", ")}: open already.`,
      renewed.length > 0 && `${renewed.join(", ")}: changed on disk, and read again.`,
    ].filter(Boolean);
    const change: Partial<State> = { screen: "review", ...(notices.length > 0 && { notice: notices.join(" ") }) };
    if (repeated.length === added.length) {
      update(change);
      return true;
    }
    if (namesakes.size > 0) {
      const text = `A file of that name was open, so the new one is called ${[...namesakes.keys()].join(", ")}.`;
      change.prompt = { text, label: "Replace the earlier one", act: () => replace(namesakes) };
    }
    return read({ ...inputs, files }, { change });
  }

  async function begin(files: File[]): Promise<boolean> {
    const { inputs, review } = latest();
    const change: Partial<State> = { screen: "review" };
    if (inputs.files.length > 0 && Object.keys(inputs.decisions).length > 0)
      change.prompt = {
        text: `This is a new study, in place of ${review?.name}.`,
        label: "Go back to that",
        act: undo,
      };
    return read({ files: (await joinFiles([], files)).files, decisions: {} }, { isNew: true, change });
  }

  /** On the start screen, files begin a new study unless they or the open files lack a matrix. */
  async function start(files: File[]): Promise<boolean> {
    const { inputs, review } = latest();
    const lacksMatrix = !review?.files.some((file) => file.kind === "expression");
    const areAdditions = async (): Promise<boolean> => engine("areAdditions", await Promise.all(files.map(handOver)));
    if (inputs.files.length === 0 || review?.shown.problem || !(lacksMatrix || (await areAdditions())))
      return begin(files);
    if (!(await join(files))) return false;
    const act = (): unknown => undo().then(() => inTurn(() => begin(files)));
    if (latest().inputs !== inputs && !latest().prompt)
      update({ prompt: { text: "This was added to the study that was open.", label: "Open it alone", act } });
    return true;
  }

  /** Opens stored results and plans recipes, on the first study that fits them. If none does, they wait. */
  async function tryRecords(waiting: Waiting, onPlan: () => void): Promise<boolean> {
    const tries: StudyFrom[] = waiting.files.length > 0 ? ["files", "moreFiles"] : ["open", "files"];
    const refusals: string[] = [];
    for (const from of tries) {
      const { inputs, screen } = latest();
      const files = from === "files" ? waiting.files : (await joinFiles(inputs.files, waiting.files)).files;
      const [records = [], chosen = []] = await Promise.all(
        [waiting.records, files].map((some) => Promise.all(some.map(handOver))),
      );
      const taken = await engine("takeUp", records, from, chosen, inputs.example?.id).catch(
        (error) => void refusals.push(messageOf(error)),
      );
      if (!taken) continue;
      if (taken.hasPlan) onPlan();
      await take({
        inputs: { files, decisions: taken.decisions, example: examples.find(({ id }) => id === taken.example) },
        review: taken.review,
        results: await project.outlines(taken.results),
        screen: taken.results.at(-1) ?? (from === "files" ? "review" : screen),
        waiting: undefined,
        ...(from !== "open" && { history: withStep(from === "files") }),
        ...(from === "files" && afresh()),
      });
      return true;
    }
    update({ waiting, error: refusals[0] ?? "This needs the study that it was computed on. Add the study's files." });
    return false;
  }

  /** Runs what the task has planned, once the reading is over. */
  async function inTurnWithPlan(task: (onPlan: () => void) => Promise<boolean>): Promise<boolean> {
    let hasPlan = false;
    const isDone = await inTurn(() => task(() => (hasPlan = true)));
    if (hasPlan) await performPlanned();
    return isDone;
  }

  const takeUp = (waiting: Waiting): Promise<boolean> => inTurnWithPlan((onPlan) => tryRecords(waiting, onPlan));

  /** Files that are dropped while others are being read belong with those. */
  function addFiles(dropped: File[]): Promise<boolean> {
    const isAtStart = latest().screen === "start" && queued === 0;
    return inTurnWithPlan(async (onPlan) => {
      const saved = dropped.find((file) => file.name.endsWith(project.PROJECT_ENDING));
      const { records, files } = await sortFiles(saved ? [] : dropped);
      const { job, waiting, isUnsaved } = latest();
      if ((saved || records.length > 0) && job) throw new Error(BUSY);
      if (saved) {
        if (isUnsaved && !confirm("Opening a project closes your unsaved results and decisions. Open it?"))
          return false;
        await take(await project.openProject(saved));
        return true;
      }
      if (records.length > 0) return tryRecords({ records, files }, onPlan);
      if (waiting && !job) {
        // These were only waiting, so a file of the same name is a second try.
        const others = waiting.files.filter((old) => !files.some((file) => file.name === old.name));
        if (await tryRecords({ ...waiting, files: [...others, ...files] }, onPlan)) return true;
        update({ error: undefined });
      }
      return isAtStart ? start(files) : join(files);
    });
  }

  return { open, decide, removeFiles, undo, takeUp, addFiles };
}
