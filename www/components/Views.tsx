// The tabs of views on the study or on one result.

import type { JSX } from "preact";
import { useEffect, useRef } from "preact/hooks";
import { engine } from "../engine/engine";
import type { ShownView, Values, ViewInfo } from "../generated/oncowire";
import { useLatest, useOfferedValues } from "../hooks";
import { stepThrough } from "../keys";
import type { ViewState } from "../state";
import type { Workspace } from "../workspace";
import { Controls } from "./Controls";
import { Panels, type Select } from "./Panels";

type Choices = ViewState & { change: (change: Partial<ViewState>) => void; select: Select };

export function useViewState({ state, update }: Workspace): Choices {
  const current = state.views[state.screen] ?? { values: {} };
  const change = (change: Partial<ViewState>): void =>
    update((old) => ({ views: { ...old.views, [state.screen]: { ...current, ...change } } }));
  return { ...current, change, select: (key, value) => change({ values: { ...current.values, [key]: value } }) };
}

type Props = { run?: number; views: ViewInfo[]; hasHeadings?: boolean; workspace: Workspace };

export function Views({ run, views, hasHeadings, workspace }: Props): JSX.Element {
  const { tab, change } = useViewState(workspace);
  const tabs = [...new Set(views.map((view) => view.tab))];
  // Most people come to the study's own views with a gene in mind.
  const ofStudy = workspace.state.review?.genes ? "Gene" : "Survival";
  const wanted = tab ?? (run === undefined ? ofStudy : undefined);
  const active = tabs.find((name) => name === wanted) ?? tabs[0];
  const step = (event: KeyboardEvent): void => {
    const next = stepThrough(tabs, active, event) ?? "";
    change({ tab: next });
    ((event.currentTarget as HTMLElement).children[tabs.indexOf(next)] as HTMLElement).focus();
  };
  return (
    <section class="views">
      <div class="tabs" role="tablist" onKeyDown={step}>
        {tabs.map((name) => (
          <button
            key={name}
            role="tab"
            aria-selected={name === active}
            tabIndex={name === active ? 0 : -1}
            onClick={() => change({ tab: name })}
          >
            {name}
          </button>
        ))}
      </div>
      <Tab
        key={active}
        run={run}
        views={views.filter((view) => view.tab === active)}
        hasHeadings={hasHeadings}
        workspace={workspace}
      />
    </section>
  );
}

function Tab({ run, views, hasHeadings, workspace }: Props): JSX.Element {
  const { values, change, select } = useViewState(workspace);
  const setValues = (values: Values): void => change({ values });
  const drawn = useRef(new Map<string, { key: string; shown: ShownView }>()).current;
  const { revision } = workspace.state;
  const keyOf = ({ controls }: ShownView): string => JSON.stringify([revision, controls.map(({ key }) => values[key])]);
  // A view depends on its own settings alone, so a change in one leaves the others as they are.
  const show = async ({ id }: ViewInfo): Promise<ShownView> => {
    const last = drawn.get(id);
    const shown = last && last.key === keyOf(last.shown) ? last.shown : await engine("show", run, id, values);
    drawn.set(id, { key: keyOf(shown), shown });
    return shown;
  };
  const answer = useLatest(JSON.stringify([revision, values]), () => Promise.all(views.map(show)));
  const shown: ShownView[] = answer.value ?? [];
  useOfferedValues(
    shown.flatMap((view) => view.controls),
    answer.isStale,
    values,
    setValues,
  );
  const pane = useRef<HTMLDivElement>(null);
  const { sought } = workspace.state;
  useEffect(() => {
    if (!sought || answer.isStale) return;
    pane.current?.querySelector(`[data-view="${sought.id}"]`)?.scrollIntoView({ block: "start" });
    workspace.update({ sought: undefined });
  }, [sought, answer.isStale]);
  return (
    <div ref={pane} class="tab" role="tabpanel" tabIndex={0} aria-label={views[0]?.tab} aria-busy={answer.isStale}>
      {answer.error && <p class="caution">{answer.error}</p>}
      {shown.map(({ controls, panels, problem }, position) => {
        const above = shown.slice(0, position).flatMap((view) => view.controls.map((control) => control.key));
        const ofView = controls.filter((control) => control.isShown && !above.includes(control.key));
        const advanced = ofView.filter((control) => control.isAdvanced);
        return (
          <section
            key={views[position]?.id}
            class="view"
            data-view={views[position]?.id}
            aria-label={views[position]?.title}
          >
            {hasHeadings && views.length > 1 && <h2 class="topic">{views[position]?.title}</h2>}
            <Controls
              isCompact
              controls={ofView.filter((control) => !control.isAdvanced)}
              values={values}
              onChange={setValues}
            />
            {advanced.length > 0 && (
              <details>
                <summary>More settings</summary>
                <Controls isCompact controls={advanced} values={values} onChange={setValues} />
              </details>
            )}
            {problem && !controls.some((control) => control.problem) && <p class="caution">{problem}</p>}
            <Panels panels={panels} onSelect={select} />
          </section>
        );
      })}
    </div>
  );
}
