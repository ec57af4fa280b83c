import type { JSX } from "preact";
import type { Panel } from "../generated/oncowire";
import { save } from "../save";
import { DataTable } from "./DataTable";
import { FigurePanel } from "./FigurePanel";
import { NetworkPanel } from "./NetworkPanel";

/** Sets one of the views' settings, such as the gene. */
export type Select = (key: string, value: string) => void;

export function Panels({ panels, onSelect }: { panels: Panel[]; onSelect?: Select }): JSX.Element {
  return (
    <div class="panels">
      {panels.map((panel, index) => (
        <OnePanel key={index} panel={panel} onSelect={onSelect} />
      ))}
    </div>
  );
}

function OnePanel({ panel, onSelect }: { panel: Panel; onSelect?: Select }): JSX.Element {
  switch (panel.type) {
    case "figure":
      return <FigurePanel {...panel} />;
    case "network":
      return <NetworkPanel {...panel} onSelect={onSelect} />;
    case "table":
      return <DataTable key={panel.grid.name} grid={panel.grid} onSelect={onSelect} />;
    case "note":
      return <p class="muted">{panel.text}</p>;
    case "caution":
      return <p class="caution">{panel.text}</p>;
    case "download":
      return (
        <p>
          <button onClick={() => save(panel.product.fileName, panel.product.text)}>
            Save {panel.product.fileName}
          </button>
        </p>
      );
    case "facts":
      return (
        <dl class="facts">
          {panel.facts.map((fact) => (
            <div key={fact.label} tabIndex={fact.help ? 0 : undefined}>
              <dt>{fact.label}</dt>
              <dd>{fact.value}</dd>
              {fact.help && <dd class="help">{fact.help}</dd>}
            </div>
          ))}
        </dl>
      );
  }
}
