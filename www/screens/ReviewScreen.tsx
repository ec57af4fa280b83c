import type { JSX } from "preact";
import { Controls } from "../components/Controls";
import { FileButton } from "../components/FileButton";
import { Panels } from "../components/Panels";
import type { Review } from "../generated/oncowire";
import type { Workspace } from "../workspace";

export function ReviewScreen({ review, workspace }: { review: Review; workspace: Workspace }): JSX.Element {
  const { inputs } = workspace.state;
  return (
    <div class="page">
      <div class="title-row">
        <h1>What was read</h1>
        <FileButton label="Add files" multiple onFiles={workspace.addFiles} />
        <button class="primary" disabled={review.genes === 0} onClick={() => workspace.update({ screen: "ask" })}>
          Continue
        </button>
      </div>
      <Controls
        controls={review.shown.controls}
        values={inputs.decisions}
        onChange={(decisions) => void workspace.open({ ...inputs, decisions })}
      />
      <Panels panels={review.shown.panels} />
    </div>
  );
}
