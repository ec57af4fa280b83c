import type { JSX } from "preact";
import { MarkedTable } from "../components/MarkedTable";
import { useViewState, Views } from "../components/Views";
import { engine } from "../engine/engine";
import type { Outline, Values } from "../generated/oncowire";
import { save } from "../save";
import type { Workspace } from "../workspace";

const REVIEW_CHANGED = "Review has changed since this was computed. It still shows the study as it was read then.";

export function ResultScreen({ result, workspace }: { result: Outline; workspace: Workspace }): JSX.Element {
  const { index, info, grid, views } = result;
  const { values, select } = useViewState(workspace);
  const isRunning = workspace.state.job !== undefined;
  const unfinished =
    workspace.state.job?.result === index
      ? "Early results: the analysis goes on."
      : "The analysis was stopped early, so this result is partial.";
  const cautions = [
    ...(result.isComplete ? [] : [unfinished]),
    ...(result.hasReviewChanged ? [REVIEW_CHANGED] : []),
    ...result.cautions,
  ];
  const rerun = (changes: Values): void => void workspace.runAgain(index, changes);
  const download = (name: string): void =>
    void engine("resultFile", index, name, values).then((bytes) => save(name, bytes), workspace.report);
  return (
    <div class="result">
      <div class="result-head">
        <div>
          <h1>
            {info.name} <span class="muted">{info.question}</span>
          </h1>
          <p class="summary">{result.summary}</p>
          {result.compared && <p class="muted compared">{result.compared}</p>}
          {result.timing && <p class="muted">{result.timing}</p>}
          {cautions.length > 0 && <p class="caution">{cautions.join(" ")}</p>}
        </div>
        {result.reruns.map(({ label, help, changes }) => (
          <button key={label} disabled={isRunning} title={help} onClick={() => rerun(changes)}>
            {label}
          </button>
        ))}
        <details class="menu">
          <summary>Methods</summary>
          <p>
            {result.methods} ({info.citation}.)
          </p>
        </details>
        <details class="menu">
          <summary>Download</summary>
          <div>
            {result.files.map(([name, isPatientLevel]) => (
              <div key={name} class="row">
                <button onClick={() => download(name)}>{name}</button>
                <small class="muted">
                  {isPatientLevel === undefined
                    ? "says inside whether it has patient-level data"
                    : isPatientLevel
                      ? "patient-level data"
                      : "no patient-level data"}
                </small>
              </div>
            ))}
            <label>
              <input
                type="checkbox"
                checked={workspace.state.hidesIds}
                onChange={(event) => void workspace.hideIds(event.currentTarget.checked)}
              />{" "}
              Neutral sample ids in all results and their exports
            </label>
          </div>
        </details>
        <button
          disabled={isRunning}
          title="Forget this result, and free its memory"
          onClick={() => void workspace.closeResult(index)}
        >
          Close
        </button>
      </div>
      <div class="result-body">
        {grid && info.purpose !== "summarise" && (
          <MarkedTable
            run={index}
            isComplete={result.isComplete}
            grid={grid}
            selected={grid.selects && (values[grid.selects] ?? grid.columns[0]?.cells[0])}
            onSelect={select}
          />
        )}
        {views.length > 0 && (
          <Views run={index} views={views} hasHeadings={info.purpose === "summarise"} workspace={workspace} />
        )}
      </div>
    </div>
  );
}
