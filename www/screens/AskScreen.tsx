import type { JSX } from "preact";
import { useEffect, useState } from "preact/hooks";
import { Controls } from "../components/Controls";
import { engine } from "../engine/engine";
import type { AnalysisInfo, Control, Purpose, Values } from "../generated/oncowire";
import { useLatest, useOfferedValues } from "../hooks";
import type { Workspace } from "../workspace";

/** The questions that most people come with, in the order in which they are asked. */
const MAIN = ["differential", "activity", "drivers", "discern", "sparrow", "influence", "idea", "corex"];
const OF_SURVIVAL = ["survival", "prognosis"];
const FOLDED: [string, (purpose: Purpose) => boolean][] = [
  ["More questions", (purpose) => ["describe", "discover", "check"].includes(purpose)],
  ["Rival methods", (purpose) => purpose === "rival"],
  ["The papers' simulations", (purpose) => purpose === "simulate"],
];

const SHARED_KEYS = ["group", "case", "control", "covariates", "covariate-genes"];

export function AskScreen({ analyses, workspace }: { analyses: AnalysisInfo[]; workspace: Workspace }): JSX.Element {
  const { analysis, revision, review, job } = workspace.state;
  const named = (ids: string[]): AnalysisInfo[] => ids.flatMap((id) => analyses.filter((info) => info.id === id));
  const others = analyses.filter((info) => ![...MAIN, ...OF_SURVIVAL].includes(info.id));
  const defaults = useLatest(String(revision), () => Promise.all(analyses.map((info) => engine("form", info.id, {}))));
  const hasSurvival = review?.views.some((view) => view.id === "kaplan-meier");
  const withoutMatrix = useLatest("", () => engine("analysesWithoutMatrix"));
  const lacksStudy = (info: AnalysisInfo): boolean => !review?.genes && !withoutMatrix.value?.includes(info.id);
  const isUnready = (info: AnalysisInfo): boolean =>
    lacksStudy(info) || !!defaults.value?.[analyses.indexOf(info)]?.some((control) => control.problem);
  const listed = [
    ...named(MAIN),
    ...named(OF_SURVIVAL),
    ...others.filter((info) => ["describe", "discover", "check"].includes(info.purpose)),
  ];
  const first = defaults.value && withoutMatrix.value && (listed.find((info) => !isUnready(info)) ?? listed[0]);
  const chosen = analyses.find((info) => info.id === analysis) ?? first;
  const question = (info: AnalysisInfo): JSX.Element => (
    <button
      key={info.id}
      class="question"
      aria-pressed={info === chosen}
      onClick={() => workspace.update({ analysis: info.id })}
    >
      <span>{info.question}</span>
      <small>
        {info.name}
        {isUnready(info) && <em> · needs {info.needs}</em>}
      </small>
    </button>
  );
  return (
    <div class="page ask" aria-busy={!chosen}>
      <div class="questions">
        <section>
          <button class="all" disabled={!review?.genes || job !== undefined} onClick={() => void workspace.runAll()}>
            <span>What is going on in this cohort?</span>
            <small>Run every method, and sum up the findings</small>
          </button>
          {!!review?.genes && <SharedSettings workspace={workspace} />}
        </section>
        <section>
          <h2>Or ask one question</h2>
          {named(MAIN).map(question)}
        </section>
        <section>
          <h2>Survival</h2>
          <button
            class="question"
            disabled={!hasSurvival}
            onClick={() =>
              workspace.update(({ views }) => ({
                screen: "explore",
                views: { ...views, explore: { values: {}, ...views.explore, tab: "Gene" } },
              }))
            }
          >
            <span>Does one gene or signature predict survival or relapse?</span>
            <small>Kaplan-Meier and Cox{!hasSurvival && <em> · needs survival times</em>}</small>
          </button>
          {named(OF_SURVIVAL).map(question)}
        </section>
        {FOLDED.map(([title, holds]) => {
          const folded = others.filter((info) => holds(info.purpose));
          return (
            <details key={title} open={(chosen && folded.includes(chosen)) || undefined}>
              <summary>{title}</summary>
              <section>{folded.map(question)}</section>
            </details>
          );
        })}
      </div>
      {chosen && <SettingsForm key={chosen.id} info={chosen} lacksStudy={lacksStudy(chosen)} workspace={workspace} />}
    </div>
  );
}

/** What "Run every method" gives to all of them, over their own settings. */
function SharedSettings({ workspace }: { workspace: Workspace }): JSX.Element {
  const values = workspace.state.settings.all ?? {};
  const [isOpen, setOpen] = useState(Object.keys(values).length > 0);
  return (
    <details class="shared-settings" open={isOpen} onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary>Groups and covariates for every method</summary>
      {isOpen && <SharedForm values={values} workspace={workspace} />}
    </details>
  );
}

function SharedForm({ values, workspace }: { values: Values; workspace: Workspace }): JSX.Element {
  const setValues = (all: Values): void => workspace.update((old) => ({ settings: { ...old.settings, all } }));
  const form = useLatest(JSON.stringify([workspace.state.revision, values]), () => engine("sharedForm", values));
  const controls = (form.value ?? []).filter((control) => SHARED_KEYS.includes(control.key));
  useOfferedValues(controls, form.isStale, values, setValues);
  return <Controls controls={controls} values={values} onChange={setValues} isCompact />;
}

/** Files that are open give no study while the review has a fault or a question. */
function MissingStudy({ needs, workspace }: { needs: string; workspace: Workspace }): JSX.Element {
  const shown = workspace.state.review?.shown;
  const obstacle = shown?.problem ?? shown?.controls.find((control) => control.problem)?.problem;
  if (!obstacle) return <p class="caution">Open a study first: this needs an expression matrix, and {needs}.</p>;
  return (
    <>
      <p class="caution">The study is not ready. {obstacle}</p>
      <button class="primary" onClick={() => workspace.update({ screen: "review" })}>
        Go to the review
      </button>
    </>
  );
}

type FormProps = { info: AnalysisInfo; lacksStudy: boolean; workspace: Workspace };

function SettingsForm({ info, lacksStudy, workspace }: FormProps): JSX.Element {
  const { state, update } = workspace;
  const values = state.settings[info.id] ?? {};
  const setValues = (values: Values): void => update((old) => ({ settings: { ...old.settings, [info.id]: values } }));
  const form = useLatest(JSON.stringify([state.revision, values]), () => engine("form", info.id, values));
  const controls: Control[] = form.value ?? [];
  useOfferedValues(controls, form.isStale, values, setValues);
  const advanced = controls.filter((control) => control.isAdvanced);
  const hasProblem = (some: Control[]): boolean => some.some((control) => control.problem);
  // A problem unfolds the settings, but its end must not fold them: Run would move away from the click.
  const [isUnfolded, setUnfolded] = useState(false);
  useEffect(() => {
    if (hasProblem(advanced)) setUnfolded(true);
  }, [hasProblem(advanced)]);
  return (
    <section class={isUnfolded ? "card settings unfolded" : "card settings"} aria-busy={form.isStale}>
      <h1>{info.question}</h1>
      <p class="muted">
        {info.name} · {info.citation}
      </p>
      {lacksStudy ? (
        <MissingStudy needs={info.needs} workspace={workspace} />
      ) : (
        <>
          <Controls controls={controls.filter((control) => !control.isAdvanced)} values={values} onChange={setValues} />
          <details open={isUnfolded} onToggle={(event) => setUnfolded(event.currentTarget.open)}>
            <summary>More settings</summary>
            <Controls controls={advanced} values={values} onChange={setValues}>
              <div class="control">
                <label for="workers">Workers</label>
                <select
                  id="workers"
                  value={state.workers ?? ""}
                  onChange={(event) => update({ workers: Number(event.currentTarget.value) || undefined })}
                >
                  <option value="">Automatic</option>
                  {[1, 2, 3, 4, 6, 8, 12, 16].map((count) => (
                    <option key={count}>{count}</option>
                  ))}
                </select>
                <small>More are faster and use more memory. Results do not depend on it.</small>
              </div>
            </Controls>
          </details>
          <button
            class="primary"
            disabled={state.job !== undefined || !form.value || (hasProblem(controls) && !form.isStale)}
            onClick={() => void workspace.run(info.id, values)}
          >
            Run
          </button>
        </>
      )}
    </section>
  );
}
