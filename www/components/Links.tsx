// Links that the engine describes as data: to a view, or to an analysis.

import { createContext, type JSX } from "preact";
import { useContext } from "preact/hooks";
import type { Link, Target, Values } from "../generated/oncowire";
import type { Screen } from "../state";
import type { Workspace } from "../workspace";

/** What following a link does, if it can be followed from here. */
type Follower = (target: Target) => (() => void) | undefined;

export const Following = createContext<Follower>(() => undefined);

const ofStudy = (id: string, values: Values): Target => ({ type: "view", place: "study", id, values });
export const genePage = (gene: string): Target => ofStudy("gene", { gene });
export const patientPage = (sample: string): Target => ofStudy("patient", { sample });

/** Follows the links on the screen `here`. */
export function follower({ state, update, run }: Workspace, here: Screen): Follower {
  // The genes and samples of an earlier study's result are not those of the open one.
  const isOfOpenStudy = typeof here !== "number" || state.results[here]?.isOfOpenStudy;
  return (target) => {
    if (target.type === "analysis") {
      return isOfOpenStudy && !state.job ? () => void run(target.id, target.values) : undefined;
    }
    const { place, id, values } = target;
    const screen = place === "here" ? here : place === "study" ? "explore" : place.result;
    const views = typeof screen === "number" ? state.results[screen]?.views : isOfOpenStudy && state.review?.views;
    const view = views ? views.find((view) => view.id === id) : undefined;
    if (!views || (id && !view)) return undefined;
    return () =>
      update((old) => {
        const before = old.views[screen];
        const after = { ...before, tab: view?.tab ?? before?.tab, values: { ...before?.values, ...values } };
        return { screen, views: { ...old.views, [screen]: after }, sought: view && { id } };
      });
  };
}

/** Text that leads to its target, or plain text where that cannot be reached. */
export function TextLink({ text, target }: Link): JSX.Element {
  const follow = useContext(Following);
  const go = target && follow(target);
  if (!go) return <>{text}</>;
  const click = (event: Event): void => {
    event.stopPropagation();
    go();
  };
  return (
    <button class="leads" onClick={click}>
      {text}
    </button>
  );
}

/** An arrow beside text that a click already does something else with. */
export function ArrowLink({ text, target }: Link): JSX.Element | null {
  const follow = useContext(Following);
  const go = target && follow(target);
  if (!go) return null;
  const click = (event: Event): void => {
    event.stopPropagation();
    go();
  };
  return <button class="leads arrow" title={`Open the page of ${text}`} aria-label="Open its page" onClick={click} />;
}

export function ButtonLink({ text, target }: Link): JSX.Element {
  const follow = useContext(Following);
  const go = target && follow(target);
  return (
    <button disabled={!go} onClick={go}>
      {text}
    </button>
  );
}
