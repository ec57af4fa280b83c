// Sheets of pinned figures, with their legends.

import type { JSX } from "preact";
import { useContext, useState } from "preact/hooks";
import { AlbumContext, inTurn } from "../album";
import { type Change, FigureEditor, LookEditor, ResolutionChoice, resolution } from "../components/FigureEditor";
import { PatientLevel } from "../components/FigurePanel";
import { Paper } from "../components/Paper";
import { TextField } from "../components/TextField";
import { engine } from "../engine/engine";
import type { Format, Look, SheetChange, SheetOutline } from "../generated/oncowire";
import { messageOf, useLatest } from "../hooks";
import { save, savePng } from "../save";

/** In sixths of the sheet's width. */
const SPANS = { "A third": 2, Half: 3, "Two thirds": 4, "Full width": 6 };
const DEFAULT_WIDTH_MM = 183;

export function FiguresScreen(): JSX.Element {
  const { sheets, isStale } = useContext(AlbumContext);
  return (
    <div class="page sheets" aria-busy={isStale}>
      {sheets.map((sheet, index) => (
        <Sheet key={index} index={index} sheet={sheet} />
      ))}
      <p class="muted">To add a panel, press Pin under any figure. A panel stays as it was when it was pinned.</p>
    </div>
  );
}

function Sheet({ index, sheet }: { index: number; sheet: SheetOutline }): JSX.Element {
  const { version, onChange, report } = useContext(AlbumContext);
  const [editing, setEditing] = useState<number>();
  const [problem, setProblem] = useState<string>();
  const drawn = useLatest(version, () => engine("drawSheet", index));
  const name = `figure-${index + 1}`;

  const apply = (change: (latest: SheetOutline) => SheetChange): void =>
    void inTurn(async () => {
      await engine("changeSheet", index, change((await engine("sheets"))[index] ?? sheet));
      setProblem(undefined);
      onChange();
    }).catch((error) => setProblem(messageOf(error)));
  const rearrange = (change: SheetChange): void => {
    setEditing(undefined);
    apply(() => change);
  };
  const restyle = (look: Look): void => apply((latest) => ({ type: "look", look: { ...latest.look, ...look } }));
  const edit = (panel: number, change: Change): void =>
    apply((latest) => ({ type: "edit", panel, edits: change(latest.pins[panel]?.edits ?? {}) }));
  const file = (format: Format): Promise<Uint8Array> => inTurn(() => engine("sheetFile", index, format));
  const saveAs = (format: Format): void => void file(format).then((bytes) => save(`${name}.${format}`, bytes), report);
  const saveAsPng = async (): Promise<void> => savePng(`${name}.png`, await file("svg"), resolution.dotsPerInch);
  const saveLegend = async (): Promise<void> =>
    save(`${name}-legend.txt`, (await inTurn(() => engine("drawSheet", index))).legend);
  return (
    <section class="card sheet" aria-label={`Figure ${index + 1}`} aria-busy={drawn.isStale}>
      <div class="title-row">
        <h1>Figure {index + 1}</h1>
        <TextField
          aria-label="Title of the figure"
          placeholder="Title, for the legend"
          value={sheet.title}
          onChange={(title) => apply(() => ({ type: "title", title }))}
        />
        {sheet.isPatientLevel && <PatientLevel />}
        <button onClick={() => saveAs("pdf")}>PDF</button>
        <button onClick={() => saveAs("svg")}>SVG</button>
        <button onClick={() => void saveAsPng().catch(report)}>PNG</button>
        <button onClick={() => void saveLegend().catch(report)}>Legend</button>
      </div>
      <div class="editor">
        <div class="fields">
          <LookEditor look={sheet.look} widthMm={sheet.look.widthMm ?? DEFAULT_WIDTH_MM} onChange={restyle} />
          <ResolutionChoice />
        </div>
        {sheet.pins.map((pin, panel) => {
          const letter = String.fromCharCode("a".charCodeAt(0) + panel);
          return (
            <div key={panel} role="group" aria-label={`Panel ${letter}`}>
              <div class="row">
                <b>{letter}</b>
                <span class="pin-title">{pin.editable.texts[0]?.text || pin.title}</span>
                <select
                  aria-label="Width of the panel"
                  value={pin.span}
                  onChange={({ currentTarget: { value } }) =>
                    apply(() => ({ type: "span", panel, span: Number(value) }))
                  }
                >
                  {Object.entries(SPANS).map(([label, span]) => (
                    <option key={span} value={span}>
                      {label}
                    </option>
                  ))}
                </select>
                <button disabled={panel === 0} onClick={() => rearrange({ type: "move", panel, to: panel - 1 })}>
                  Earlier
                </button>
                <button
                  disabled={panel + 1 === sheet.pins.length}
                  onClick={() => rearrange({ type: "move", panel, to: panel + 1 })}
                >
                  Later
                </button>
                <button
                  aria-expanded={editing === panel}
                  onClick={() => setEditing(editing === panel ? undefined : panel)}
                >
                  Edit
                </button>
                <button onClick={() => rearrange({ type: "remove", panel })}>Remove</button>
              </div>
              {editing === panel && (
                <FigureEditor editable={pin.editable} edits={pin.edits} onChange={(change) => edit(panel, change)} />
              )}
            </div>
          );
        })}
        {(problem ?? drawn.error) && (
          <p class="problem" role="alert">
            {problem ?? drawn.error}
          </p>
        )}
      </div>
      {drawn.value && (
        <figure>
          <Paper drawing={drawn.value.drawing} />
          <figcaption class="legend">{drawn.value.legend}</figcaption>
        </figure>
      )}
    </section>
  );
}
