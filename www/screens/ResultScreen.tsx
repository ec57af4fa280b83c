import type { JSX } from "preact";
import { DataTable } from "../components/DataTable";
import { useViewState, Views } from "../components/Views";
import { engine } from "../engine/engine";
import { save } from "../save";
import type { Result, Workspace } from "../workspace";

export function ResultScreen({ result, workspace }: { result: Result; workspace: Workspace }): JSX.Element {
  const { index, info, grid, views } = result;
  const { values, select } = useViewState(workspace);
  const isRunning = workspace.state.job !== undefined && index === workspace.state.results.length - 1;
  const unfinished = isRunning
    ? "Early results: the analysis goes on."
    : "The analysis was stopped early, so this result is partial.";
  const cautions = [
    ...(result.isComplete ? [] : [unfinished]),
    ...(result.example ? [result.example.caveat] : []),
    ...result.cautions,
  ];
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
          {cautions.length > 0 && <p class="caution">{cautions.join(" ")}</p>}
        </div>
        <details class="menu">
          <summary>Methods</summary>
          <p>
            {result.methods} ({info.citation}.)
          </p>
        </details>
        <details class="menu">
          <summary>Download</summary>
          <div>
            {result.files.map((name) => (
              <button key={name} onClick={() => download(name)}>
                {name}
              </button>
            ))}
          </div>
        </details>
      </div>
      <div class="result-body">
        {grid && (
          <DataTable
            grid={grid}
            selected={grid.selects && (values[grid.selects] ?? grid.columns[0]?.cells[0])}
            onSelect={select}
            fills
          />
        )}
        {views.length > 0 && <Views run={index} views={views} workspace={workspace} />}
      </div>
    </div>
  );
}
