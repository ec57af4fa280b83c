import type { JSX } from "preact";
import type { Panel } from "../generated/oncowire";
import { save } from "../save";
import { DataTable } from "./DataTable";
import { FigurePanel } from "./FigurePanel";
import { ButtonLink, TextLink } from "./Links";

/** Sets one of the views' settings, such as the gene. */
export type Select = (key: string, value: string) => void;

type Actions = { onSelect?: Select };

export function Panels({ panels, ...actions }: { panels: Panel[] } & Actions): JSX.Element {
  return (
    <div class="panels">
      {panels.map((panel, index) => (
        <OnePanel key={index} panel={panel} {...actions} />
      ))}
    </div>
  );
}

/** Plain text in which no line breaks within "q = 1.2e-5". */
function Prose({ text }: { text: string }): JSX.Element {
  const pieces = text.split(/(\b[pq] [=<] [\d.]*\d(?:e-\d+)?)/);
  return (
    <>
      {pieces.map((piece, index) =>
        index % 2 ? (
          <span key={index} class="whole">
            {piece}
          </span>
        ) : (
          piece
        ),
      )}
    </>
  );
}

function OnePanel({ panel, onSelect }: { panel: Panel } & Actions): JSX.Element {
  switch (panel.type) {
    case "figure":
      return <FigurePanel key={panel.name} {...panel} onSelect={onSelect} />;
    case "table":
      return <DataTable key={panel.grid.name} grid={panel.grid} onSelect={onSelect} />;
    case "note":
      return <p class="muted">{panel.text}</p>;
    case "caution":
      return <p class="caution">{panel.text}</p>;
    case "sentence":
      return (
        <p class="sentence">
          {panel.parts.map((part, index) =>
            part.target ? <TextLink key={index} {...part} /> : <Prose key={index} text={part.text} />,
          )}
        </p>
      );
    case "buttons":
      return (
        <p class="buttons-of-links">
          {panel.links.map((link) => (
            <ButtonLink key={link.text} {...link} />
          ))}
        </p>
      );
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
