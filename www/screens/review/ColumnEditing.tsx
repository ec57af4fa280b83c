// Merging and renaming a column's values, and choosing its reference level.

import type { JSX } from "preact";
import { useId, useState } from "preact/hooks";
import { Controls } from "../../components/Controls";
import { engine } from "../../engine/engine";
import type { Review } from "../../generated/oncowire";
import { useLatest } from "../../hooks";
import type { Workspace } from "../../workspace";
import { decisionForm } from "./form";
import { NewColumn } from "./NewColumn";

export function ColumnEditing({ review, workspace }: { review: Review; workspace: Workspace }): JSX.Element {
  const [id, [wanted, setWanted]] = [useId(), useState("")];
  const name = review.columns.some(([column]) => column === wanted) ? wanted : "";
  const key = JSON.stringify([workspace.state.revision, name]);
  const answer = useLatest(key, async () => (name ? engine("columnEditor", name) : undefined));
  const controls = answer.value?.name === name ? answer.value.controls : [];
  const ofFlag = (flag: string): typeof controls => controls.filter((control) => control.key.startsWith(`${flag}/`));
  const form = decisionForm(workspace);
  const [formula] = ofFlag("new-column");
  return (
    <div class="editing" aria-busy={answer.isStale}>
      <div class="controls compact">
        <div class="control">
          <label for={id}>Column to edit</label>
          <select id={id} value={name} onChange={(event) => setWanted(event.currentTarget.value)}>
            <option value="">Choose…</option>
            {review.columns
              .filter(([, kind]) => kind !== "text")
              .map(([column]) => (
                <option key={column}>{column}</option>
              ))}
          </select>
        </div>
        <Controls controls={ofFlag("reference")} {...form} isCompact />
        <NewColumn columns={review.columns} workspace={workspace} onMade={setWanted} />
      </div>
      {formula && (
        <div class="formula">
          <Controls controls={[formula]} {...form} isCompact />
          <button onClick={() => void workspace.decide({ [formula.key]: "" })}>Remove this column</button>
        </div>
      )}
      {ofFlag("levels").length > 0 && (
        <div class="levels">
          <p class="muted">Rename a value by typing over it. Values with the same name are merged.</p>
          <Controls controls={ofFlag("levels")} {...form} isCompact />
        </div>
      )}
      {name && controls.length === 0 && !answer.isStale && (
        <p class="muted">This column has no categories. “New column” can cut it into groups or make a time from it.</p>
      )}
    </div>
  );
}
