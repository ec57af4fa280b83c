import type { JSX } from "preact";
import { useEffect, useState } from "preact/hooks";
import { useViewState, Views } from "../components/Views";
import { engine } from "../engine/engine";
import { save } from "../save";
import type { Workspace } from "../workspace";

export function ExploreScreen({ workspace }: { workspace: Workspace }): JSX.Element {
  const { review, hidesIds } = workspace.state;
  const [isExporting, setExporting] = useState(false);
  const exportStudy = (): void => {
    setExporting(true);
    void engine("exportStudy")
      .then((bytes) => save("study.zip", bytes), workspace.report)
      .finally(() => setExporting(false));
  };
  const { values, select } = useViewState(workspace);
  const lacksGene = !!review?.genes && values.gene === undefined;
  useEffect(() => {
    if (lacksGene) void engine("suggestedGene").then((gene) => select("gene", gene ?? ""), workspace.report);
  }, [lacksGene]);
  return (
    <div class="explore">
      <div class="explore-head">
        <label>
          <input
            type="checkbox"
            checked={hidesIds}
            onChange={(event) => void workspace.hideIds(event.currentTarget.checked)}
          />{" "}
          Neutral sample ids
        </label>
        <button
          disabled={isExporting}
          title="The prepared matrix and the edited clinical table. They hold patient-level data."
          onClick={exportStudy}
        >
          {isExporting ? "Exporting…" : "Export for R or Python"}
        </button>
      </div>
      {!lacksGene && <Views views={review?.views ?? []} workspace={workspace} />}
    </div>
  );
}
